"""The links of a binomial model: Pr(event) = F(z), for a distribution function F.

Each F has a log-concave density, so the loss is convex (Pratt, 1981).
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from lib.arrays import Array, weighted_sum
from lib.families.logit import total_loss_and_slope
from lib.logistic import log_sigmoid, sigmoid, sigmoid_slope


class Link(ABC):
    """A link is four formulas. The rest follows from them, in logarithms."""

    title: str
    """What a summary calls the model."""
    canonical = False
    """Whether z is the log-odds. The observed information is then the expected."""

    @abstractmethod
    def quantile(self, p: Array) -> Array:
        """Return the z at which F(z) = p."""

    @abstractmethod
    def log_probability(self, z: Array, y: Array | bool) -> Array:
        """Return ln F(z) where y is true, and ln(1 − F(z)) where it is false."""

    @abstractmethod
    def log_density(self, z: Array) -> Array:
        """Return ln f(z), where f = F′."""

    @abstractmethod
    def log_density_slope(self, z: Array) -> Array:
        """Return f′(z)/f(z)."""

    def probability(self, z: Array, y: Array | bool = True) -> Array:
        """Return Pr(y | z)."""
        return np.exp(self.log_probability(z, y))

    def log_odds(self, z: Array) -> tuple[Array, Array | float]:
        """Return ln(F/(1 − F)), and its derivative f/(F(1 − F))."""
        event, other = self.log_probability(z, True), self.log_probability(z, False)
        return event - other, np.exp(self.log_density(z) - event - other)

    def loss_and_slope(
        self, z: Array, y: Array, weights: Array | None = None
    ) -> tuple[float, Array]:
        """Return Σ weightᵢ·ℓᵢ and each weightᵢ·∂ℓᵢ/∂z = ∓weightᵢ·f/Pr(y)."""
        log_p = self.log_probability(z, y)
        slope = (1.0 - 2.0 * y) * self.hazard(z, y, log_p)
        slope = slope if weights is None else weights * slope
        return -weighted_sum(log_p, weights), slope

    def hazard(self, z: Array, y: Array, log_p: Array) -> Array:
        """Return |ℓ′| = f/Pr(y), given ln Pr(y)."""
        return np.exp(self.log_density(z) - log_p)

    def hazard_slope(self, z: Array, y: Array, slope: Array) -> Array:
        """Return ℓ″/ℓ′ = ℓ′ + f′/f, given ℓ′."""
        return slope + self.log_density_slope(z)

    def curvature(self, z: Array, y: Array) -> Array:
        """Return ℓ″ = ∂²ℓ/∂z²."""
        _, slope = self.loss_and_slope(z, y)
        return np.fmax(slope * self.hazard_slope(z, y, slope), 0)

    def information(self, z: Array) -> Array:
        """Return the expected curvature, f²/(F(1 − F))."""
        both = self.log_probability(z, True) + self.log_probability(z, False)
        return np.fmax(np.exp(2 * self.log_density(z) - both), 0)

    def score_rate(self, z: Array, y: Array) -> Array | float:
        """Return a bound, at least 1, on ℓ″/|ℓ′|: how fast the score changes."""
        _, slope = self.loss_and_slope(z, y)
        return np.fmax(np.abs(self.hazard_slope(z, y, slope)), 1)


class Probit(Link):
    """F is the standard normal distribution function (Bliss, 1934)."""

    title = "Probit"

    def quantile(self, p: Array) -> Array:
        return special.ndtri(p)

    def log_probability(self, z: Array, y: Array | bool) -> Array:
        return special.log_ndtr((2.0 * y - 1.0) * z)

    def log_density(self, z: Array) -> Array:
        return -(z**2 + np.log(2 * np.pi)) / 2

    def log_density_slope(self, z: Array) -> Array:
        return -z


class ComplementaryLogLog(Link):
    """F(z) = 1 − exp(−exp(z)), the chance that a Poisson count is not zero."""

    title = "Complementary log-log"

    def quantile(self, p: Array) -> Array:
        return np.log(-np.log1p(-p))

    @np.errstate(all="ignore")  # each formula overflows only where another is chosen
    def log_probability(self, z: Array, y: Array | bool) -> Array:
        rate = np.exp(z)
        unlikely = z + np.log(special.exprel(-rate))
        return np.where(y, np.where(z < 0, unlikely, np.log1p(-np.exp(-rate))), -rate)

    def log_density(self, z: Array) -> Array:
        return z - np.exp(z)

    def log_density_slope(self, z: Array) -> Array:
        return 1 - np.exp(z)

    # Where y is false, ℓ = ℓ′ = ℓ″ = exp(z), which the general formulas would cancel.
    def hazard(self, z: Array, y: Array, log_p: Array) -> Array:
        return np.where(y, super().hazard(z, y, log_p), -log_p)

    def hazard_slope(self, z: Array, y: Array, slope: Array) -> Array:
        return np.where(y, super().hazard_slope(z, y, slope), 1.0)


class Logit(Link):
    """F is the sigmoid. For this canonical link, what follows has shorter formulas."""

    title, canonical = "Logistic", True

    def quantile(self, p: Array) -> Array:
        return special.logit(p)

    def log_probability(self, z: Array, y: Array | bool) -> Array:
        return log_sigmoid((2.0 * y - 1.0) * z)

    def log_density(self, z: Array) -> Array:
        return 2 * log_sigmoid(np.abs(z)) - np.abs(z)

    def log_density_slope(self, z: Array) -> Array:
        return -np.tanh(z / 2)

    def probability(self, z: Array, y: Array | bool = True) -> Array:
        return sigmoid((2.0 * y - 1.0) * z)

    def log_odds(self, z: Array) -> tuple[Array, float]:
        return z, 1.0

    def loss_and_slope(
        self, z: Array, y: Array, weights: Array | None = None
    ) -> tuple[float, Array]:
        return total_loss_and_slope(z, y, weights)

    def curvature(self, z: Array, y: Array) -> Array:
        return sigmoid_slope(z)

    def information(self, z: Array) -> Array:
        return sigmoid_slope(z)

    def score_rate(self, z: Array, y: Array) -> float:
        return 1.0


LINKS: dict[str, Link] = {
    "logit": Logit(),
    "probit": Probit(),
    "cloglog": ComplementaryLogLog(),
}
