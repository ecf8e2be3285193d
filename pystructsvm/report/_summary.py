"""A summary, and its layout as text and as HTML."""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import pandas as pd

WIDTH = 88
ROWS_IN_TEXT = 20
COLUMNS_IN_TEXT = 12


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """What a reader needs to know about a result.

    Attributes
    ----------
    title : str
    facts : dict of str
        Short statements, by name.
    tables : dict of DataFrame
        Whole and unrounded, by name. Only their display is cut short.
    notes : tuple of str
    methods : str
        A paragraph that says what was done.
    """

    title: str
    facts: dict[str, str]
    tables: dict[str, pd.DataFrame]
    notes: tuple[str, ...]
    methods: str

    def __repr__(self) -> str:
        margin = max(map(len, self.facts)) + 2
        facts = (_wrap(name.ljust(margin), text) for name, text in self.facts.items())
        blocks = [f"{self.title}\n{'=' * len(self.title)}\n" + "\n".join(facts)]
        for name, table in self.tables.items():
            cells, cut = _display(table, ROWS_IN_TEXT, COLUMNS_IN_TEXT)
            blocks.append(f"{name}{cut}\n{cells.to_string(line_width=WIDTH)}")
        if self.notes:
            blocks.append("\n".join(_wrap("* ", note) for note in self.notes))
        return "\n\n".join(blocks)

    def to_html(self, rows: int = ROWS_IN_TEXT, columns: int = COLUMNS_IN_TEXT) -> str:
        """The facts, the first cells of each table, and the notes, with all text escaped."""
        facts = "".join(
            f'<tr><th style="text-align:left">{escape(name)}</th>'
            f'<td style="text-align:left">{escape(text)}</td></tr>'
            for name, text in self.facts.items()
        )
        blocks = [f'<table class="facts">{facts}</table>']
        for name, table in self.tables.items():
            cells, cut = _display(table, rows, columns)
            grid = cells.to_html(border=0, justify="right")
            blocks.append(f'<h4>{escape(name + cut)}</h4><div class="scroll">{grid}</div>')
        blocks += [f'<p class="note">{escape(note)}</p>' for note in self.notes]
        return "\n".join(blocks)

    def _repr_html_(self) -> str:
        # Without these classes a notebook reads the text between two dollar signs as mathematics.
        heading = f"<h3>{escape(self.title)}</h3>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{self.to_html()}</div>'


def number(value: float) -> str:
    """Four significant digits, but every digit before the point."""
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first items, and how many follow."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def _wrap(start: str, text: str) -> str:
    indent = " " * len(start)
    return textwrap.fill(
        text, WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )


def _display(table: pd.DataFrame, rows: int, columns: int) -> tuple[pd.DataFrame, str]:
    """The first cells as text, and words for what was cut."""
    shown = table.iloc[:rows, :columns]
    cuts = [
        f"{kept:,} of {whole:,} {what}"
        for kept, whole, what in zip(shown.shape, table.shape, ("rows", "columns"), strict=True)
        if kept < whole
    ]
    cells = pd.DataFrame({at: _column(shown.iloc[:, at]) for at in range(shown.shape[1])})
    cells = cells.set_axis(shown.index).set_axis(shown.columns, axis=1)
    return cells, f" (first {', '.join(cuts)})" if cuts else ""


def _column(values: "pd.Series[float]") -> list[str]:
    """The same decimals for all, so that points line up, with three digits for the smallest."""
    if values.dtype.kind != "f":
        return ["-" if pd.isna(value) else str(value) for value in values]
    sizes = values.abs()[lambda size: (size > 0) & (size < math.inf)]
    if sizes.empty or sizes.min() < 1e-4 or sizes.max() > 1e6 or (sizes % 1 == 0).all():
        return [number(value) for value in values]
    decimals = max(0, 2 - math.floor(math.log10(sizes.min())))
    return ["-" if math.isnan(value) else f"{value + 0.0:.{decimals}f}" for value in values]
