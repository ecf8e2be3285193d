"""The formula, the data and the shared keywords, read once for any method."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from .._checks import check_choice, check_count, check_number
from ..estimators import Options, check_classes
from ..formula import Design, Levels, Rows, find_levels, read_training, spare_columns
from ..selection import AMOUNT_METRICS, CLASS_METRICS, Setup
from ._folds import is_column, read_folds
from ._parameters import by_code


@dataclass(frozen=True)
class Study:
    """All that is needed to run a recipe again.

    `spare` holds columns outside the inputs that `cross_validate` may be asked to split by.
    """

    setup: Setup
    rows: Rows
    spare: dict[str, Levels | str]

    @property
    def design(self) -> Design:
        return self.setup.design

    def require_groups(self, function: str) -> None:
        if self.design.group_name is None:
            raise ValueError(f"{function} needs groups after a bar, as in 'y ~ . | centre'.")

    def refuse_groups(self, function: str) -> None:
        if self.design.group_name is not None:
            raise ValueError(
                f"{function} does not use groups. Remove '| {self.design.group_name}', or call "
                "svm_by_group, svm_plus or svm_mtl."
            )

    def divided_by(self, folds: Any, cluster: Any) -> Self:
        """The study with other folds or clusters. None keeps its own."""
        rows, plan = self.rows, self.setup.folds
        if cluster is not None:
            rows = replace(rows, cluster=self._levels("cluster", cluster).codes)
        if is_column(folds):
            levels = self._levels("folds", folds)
            rows = replace(rows, fold=levels.codes, fold_levels=levels.labels)
        plan = read_folds(plan if folds is None else folds, rows)
        return replace(self, setup=replace(self.setup, folds=plan), rows=rows)

    def scored_by(self, metric: str | None) -> Self:
        """The study with another metric. None keeps its own."""
        checked = check_metric(metric or self.setup.metric, self.setup, self.rows)
        return replace(self, setup=replace(self.setup, metric=checked))

    def _levels(self, role: str, given: Any) -> Levels:
        return find_levels(role, given, self.design, self.rows, self.spare)


def read_study(
    formula: str, data: Any, keywords: Mapping[str, Any], privileged: str | None = None
) -> Study:
    """Check the shared keywords, and read the data. None stands for a keyword's default."""
    given = {name: value for name, value in keywords.items() if value is not None}
    options = Options(**{name: given[name] for name in ("tol", "solver") if name in given})
    folds = given.get("folds")
    design, rows = read_training(
        formula,
        data,
        privileged=privileged,
        fold_column=folds if is_column(folds) else None,
        **{name: given.get(name) for name in ("task", "positive", "weights", "cluster")},
    )
    check_classes(len(rows), len(design.classes))
    setup = Setup(
        design=design,
        scale=given.get("scale", "standard"),
        class_weight=_class_weight(given.get("class_weight"), design),
        folds=read_folds(folds, rows),
        metric=given.get("metric", (CLASS_METRICS if design.classes else AMOUNT_METRICS)[0]),
        seed=check_count("seed", given.get("seed", 0), least=0),
        options=options,
    )
    check_metric(setup.metric, setup, rows)
    return Study(setup, rows, spare_columns(data, design, rows))


def check_metric(metric: object, setup: Setup, rows: Rows) -> str:
    """Return `metric`, if it suits the task and the folds."""
    choices = CLASS_METRICS if setup.n_classes else AMOUNT_METRICS
    metric = check_choice(f"In {setup.design.task}, metric", metric, choices)
    if metric == "auc" and not replace(setup, metric=metric).scorable_splits(rows):
        raise ValueError('metric="auc" needs a fold that holds out two classes. Use larger folds.')
    return metric


def _class_weight(given: Any, design: Design) -> str | tuple[float, ...] | None:
    if given is None:
        return None
    if not design.classes:
        raise ValueError(
            f"class_weight is for classes, but {design.response_name!r} is read as amounts."
        )
    if not hasattr(given, "items"):
        return check_choice("class_weight, if not a mapping by class,", given, ("balanced",))
    factors = by_code("class_weight", given, design.classes, "class")
    return tuple(
        check_number("class_weight", factors.get(code, 1.0)) for code in range(len(design.classes))
    )
