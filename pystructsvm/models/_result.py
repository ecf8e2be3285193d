"""What every result can do."""

import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from .. import storage
from .._checks import check_choice
from ..report import Plot, Presentation, Summary


class Result:
    """The base of fits, comparisons, studies and paths."""

    _presentation: ClassVar[Presentation]

    def summary(self) -> Summary:
        """Facts, tables and notes, which print in a terminal and display in a notebook."""
        return self._presentation.summary(self)

    @property
    def plot_kinds(self) -> list[str]:
        """The plots that apply to this result. The first is the default."""
        return list(self._presentation.plots(self))

    def plot_data(self, kind: str | None = None, **options: Any) -> Plot:
        """What `plot` draws, as panels of plain arrays."""
        plots = self._presentation.plots(self)
        kind = check_choice("For this result, kind", kind or next(iter(plots)), list(plots))
        known = list(inspect.signature(plots[kind]).parameters)[1:]
        if unknown := [name for name in options if name not in known]:
            offered = ", ".join(known) or "none"
            raise TypeError(f"The {kind} plot has no option {unknown[0]!r}. It has: {offered}.")
        return plots[kind](self, **options)

    def plot(self, kind: str | None = None, ax: Any = None, **options: Any) -> Any:
        """Draw with matplotlib.

        Parameters
        ----------
        kind : str, optional
            One of `plot_kinds`.
        ax : Axes or list of Axes, optional
            One for each panel. Defaults to a new figure.
        **options
            Those of the kind, such as `x`, `y`, `groups`, `terms` or `top`.

        Returns
        -------
        Axes, or an array of them if there are several panels
        """
        from ..report.drawing import draw  # matplotlib is slow to import

        return draw(self.plot_data(kind, **options), ax)

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str | None = None,
        also: "Result | Sequence[Result]" = (),
    ) -> Path:
        """Write one self-contained HTML file: tables, plots, methods, versions and seed.

        Parameters
        ----------
        path : str or Path
        title : str, optional
        also : result or list of results, optional
            Further sections, such as the fit's cross-validation.

        Returns
        -------
        Path
        """
        from ..report.page import Section, page  # matplotlib and Jinja2 are slow to import

        sections = []
        for each in [self, *(also if isinstance(also, list | tuple) else [also])]:
            if not isinstance(each, Result):
                raise TypeError(f"also takes results, such as fits, not a {type(each).__name__}.")
            # A report shows what was computed, and this plot would trace new paths.
            plots = [each.plot_data(kind) for kind in each.plot_kinds if kind != "cross_validation"]
            seed = getattr(each, "nested", each).study.setup.seed  # type: ignore[union-attr]
            sections.append(Section(each.summary(), plots, seed))
        html = page(title or sections[0].summary.title, sections)
        storage.write_atomically(path, html.encode(errors="replace"))
        return Path(path).expanduser()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result, with its training rows, to one file that `load` reads.

        Parameters
        ----------
        path : str or Path
            An existing file is replaced in one step.
        """
        storage.save(self, path)
