import base64
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest
from reference.results import CORRECTED, STRUCTURED, result

import pystructsvm as ssvm
from pystructsvm.__main__ import main

SCRIPT, DOLLARS, HIDDEN = "<script>x</script>", r"$\bad{ to $5", "_{{ 7*7 }} 病"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def texts_in_plots(self):
        assert all(source.startswith("data:image/svg+xml;base64,") for source in self.sources)
        images = (ElementTree.fromstring(base64.b64decode(s.split(",")[1])) for s in self.sources)
        return [{node.text for node in image.findall(".//{*}text")} for image in images]


@pytest.mark.parametrize("name", ["cross_validation", "selection_study", "lambda_path"])
def test_a_page_has_everything_and_leaves_no_figure(name, tmp_path):
    found = result(name)
    page = Page(found.report(tmp_path / "page.html").read_text("utf-8"))
    assert len(page.texts_in_plots()) == len(set(found.plot_kinds) - {"cross_validation"})
    for words in (found.summary().methods, "seed was 0", f"pystructsvm {ssvm.__version__}"):
        assert words in page.text
    assert not plt.get_fignums()


@pytest.mark.filterwarnings("error")
def test_names_and_labels_stay_text(data, tmp_path):
    data = data.replace({"low": HIDDEN, "mid": DOLLARS, "top": SCRIPT, "drug": DOLLARS})
    data = data.rename(columns={"u": DOLLARS.replace("\\", ""), "arm": SCRIPT, "grade": "_y"})
    formula = "`_y` ~ `$bad{ to $5` + v"
    fit = ssvm.svm_mtl(f"{formula} | `{SCRIPT}`", data, seed=7, **CORRECTED)
    terms = ssvm.structured_svm(f"{formula} + `{SCRIPT}`", data, **STRUCTURED)
    page = Page(fit.report(tmp_path / "page.html", title=SCRIPT, also=terms).read_text("utf-8"))
    for each in (page, Page(fit.summary()._repr_html_())):
        assert "script" not in each.tags
        assert all(label in each.text for label in (SCRIPT, DOLLARS, HIDDEN))
    assert {SCRIPT, DOLLARS, HIDDEN, "$bad{ to $5"} <= page.texts_in_plots()[0]
    assert "seed was 7" in page.text


def test_a_page_is_reproducible(tmp_path):
    pages = (result("comparison").report(tmp_path / name).read_bytes() for name in "ab")
    assert len(set(pages)) == 1


def test_the_main_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main()
    assert "svm_mtl" in capsys.readouterr().out
    assert "Verdict" in (tmp_path / "reports" / "heart.html").read_text("utf-8")
    assert "of 2,308 selected" in (tmp_path / "reports" / "genes.html").read_text("utf-8")


def test_importing_the_package_loads_no_plotting():
    code = "import sys, pystructsvm; sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
