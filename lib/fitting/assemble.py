"""Fit a model frame, and gather the estimate, its covariance and its deviance."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import entr

from lib.arrays import Array, inverse_cholesky
from lib.data.frame import ModelFrame
from lib.data.per_row import are_counts
from lib.data.specification import Specification
from lib.design import Dense
from lib.design.threads import on_all_cores
from lib.errors import CollinearityError, ConvergenceError, DataError, SeparationError
from lib.fitting.certify import SOUND
from lib.fitting.driver import estimate
from lib.fitting.firth import firth_estimate
from lib.fitting.options import Options
from lib.fitting.plan import ENOUGH, NEWTON_STEPS, plan
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import null_point
from lib.inference.covariance import clusters_of, sandwich
from lib.inference.estimates import NOT_COUNTS
from lib.lasso.estimate import lasso_estimate
from lib.model import ConditionalModel, Fitted, Model, OrdinalModel, SoftmaxModel
from lib.solvers import Backtracking, DownhillNewton, SmallDecrement, minimise

UNTHREADED = 100_000
"""Below this value of rows × columns², BLAS starts no thread of its own."""
MODELS: dict[str, type[Fitted]] = {
    "binomial": Model,
    "multinomial": SoftmaxModel,
    "ordinal": OrdinalModel,
}


def fit_frame(frame: ModelFrame, specification: Specification, options: Options) -> Any:
    """Return the fitted model, or raise one of the errors of ``fit``."""
    likelihood, (features, values) = frame.likelihood, frame.rows
    total, weights = likelihood.total_weight, values.get("weights")
    counts = are_counts(weights)
    clusters = None
    if options.sandwich and options.covariance:
        if not counts:
            raise DataError(f"{options.sandwich} cannot be used. {NOT_COUNTS}")
        clusters = clusters_of(frame)
    strength = options.l2 / total
    problem = Problem(likelihood, features.columns, strength, features.resolution)

    def solve() -> tuple[Estimate, Array | None, float]:
        found, wanted = _estimate(problem, options), options.standard_errors and counts
        factor = _covariance_factor(problem, found, clusters) if wanted else None
        return found, factor, _null_loss(problem)

    small = likelihood.m * likelihood.design.width**2 < UNTHREADED
    with features.blamed():
        found, factor, null_loss = solve() if small else on_all_cores(solve)()
    coordinates = found.coordinates
    kind = ConditionalModel if "strata" in values else MODELS[options.family]
    return kind(
        specification=specification,
        family=likelihood.response,
        classes=frame.classes,
        coordinates=coordinates.without_rotation(),
        psi=coordinates.to_centred(found.psi),
        factor=None if factor is None else coordinates.to_centred(factor),
        steps=found.steps,
        observations=total,
        log_likelihood=frame.log_combinations - total * found.loss,
        deviance=max(2 * (total * found.loss - frame.saturated_loss), 0.0),
        null_deviance=max(2 * (total * null_loss - frame.saturated_loss), 0.0),
        fingerprint=frame.fingerprint(),
        counts=counts,
        sandwich=options.sandwich,
        clusters=clusters and int(clusters[1].sum()),
        notes=frame.notes,
        l1=float(options.l1),
        l2=float(options.l2),
        firth=bool(options.firth),
    )


def _estimate(problem: Problem, options: Options) -> Estimate:
    if options.l1:
        strength = options.l1 / problem.original.total_weight
        return lasso_estimate(problem, strength, options.max_iter)
    route = plan(problem, options.method, options.max_iter, bool(options.covariance))
    try:
        return (firth_estimate if options.firth else estimate)(problem, route)
    except SeparationError as error:
        raise separation(str(error), error.columns, options) from None
    except CollinearityError as error:
        if "strata" not in options.per_row:
            raise
        message = f"Only differences within a stratum count, and in those: {error}"
        raise CollinearityError(message, error.columns) from None


def separation(cause: str, columns: list[Any], options: Options) -> SeparationError:
    """Return the error for classes that ``cause`` separates."""
    if options.family == "binomial":
        within = " within strata" * ("strata" in options.per_row)
        fault = (
            f"The classes are separated{within} by {cause}: for some or all rows the"
            " outcome can be predicted without error"
        )
    else:
        fault = (
            f"Some classes are separated from others by {cause}: for some rows a class"
            " can be ruled out without error"
        )
    return SeparationError(
        f"{fault}, so the likelihood has no maximum. {options.separation_remedy}",
        columns,
    )


def _covariance_factor(
    problem: Problem, found: Estimate, clusters: tuple[Array, Array] | None
) -> Array:
    """Return a factor of the covariance of ψ, from the expected information as in R."""
    if problem.coordinates is not found.coordinates:
        problem = replace(problem, coordinates=found.coordinates)
    factor = found.factor
    if not problem.original.family.gives_log_odds:  # or else the Hessian is the same
        factor = inverse_cholesky(information := problem.information(found.psi))
        if factor is not None and problem.rounding_error(information, factor) > SOUND:
            factor = None
    if factor is None:
        raise ConvergenceError(
            "The estimate hangs on rows that it fits so badly that the information is "
            "singular. Check the offset and any outliers, or pass covariance=False."
        )
    factor = factor / np.sqrt(problem.original.total_weight)
    if clusters is None:
        return factor
    return sandwich(problem.likelihood, found.psi, factor, *clusters)


def _null_loss(problem: Problem) -> float:
    """Return the least mean loss of a model with no features."""
    likelihood = problem.original
    if likelihood.null is not None:
        return likelihood.value(likelihood.null)
    if not likelihood.design.intercept:
        return likelihood.value(np.zeros(likelihood.size))
    if likelihood.offset is None:  # each class then gets its share, whatever the link
        return float(entr(likelihood.totals() / likelihood.total_weight).sum())
    null = Problem(likelihood.but(design=Dense(np.empty((likelihood.m, 0)))), [])
    stop = SmallDecrement(ENOUGH.decrement)
    rules = DownhillNewton(), Backtracking(), stop, NEWTON_STEPS
    result = minimise(null, null_point(null), *rules)
    return result.value if result.converged else np.nan
