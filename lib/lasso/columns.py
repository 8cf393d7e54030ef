"""A matrix stored by columns, so that those in use can be picked out quickly."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lib.arrays import Array, Indices
from lib.design import Dense, Design, Sparse
from lib.design.sparse import nonzeros

FILLED = 0.2
"""An array's column with a smaller share of nonzeros is quicker compressed."""
FEWEST_COMPRESSED = 200_000
"""Such columns repay the change if together they have so many entries."""
SPARSE_COST = 6
"""A compressed entry takes so many times as long as one in an array."""
SAMPLE = 500
"""So many rows show which columns those are."""


@dataclass(frozen=True, eq=False)
class Columns:
    """A matrix Z, whose columns are the rows of ``dense``, then of ``compressed``."""

    dense: Array
    compressed: Any = None

    def __len__(self) -> int:
        others = 0 if self.compressed is None else self.compressed.shape[0]
        return len(self.dense) + others

    @property
    def nonzeros(self) -> int:
        """How many entries the compressed columns hold."""
        return 0 if self.compressed is None else self.compressed.nnz

    @property
    def entries(self) -> int:
        """The size of a dense matrix whose products would take as long."""
        return self.dense.size + SPARSE_COST * self.nonzeros

    @cached_property
    def _transposed(self) -> Any:
        return self.compressed.T

    @cached_property
    def _by_rows(self) -> Any:
        return self._transposed.tocsr()

    @cached_property
    def squared(self) -> "Columns":
        """The square of every entry."""
        S = self.compressed
        return Columns(self.dense**2, None if S is None else with_data(S, S.data**2))

    def take(self, chosen: Indices) -> "Columns":
        """Return some of the columns, given their positions in rising order."""
        if len(chosen) == len(self):
            return self
        k = len(self.dense)
        first, rest = chosen[chosen < k], chosen[chosen >= k] - k
        dense = self.dense if len(first) == k else self.dense[first]
        return Columns(dense, self.compressed[rest] if len(rest) else None)

    def times(self, theta: Array) -> Array:
        """Return Zθ."""
        z = np.dot(theta[: len(self.dense)], self.dense)
        if self.compressed is not None:
            z += self._transposed @ theta[len(self.dense) :]
        return z

    def transposed_times(self, r: Array) -> Array:
        """Return Zᵀr."""
        if self.compressed is None:
            return self.dense @ r
        return np.concatenate([self.dense @ r, self.compressed @ r])

    def gram(self, v: Array) -> Array:
        """Return Zᵀ diag(v) Z."""
        k, S = len(self.dense), self.compressed
        corner = Dense(self.dense.T, False).sum(lambda Z, rows: Z.gram(v[rows]))
        if S is None:
            return corner
        weighted = with_data(S, S.data * v[S.indices])
        G = np.empty((len(self), len(self)))
        G[:k, :k], G[k:, k:] = corner, (weighted @ self._by_rows).toarray()
        G[k:, :k] = weighted @ self.dense.T
        G[:k, k:] = G[k:, :k].T
        return G


def by_columns(design: Design) -> tuple[Columns, Indices]:
    """Return a copy of X̂ with any intercept first, and each column's place in X̂."""
    n = design.width - design.intercept
    split = _split_array if isinstance(design, Dense) else _split_sparse
    dense, compressed, filled = split(design, n)
    places = np.arange(n, design.width), np.flatnonzero(filled), np.flatnonzero(~filled)
    return Columns(dense, compressed), np.concatenate(places)


def _split_array(design: Any, n: int) -> tuple[Array, Any, Array]:
    m, first = design.m, int(design.intercept)
    sample = design.rows(slice(0, m, max(m // SAMPLE, 4))).X
    filled = np.count_nonzero(sample, axis=0) > FILLED * len(sample)
    filled |= m * np.count_nonzero(~filled) < FEWEST_COMPRESSED
    dense = np.empty((first + filled.sum(), m))
    dense[:first] = 1
    for rows in design.slices:
        X = design.rows(rows).X
        dense[first:, rows] = (X if filled.all() else X[:, filled]).T
    others = None if filled.all() else nonzeros(design, ~filled).T.tocsr()[~filled]
    return dense, others, filled


def _split_sparse(design: Design, n: int) -> tuple[Array, Any, Array]:
    """Write out only the columns that are half full, which then take no more room."""
    X = design.X if isinstance(design, Sparse) else design.matrix()[:, :n]
    S = X.T.tocsr()
    filled = np.diff(S.indptr) > design.m / 2
    dense = np.vstack([np.ones((design.width - n, design.m)), S[filled].toarray()])
    S = S[~filled] if filled.any() else S
    return dense, S if S.shape[0] else None, filled


def with_data(S: Any, data: Array) -> Any:
    """Return the compressed matrix that has other values in the same places."""
    return sparse.csr_array((data, S.indices, S.indptr), S.shape)
