"""A family's mean loss over the rows of a design."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lib.arrays import Array
from lib.design import Design, Rows
from lib.families import Family, Response
from lib.families.base import Gram


class Likelihood:
    """J(θ) = Σ weightᵢ·ℓ(x̂ᵢᵀθ + offsetᵢ, yᵢ) / Σ weightᵢ."""

    nuisance = 0
    """How many columns before the intercept's are, like it, never penalised."""
    null: Array | None = None
    """The null model's θ, for a kind of likelihood that ties its rows together."""

    def __init__(
        self,
        design: Design,
        family: Family,
        y: Array,
        weights: Array | None = None,
        offset: Array | None = None,
    ) -> None:
        self.design, self.family, self.y = design, family, y
        self.weights, self.offset = weights, offset
        self.total_weight = float(design.m if weights is None else weights.sum())

    @property
    def m(self) -> int:
        """The number of rows."""
        return self.design.m

    @property
    def size(self) -> int:
        """The number of parameters."""
        return self.design.width * len(self.family.coupling)

    @property
    def rowwise(self) -> bool:
        """Whether each row has a loss of its own, so that some can stand for all."""
        return self.null is None

    @property
    def response(self) -> Response:
        """What the fitted model predicts with."""
        return self.family

    def contests(self) -> "Likelihood":
        """Return a rowwise likelihood that is separated exactly when this one is.

        Its first columns are this one's.
        """
        return self

    def totals(self) -> Array:
        """Return the number of rows in each class, or the sum of their weights."""
        if self.weights is None and self.y.dtype == bool:  # counting needs no copy
            events = np.count_nonzero(self.y)
            return np.array([self.m - events, events], dtype=float)
        return np.bincount(self.y, self.weights, self.family.classes).astype(float)

    def but(self, **changes: Any) -> Self:
        """Return a copy with other attributes, and the same divisor unless given."""
        other = copy(self)
        vars(other).update(changes)
        return other

    def part(self, rows: Rows) -> Self:
        """Return the terms of J that these rows contribute."""
        return self.but(
            design=self.design.rows(rows),
            y=self.y[rows],
            weights=self.weights_of(rows),
            offset=None if self.offset is None else self.offset[rows],
        )

    def batch(self, rows: Rows) -> Self:
        """Return the estimate of J that a random choice of rows gives."""
        part = self.part(rows)
        return part.but(total_weight=self.total_weight * part.m / self.m)

    def weights_of(self, rows: Rows) -> Array | None:
        """Return the weights of these rows, or None if there are none."""
        return None if self.weights is None else self.weights[rows]

    def weighted(self, values: Array, rows: Rows = slice(None)) -> Array:
        """Multiply what belongs to each of these rows by that row's weight."""
        return values if self.weights is None else (values.T * self.weights[rows]).T

    def columns(self, theta: ArrayLike) -> Array:
        """Return θ with one column for each equation, if there can be several."""
        return np.asarray(theta, dtype=float).reshape(*self.family.shape, -1).T

    def predictor(self, block: Design, rows: slice, theta: ArrayLike) -> Array:
        """Return the linear predictor z for one block."""
        z = block.times(self.columns(theta))
        return z if self.offset is None else z + self.offset[rows]

    def per_row(self, theta: Array, term: Callable[[Array, Array], Array]) -> Array:
        """Return ``term(z, y)`` for all the rows."""
        return self.design.per_row(
            lambda block, rows: term(self.predictor(block, rows, theta), self.y[rows])
        )

    def slopes(self, theta: Array) -> Array:
        """Return the slope of the summed loss by each row's z."""
        slope = self.family.loss_and_slope
        return self.weighted(self.per_row(theta, lambda z, y: slope(z, y, None)[1]))

    def value_and_gradient(self, theta: ArrayLike) -> tuple[float, Array]:
        """Return J and ∇J, which for the logit is X̂ᵀ(p − y)/m, from one pass."""

        def terms(block: Design, rows: slice) -> Array:
            z, weights = self.predictor(block, rows, theta), self.weights_of(rows)
            loss, slope = self.family.loss_and_slope(z, self.y[rows], weights)
            return np.concatenate([block.transposed_times(slope).T.ravel(), [loss]])

        means = self.design.sum(terms) / self.total_weight
        return float(means[-1]), means[:-1]

    def value(self, theta: ArrayLike) -> float:
        """Return the cost at θ."""
        return self.value_and_gradient(theta)[0]

    def gradient(self, theta: ArrayLike) -> Array:
        """Return the gradient at θ."""
        return self.value_and_gradient(theta)[1]

    def hessian(self, theta: ArrayLike) -> Array:
        """Return H, which for the logit is X̂ᵀ diag(p(1 − p)) X̂/m."""
        return self._mean_of(theta, self.family.hessian)

    def information(self, theta: Array) -> Array:
        """Return the expected information of a row. For a canonical link it is H."""
        return self._mean_of(theta, lambda z, _, gram: self.family.information(z, gram))

    def _mean_of(
        self, theta: ArrayLike, matrix: Callable[[Array, Array, Gram], Array]
    ) -> Array:
        def terms(block: Design, rows: slice) -> Array:
            z, y = self.predictor(block, rows, theta), self.y[rows]
            return matrix(z, y, lambda v: block.gram(self.weighted(v, rows)))

        return self.design.sum(terms) / self.total_weight

    def largest_shift(self, theta: Array, d: Array) -> float:
        """Return the most that the step d shifts a row.

        A row whose curvature has underflowed is not in the Hessian, and is left out.
        """

        def largest(block: Design, rows: slice) -> float:
            z, y = self.predictor(block, rows, theta), self.y[rows]
            shifts = self.family.shift(z, y, block.times(self.columns(d)))
            worst = slice(i := int(shifts.argmax()), i + 1)
            if self.family.curvature(z[worst], y[worst]) > 0:
                return shifts[i]
            return shifts.max(where=self.family.curvature(z, y) > 0, initial=0)

        return float(self.design.reduce(largest, np.maximum))
