"""Read a fit's clusters again, for the results that refit under a sandwich."""

import numpy as np

from lib.arrays import Array, inverse_cholesky
from lib.data.frame import ModelFrame
from lib.errors import ConvergenceError, DataError
from lib.fitting.problem import Problem
from lib.inference.covariance import clusters_of, sandwich
from lib.inference.surface import TOO_FLAT
from lib.model import Fitted

SAME_ERRORS = 1e-3
"""A large fit's standard errors are good to 2e-5; other clusters move them far more."""


def sandwich_on(frame: ModelFrame, problem: Problem, psi: Array, plane: Array) -> Array:
    """Return a factor of the sandwich at ψ, if it was free only along ``plane``."""
    likelihood = problem.likelihood
    information = problem.information(psi) * likelihood.total_weight
    if (factor := inverse_cholesky(plane.T @ information @ plane)) is None:
        raise ConvergenceError(TOO_FLAT)
    return sandwich(likelihood, psi, plane @ factor, *clusters_of(frame))


def require_own_clusters(
    model: Fitted, frame: ModelFrame, problem: Problem, psi: Array
) -> None:
    """Raise unless the frame's clusters, if any, give the model's standard errors."""
    if "cluster" not in frame.rows.values:
        return
    factor = sandwich_on(frame, problem, psi, np.eye(len(psi)))
    errors, own = (
        np.hypot.reduce(coordinates.to_theta(F), axis=1, initial=0)
        for coordinates, F in (
            (problem.coordinates, factor),
            (model.coordinates, model.covariance_factor),
        )
    )
    if not np.allclose(errors, own, rtol=SAME_ERRORS, atol=0):
        raise DataError(
            "These are not the clusters that the model was fitted with. Pass the same "
            "cluster= as to the fit."
        )
