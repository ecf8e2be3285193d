"""Compare six methods on the heart data, select tumour genes, and write both to reports/*.html."""

import argparse
from pathlib import Path

from . import datasets
from .models import compare_methods, structured_svm


def main() -> None:
    heart = datasets.load("heart")
    comparison = compare_methods("heart_disease ~ . | sex", heart, protocol="cherkassky")
    print(comparison, end="\n\n")

    tumours = datasets.load("srbct", split="train")
    genes = structured_svm("tumor_type ~ .", tumours, lam=2**-8, lam_theta=2**-10)
    print(genes, end="\n\n")

    folder = Path("reports")
    folder.mkdir(exist_ok=True)
    print("Wrote", comparison.report(folder / "heart.html", title="Heart disease by sex"))
    print("Wrote", genes.report(folder / "genes.html", title="Genes that tell four tumours apart"))


if __name__ == "__main__":
    argparse.ArgumentParser("python -m pystructsvm", description=__doc__).parse_args()
    main()
