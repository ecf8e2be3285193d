"""The Python examples of the README and the manual run in order, in one namespace a page."""

import inspect
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import pystructsvm as ssvm

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    text, namespace = page.read_text("utf-8"), {"__name__": "example"}
    blocks = list(BLOCK.finditer(text))
    assert len(blocks) == text.count("```python"), "A block is indented or not closed."
    for block in blocks:
        lines_before = "\n" * text.count("\n", 0, block.start(1))  # so errors give the page's line
        exec(compile(lines_before + block[1], page, "exec"), namespace)
    plt.close("all")


def test_the_api_page_names_what_exists():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in ssvm.__all__ if f"`{name}" not in text] == []
    for name, members in re.findall(r"^\| `(\w+)` \| (.*) \|$", text, re.MULTILINE):
        for member in re.findall(r"`(\w+)", members):
            assert hasattr(getattr(ssvm, name), member), (name, member)
    for name, arguments in re.findall(r"^\| `(\w+)\(([\w, ]+)[.)]", text, re.MULTILINE):
        known = inspect.signature(getattr(ssvm, name)).parameters
        assert set(re.findall(r"\w+", arguments)) <= set(known), name
