"""Guess the estimate by linear discriminant analysis, which lengthens a Newton step.

If each class is a normal cloud and both have one covariance, the guess is right but for
chance. Chapter 13 derives it.
"""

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


def guess(whitened: Whitened, axes: Root = 1.0) -> tuple[Array, Root]:
    """Return a ψ to start from, and a guess at an inverse root of the Hessian there.

    ``axes`` corrects the whitening, where that came from a subsample. With more than
    two classes, or if the discriminant costs more, the start ignores the features.
    """
    null = whitened.psi()
    if whitened.cost.equations > 1:
        return null, axes
    b, root = whitened.problem.start[-1], axes * null_root(whitened)
    value, gradient = _at_null(whitened, b)
    slope = np.dot(gradient, root)
    stretch = 1 / (1 - min(slope @ slope, MOST_EXPLAINED))  # 1/(1 − δ²)
    psi = null - stretch * np.dot(root, slope)
    if b:  # unequal classes also move the intercept, and null/b is its direction
        psi += (stretch - 1) * np.sinh(b) / b * null
    if whitened.value_and_gradient(psi)[0] < value:
        return psi, root * np.sqrt(stretch)  # the mean curvature has fallen as much
    return null, root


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
