"""Judge a point by the Newton step from it.

A small gradient proves nothing, since it is also small on the way to infinity. The test
is how far the step would shift any row's linear predictor. If no row shifts by 1 or
more, a finite estimate exists (chapter 10 has the proof). If none shifts by much, this
is it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lib.arrays import Array, inverse_cholesky
from lib.fitting.problem import Problem
from lib.solvers import Point

SAFE_SHIFT = 0.5
"""Quasi-separated data shift by barely 1, so the test leaves room for rounding."""
SOUND = 1e-3
"""A step is believed if rounding can have changed it by less than this share."""


class Tolerance(NamedTuple):
    """The most that a certificate may show, for its point to count as the estimate."""

    decrement: float
    shift: float
    error: float = SOUND
    cost: float = np.inf
    """For the error in the fall that the step promises: about decrement × shift/3."""


@dataclass(frozen=True)
class Certificate:
    """The Newton step from a point, and what it shows."""

    point: Point
    step: Array
    factor: Array | None = None
    """An inverse Cholesky factor of the Hessian."""
    shift: float = np.inf
    """The most that the step changes a linear predictor. Standard errors from this
    Hessian are off by at most about that share."""
    error: float = np.inf
    """An estimate of the relative error that rounding leaves in the inverse Hessian."""

    @property
    def decrement(self) -> float:
        """The fall in the cost that the step promises: δ²/2 = −gᵀd/2."""
        return float(abs(self.point.gradient @ self.step)) / 2

    @property
    def proves_existence(self) -> bool:
        """Whether the cost surely has a finite minimiser."""
        return self.error < SOUND and self.shift < SAFE_SHIFT

    def meets(self, tolerance: Tolerance) -> bool:
        """Whether the point is the minimiser, to this tolerance."""
        return (
            self.decrement < tolerance.decrement
            and self.shift < tolerance.shift
            and self.error < tolerance.error
            and self.decrement * self.shift / 3 < tolerance.cost
        )


def certify(problem: Problem, point: Point) -> Certificate:
    """Return the certificate that the problem's Hessian gives for a point.

    The problem may be a weighted sample of the rows behind the point's gradient. The
    proof then needs a shift that is smaller by the factor of its largest weight.
    """
    factor = inverse_cholesky(H := problem.hessian(point.theta))
    if factor is None:
        return Certificate(point, np.zeros(len(point.theta)))
    step = -factor @ (point.gradient @ factor)
    shift = problem.likelihood.largest_shift(point.theta, step)
    error = problem.rounding_error(H, factor)
    return Certificate(point, step, factor, shift, error)
