"""Two classes, with any link. A grouped row enters as its events and its others."""

import numpy as np
from scipy.special import gammaln, xlogy

from lib.arrays import Array, Indices, Mask
from lib.families.base import Family, Gram
from lib.families.links import LINKS, Link

MOST_EXPLAINED = 0.9
"""As δ² nears 1 the discriminant goes to infinity, so δ² is capped at this."""


class Binomial(Family):
    """Pr(y = 1) = F(z), where the link gives F."""

    classes, shape, coupling = 2, (), np.ones((1, 1))

    def __init__(self, link: Link = LINKS["logit"]) -> None:
        self.link, self.title, self.gives_log_odds = link, link.title, link.canonical

    def loss_and_slope(
        self, z: Array, y: Array, weights: Array | None
    ) -> tuple[float, Array]:
        return self.link.loss_and_slope(z, y, weights)

    def hessian(self, z: Array, y: Array, gram: Gram) -> Array:
        return gram(self.link.curvature(z, y))

    def information(self, z: Array, gram: Gram) -> Array:
        return gram(self.link.information(z))

    def curvature(self, z: Array, y: Array) -> Array:
        return self.link.curvature(z, y)

    def shift(self, z: Array, y: Array, dz: Array) -> Array:
        return np.abs(dz) * self.link.score_rate(z, y)

    def null(self, totals: Array) -> Array:
        # A share within rounding of 1 would give an infinite z.
        return self.link.quantile(np.minimum(totals[1:] / totals.sum(), 1 - 1e-15))

    def discriminant(self, null: Array, explained: float) -> tuple[float, float]:
        # For the logit this gives Fisher's linear discriminant. Chapter 19 derives it.
        stretch = 1 / (1 - min(explained, MOST_EXPLAINED))
        lean = -self.link.log_density_slope(null) / (2 * self.link.information(null))
        return stretch, (stretch - 1) * lean.item()

    def probabilities(self, z: Array) -> Array:
        return np.column_stack([self.link.probability(z, y) for y in (False, True)])

    @property
    def outcomes(self) -> range:
        return range(1, 2)

    def response(self, z: Array, c: int, dz: Array) -> tuple[Array, Array, Array]:
        density = np.exp(self.link.log_density(z))
        bend = np.where(density > 0, density * self.link.log_density_slope(z), 0)
        return self.link.probability(z), density, bend * dz


def ungrouped(events: Array, trials: Array) -> tuple[Indices, Mask, Array]:
    """Return the rows, labels and counts that have the likelihood of grouped rows."""
    counts = np.column_stack([trials - events, events])
    rows, labels = np.nonzero(counts)
    return rows, labels.astype(bool), counts[rows, labels]


def saturated(events: Array, trials: Array, weights: Array) -> tuple[float, float]:
    """Return the loss of the saturated model, and Σ ln C(trials, events).

    The deviance is measured from the first. The log-likelihood includes the second.
    """
    others = trials - events
    loss = -xlogy(events, events / trials) - xlogy(others, others / trials)
    ways = gammaln(trials + 1) - gammaln(events + 1) - gammaln(others + 1)
    return float(weights @ loss), float(weights @ ways)
