"""Find Firth's estimate, which is finite even when the classes are separated.

Its cost can have several minima, since a far row adds much to ln det H for as long as
it is fitted near p = ½. The one nearest to θ = 0 may then ignore all the other rows.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from lib.arrays import Array, inverse_root
from lib.errors import ConvergenceError, DataError
from lib.estimation.descent import FullUnlessWorse
from lib.estimation.problem import Estimate, Problem
from lib.estimation.search import GRADIENT_METHODS, GRADIENT_STEPS, Options
from lib.estimation.subsample import LOSS_ACCURACY, approach, is_large
from lib.estimation.whitened import Whitened
from lib.estimation.whitening import whiten
from lib.estimation.wide import MOST_PARAMETERS
from lib.objectives import FirthCost, LogisticCost, Reparametrised
from lib.objectives.design import Block
from lib.solvers import (
    Backtracking,
    DownhillNewton,
    Objective,
    Point,
    SmallGradient,
    minimise,
)

MOST_FOR_NEWTON = 200
"""The Hessian of Firth's cost takes memory in proportion to the cube of this."""
STEPS_A_ROUND = 20
SURVEY_STEPS = 50
"""A step moves a far row's log-odds by 1, so these get past one 10⁹ times too far."""


def firth_objective(whitened: Whitened) -> Objective:
    """Return Firth's cost as a function of the whitened coordinates."""
    cost = whitened.problem.cost
    assert isinstance(cost, LogisticCost)
    # New coordinates only add a constant to ln det H, so whitened rows will do.
    if whitened.to_cost is None:
        return FirthCost(cost.with_design(whitened.cost.design))
    return Reparametrised(FirthCost(cost), whitened.to_cost)


def search_firth(problem: Problem, options: Options) -> Estimate:
    """Return the lowest minimum found from zero, or from the ordinary fit's path."""
    limit = MOST_FOR_NEWTON if options.method == "newton" else MOST_PARAMETERS
    if (count := problem.cost.design.width) > limit:
        raise DataError(
            f"The model has {count:,} parameters. With firth=True the limit is "
            f'{MOST_FOR_NEWTON} for method="newton" and {MOST_PARAMETERS:,} for the '
            "others. Use another method, or l2 in place of firth."
        )
    near = approach(problem, LOSS_ACCURACY / 4, 40) if is_large(problem) else None
    if near and near.sufficient:  # with many rows the correction is small
        estimate = _descend(near.whitened, near.psi, options)
        if not _has_far_rows(problem, estimate):
            return estimate
    whitened = Whitened(problem, whiten(problem))
    starts = _valleys(whitened)
    minima = [_descend(whitened, start, options) for start in starts]
    if starts[0].any() and _has_far_rows(problem, minima[-1]):
        minima.append(_descend(whitened, np.zeros(count), options))
    return min(minima, key=lambda e: e.cost + _penalty(problem, e.root))


def _penalty(problem: Problem, root: Array | None) -> float:
    """Return −ln det H / 2m, from an inverse root of H."""
    if root is None:
        return np.inf
    return np.linalg.slogdet(root)[1] / problem.cost.total_weight


def _has_far_rows(problem: Problem, estimate: Estimate) -> bool:
    """Whether some row would have a leverage over 1, were it fitted at p = ½."""
    assert estimate.root is not None
    cost, root = problem.cost, estimate.moved(estimate.root)

    def largest(block: Block, rows: slice) -> float:
        spread = block.times(root)
        return cost.weighted(np.einsum("ij,ij->i", spread, spread), rows).max()

    return bool(cost.design.reduce(largest, np.maximum) / 4 > cost.total_weight)


@dataclass
class _Survey:
    """Note Firth's cost at each point of an ordinary fit, until it can fall no more."""

    whitened: Whitened
    costs: list[float] = field(default_factory=list)

    def is_met(self, here: Point, d: Array) -> bool:
        root = inverse_root(self.whitened.hessian(here.theta))
        penalty = _penalty(self.whitened.problem, root)
        self.costs.append(here.value + penalty)
        hopeless = penalty > min(self.costs)
        return hopeless or self.whitened.largest_shift(here.theta, d, 0.01) < 0.01


def _valleys(whitened: Whitened) -> list[Array]:
    """Return the points of Newton's path where Firth's cost is lower than next door."""
    survey, zero = _Survey(whitened), np.zeros(len(whitened.T))
    rules = DownhillNewton(), FullUnlessWorse(), survey
    path = minimise(whitened, zero, *rules, SURVEY_STEPS).path
    costs = np.array([np.inf, *survey.costs, np.inf])
    return list(path[(costs[1:-1] < costs[:-2]) & (costs[1:-1] <= costs[2:])])


def _descend(whitened: Whitened, psi: Array, options: Options) -> Estimate:
    """Minimise in rounds, each in coordinates that whiten the information so far."""
    by_newton = options.method == "newton"
    rules = GRADIENT_METHODS.get(options.method, GRADIENT_METHODS["bfgs"])
    direction, step = (DownhillNewton(), Backtracking()) if by_newton else rules
    # In a bowl's coordinates, one standard error is 1/√m long.
    m = whitened.cost.total_weight
    stop = SmallGradient(max(1e-8 / np.sqrt(max(m, 1)), 1e-11))

    budget, spent = options.max_iter or GRADIENT_STEPS, 0
    while True:
        whitened, psi, root = whitened.focused(psi)
        if root is None:
            break
        bowl = Reparametrised(firth_objective(whitened), root, psi)
        steps = min(budget - spent, STEPS_A_ROUND)
        result = minimise(bowl, np.zeros(len(psi)), direction, step, stop, steps)
        if result.converged and result.steps == 0:
            value, _ = whitened.value_and_gradient(psi)
            return replace(whitened.estimate(psi, value, root), steps=spent)
        if result.steps == 0:
            break
        psi, spent = bowl.theta(result.theta), spent + result.steps
    raise ConvergenceError(
        f"method={options.method!r} did not reach Firth's estimate. Use "
        'method="newton" without max_iter, or l2 in place of firth.'
    )
