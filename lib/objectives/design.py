"""The matrix X̂ = (X, 1), worked through in blocks of rows and never formed.

A block is small enough to stay in the processor's cache between its two uses, X̂θ and
X̂ᵀr. So a pass reads X from memory once, and needs no array of X's size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lib.arrays import Array
from lib.objectives.threads import share_out

BLOCK_ENTRIES = 3 * 2**17
BLOCK_ROWS = (512, 2**15)
"""The fewest and the most rows in a block."""

Rows = slice | NDArray[np.intp]
Answer = TypeVar("Answer")


class Table(Protocol):
    """An array, or anything else that can hand over some of its rows."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Rows, /) -> Any: ...


@dataclass(frozen=True)
class LazyTable:
    """A table whose rows are worked out when they are asked for."""

    shape: tuple[int, int]
    compute: Callable[[Rows], Any]

    def __getitem__(self, rows: Rows) -> Any:
        return self.compute(rows)


def _rows_of(X: Any, rows: Rows) -> Any:
    # take is quicker, but would first copy all of an X that is not stored by rows.
    by_rows = isinstance(X, np.ndarray) and X.flags.c_contiguous
    if by_rows and isinstance(rows, np.ndarray) and rows.dtype.kind == "i":
        return np.take(X, rows, axis=0)
    return X[rows]


class Block(NamedTuple):
    """Some rows of X̂. Where a vector is asked for, a matrix of columns will do."""

    X: Array
    intercept: bool

    def times(self, theta: Array) -> Array:
        """Return X̂θ."""
        if not self.intercept:
            return self.X @ theta
        z = self.X @ theta[:-1]
        z += theta[-1]
        return z

    def transposed_times(self, r: Array) -> Array:
        """Return X̂ᵀr."""
        # np.dot lets other threads run meanwhile, but would copy a strided block.
        product = np.dot(self.X.T, r) if self.X.flags.forc else self.X.T @ r
        if self.intercept:
            return np.concatenate([product, r.sum(axis=0, keepdims=True)])
        return product

    def gram(self, v: Array) -> Array:
        """Return X̂ᵀ diag(v) X̂, for v ≥ 0."""
        if self.X.size < BLOCK_ENTRIES // 2 or len(v) < 2048:
            return Block(self.scaled(np.sqrt(v)), intercept=False).plain_gram()
        half = len(v) // 2  # go by halves, to keep the scaled copy small
        upper, lower = (Block(X, self.intercept) for X in np.split(self.X, [half]))
        return upper.gram(v[:half]) + lower.gram(v[half:])

    def plain_gram(self) -> Array:
        """Return X̂ᵀX̂, without copying the rows."""
        product = np.dot(self.X.T, self.X)
        if not self.intercept:
            return product
        bordered = np.empty((len(product) + 1,) * 2)
        bordered[:-1, :-1] = product
        ones = np.ones(len(self.X), self.X.dtype)
        bordered[-1] = bordered[:, -1] = self.transposed_times(ones)
        return bordered

    def scaled(self, factors: Array) -> Array:
        """Return diag(factors) X̂, as a new array."""
        if not self.intercept:
            return self.X * factors[:, None]
        m, n = self.X.shape
        scaled = np.empty_like(self.X, shape=(m, n + 1))
        np.multiply(self.X, factors[:, None], out=scaled[:, :n])
        scaled[:, n] = factors
        return scaled


@dataclass(frozen=True)
class Design:
    """All of X̂. X may have any real type, and may be memory-mapped."""

    X: Table
    intercept: bool = True

    @property
    def m(self) -> int:
        """The number of rows."""
        return self.X.shape[0]

    @property
    def width(self) -> int:
        """The number of columns, with the intercept's."""
        return self.X.shape[1] + self.intercept

    @cached_property
    def slices(self) -> list[slice]:
        """The rows of each block."""
        fewest, most = BLOCK_ROWS
        size = min(max(BLOCK_ENTRIES // max(self.width, 1), fewest), most)
        count = max(1, -(-self.m // size))
        count += count > 1 and count % 2  # an even number, to share out evenly
        edges = [self.m * i // count for i in range(count + 1)]
        return [slice(*pair) for pair in zip(edges, edges[1:], strict=False)]

    def block(self, rows: Rows) -> Block:
        """Return these rows, in double precision."""
        return Block(np.asarray(_rows_of(self.X, rows), dtype=float), self.intercept)

    def subset(self, rows: Rows) -> "Design":
        """Return the design that has only these rows, held in memory."""
        block = self.block(rows)
        return Design(block.X, block.intercept)

    def select(self, rows: NDArray[np.intp]) -> "Design":
        """Return the design that has only these rows, without copying them."""
        shape = len(rows), self.X.shape[1]
        return Design(LazyTable(shape, lambda some: self.X[rows[some]]), self.intercept)

    def reduce(
        self,
        term: Callable[[Block, slice], Answer],
        combine: Callable[[Answer, Answer], Answer],
    ) -> Answer:
        """Combine ``term(block, rows)`` over the blocks in order, using every core."""
        if len(self.slices) == 1:
            return term(self.block(self.slices[0]), self.slices[0])

        def work(slices: Sequence[slice]) -> Answer:
            return reduce(combine, (term(self.block(rows), rows) for rows in slices))

        if self.m * (self.width + 10) < 900_000:  # too little to repay a thread
            return work(self.slices)
        return reduce(combine, share_out(work, self.slices))

    def sum(self, term: Callable[[Block, slice], Array]) -> Array:
        """Add up ``term(block, rows)`` over the blocks."""
        return self.reduce(term, np.add)

    def per_row(self, term: Callable[[Block, slice], Array]) -> Array:
        """Stack ``term(block, rows)``, which has one entry or row for each row."""
        return np.concatenate(
            self.reduce(lambda block, rows: [term(block, rows)], list.__add__)
        )
