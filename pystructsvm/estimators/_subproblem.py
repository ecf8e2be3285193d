"""One dual problem: a regression, a pair of classes, or a whole multicategory SVM."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from .. import _core as core
from .._arrays import Codes, Floats
from ..kernels import Kernel, Linear
from ._decisions import cost_matrix
from ._grams import GramSource
from ._inputs import Model, Options, Sample, Setting
from ._path_sweep import path_sweep
from ._thinning import ThinnedSource


@dataclass(frozen=True)
class Solved:
    """A subproblem's solutions. The last two axes of the first four arrays are outputs and fits."""

    coef: Floats
    intercept: Floats
    correction_coef: Floats
    offsets: Floats
    rows: Codes
    objectives: Floats
    gaps: Floats


class Subproblem:
    """Some rows of a sample, ready to be solved `fits` times, each time from the last solution.

    `pair` holds the negative and the positive class, for the models that compare two.
    """

    def __init__(
        self, model: Model, sample: Sample, pair: tuple[int, int] | None = None, fits: int = 1
    ) -> None:
        self.model = model
        self.rows = _rows_of(sample, pair)
        whole = len(self.rows) == len(sample.y) and sample.groups is None
        self.sample = sample if whole else sample.take(self.rows)
        self._fits = fits
        self._pair = pair
        self._groups = self.sample.group_codes()
        self._sources: dict[str, GramSource] = {}
        self._centre = np.zeros(0)
        self._previous: core.Sweep | None = None
        self._constraints: object = None  # those that `_previous` meets

    def solve(self, settings: Sequence[Setting], options: Options, proof: bool = True) -> Solved:
        """Solve at each setting's penalties, with the learnt kernels and all else of the first.

        Without `proof`, gaps are measured in single precision where that is accurate enough.
        """
        constant = self._lossless_constant(settings[0])
        if constant is not None:
            return self._constant_solution(constant, len(settings))
        problem, grid = self.problem(settings[0]), [self.penalties(each) for each in settings]
        constraints = settings[0].intercepts, settings[0].cost
        if constraints != self._constraints:
            self._previous, self._constraints = None, constraints
        has_path = options.solver == "auto" and self.model != "svm_plus"
        sweep = path_sweep(problem, grid) if has_path else None
        sweep = sweep or problem.solve(grid, options.tol, options.solver, self._previous, proof)
        self._previous = sweep
        return self.read(sweep, settings)

    def penalties(self, setting: Setting) -> tuple[float, float]:
        if self.model == "msvm":
            return 1 / (float(self.sample.weights.sum()) * setting.lam), 1.0
        return setting.C, setting.correction_penalty

    def problem(self, setting: Setting) -> core.Problem:
        """The dual problem at C = 1 and a correction penalty of 1."""
        sample, gram = self.sample, self._decision_gram(setting.kernel)
        if self.model == "msvm":
            cost = cost_matrix(setting.cost, sample.n_classes)
            return core.msvm(gram, sample.y.astype(np.int64), sample.weights, cost)
        if self._pair is None:
            amounts = sample.y.astype(np.float64) - self._origin()
            margins = core.Margins(amounts, sample.weights, setting.epsilon)
        else:
            margins = core.Margins(self._signs(), sample.weights, None)
        if self.model == "svm":
            return core.svm(gram, margins)

        assert isinstance(setting.correction, tuple)
        free = self.model == "svm_plus" or setting.intercepts == "free"
        source = self._source("z", sample.x if sample.z is None else sample.z)
        correction = source.grouped(setting.correction, self._groups, 0.0 if free else 1.0)
        if self.model == "svm_plus":
            return core.svm_plus(gram, correction, self._groups, margins)
        return core.svm_mtl(gram, correction, self._groups, margins, free)

    def read(self, sweep: core.Sweep, settings: Sequence[Setting]) -> Solved:
        """The primal's functions, in the sample's own coordinates."""
        coef, intercepts = sweep.coefficients(0), sweep.intercepts(0)
        objectives = sweep.objectives()
        correction_coef = np.zeros((len(coef), 0, len(settings)))
        offsets = np.zeros((self.sample.n_groups, 0, len(settings)))
        if self.model == "msvm":
            contrasts = core.contrasts(self.sample.n_classes)
            coef, intercepts = contrasts @ coef, contrasts @ intercepts
            objectives = objectives * [setting.lam for setting in settings]
        elif self.model != "svm":
            correction_coef, fitted = sweep.coefficients(1), sweep.intercepts(1)
            offsets = np.zeros((self.sample.n_groups, *correction_coef.shape[1:]))
            offsets[: len(fitted)] = fitted
            if self.model == "svm_mtl" and len(fitted):
                intercepts, offsets = self._split_intercepts(offsets)
            elif self.model == "svm_mtl":
                np.add.at(offsets, self._groups, correction_coef)  # the kernel's constant

        if isinstance(source := self._sources.get("x"), ThinnedSource):
            coef = source.on_basis(coef)
        if isinstance(source := self._sources.get("z"), ThinnedSource):
            correction_coef = source.on_basis(correction_coef)
        intercept = intercepts[0] + self._origin()
        if isinstance(settings[0].kernel, Linear) and not issparse(self.sample.x):
            intercept -= np.tensordot(self._sources["centred"].x @ self._centre, coef, 1)
        return Solved(
            coef, intercept, correction_coef, offsets, self.rows, objectives, sweep.gaps()
        )

    def _signs(self) -> Floats:
        assert self._pair is not None
        return np.where(self.sample.y == self._pair[1], 1.0, -1.0)

    def _origin(self) -> float:
        """Regression is solved about the mean, so that no result depends on the origin of y."""
        return 0.0 if self.sample.n_classes else float(self.sample.y.mean())

    def _source(self, name: str, x: Floats) -> GramSource:
        if name not in self._sources:
            basis = self.sample.basis
            source = GramSource(x, self._fits) if basis is None else ThinnedSource(x, basis)
            self._sources[name] = source
        return self._sources[name]

    def _decision_gram(self, kernel: Kernel) -> core.Gram:
        if not isinstance(kernel, Linear) or issparse(self.sample.x):
            return self._source("x", self.sample.x).gram(kernel)
        # The intercept absorbs a shift, and inner products far from the origin lose their digits.
        if "centred" not in self._sources:
            self._centre = self.sample.x.mean(axis=0)
            self._source("centred", self.sample.x - self._centre)
        return self._sources["centred"].gram(kernel)

    def _split_intercepts(self, totals: Floats) -> tuple[Floats, Floats]:
        """b and d_r from b + d_r, which is all that SVM+MTL identifies."""
        weights, count = self.sample.weights, self.sample.n_groups
        sizes = np.bincount(self._groups, weights, count)
        above = below = sizes > 0
        if self._pair is not None:
            positive = self._signs() > 0
            above = np.bincount(self._groups[positive], minlength=count) > 0
            below = np.bincount(self._groups[~positive], minlength=count) > 0
        shares = sizes * (above & below) if (above & below).any() else sizes
        shared = np.tensordot(shares / shares.sum(), totals, 1)
        # The solver gives a group of one class the intercept that just meets its margins, and any
        # beyond it does as well. An absent group has no margins to meet.
        offsets = totals - shared
        offsets[~below] = np.maximum(offsets[~below], 0)
        offsets[~above] = np.minimum(offsets[~above], 0)
        return shared[None], offsets

    def _lossless_constant(self, setting: Setting) -> Floats | None:
        """The outputs of a constant function that meets every margin, if there is one."""
        y, k = self.sample.y, self.sample.n_classes
        if not len(y):
            return np.zeros(1)
        low, high = y.min(), y.max()
        if high - low > (0 if k else 2 * setting.epsilon):
            return None
        if self.model == "msvm":
            return np.where(np.arange(k) == low, 1.0, -1 / (k - 1))
        return self._signs()[:1] if k else np.array([low + (high - low) / 2])

    def _constant_solution(self, outputs: Floats, fits: int) -> Solved:
        n, slacks = len(self.rows), int(self.model in ("svm_plus", "svm_mtl"))
        if self.model == "svm_plus" and self._pair is None:
            slacks = 2
        return Solved(
            np.zeros((n, len(outputs), fits)),
            np.repeat(outputs[:, None], fits, axis=1),
            np.zeros((n, slacks, fits)),
            np.zeros((self.sample.n_groups, slacks, fits)),
            self.rows,
            np.zeros(fits),
            np.zeros(fits),
        )


def _rows_of(sample: Sample, pair: tuple[int, int] | None) -> Codes:
    """The pair's rows, sorted by group so that a group's kernel values lie together."""
    if pair is None or sample.n_classes == 2:
        rows = np.arange(len(sample.y))
    else:
        rows = np.sort(np.concatenate([sample.members[label] for label in pair]), kind="stable")
    if sample.groups is not None:
        rows = rows[np.argsort(sample.groups[rows], kind="stable")]
    return rows
