"""The conditional likelihood of rows in strata (Breslow and Day, 1980)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lib.arrays import Array
from lib.design import Design, from_blocks
from lib.families import Binomial
from lib.families.conditional import Conditional, Flips, Strata
from lib.objectives.likelihood import Likelihood

PAIRS_A_ROW, FEW_PAIRS = 5, 200_000
"""The test for separation lists so many pairs of rows, beyond which it uses dummies."""


class ConditionalLikelihood(Likelihood):
    """J(θ) = −Σ ln Pr(a stratum's labels | its count of events) / ``total_weight``."""

    def __init__(
        self, design: Design, strata: Strata, offset: Array | None, total_weight: float
    ) -> None:
        super().__init__(design, Conditional(), strata.y, strata.counts, offset)
        self.strata, self.total_weight = strata, total_weight
        self.null = np.zeros(design.width)

    def _predictor(self, theta: ArrayLike) -> Array:
        return super().per_row(np.asarray(theta), lambda z, _: z)

    def per_row(self, theta: Array, term: Callable[[Array, Array], Array]) -> Array:
        return term(self.strata.balanced(self._predictor(theta)), self.y)

    def value_and_gradient(self, theta: ArrayLike) -> tuple[float, Array]:
        if not np.isfinite(z := self._predictor(theta)).all():
            return np.inf, np.zeros(self.size)
        flips = Flips(self.strata, z)
        slopes = self.weighted(self.strata.signs * flips.chances)
        total = self.design.column_sums(slopes)
        return flips.loss / self.total_weight, total / self.total_weight

    def hessian(self, theta: ArrayLike) -> Array:
        """Return the covariance of Xᵀy given the counts: within waves, and between."""
        flips, X = Flips(self.strata, self._predictor(theta)), self.design.matrix()
        X = X if sparse.issparse(X) else np.ascontiguousarray(X)
        variances, between = np.zeros(self.m), np.zeros((self.size, self.size))
        signs, positions = self.weighted(self.strata.signs), np.arange(self.m)
        for wave in flips.mixture():
            chances, rows = wave.flips, wave.rows
            variances[rows] += (flips.by_row(wave) * chances * (1 - chances)).real
            deviations = signs[rows] * (chances - flips.chances[rows])
            entries = deviations, positions[rows], np.append(wave.starts, len(chances))
            sums = sparse.csr_array(entries, (len(wave.starts), self.m)) @ X
            between = between + (sums.T @ (sums * wave.term[:, None])).real
        within = X.T @ (X * self.weighted(variances)[:, None])
        return np.asarray(between + within) / self.total_weight

    def largest_shift(self, theta: Array, d: Array) -> float:
        """Return the most that d moves the log-odds between two rows of a stratum."""
        dz = self.design @ d
        counted = self.per_row(theta, self.family.curvature) > 0
        ranges = self.strata.largest(dz, counted) + self.strata.largest(-dz, counted)
        return float(ranges.max(initial=0))

    def contests(self) -> Likelihood:
        """Return the differences between each event and each other row of its stratum.

        The largest strata have too many such pairs. Each gets an intercept instead.
        """
        codes, y, X = self.strata.codes, self.y, self.design.matrix()
        pairs = np.bincount(codes, y) * np.bincount(codes, ~y)
        order = np.argsort(pairs)
        large = order[pairs[order].cumsum() > max(PAIRS_A_ROW * self.m, FEW_PAIRS)]
        apart = np.isin(codes, large)
        members = sparse.eye_array(len(pairs), format="csr")[codes]
        dummies = members[np.flatnonzero(apart)][:, large]
        if len(large) and not sparse.issparse(X):  # the dummies must stay sparse
            alone = sparse.csr_array((X - self._thresholds(X)[codes])[apart])
        else:
            alone = X[np.flatnonzero(apart)]
        events, others = np.flatnonzero(y & ~apart), np.flatnonzero(~y & ~apart)
        i, j = (members[events] @ members[others].T).nonzero()
        # One pair is also listed the other way round, so that both labels occur.
        firsts = np.concatenate([events[i], others[j[:1]]])
        seconds = np.concatenate([others[j], events[i[:1]]])
        nothing = sparse.csr_array((len(firsts), len(large)))
        blocks = [
            [X[firsts] - X[seconds], nothing],
            [alone, dummies],
        ]
        labels = np.concatenate([y[firsts], y[apart]])
        return Likelihood(from_blocks(blocks, intercept=False), Binomial(), labels)

    def _thresholds(self, X: Array) -> Array:
        """Return where each column would split each stratum's labels, if it could."""
        highest = [
            [self.strata.largest(x, side) for x in X.T] for side in (self.y, ~self.y)
        ]
        return np.min(highest, axis=0).T
