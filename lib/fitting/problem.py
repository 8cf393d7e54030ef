"""What is to be minimised, and what is known once it has been."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lib.arrays import EPSILON, Array, squared_norms
from lib.design import Dense
from lib.design.coordinates import Coordinates
from lib.objectives import Likelihood, Ridge

SMALL = 2**17
"""With no more entries than this, X̂ is quickest written out once, by columns."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A minimiser ψ, and the coordinates that it is in."""

    coordinates: Coordinates
    psi: Array
    loss: float
    """The mean loss there, without any penalty."""
    factor: Array | None = None
    """A matrix F such that FFᵀ is the inverse Hessian of the mean, if that is known."""
    steps: int = 0
    """How many steps on all the rows it took to find."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A likelihood plus ``strength``·‖w‖²/2, as a function of ψ."""

    original: Likelihood
    """The likelihood as a function of the caller's θ."""
    columns: Sequence[Any]
    """What messages call the columns of X."""
    strength: float = 0.0
    """``l2`` divided by the total weight, since the likelihood is a mean."""
    resolution: Array | float = EPSILON
    """The relative rounding error in the stored values of each column of X."""
    coordinates: Coordinates = Coordinates()
    _last: dict[str, Any] = field(default_factory=dict, init=False)

    @cached_property
    def likelihood(self) -> Likelihood:
        """The likelihood as a function of ψ."""
        design = self.coordinates.of(self.original.design)
        if design.m * design.width <= SMALL:
            design = Dense(design.dense().matrix(), intercept=False)
        return self.original.but(design=design)

    @cached_property
    def ridge(self) -> Ridge:
        """The penalty as a function of ψ. There is none on the intercept."""
        design = self.original.design
        features = design.width - design.intercept - self.original.nuisance
        penalised = np.arange(design.width) < features
        coupling = self.original.family.coupling
        return Ridge(self.strength * penalised, coupling, self.coordinates.T)

    @cached_property
    def null_predictor(self) -> Array:
        """The best linear predictor that is the same for every row."""
        z = self.original.family.null(self.original.totals())
        return z if self.original.design.intercept else np.zeros(len(z))

    def penalty(self, psi: Array) -> float:
        """Return the penalty at ψ."""
        return float(psi @ self.ridge.times(psi)) / 2 if self.strength else 0.0

    def value_and_gradient(self, psi: Array) -> tuple[float, Array]:
        value, gradient = self._remembered("value_and_gradient", psi)
        if not self.strength:
            return value, gradient
        return value + self.penalty(psi), gradient + self.ridge.times(psi)

    def hessian(self, psi: Array) -> Array:
        return self.penalised(self._remembered("hessian", psi))

    def information(self, psi: Array) -> Array:
        """Return the expected information with any penalty's, as R would use it."""
        if self.original.family.gives_log_odds:  # the Hessian is then the same
            return self.hessian(psi)
        return self.penalised(self.likelihood.information(psi))

    def penalised(self, H: Array) -> Array:
        """Add the penalty's Hessian to the likelihood's."""
        return H + self.ridge.matrix() if self.strength else H

    def rounding_error(self, H: Array, factor: Array) -> float:
        """Estimate the relative error in H⁻¹ = factor·factorᵀ, by its conditioning."""
        variances = squared_norms(factor).reshape(-1, self.original.design.width)
        in_sums = EPSILON * H.diagonal() @ variances.ravel()
        return float(in_sums + (self.coordinates.rounding * variances).sum())

    def _remembered(self, method: str, psi: Array) -> Any:
        """Keep the last answer, since each stage of a fit starts where one ended."""
        point, answer = self._last.get(method, (None, None))
        if point != psi.tobytes():
            answer = getattr(self.likelihood, method)(psi)
            self._last[method] = psi.tobytes(), answer
        return answer

    def on(self, likelihood: Likelihood) -> "Problem":
        """Return the problem of other rows, in the same coordinates."""
        return replace(self, original=likelihood)

    def estimate(
        self, psi: Array, value: float, factor: Array | None, steps: int
    ) -> Estimate:
        """Package a minimiser, given the penalised cost there."""
        return Estimate(self.coordinates, psi, value - self.penalty(psi), factor, steps)
