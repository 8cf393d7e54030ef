"""K classes, by the softmax. Class 0 is the baseline, whose score is always 0.

Inside this module, scores and probabilities have one row for each class.
"""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from lib.arrays import Array, weighted_sum
from lib.families.base import Family, Gram


def softmax(z: ArrayLike) -> Array:
    """Return exp(z) / Σ exp(z) down each column, without overflow."""
    scores = np.asarray(z, dtype=float)
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


def softmax_loss_and_slope(z: Array, y: Array) -> tuple[Array, Array]:
    """Return ln Σ exp(z) − z[y] for each column, and its gradient p − onehot(y)."""
    powers = np.subtract(z, z.max(axis=0), order="C", dtype=float)
    flat, own = powers.ravel(), np.arange(len(y)) + len(y) * np.asarray(y, np.intp)
    shifted = flat[own]
    np.exp(powers, out=powers)
    # Summing the other classes apart keeps the digits of a tiny loss or residual.
    right = flat[own]
    flat[own] = 0
    wrong = powers.sum(axis=0)
    flat[own] = -wrong
    powers /= right + wrong
    return np.log1p(right - 1 + wrong) - shifted, powers


def _scores(z: Array) -> Array:
    scores = np.zeros((z.shape[1] + 1, len(z)))
    scores[1:] = z.T
    return scores


class Multinomial(Family):
    """Each column of z holds the log-odds of one class against the baseline."""

    title, gives_log_odds = "Softmax", True

    def __init__(self, classes: int) -> None:
        self.classes, self.shape = classes, (classes - 1,)
        # Penalise each class's weights by their distance from the mean over classes.
        # Then the choice of baseline makes no difference to the fit.
        self.coupling = np.eye(classes - 1) - 1 / classes

    def loss_and_slope(
        self, z: Array, y: Array, weights: Array | None
    ) -> tuple[float, Array]:
        loss, slopes = softmax_loss_and_slope(_scores(z), y)
        slopes = slopes[1:] if weights is None else slopes[1:] * weights
        return weighted_sum(loss, weights), slopes.T

    def hessian(self, z: Array, y: Array, gram: Gram) -> Array:
        return self.information(z, gram)

    def information(self, z: Array, gram: Gram) -> Array:
        """Return the matrix whose block (c, k) is X̂ᵀ diag(p_c([c = k] − p_k)) X̂."""
        p, K = softmax(_scores(z)), self.classes
        # The variance of a class is the sum of p_c·p_k over the others, so each pair
        # of classes gives one matrix, used four times.
        pairs = {(c, k): gram(p[c] * p[k]) for c, k in combinations(range(K), 2)}
        width = len(pairs[0, 1])
        H = np.zeros((K, width, K, width))
        for (c, k), pair in pairs.items():
            H[c, :, c] += pair
            H[k, :, k] += pair
            H[c, :, k] = H[k, :, c] = -pair
        return H[1:, :, 1:].reshape((K - 1) * width, -1)

    def curvature(self, z: Array, y: Array) -> Array:
        """Return the sum of p_c·p_k over the pairs of classes."""
        p = softmax(_scores(z))
        return (p[1:] * p[:-1].cumsum(axis=0)).sum(axis=0)

    def shift(self, z: Array, y: Array, dz: Array) -> Array:
        """Return the most that dz moves the log-odds between any two classes."""
        return np.ptp(_scores(dz), axis=0)

    def null(self, totals: Array) -> Array:
        return np.log(totals[1:] / totals[0])

    def probabilities(self, z: Array) -> Array:
        return softmax(_scores(z)).T

    def response(self, z: Array, c: int, dz: Array) -> tuple[Array, Array, Array]:
        p, change = softmax(_scores(z)), _scores(np.broadcast_to(dz, z.shape))
        change -= (p * change).sum(axis=0)  # now that of ln p
        slope = p[c] * ((np.arange(self.classes) == c)[:, None] - p)
        return p[c], slope[1:].T, (slope * change[c] - p[c] * p * change)[1:].T
