"""Print the grouped-data paper's six-method comparison on the heart data."""

from . import datasets
from .models import compare_methods


def main() -> None:
    heart = datasets.load("heart")
    print(compare_methods("heart_disease ~ . | sex", heart, protocol="cherkassky"))


if __name__ == "__main__":
    main()
