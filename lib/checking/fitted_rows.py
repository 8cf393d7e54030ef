"""A model of two classes beside the rows it was fitted to: what diagnostics share."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import xlogy

from lib.arrays import Array, inverse_cholesky
from lib.design import Design
from lib.errors import ConvergenceError, DataError
from lib.fitting.precondition import focused
from lib.inference.estimates import NOT_COUNTS
from lib.inference.restore import posed, reread
from lib.model import Model


class FittedRows:
    """The caller's rows, less any that the fit left out. A grouped row stays one row.

    ``what`` is the public function that asks, for the messages.
    """

    def __init__(self, what: str, model: Model, X: Any, y: Any, **given: Any) -> None:
        if not isinstance(model, Model):
            raise DataError(
                f"{what} needs a model of two classes from lib.fit or lib.fit_formula, "
                f"without strata, but this is of type {type(model).__name__}."
            )
        self.what, self.model, self.link = what, model, model.family.link
        self.frame, self.z, self._log_probabilities = reread(model, X, y, given)
        features, self.values = self.frame.rows
        self.index, ones = features.index, np.broadcast_to(1.0, len(self.z))
        self.grouped = "trials" in self.values
        self.trials: Array = self.values.get("trials", ones)
        self.copies: Array = self.values.get("weights", ones)
        self.sampling: Array = ones
        """The sampling weights, with a mean of 1."""
        if (sampling := self.values.get("sampling_weights")) is not None:
            self.sampling = sampling / np.average(sampling, weights=self.copies)
        self.events: Array = self.frame.likelihood.y
        if self.grouped:
            self.events = np.rint(np.asarray(self.values["y"], dtype=float))

    def require_counts(self) -> None:
        """Raise if the weights do not count rows."""
        if not self.model.counts:
            raise DataError(f"{self.what} is not available. {NOT_COUNTS}")

    @cached_property
    def p(self) -> Array:
        """The probability of the event."""
        with np.errstate(over="ignore"):
            return self.link.probability(self.z)

    @cached_property
    def q(self) -> Array:
        """1 − p, with all its digits when p is near 1."""
        with np.errstate(over="ignore"):
            return self.link.probability(self.z, False)

    def response(self) -> Array:
        """Return the share of events less its probability, y − p."""
        if not self.grouped:
            with np.errstate(over="ignore"):
                missed = self.link.probability(self.z, ~self.events)
            return np.copysign(missed, self.events - 0.5)
        share = self.events / self.trials
        return share * self.q - (1 - share) * self.p

    @np.errstate(all="ignore")  # a class that did not occur may have infinite odds
    def pearson(self) -> Array:
        """Return (y − p)/√(p(1 − p)/trials), from the odds so that it cannot be 0/0."""
        log_odds, _ = self.link.log_odds(self.z)
        if not self.grouped:
            sign = 2.0 * self.events - 1.0
            return sign * np.exp(sign * log_odds / -2)
        root, others = np.exp(log_odds / 2), self.trials - self.events
        above = np.where(self.events > 0, self.events / root, 0)
        return (above - np.where(others > 0, others * root, 0)) / np.sqrt(self.trials)

    @np.errstate(all="ignore")
    def deviances(self) -> Array:
        """Return each row's term of the deviance."""
        if not self.grouped:
            return -2 * self._log_probabilities
        half = np.zeros(len(self.z))
        for label, count in (True, self.events), (False, self.trials - self.events):
            fitted = count * self.link.log_probability(self.z, label)
            half += xlogy(count, count / self.trials) - np.where(count > 0, fitted, 0)
        return 2 * np.maximum(half, 0)

    @np.errstate(all="ignore")
    def scores(self) -> Array:
        """Return the slope by z of the log-likelihood of one copy of each row."""
        likelihood, origins = self.frame.likelihood, self.frame.origins
        _, slopes = self.link.loss_and_slope(
            self.z[origins], likelihood.y, likelihood.weights
        )
        if self.grouped:
            slopes = np.bincount(np.asarray(origins), slopes)
        return -slopes / self.copies

    @np.errstate(all="ignore")
    def information(self) -> Array:
        """Return what one copy of each row knows about its z: trials·p(1 − p), say."""
        return self.sampling * self.trials * self.link.information(self.z)

    @np.errstate(all="ignore")
    def design_and_factor(self) -> tuple[Design, Array]:
        """Return X̂ in sound coordinates, and F such that FFᵀ inverts the information.

        That is the expected information of all the rows, plus any ridge.
        """
        problem, psi, _ = focused(*posed(self.model, self.frame))
        if (factor := inverse_cholesky(problem.information(psi))) is None:
            raise ConvergenceError(
                "The information is singular: the classes are all but separated. Fit "
                "with firth=True, or leave out the column or rows to blame."
            )
        design = problem.coordinates.of(self.frame.rows.features.design)
        return design, factor / np.sqrt(self.model.observations)
