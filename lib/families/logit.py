"""The loss of logistic regression, ℓ(z, y) = ln(1 + exp(z)) − yz, and its slope."""

import numpy as np

from lib.arrays import Array, weighted_sum
from lib.logistic import softplus_and_sigmoid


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
    odds = sign * z
    np.exp(odds, out=odds)  # against the label, so that ℓ = ln(1 + odds)
    factors = 1 + odds
    if weights is None:
        total, count = log_of_product(factors), len(z)
    else:
        total, count = weighted_sum(np.log(factors), weights), weights.sum()
        sign *= weights
    # Adding 1 blurs each loss by 1e-16, which matters only if they are all tiny.
    if 1e-3 * count < total < np.inf:
        odds /= factors
        odds *= sign
        return total, odds
    loss, slope = loss_and_slope(z, y)
    return weighted_sum(loss, weights), slope if weights is None else weights * slope


def log_of_product(factors: Array) -> float:
    """Return Σ ln factorᵢ, with one logarithm for each 32 factors if they are many."""
    if (whole := len(factors) // 32 * 32) > 1000:
        products = factors[:whole].reshape(32, -1).prod(axis=0)
        factors = np.concatenate([products, factors[whole:]])
    return np.log(factors).sum()
