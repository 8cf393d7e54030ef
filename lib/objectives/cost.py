"""The cost of logistic regression: the mean of ℓ(z, y) = ln(1 + exp(z)) − yz."""

import numpy as np
from numpy.typing import ArrayLike

from lib.arrays import Array
from lib.logistic import sigmoid_slope, softplus_and_sigmoid
from lib.objectives.design import Block
from lib.objectives.mean_loss import MeanLoss


def loss_and_slope(z: Array, y: Array) -> tuple[Array, Array]:
    """Return ℓ(z, y) and ∂ℓ/∂z = σ(z) − y, for labels 0 and 1.

    For y = 1 the loss is softplus(−z). Using that, in place of subtracting z, keeps
    every digit of a tiny loss or residual.
    """
    sign = 1.0 - 2.0 * y
    loss, miss = softplus_and_sigmoid(sign * z)
    return loss, sign * miss


@np.errstate(over="ignore", invalid="ignore")  # the total shows if anything overflowed
def total_loss_and_slope(
    z: Array, y: Array, weights: Array | None = None
) -> tuple[float, Array]:
    """Return Σ weightᵢ·ℓᵢ and each weightᵢ·∂ℓᵢ/∂z, with few logarithms."""
    sign = 1.0 - 2.0 * y
    odds = np.exp(sign * z)  # against the label, so that ℓ = ln(1 + odds)
    factors = 1 + odds
    if weights is None:
        total, count = log_of_product(factors), len(z)
    else:
        total, count = weights.dot(np.log(factors)), weights.sum()
        sign *= weights
    # Adding 1 blurs each loss by 1e-16, which matters only if they are all tiny.
    if 1e-3 * count < total < np.inf:
        odds /= factors
        odds *= sign
        return total, odds
    loss, slope = loss_and_slope(z, y)
    weights = np.ones(len(z)) if weights is None else weights
    return weights.dot(loss), weights * slope


def log_of_product(factors: Array) -> float:
    """Return Σ ln factorᵢ, with one logarithm for each 32 factors if they are many."""
    if (whole := len(factors) // 32 * 32) > 1000:
        products = factors[:whole].reshape(32, -1).prod(axis=0)
        factors = np.concatenate([products, factors[whole:]])
    return np.log(factors).sum()


class LogisticCost(MeanLoss):
    """J(θ), for θ = (w, b), rows of X as examples, and labels y that are 0 or 1.

    With ``weights``, J is the weighted mean of the losses.
    """

    def _check_labels(self) -> None:
        if self.y.dtype != bool and not np.isin(self.y, (0, 1)).all():
            raise ValueError("Labels must be 0 or 1 here. lib.fit takes any two.")

    def value_and_gradient(self, theta: ArrayLike) -> tuple[float, Array]:
        """Return J and ∇J = X̂ᵀ(p − y)/m, from one pass over the data."""
        point = np.asarray(theta, dtype=float)

        def terms(block: Block, rows: slice) -> Array:
            weights = None if self.weights is None else self.weights[rows]
            loss, r = total_loss_and_slope(block.times(point), self.y[rows], weights)
            return np.concatenate([block.transposed_times(r), [loss]])

        means = self.design.sum(terms) / self.total_weight
        return float(means[-1]), means[:-1]

    @np.errstate(over="ignore")  # 1/∞ is 0, which is right
    def rough_gradient(self, theta: Array) -> Array:
        """Return ∇J with p in single precision: quicker, and good to about 1e-7."""

        def terms(block: Block, rows: slice) -> Array:
            p = 1 / (1 + np.exp(block.times(-theta), dtype=np.float32))
            residual = (p - self.y[rows]).astype(float)
            return block.transposed_times(self.weighted(residual, rows))

        return self.design.sum(terms) / self.total_weight

    def hessian(self, theta: ArrayLike) -> Array:
        """Return H = X̂ᵀ diag(p(1 − p)) X̂/m."""
        point = np.asarray(theta, dtype=float)

        def terms(block: Block, rows: slice) -> Array:
            return block.gram(self.weighted(self.curvatures(block, point), rows))

        return self.design.sum(terms) / self.total_weight

    def curvatures(self, block: Block, theta: Array) -> Array:
        """Return ∂²ℓ/∂z² = p(1 − p) for each row."""
        return sigmoid_slope(block.times(theta))

    def shifts(self, block: Block, d: Array) -> Array:
        """Return how far a step d moves each row's log-odds."""
        return np.abs(block.times(d))
