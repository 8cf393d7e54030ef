"""What a model and a fit ask of a likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from lib.arrays import Array

Gram = Callable[[Array], Array]
"""Maps a number vᵢ ≥ 0 for each row to Σ weightᵢ·vᵢ·x̂ᵢx̂ᵢᵀ."""


class Response(ABC):
    """How the probabilities of classes, numbered from 0, depend on z.

    The linear predictor z has a row for each example, and each row has ``shape``. θ
    holds the parameters of each of those equations in turn.
    """

    title: str
    """What a summary calls the model."""
    gives_log_odds: bool
    """Whether z holds log-odds, so that a weight is the logarithm of an odds ratio."""
    classes: int
    shape: tuple[int, ...]

    @abstractmethod
    def probabilities(self, z: Array) -> Array:
        """Return a row of probabilities for each example, one for each class."""

    @property
    def outcomes(self) -> range:
        """The classes whose marginal effects are reported."""
        return range(self.classes)

    @abstractmethod
    def response(self, z: Array, c: int, dz: Array) -> tuple[Array, Array, Array]:
        """Return p = Pr(class c), ∂p/∂z and (∂²p/∂z²)·dz, for each row."""


class Family(Response):
    """A response with its loss for one row, ℓ(z, y) = −ln Pr(y | z)."""

    coupling: Array
    """How the equations share a ridge penalty: it is Σ coupling[c, k]·w_cᵀw_k/2."""

    @abstractmethod
    def loss_and_slope(
        self, z: Array, y: Array, weights: Array | None
    ) -> tuple[float, Array]:
        """Return Σ weightᵢ·ℓᵢ, and each weightᵢ·∂ℓᵢ/∂z, which is minus the score."""

    @abstractmethod
    def hessian(self, z: Array, y: Array, gram: Gram) -> Array:
        """Return the Hessian of the summed loss by θ: the observed information."""

    @abstractmethod
    def information(self, z: Array, gram: Gram) -> Array:
        """Return the Hessian's mean over the labels: the expected information."""

    @abstractmethod
    def curvature(self, z: Array, y: Array) -> Array:
        """Return the size of ∂²ℓ/∂z² as one number for each row."""

    @abstractmethod
    def shift(self, z: Array, y: Array, dz: Array) -> Array:
        """Return how far dz moves each row, in units that suit Newton's certificate.

        To first order, a shift under 1 leaves every score with the sign that it had.
        """

    @abstractmethod
    def null(self, totals: Array) -> Array:
        """Return the z that gives each class its share of ``totals``."""

    def discriminant(self, null: Array, explained: float) -> tuple[float, float]:
        """Return a factor for Newton's first step, and an addition to its intercepts.

        ``explained`` is the squared Newton decrement at the null model.
        """
        return 1.0, 0.0

    def constraints(self, y: Array) -> Any:
        """Return the sparse B for which a change dz separates if B·dz ≥ 0 and ≠ 0.

        Here dz is flattened. B has a row for each example and rival class, which gives
        the true class's lead over that rival.
        """
        K = self.classes
        rows, step = np.divmod(np.arange(len(y) * (K - 1)), K - 1)
        own = y[rows].astype(np.intp)
        scores = sparse.eye_array(len(y) * K, format="csr")
        leads = scores[rows * K + own] - scores[rows * K + (own + step + 1) % K]
        return leads[:, np.arange(len(y) * K) % K > 0]  # the baseline's score is fixed
