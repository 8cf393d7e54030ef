"""Find Firth's estimate, which is finite even when the classes are separated.

Its cost can have several minima, since a far row adds much to ln det H for as long as
it is fitted near p = ½. The one nearest to θ = 0 may then ignore all the other rows.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lib.arrays import Array, inverse_cholesky
from lib.errors import ConvergenceError, DataError
from lib.fitting.approach import approach
from lib.fitting.minimise import FullUnlessWorse
from lib.fitting.multistart import SETTLED, Multistart, has_far_rows
from lib.fitting.plan import GRADIENT_METHODS, Plan
from lib.fitting.precondition import focused, precondition
from lib.fitting.problem import Estimate, Problem
from lib.objectives import FirthCost, Reparametrised
from lib.solvers import Backtracking, DownhillNewton, Point, SmallGradient, minimise

MOST_FOR_NEWTON = 200
"""The Hessian of Firth's cost takes memory in proportion to the cube of this."""
STEPS_A_ROUND = 20
"""Steps between two changes of coordinates."""
PATH_STEPS, PATH_SHIFT = 50, 0.01
"""The ordinary fit's path ends after so many steps, or at so small a one. A step moves
a far row's log-odds by 1, so this gets past a row that is 10⁹ times too far."""
STANDARD_ERRORS, LEAST_GRADIENT = 1e-8, 1e-11
"""How near to end, in standard errors, unless rounding would hide such a gradient."""


class _Minimum(NamedTuple):
    problem: Problem
    psi: Array
    factor: Array
    steps: int

    @property
    def cost(self) -> float:
        """Firth's cost, in the caller's coordinates so that minima can be compared."""
        factor = self.problem.coordinates.to_centred(self.factor)
        return self.loss + _jeffreys(self.problem, factor)

    @property
    def loss(self) -> float:
        return self.problem.value_and_gradient(self.psi)[0]

    @property
    def may_have_rivals(self) -> bool:
        return has_far_rows(self.problem.likelihood, self.factor)

    def estimate(self) -> Estimate:
        return self.problem.estimate(self.psi, self.loss, self.factor, self.steps)


def firth_estimate(problem: Problem, plan: Plan) -> Estimate:
    """Return the lowest minimum found from the ordinary fit's path and many others."""
    if plan.method == "newton" and problem.original.size > MOST_FOR_NEWTON:
        raise DataError(
            f"The model has {problem.original.size:,} parameters, and with firth=True "
            f'the limit for method="newton" is {MOST_FOR_NEWTON}. Leave out method.'
        )
    near = (
        approach(problem, replace(plan, covariance=False)) if plan.subsample else None
    )
    if near and near.estimate:  # with many rows the correction is small
        best = _descend(near.problem, near.psi, plan)
        if not best.may_have_rivals:
            return best.estimate()
    problem, _ = precondition(problem)
    starts = _dips(problem)
    minima = [_descend(problem, start, plan) for start in starts]
    if (best := min(minima, key=lambda minimum: minimum.cost)).may_have_rivals:
        zero = np.zeros(len(best.psi))
        multistart = Multistart(best.problem.likelihood, best.psi, best.factor)
        points, costs = multistart.minima(zero, np.eye(len(zero)))
        if costs[0] < -SETTLED:
            minima.append(
                _descend(best.problem, best.psi + best.factor @ points[0], plan)
            )
        if starts[0].any():
            minima.append(_descend(problem, zero, plan))
    return min(minima, key=lambda minimum: minimum.cost).estimate()


def _jeffreys(problem: Problem, factor: Array | None) -> float:
    """Return the penalty −ln det H / 2m, from a factor of H⁻¹."""
    if factor is None:
        return np.inf
    return np.linalg.slogdet(factor)[1] / problem.original.total_weight


@dataclass
class _Survey:
    """Note Firth's cost at each point of an ordinary fit, until it can fall no more."""

    problem: Problem
    costs: list[float] = field(default_factory=list)

    def is_met(self, here: Point, d: Array) -> bool:
        problem = self.problem
        penalty = _jeffreys(problem, inverse_cholesky(problem.hessian(here.theta)))
        self.costs.append(here.value + penalty)
        hopeless = penalty > min(self.costs)
        return hopeless or problem.likelihood.largest_shift(here.theta, d) < PATH_SHIFT


def _dips(problem: Problem) -> list[Array]:
    """Return the points of Newton's path where Firth's cost is lower than next door."""
    survey, zero = _Survey(problem), np.zeros(problem.original.size)
    rules = DownhillNewton(), FullUnlessWorse(), survey
    path = minimise(problem, zero, *rules, PATH_STEPS).path
    costs = np.array([np.inf, *survey.costs, np.inf])
    return list(path[(costs[1:-1] < costs[:-2]) & (costs[1:-1] <= costs[2:])])


def _descend(problem: Problem, psi: Array, plan: Plan) -> _Minimum:
    """Minimise in rounds, each preconditioned by the information at its start."""
    rules = GRADIENT_METHODS.get(plan.method, GRADIENT_METHODS["bfgs"])
    by_newton = plan.method == "newton"
    direction, step = (DownhillNewton(), Backtracking()) if by_newton else rules
    # Once preconditioned, one standard error is 1/√m long.
    m, spent = max(problem.original.total_weight, 1), 0
    stop = SmallGradient(max(STANDARD_ERRORS / np.sqrt(m), LEAST_GRADIENT))
    while True:
        problem, psi, factor = focused(problem, psi)
        if factor is None:
            break
        objective = Reparametrised(FirthCost(problem.likelihood), factor, psi)
        budget = min(plan.max_iter - spent, STEPS_A_ROUND)
        result = minimise(objective, np.zeros(len(psi)), direction, step, stop, budget)
        if result.converged and result.steps == 0:
            return _Minimum(problem, psi, factor, spent)
        if result.steps == 0:
            break
        psi, spent = objective.theta(result.theta), spent + result.steps
    raise ConvergenceError(
        f"method={plan.method!r} did not reach Firth's estimate. Use "
        'method="newton" without max_iter, or l2 in place of firth.'
    )
