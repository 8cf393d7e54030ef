"""A rough fit to a few rows, which guides the fit to all and then vouches for it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lib.arrays import Array, inverse_root
from lib.errors import CollinearityError
from lib.estimation.descent import SAFE_SHIFT
from lib.estimation.problem import Problem
from lib.estimation.start import guess, null_root
from lib.estimation.whitened import Root, Whitened
from lib.estimation.whitening import whiten, whiten_roughly
from lib.objectives.design import Block
from lib.solvers import Backtracking, DownhillNewton, SmallDecrement, minimise

ROWS_TO_FIT = 25
"""With fewer rows than this for each parameter, a pilot's estimate is a poor start."""


@dataclass(frozen=True)
class Pilot:
    """A subsample in the coordinates that whiten it, and its Hessian at one point."""

    sample: Whitened
    inflation: Array
    """How many rows of the data each row of the subsample stands for."""
    psi: Array
    root: Root
    """An inverse root of the subsample's Hessian at ψ."""
    fitted: bool
    """Whether ψ is near the subsample's estimate. If not, it ignores the features."""

    def start(self, whitened: Whitened) -> tuple[Array, Root]:
        """Return a ψ from which to fit all the rows, and a preconditioner's root."""
        if self.fitted:
            _, gradient = self.sample.value_and_gradient(self.psi)
            return self.psi + self._newton_step(gradient), self.root
        if whitened.cost.equations > 1:
            return self.psi, self.root
        few = 2 * self.sample.cost.m < whitened.cost.m
        axes = _without_chance_correlations(self.sample) if few else 1.0
        start = guess(whitened, axes)
        return start.psi, start.root()

    def vouches(self, psi: Array, gradient: Array, accuracy: float) -> bool:
        """Whether the subsample's Hessian shows that the full fit is finished.

        That an estimate exists is proved, as in chapter 10. At a minimiser the
        residuals balance: X̂ᵀ(p − y) = 0. Here they nearly do, and the subsample alone
        can cancel what is left, if each of its residuals changes by inflation × its
        curvature at the pilot's ψ × its shift under the Newton step. If that is under
        half of the residual, none changes sign, and so no direction separates.

        How much is left to gain is only estimated.
        """
        cost, d = self.sample.cost, self._newton_step(gradient)
        step, before, after = (self.sample.for_cost(v) for v in (d, self.psi, psi))

        def terms(block: Block, rows: slice) -> Array:
            shifts, inflation = cost.shifts(block, step), self.inflation[rows]
            then, now = cost.curvatures(block, before), cost.curvatures(block, after)
            # A curvature p(1 − p) is a lower bound on the size of the residual.
            fall = then / now
            if cost.equations > 1:  # no probability has fallen by more than this
                fall = np.exp(cost.shifts(block, after - before))
            shifts += self.sample.basis.blur * shifts.max()
            change = (inflation * fall * shifts).max(where=then > 0, initial=0)
            squares = cost.weighted(shifts**2, rows) / cost.total_weight
            worst = (inflation * then * squares).max()
            return np.array([[change, worst, then @ squares, now @ squares]])

        changes, worst, then, now = cost.design.per_row(terms).T
        exists = changes.max() <= SAFE_SHIFT or self.sample.problem.strength
        # More is left to gain if the curvature along d has fallen since. And an outlier
        # in the subsample stands for many rows that are not there, which makes the way
        # left seem shorter than it is, so allow for the worst one.
        gain = -(gradient @ d) * max(1, then.sum() / now.sum()) + worst.max()
        return bool(exists and gain / 2 < accuracy)

    def _newton_step(self, gradient: Array) -> Array:
        return np.dot(self.root, np.dot(-gradient, self.root))


def run_pilot(problem: Problem) -> Pilot | None:
    """Fit a subsample roughly. Return None if it is too poor a guide to be of use."""
    m, count = problem.cost.m, len(problem.start)
    # A Hessian wants 10 to 20 rows for each parameter. Take more while the pilot costs
    # about one full pass. The time hardly depends on the exact size.
    size = int(max(min(max(m / 6, 10 * count), 20 * count), 3 * m ** (2 / 3)))
    rows, inflation = _choose_rows(problem.cost.y, size)
    cost = problem.cost.batch(rows)  # it counts every row as m/size of them
    if inflation[0] != inflation[-1]:  # a rare class has more than its share of rows
        cost.weights = cost.weighted(inflation, slice(None))
        cost.total_weight = problem.cost.total_weight
    if not cost.totals.all():
        return None  # it missed a class
    part, fitted = replace(problem, cost=cost), cost.m >= ROWS_TO_FIT * count
    try:
        sample = Whitened(part, whiten(part) if fitted else whiten_roughly(part))
    except CollinearityError:
        return None
    if fitted:
        # Chance alone leaves its minimum this far from ours, so go no nearer.
        rules = DownhillNewton(), Backtracking(), SmallDecrement(count / cost.m / 2)
        psi = minimise(sample, guess(sample).psi, *rules, max_iter=8).theta
    else:
        psi = sample.psi()
    known = cost.equations == 1 and not fitted
    root = null_root(sample) if known else inverse_root(sample.hessian(psi))
    if root is None or not sample.trusts(root):
        return None
    return Pilot(sample, inflation, psi, root, fitted)


def _choose_rows(y: NDArray[np.generic], size: int) -> tuple[NDArray[np.intp], Array]:
    """Draw about ``size`` rows, with enough of a rare class, and their inflation."""
    m = len(y)
    if size >= m:
        return np.arange(m), np.ones(m)

    def spread(count: int, among: int) -> NDArray[np.intp]:
        """One row from each of ``count`` equal stretches, so order does no harm."""
        k = np.arange(count + 1.0)
        edges = np.floor(k * (among / count))
        # Multiples of an irrational number never fall into step with a pattern of rows.
        turns = k[:-1] * 0.6180339887498949
        places = (turns - np.floor(turns)) * (edges[1:] - edges[:-1])
        return (edges[:-1] + places).astype(np.intp)

    rows = spread(size, m)
    inflation = np.full(size, m / size)
    if y.dtype == bool and not 0.15 < (share := np.count_nonzero(y) / m) < 0.85:
        rare = np.flatnonzero(y == (share < 0.5))
        some = rare[spread(min(len(rare), size // 3), len(rare))]
        common = rows[y[rows] != (share < 0.5)]
        rows = np.concatenate([common, some])
        counts = [len(common), len(some)]
        inflation = np.repeat(np.divide([m - len(rare), len(rare)], counts), counts)
    return rows, inflation


def _without_chance_correlations(sample: Whitened) -> Root:
    """Return axes that only standardise, if the features look uncorrelated, or else 1.

    Whitening by correlations that most rows do not share makes the bowl less round.
    """
    design, T = sample.problem.cost.design, sample.basis.T
    axes, n = sample.basis.R, design.X.shape[1]
    # Chance alone raises the mean variance inflation factor by n/(m − n).
    limit = 1 + 1.25 * n / (design.m - n)
    spreads = np.einsum("ij,ij->i", T[:n], T[:n])
    squares = np.einsum("ij,ij->j", axes, axes)
    if design.intercept:  # centre the features, unless their means look like chance too
        ones = axes[:, n]
        means = np.append(ones @ axes[:, :n] / squares[n], 0)
        between = means**2 * squares[n]
        if (between / squares).sum() > 1.5 * n / design.m:
            axes, squares = axes - np.outer(ones, means), squares - between
    return axes / np.sqrt(squares) if squares[:n] @ spreads < n * limit else 1.0
