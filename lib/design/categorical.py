"""A design of numbers and categories, which never writes out its dummies.

Rows that agree in every category form a *cell*, and share one row of dummies. So each
product adds up within the cells, and then works on a small table with a row for each.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from lib.arrays import Array, Indices
from lib.design.base import Design, Rows
from lib.design.dense import MOST_ROWS, Dense, LazyTable, stacked_triangle


class Categorical(Design):
    """Row i is ``numbers[i]`` beside ``table[cells[i]]``.

    ``positions`` gives the place in X̂ of each of those columns in turn.
    """

    threaded = True

    def __init__(
        self, numbers: Design, table: Design, cells: Indices, positions: Indices
    ) -> None:
        self._numbers, self.table, self.cells = numbers, table, cells
        self.positions, self.intercept = positions, numbers.intercept
        self.m, self.width = len(cells), len(positions)
        self.filled = (numbers.width + 1) / max(self.width, 1)
        self._plain, self._coded = np.split(positions, [numbers.width])
        # Each block pays for the whole table, so it must be long beside that.
        self.block_rows = max(MOST_ROWS, 100 * table.m, self.width**2)

    def _by_cell(self, r: Array) -> Array:
        """Return the sum of r over each cell's rows."""
        if r.ndim == 1:
            return np.bincount(self.cells, r, self.table.m)
        sums = [self._by_cell(column) for column in r.T]
        return np.reshape(sums, (-1, self.table.m)).T

    def times(self, theta: Array) -> Array:
        z = self.table.times(theta[self._coded]).take(self.cells, axis=0)
        z += self._numbers.times(theta[self._plain])
        return z

    def transposed_times(self, r: Array) -> Array:
        product = np.empty((self.width, *r.shape[1:]))
        product[self._plain] = self._numbers.transposed_times(r)
        product[self._coded] = self.table.transposed_times(self._by_cell(r))
        return product

    def gram(self, v: Array | None = None) -> Array:
        v = np.ones(self.m) if v is None else v
        totals = self._by_cell(v)
        sums = self._by_cell(self._numbers.dense().X * v[:, None])
        cross = self.table.transposed_times(
            np.column_stack([sums, totals]) if self.intercept else sums
        )
        G = np.block(
            [[self._numbers.gram(v), cross.T], [cross, self.table.gram(totals)]]
        )
        order = np.argsort(self.positions)
        return G[order][:, order]

    def row_variances(self, factor: Array) -> Array:
        plain, coded = factor[self._plain], factor[self._coded]
        cross = self.table.times(coded @ plain.T).take(self.cells, axis=0)
        variances = 2 * np.einsum("ij,ij->i", cross, self._numbers.matrix())
        variances += self._numbers.row_variances(stacked_triangle(plain.T).T)
        return np.maximum(variances + self.table.row_variances(coded)[self.cells], 0)

    def matrix(self) -> Any:
        numbers, table = (
            sparse.csr_array(p.matrix()) for p in (self._numbers, self.table)
        )
        X_hat = sparse.hstack([numbers, table[self.cells]], format="csr")
        return X_hat[:, np.argsort(self.positions)]

    def entrywise(self, function: Callable[[Any], Any]) -> "Categorical":
        numbers, table = (
            part.entrywise(function) for part in (self._numbers, self.table)
        )
        return Categorical(numbers, table, self.cells, self.positions)

    def rows(self, rows: Rows) -> "Categorical":
        table, cells = self.table, self.cells[rows]
        if 0 < len(cells) < table.m:
            table, cells = table.rows(cells), np.arange(len(cells))
        return Categorical(self._numbers.rows(rows), table, cells, self.positions)

    def dense(self) -> Dense:
        n = self.width - self.intercept

        def written_out(rows: Rows) -> Array:
            block = self.rows(rows)
            X_hat = np.empty((block.m, self.width))
            X_hat[:, self._plain] = block._numbers.matrix()
            X_hat[:, self._coded] = block.table.dense().matrix()[block.cells]
            return X_hat[:, :n]

        return Dense(LazyTable((self.m, n), written_out), self.intercept)

    def numbers(self) -> tuple[Design, Indices]:
        return self._numbers, self._plain

    def with_numbers(self, numbers: Design) -> "Categorical":
        return Categorical(numbers, self.table, self.cells, self.positions)

    def centred(self, centre: Array) -> Design:
        if centre[self._coded].any():
            return super().centred(centre)
        return self.with_numbers(self._numbers.centred(centre[self._plain]))

    def triangle(self, v: Array) -> Array:
        # A row for each cell's mean, and the deviations from those, give the same R.
        numbers, totals = self._numbers.matrix(), self._by_cell(v)
        means = self._by_cell(numbers * v[:, None])
        means /= np.where(totals > 0, totals, 1)[:, None]
        cells = np.arange(self.table.m)
        between = Categorical(Dense(means, False), self.table, cells, self.positions)
        deviations = Dense(numbers - means[self.cells], False).triangle(v)
        within = np.zeros((len(deviations), self.width))
        within[:, self._plain] = deviations
        R = stacked_triangle(between.dense().triangle(totals), within)
        return stacked_triangle(np.roll(R, self.intercept, axis=1))
