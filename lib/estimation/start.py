"""Guess the estimate by linear discriminant analysis, which lengthens a Newton step.

If each class is a normal cloud and both have one covariance, the guess is right but for
chance. Chapter 13 derives it.
"""

from typing import NamedTuple

import numpy as np

from lib.arrays import Array
from lib.estimation.whitened import Root, Whitened
from lib.logistic import softplus_and_sigmoid

MOST_EXPLAINED = 0.9
"""As δ² nears 1 the guess goes to infinity, so δ² is capped at this."""


def null_root(whitened: Whitened) -> float:
    """Return 1/√(4p(1 − p)), an inverse root of the Hessian of two classes at w = 0.

    There every row has the same curvature, and whitening has made H = I for p = ½.
    A penalty leaves H somewhat larger than this supposes.
    """
    return np.cosh(whitened.problem.start[-1] / 2)


class Guess(NamedTuple):
    """A point to start from, and what the step to it tells of the Hessian there."""

    psi: Array
    null_root: Root
    slope: Array | None = None
    """The gradient at w = 0, in the coordinates of that root, if a step was taken."""
    stretch: float = 1.0

    def root(self) -> Root:
        """Return a rough inverse root of the Hessian at ψ.

        For normal clouds the curvature has fallen by the factor ``stretch``. Along the
        step it has fallen by about its cube, as the furthest rows are the surest.
        """
        if self.slope is None:
            return self.null_root
        along = self.slope / np.linalg.norm(self.slope)
        root = self.null_root
        matrix = root if isinstance(root, np.ndarray) else root * np.eye(len(along))
        extra = np.outer(matrix @ along, (self.stretch - 1) * along)
        return np.sqrt(self.stretch) * (matrix + extra)


def guess(whitened: Whitened, axes: Root = 1.0) -> Guess:
    """Return the discriminant, or else the best model that ignores the features.

    That is for more than two classes, and where the discriminant costs no less.
    ``axes`` corrects the whitening, where that came from a subsample.
    """
    null = whitened.psi()
    if whitened.cost.equations > 1:
        return Guess(null, axes)
    b, root = whitened.problem.start[-1], axes * null_root(whitened)
    value, gradient = _at_null(whitened, b)
    slope = np.dot(gradient, root)
    stretch = 1 / (1 - min(slope @ slope, MOST_EXPLAINED))  # 1/(1 − δ²)
    psi = null - stretch * np.dot(root, slope)
    if b:  # unequal classes also move the intercept, and null/b is its direction
        psi += (stretch - 1) * np.sinh(b) / b * null
    if stretch > 1 and whitened.value_and_gradient(psi)[0] < value:
        return Guess(psi, root, slope, stretch)
    return Guess(null, root)


def _at_null(whitened: Whitened, b: float) -> tuple[float, Array]:
    """Return the cost and gradient where every log-odds is b, in half a pass."""
    cost = whitened.cost
    losses, (p, _) = softplus_and_sigmoid(np.array([b, -b]))
    gradient = cost.design.sum(
        lambda block, rows: block.transposed_times(
            cost.weighted(p - cost.y[rows], rows)
        )
    )
    value = losses @ whitened.problem.cost.totals
    return value / cost.total_weight, whitened.from_cost(gradient) / cost.total_weight
