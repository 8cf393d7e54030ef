"""What a fit asks of a design matrix: three products, a block of rows at a time.

A block is small enough to stay in the processor's cache between its two uses, X̂θ and
X̂ᵀr. So a pass reads X from memory once, and needs no array of X's size.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from lib.arrays import Array, Indices, squared_norms
from lib.design.threads import share_out

Rows = slice | Indices
Answer = TypeVar("Answer")

BLOCK_ENTRIES = 450_000
"""About how many numbers a core's share of the cache holds. From 460,800, OpenBLAS
would start threads for a block's X̂θ, which compete with those between the blocks."""


class Design(ABC):
    """X̂, with ``m`` rows and ``width`` columns, of which the intercept's is the last.

    The products are for the blocks that ``sum`` and its kin hand out. Where one asks
    for a vector, a matrix of columns will do.
    """

    m: int
    width: int
    intercept: bool
    filled = 1.0
    """The numbers that a pass reads, as a share of X̂'s entries."""
    block_rows: int
    """The most rows in a block."""
    threaded = False
    """Whether a pass is long enough to repay starting a thread."""

    @abstractmethod
    def times(self, theta: Array) -> Array:
        """Return X̂θ."""

    @abstractmethod
    def transposed_times(self, r: Array) -> Array:
        """Return X̂ᵀr."""

    @abstractmethod
    def gram(self, v: Array | None = None) -> Array:
        """Return the Gram matrix X̂ᵀ diag(v) X̂, for v ≥ 0 or else all ones."""

    @abstractmethod
    def matrix(self) -> Any:
        """Return a copy of X̂, which is sparse unless the design is dense."""

    @abstractmethod
    def entrywise(self, function: Callable[[Any], Any]) -> "Design":
        """Return the design of a function of each entry of X. It must keep 0 as 0."""

    @abstractmethod
    def rows(self, rows: Rows) -> "Design":
        """Return the design of these rows, ready for the products."""

    @abstractmethod
    def dense(self) -> Any:
        """Return a ``Dense`` view, which writes out one block at a time."""

    def select(self, rows: Indices) -> "Design":
        """Return the design of these rows, which may be too many to copy."""
        return self.rows(rows)

    def centred(self, centre: Array) -> "Design":
        """Return the design whose features are measured from ``centre``."""
        return self.dense().centred(centre)

    def triangle(self, v: Array) -> Array:
        """Return the R of diag(√v) X̂ = QR, with the intercept's column moved first."""
        return self.dense().triangle(v)

    def numbers(self) -> tuple["Design", Indices]:
        """Return the columns that are not coded categories, and their positions."""
        return self, np.arange(self.width)

    def with_numbers(self, numbers: "Design") -> "Design":
        """Return the design that has other columns in place of ``numbers()``."""
        return numbers

    def row_variances(self, factor: Array) -> Array:
        """Return x̂ᵀCx̂ for each row, where C = factor·factorᵀ."""
        chunks = _slices(self.m, max(BLOCK_ENTRIES // max(*factor.shape, 1), 1))
        parts = [squared_norms(self.rows(rows).times(factor)) for rows in chunks]
        return np.concatenate(parts)

    @cached_property
    def slices(self) -> list[slice]:
        """The rows of each block."""
        return _slices(self.m, self.block_rows)

    @cached_property
    def _whole(self) -> "Design":
        return self.rows(slice(0, self.m))

    def reduce(
        self,
        term: Callable[[Any, slice], Answer],
        combine: Callable[[Answer, Answer], Answer],
    ) -> Answer:
        """Combine ``term(block, rows)`` over the blocks in order, using every core."""
        if len(self.slices) == 1:
            return term(self._whole, self.slices[0])

        def work(slices: Sequence[slice]) -> Answer:
            return reduce(combine, (term(self.rows(rows), rows) for rows in slices))

        if self.threaded:
            return reduce(combine, share_out(work, self.slices))
        return work(self.slices)

    def sum(self, term: Callable[[Any, slice], Array]) -> Array:
        """Add up ``term(block, rows)`` over the blocks."""
        return self.reduce(term, np.add)

    def per_row(self, term: Callable[[Any, slice], Array]) -> Array:
        """Stack ``term(block, rows)``, which has one entry or row for each row."""
        return np.concatenate(
            self.reduce(lambda block, rows: [term(block, rows)], list.__add__)
        )

    def __matmul__(self, theta: Array) -> Array:
        """Return X̂θ for all the rows."""
        return self.per_row(lambda block, _: block.times(theta))

    def column_sums(self, r: Array) -> Array:
        """Return X̂ᵀr for all the rows."""
        return self.sum(lambda block, rows: block.transposed_times(r[rows]))


class Stored(Design):
    """A design that holds X as one matrix. The column of ones is never stored."""

    X: Any

    @abstractmethod
    def _product(self, A: Any, B: Array) -> Array:
        """Return AB, where A is X or its transpose."""

    @property
    def _transposed(self) -> Any:
        return self.X.T

    def times(self, theta: Array) -> Array:
        if not self.intercept:
            return self._product(self.X, theta)
        z = self._product(self.X, theta[:-1])
        z += theta[-1]
        return z

    def transposed_times(self, r: Array) -> Array:
        sums = self._product(self._transposed, r)
        if not self.intercept:
            return sums
        return np.concatenate([sums, r.sum(axis=0, keepdims=True)])


def _slices(m: int, most: int) -> list[slice]:
    count = max(1, -(-m // most))
    count += count > 1 and count % 2  # an even number, to share out evenly
    return [slice(m * i // count, m * (i + 1) // count) for i in range(count)]
