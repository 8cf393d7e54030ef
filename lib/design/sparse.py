"""A design whose X is a SciPy sparse matrix."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lib.arrays import Array, Indices, Mask
from lib.design.base import Design, Rows, Stored
from lib.design.categorical import Categorical
from lib.design.dense import Dense, LazyTable

CROWDED = 0.1
"""With a larger share of its entries filled, a Gram matrix is quicker by BLAS."""
THREADED_ENTRIES = 300_000
"""So many stored entries make a pass long enough to repay a thread."""
COMPRESSED_WORK = 1e8
"""Below this value of rows × columns², SciPy's overhead outweighs the zeros' cost."""
GLANCE = 200
"""So many rows show how full an array is."""


class Sparse(Stored):
    """X is held in compressed rows, as one block or as one for each of two threads."""

    def __init__(self, X: Any, intercept: bool = True) -> None:
        self.X, self.intercept = sparse.csr_array(X, dtype=float), intercept
        self.m, self.width = X.shape[0], X.shape[1] + intercept
        self.filled = (self.X.nnz + self.m) / max(self.m * self.width, 1)
        self.threaded = self.X.nnz > THREADED_ENTRIES
        self.block_rows = max(-(-self.m // (1 + self.threaded)), 1)
        self._blocks: dict[tuple[int, int], Sparse] = {}

    @cached_property
    def _transposed(self) -> Any:
        return self.X.T

    def _product(self, A: Any, B: Array) -> Array:
        return A @ B

    def gram(self, v: Array | None = None) -> Array:
        v = np.ones(self.m) if v is None else v
        X, n = self.X, self.X.shape[1]
        if X.nnz > CROWDED * self.m * n:
            return self.dense().sum(lambda block, rows: block.gram(v[rows]))
        values = X.data * np.repeat(v, np.diff(X.indptr))
        scaled = sparse.csr_array((values, X.indices, X.indptr), X.shape)
        G = np.empty((self.width, self.width))
        G[:n, :n] = (self._columns @ scaled).toarray()
        if self.intercept:
            G[-1] = G[:, -1] = self.transposed_times(v)
        return G

    @cached_property
    def _columns(self) -> Any:
        return self.X.T.tocsr()

    def matrix(self) -> Any:
        ones = sparse.csr_array(np.ones((self.m, int(self.intercept))))
        return sparse.hstack([self.X, ones], format="csr")

    def entrywise(self, function: Callable[[Any], Any]) -> "Sparse":
        X = self.X
        entries = function(X.data), X.indices, X.indptr
        return Sparse(sparse.csr_array(entries, X.shape), self.intercept)

    def rows(self, rows: Rows) -> "Sparse":
        if not (isinstance(rows, slice) and rows in self.slices):
            return Sparse(self.X[rows], self.intercept)
        if (key := (rows.start, rows.stop)) not in self._blocks:
            X, ends = self.X, self.X.indptr[rows.start : rows.stop + 1]
            span = slice(ends[0], ends[-1])  # X[rows] would copy entry by entry
            entries = X.data[span], X.indices[span], ends - ends[0]
            part = sparse.csr_array(entries, (len(ends) - 1, X.shape[1]))
            self._blocks[key] = Sparse(part, self.intercept)
        return self._blocks[key]

    def numbers(self) -> tuple[Design, Indices]:
        return self._split.numbers()

    def with_numbers(self, numbers: Design) -> Design:
        return self._split.with_numbers(numbers)

    def centred(self, centre: Array) -> Design:
        return self._split.centred(centre)

    @cached_property
    def _split(self) -> Categorical:
        """The same design, with its mostly filled columns apart as numbers."""
        n = self.X.shape[1]
        filled = np.bincount(self.X.indices, minlength=n) > self.m / 2
        numbers = Sparse(self.X[:, filled], self.intercept).dense()
        parts = (
            np.flatnonzero(filled),
            np.arange(n, self.width),
            np.flatnonzero(~filled),
        )
        table = Sparse(self.X[:, ~filled], intercept=False)
        return Categorical(numbers, table, np.arange(self.m), np.concatenate(parts))

    def dense(self) -> Dense:
        table = LazyTable(self.X.shape, lambda rows: self.X[rows].toarray())
        return Dense(table, self.intercept)


def compressed(design: Design) -> Design:
    """Store a large array as a sparse matrix if it is mostly zeros, as dummies are.

    That costs about two passes, and makes every later one several times quicker.
    """
    X = design.X if isinstance(design, Dense) else None
    if not isinstance(X, np.ndarray) or X.size * X.shape[1] < COMPRESSED_WORK:
        return design
    some = X[:: len(X) // GLANCE + 1]
    filled = (np.count_nonzero(some) + len(some)) / some.size  # a row counts as one too
    # The copy must be small beside X, and one on disk may not fit in memory at all.
    if filled > CROWDED * X.itemsize / 8 or isinstance(X.base, np.memmap):
        return design
    return Sparse(nonzeros(design), design.intercept)


def nonzeros(design: Design, wanted: Mask | None = None) -> Any:
    """Return an array's X in compressed rows, with 0 in the columns not ``wanted``."""

    def entries(block: Dense, _: slice) -> list[Any]:
        kept, n = block.X != 0, block.X.shape[1]
        places = np.flatnonzero(kept if wanted is None else kept & wanted)
        rows = places // n
        columns = places - rows * n
        ends = np.bincount(rows + 1, minlength=block.m + 1).cumsum(dtype=np.int32)
        parts = block.X[rows, columns], columns.astype(np.int32), ends
        return [sparse.csr_array(parts, block.X.shape)]

    return sparse.vstack(design.reduce(entries, list.__add__), format="csr")


def from_blocks(blocks: list[list[Any]], intercept: bool) -> Design:
    """Return the design of a block matrix, which is sparse if its first column is."""
    if any(sparse.issparse(row[0]) for row in blocks):
        parts = [[sparse.csr_array(block) for block in row] for row in blocks]
        return Sparse(sparse.block_array(parts, format="csr"), intercept)
    arrays = [[b.toarray() if sparse.issparse(b) else b for b in row] for row in blocks]
    return Dense(np.block(arrays), intercept)
