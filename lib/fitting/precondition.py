"""Make sure that a Hessian can be formed without losing its digits.

Forming X̂ᵀX̂ squares the condition number. Usually that does no harm, and the caller's
coordinates are kept. Otherwise the features are centred and whitened by a QR
factorisation, which also shows whether any column depends on the others.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from lib.arrays import EPSILON, Array, Indices, inverse_cholesky, squared_norms
from lib.design import Design
from lib.design.coordinates import Coordinates
from lib.design.dense import stacked_triangle
from lib.errors import CollinearityError
from lib.existence.rank import collinearity, dependent_columns
from lib.fitting.problem import Problem
from lib.fitting.start import null_information

NINE_DIGITS, SIX_DIGITS = 1e7, 1e10
"""Up to these variance inflation factors, a Hessian keeps so many good digits."""
MOST_CANCELLATION = 1e9
"""Past this condition number, the rows are whitened in extended precision."""
SAFE_RANGE = 1e200
"""A diagonal entry beyond this, or its reciprocal, is too near overflow."""
SHARP = 1e3
"""With up to so many times the least rounding, ln det H is smooth enough to search."""
QR_ROUNDING = 64 * EPSILON
"""The relative error that the factorisation may leave in a column."""


def precondition(problem: Problem, covariance: bool = True) -> tuple[Problem, Array]:
    """Return the problem in sound coordinates, or raise a CollinearityError.

    Also return an inverse Cholesky factor of the information at the null model. A
    Hessian that is not to give a ``covariance`` only steers, and needs fewer digits.
    """
    design = problem.original.design
    if design.m < design.width and not problem.strength:
        raise CollinearityError(
            f"There are {design.width:,} parameters and only {design.m:,} rows, so no "
            "one estimate is best. Use fewer columns, or add a penalty with l2=1.",
            problem.columns,
        )
    stages, limit = _stages(design), NINE_DIGITS if covariance else SIX_DIGITS
    while (factor := _sound_factor(null_information(problem), limit)) is None:
        if (columns := next(stages, None)) is None:  # no more can be done
            if (factor := inverse_cholesky(null_information(problem))) is None:
                raise FloatingPointError
            break
        problem = _whitened(problem, np.full(design.m, 0.25), columns)
    return problem, factor


def refocused(
    problem: Problem, psi: Array, columns: Indices | None = None
) -> tuple[Problem, Array]:
    """Whiten with each row counted by its curvature at ψ, and translate ψ.

    Near separation a fit hangs on a few rows, which the first coordinates can barely
    tell apart.
    """
    likelihood, original = problem.likelihood, problem.original
    curvatures = likelihood.per_row(psi, likelihood.family.curvature)
    if columns is None:  # no zero will be left, so all can be centred
        columns = np.arange(original.design.width)
        original = original.but(design=original.design.dense())
    # The rank is no longer in question.
    settled = replace(problem, original=original, resolution=0.0)
    other = _whitened(settled, curvatures, columns)
    return other, other.coordinates.convert(psi, problem.coordinates)


def focused(problem: Problem, psi: Array) -> tuple[Problem, Array, Array | None]:
    """Refocus unless the Hessian at ψ has nearly all its digits. Add its factor."""
    for columns in _stages(problem.original.design):
        factor = inverse_cholesky(H := problem.hessian(psi))
        least = EPSILON * len(psi) + np.sum(problem.coordinates.rounding)
        if factor is not None and problem.rounding_error(H, factor) < SHARP * least:
            return problem, psi, factor
        problem, psi = refocused(problem, psi, columns)
    return problem, psi, inverse_cholesky(problem.hessian(psi))


def _stages(design: Design) -> Iterator[Indices]:
    """Yield the columns to whiten: the numbers first, which keeps categories coded."""
    _, numbers = design.numbers()
    if 0 < len(numbers) < design.width:
        yield numbers
    yield np.arange(design.width)


def _sound_factor(H: Array, most_inflation: float) -> Array | None:
    """Return an inverse Cholesky factor, if H is well conditioned and in range."""
    factor, diagonal = inverse_cholesky(H), H.diagonal()
    if (
        factor is None
        or not 1 / SAFE_RANGE < diagonal.min() <= diagonal.max() < SAFE_RANGE
    ):
        return None
    return factor if (diagonal * squared_norms(factor)).max() < most_inflation else None


def _whitened(problem: Problem, curvatures: Array, columns: Indices) -> Problem:
    """Whiten some columns of X̂ᵀ diag(curvatures) X̂/m, without forming it.

    ``columns`` are those of the design's numbers, or else all of them.
    """
    likelihood, design = problem.original, problem.original.design
    shares = likelihood.weighted(curvatures) / likelihood.total_weight
    centre = _centre(design, shares) if design.intercept else None
    part = Coordinates(centre).of(design)
    if len(columns) < design.width:
        part, _ = part.numbers()
    # The intercept goes first, so that a constant column is the one found at fault.
    order = np.roll(columns, design.intercept)
    ridge = np.diag(np.sqrt(problem.ridge.strengths[order]))
    R = stacked_triangle(part.triangle(shares), ridge)
    if not np.isfinite(R).all():
        raise FloatingPointError
    lengths = np.hypot.reduce(R, axis=0)
    means = 0.0 if centre is None else np.abs(centre[order] * R[0, 0])
    lengths[lengths == 0] = 1.0
    _require_full_rank(problem, R / lengths, 1 + means / lengths, order)

    inverse = solve_triangular(R / lengths, np.eye(len(R)))
    condition = np.sqrt(squared_norms(inverse.T).max())
    precision = np.longdouble if condition > MOST_CANCELLATION else float
    T, rounding = np.eye(design.width), np.zeros(design.width)
    T[np.ix_(order, order)] = inverse / lengths[:, None]
    rounding[order] = EPSILON + condition * np.finfo(precision).eps
    return replace(problem, coordinates=Coordinates(centre, T, precision, rounding))


def _centre(design: Design, shares: Array) -> Array:
    """Return the weighted mean of each column of numbers, and 0 for the others."""
    centre, shares = np.zeros(design.width), shares / shares.sum()
    for _ in range(2):  # the second time mends the rounding of the first
        numbers, positions = design.centred(centre).numbers()
        centre[positions[:-1]] += numbers.column_sums(shares)[:-1]
    return centre


def _require_full_rank(
    problem: Problem, R: Array, uncentred: Array, order: Indices
) -> None:
    """Raise if some column is dependent, given each one's length before centring."""
    n, intercept = len(problem.columns), problem.original.design.intercept
    stored = np.append(np.broadcast_to(problem.resolution, n), 0)[order]
    noise = QR_ROUNDING + (0 if problem.strength else 2 * stored * uncentred)
    if faults := dependent_columns(R, np.broadcast_to(noise, len(R))):
        faults = {
            order[j]: [order[i] for i in others if order[i] < n]
            for j, others in faults.items()
        }
        raise collinearity(faults, problem.columns, intercept, problem.strength > 0)
