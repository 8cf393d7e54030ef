"""A design whose X is an array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.arrays import Array, Indices, weighted_sum
from lib.design.base import BLOCK_ENTRIES, Rows, Stored

FEWEST_ROWS, MOST_ROWS = 512, 2**16
"""Fewer rows in a block slow BLAS, and more push its vectors out of the cache."""
THREADED_WORK = 900_000
"""Entries in a pass that repay a thread. A row's loss costs as much as ten entries."""


@dataclass(frozen=True)
class LazyTable:
    """A table whose rows are worked out when they are asked for."""

    shape: tuple[int, int]
    compute: Callable[[Rows], Any]

    def __getitem__(self, rows: Rows) -> Any:
        return self.compute(rows)


class Dense(Stored):
    """X may have any real type, and may be memory-mapped or a ``LazyTable``."""

    def __init__(self, X: Any, intercept: bool = True) -> None:
        self.X, self.intercept = X, intercept
        self.m, self.width = X.shape[0], X.shape[1] + intercept
        fitting = BLOCK_ENTRIES // max(self.width, 1)
        self.block_rows = min(max(fitting, FEWEST_ROWS), MOST_ROWS)
        self.threaded = self.m * (self.width + 10) > THREADED_WORK

    def _product(self, A: Array, B: Array) -> Array:
        # np.dot lets other threads run meanwhile, but would copy a strided block.
        return np.dot(A, B) if A.flags.forc else A @ B

    def gram(self, v: Array | None = None) -> Array:
        root = np.ones(self.m) if v is None else np.sqrt(v)
        A = self.X if v is None else self.X * root[:, None]
        product = np.dot(A.T, A)  # BLAS works out only half of a symmetric product
        if not self.intercept:
            return product
        G = np.empty((self.width, self.width))
        G[:-1, :-1], G[-1, -1] = product, weighted_sum(root, root)
        G[-1, :-1] = G[:-1, -1] = root @ A
        return G

    def matrix(self) -> Array:
        X_hat = np.ones((self.m, self.width), order="F")
        X_hat[:, : self.X.shape[1]] = self.X[:]
        return X_hat

    def rows(self, rows: Rows) -> "Dense":
        # take is quicker, but would first copy all of an X that is not stored by rows.
        by_rows = isinstance(self.X, np.ndarray) and self.X.flags.c_contiguous
        quick = by_rows and isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
        X = self.X.take(rows, axis=0) if quick else self.X[rows]
        return Dense(np.asarray(X, dtype=float), self.intercept)

    def dense(self) -> "Dense":
        return self

    def select(self, rows: Indices) -> "Dense":
        shape = len(rows), self.X.shape[1]
        return Dense(
            LazyTable(shape, lambda some: self.rows(rows[some]).X), self.intercept
        )

    def entrywise(self, function: Callable[[Any], Any]) -> "Dense":
        return Dense(function(self.X), self.intercept)

    def mapped(
        self, change: Callable[["Dense"], Array], columns: int, intercept: bool
    ) -> "Dense":
        """Return the design whose X is ``change(block)``, without storing it."""
        table = LazyTable((self.m, columns), lambda rows: change(self.rows(rows)))
        return Dense(table, intercept)

    def centred(self, centre: Array) -> "Dense":
        n = self.X.shape[1]
        return self.mapped(lambda block: block.X - centre[:n], n, self.intercept)

    def triangle(self, v: Array) -> Array:
        def factor(block: Dense, rows: slice) -> Array:
            X_hat = np.roll(block.matrix(), self.intercept, axis=1)
            return stacked_triangle(np.sqrt(v[rows])[:, None] * X_hat)

        return self.reduce(factor, stacked_triangle)


def stacked_triangle(*parts: Array) -> Array:
    """Return the R of the QR factorisation of some matrices, one above the other."""
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))
