"""Penalised fits with too many parameters for a Hessian to be worth forming.

Conjugate gradients solve for Newton's step from products Hd alone, and are cut short
while the estimate is still far away (Dembo and Steihaug, 1983).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.arrays import Array
from lib.design import Design
from lib.design.sparse import CROWDED
from lib.errors import ConvergenceError
from lib.fitting.plan import GRADIENT_METHODS, MEAN_LOSS, MOST_PARAMETERS, Plan
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import null_point
from lib.objectives import Reparametrised
from lib.solvers import (
    Backtracking,
    Objective,
    Point,
    minimise,
)

MOST_PRODUCTS = 2000
"""The most conjugate-gradient iterations for one Newton step."""
TRIAL_STEPS = 50
"""A few times the Newton steps that a fit needs. More would not help."""
FAINTEST_INTERCEPT = 1e-6
"""No penalty bounds the intercept's curvature, so it is taken to be as low as this."""
STUDIED_GAP = 1e-16
"""The gradient methods promise the parameters' digits, and not only the cost's."""


def without_hessian(problem: Problem, plan: Plan) -> Estimate | None:
    """Return the estimate. If that fails and a Hessian has room, return None."""
    T, scales = standardising(problem)
    objective = Reparametrised(problem, T, null_point(problem))
    least = np.where(problem.ridge.strengths > 0, problem.strength, np.inf) / scales**2
    least[np.isinf(least)] = min(least.min(), FAINTEST_INTERCEPT)
    least = np.resize(least, problem.original.size)
    start, studied = np.zeros(len(least)), GRADIENT_METHODS.get(plan.method)
    stop = _BoundedGap(least, STUDIED_GAP if studied else MEAN_LOSS)
    direction, step = studied or (_TruncatedNewton(problem, stop), Backtracking())
    budget = plan.max_iter if studied else min(plan.max_iter, TRIAL_STEPS)
    result = minimise(objective, start, direction, step, stop, budget)
    if result.converged:
        theta = objective.theta(result.theta)
        return problem.estimate(theta, result.value, None, result.steps)
    if len(least) <= MOST_PARAMETERS:
        return None
    raise ConvergenceError(
        f"method={plan.method!r} {result.reason} after {result.steps} steps, short of "
        'the estimate. Use method="auto" without max_iter, with a larger l2, or with '
        "the columns in smaller units."
    )


@dataclass(frozen=True)
class _BoundedGap:
    """Stop when Σ gⱼ²/(2μⱼ) is small. With curvature μⱼ or more, it bounds the gap."""

    least_curvatures: Array
    tolerance: float

    def bound(self, here: Point) -> float:
        return float((here.gradient**2 / self.least_curvatures).sum() / 2)

    def is_met(self, here: Point, d: Array) -> bool:
        return self.bound(here) < self.tolerance


@dataclass(frozen=True)
class _TruncatedNewton:
    """Newton's direction, solved for more exactly as the gap closes."""

    problem: Problem
    stop: _BoundedGap

    def directions(self, objective: Objective, path: list[Point]) -> Iterator[Array]:
        from scipy.sparse.linalg import LinearOperator, cg

        assert isinstance(objective, Reparametrised)
        T = objective.T
        while (gap := self.stop.bound(path[-1])) >= self.stop.tolerance:
            theta, g = objective.theta(path[-1].theta), path[-1].gradient
            H = LinearOperator(T.shape, self.problem.hessian_times(theta), dtype=float)
            # Converge superlinearly, but solve for no more digits than the end needs.
            forcing = min(0.1, (gap / self.stop.bound(path[0])) ** 0.25)
            forcing = max(forcing, np.sqrt(self.stop.tolerance / gap) / 2)
            yield cg(T.T @ H @ T, -g, rtol=forcing, maxiter=MOST_PRODUCTS)[0]
        yield np.zeros(len(path[0].theta))  # the loop stops here


def standardising(problem: Problem) -> tuple[Any, Array]:
    """Return the T that centres and scales the features, and each one's scale.

    It also undoes the coupling of the equations. X is left as it is.
    """
    from scipy.sparse.linalg import LinearOperator

    likelihood, design = problem.original, problem.original.design

    def moments(block: Design, rows: slice) -> Array:
        weights = likelihood.weighted(np.ones(block.m), rows)
        powers = block, block.entrywise(np.square), block.entrywise(lambda X: X != 0)
        return np.array([power.transposed_times(weights) for power in powers])

    means, squares, filled = design.sum(moments) / likelihood.total_weight
    if not np.isfinite(squares).all():
        raise FloatingPointError
    centre = np.append(means[:-1], 0) * design.intercept
    curvatures = np.abs(squares - centre**2) / (2 * likelihood.family.classes)
    if design.m < design.width and filled.mean() > CROWDED:
        # Most directions then have the penalty's curvature and no other. Conjugate
        # gradients deal with all those at once, unless scaling tells them apart.
        curvatures[problem.ridge.strengths > 0] = 0
    scales = np.sqrt(curvatures + problem.ridge.strengths)
    S = np.linalg.cholesky(np.linalg.inv(likelihood.family.coupling))

    def times(psi: Array) -> Array:
        theta = S.dot(psi.reshape(len(S), -1)) / scales  # for 1 × 1, quicker than @
        theta[:, -1] -= theta @ centre
        return theta.ravel()

    def transposed_times(gradient: Array) -> Array:
        g = gradient.reshape(len(S), -1)
        return (S.T.dot(g - g[:, -1:] * centre) / scales).ravel()

    shape = likelihood.size, likelihood.size
    return LinearOperator(shape, times, transposed_times, dtype=float), scales
