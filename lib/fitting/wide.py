"""Wide tables, where one Hessian costs as much as many passes over X.

L-BFGS does the work, and buys a better guide only when its steps gain too little: first
the columns' scales, then the Hessian of a subsample, and last that of all the rows.
"""

from dataclasses import dataclass, field

import numpy as np

from lib.arrays import Array, inverse_cholesky
from lib.errors import ConvergenceError
from lib.fitting.approach import Approach, WhileQuick, descend
from lib.fitting.minimise import by_gradients
from lib.fitting.plan import GRADIENT_METHODS, MEAN_LOSS, MOST_PARAMETERS, Plan
from lib.fitting.problem import Problem
from lib.fitting.scaling import Scaling, scaling
from lib.fitting.start import discriminant, null_point
from lib.fitting.subsample import subsample
from lib.objectives import Reparametrised
from lib.solvers import LBFGS, Point, Wolfe

ROUND_BOWL = 12
"""About the steps that L-BFGS takes if the columns are uncorrelated."""
NUDGE = 1e-6
"""Over so small a move in each scaled parameter, the Hessian is constant."""
MEMORY = 5
"""With a pass hardly longer than θ, more pairs cost more than they save."""
FIRST_ROUND, LONGER = 20, 1.5
"""The steps before the scales are renewed, and how each round grows on the last."""
FAINTEST_INTERCEPT = 1e-6
"""No penalty bounds the intercept's curvature, so it is taken to be as low as this."""
STUDIED_GAP = 1e-16
"""The gradient methods promise the parameters' digits, and not only the cost's."""
RENEWALS = 5
"""So many Hessians of all the rows may guide L-BFGS, before Newton's method goes on."""


def by_scaling(problem: Problem, plan: Plan) -> Approach | None:
    """Go as far as the columns' scales lead quickly, if that seems worth a try."""
    rows, weight = subsample(problem.original, plan.scaled)
    sample, patience = problem.on(rows), plan.scaled_patience
    only_way = rows.size > MOST_PARAMETERS
    if (guide := scaling(sample)) is None:
        if only_way:
            raise FloatingPointError
        return None
    if patience < np.inf and not ROUND_BOWL * _spread(sample, guide) < patience:
        return None
    start = discriminant(problem, guide.T)
    if not plan.hessian_free:
        return descend(problem, plan, sample, weight, start, guide.T, patience)
    near = _to_the_bound(problem, plan, sample, start, guide)
    if only_way and not near.estimate:
        raise ConvergenceError(
            f"method={plan.method!r} stopped after {near.steps} steps, short of the "
            'estimate. Use method="auto" without max_iter, with a larger l2, or with '
            "the columns in smaller units."
        )
    return near


def renewed(near: Approach, plan: Plan) -> Approach:
    """While L-BFGS gives up, guide it by the Hessian at the point reached."""
    problem = near.problem
    for _ in range(RENEWALS):
        factor = inverse_cholesky(problem.hessian(near.psi)) if near.far else None
        if factor is None:
            break
        near = descend(problem, plan, problem, 1.0, near.psi, factor, plan.patience)
    return near


def _spread(problem: Problem, guide: Scaling) -> float:
    """Estimate mean(λ²)/mean(λ)² for the eigenvalues λ of the scaled Hessian.

    That is 1 for a round bowl, and grows with the columns' correlations. The product of
    the Hessian with one random vector shows it. Directions that no row spans are left
    out, since the fit never moves along them.
    """
    bowl = Reparametrised(problem, guide.T, null_point(problem))
    u = np.random.default_rng(0).choice([-NUDGE, NUDGE], problem.original.size)
    Hu = bowl.value_and_gradient(u)[1] - bowl.value_and_gradient(0 * u)[1]
    spanned = min(problem.original.m / problem.original.design.width, 1)
    return spanned * float((Hu @ Hu) * (u @ u) / (u @ Hu) ** 2)


def _to_the_bound(
    problem: Problem, plan: Plan, sample: Problem, psi: Array, guide: Scaling
) -> Approach:
    """Descend until the penalty alone proves that the gap is small."""
    aim = MEAN_LOSS if plan.method == "auto" else STUDIED_GAP
    stop = _BoundedGap(aim, 1.0, plan.scaled_patience)
    rules = *GRADIENT_METHODS.get(plan.method, (LBFGS(MEMORY), Wolfe())), stop
    rows, spent, length = sample.original, 0, FIRST_ROUND
    while True:
        stop.floor(guide.penalty_shares)
        budget = min(length, plan.max_iter * plan.stride - spent)
        point, result = by_gradients(problem, psi, guide.T, rules, budget)
        psi, spent = point.theta, spent + result.steps
        if stop.left < 0:
            estimate = problem.estimate(psi, point.value, None, spent)
            return Approach(problem, psi, spent, estimate)
        if result.converged or result.steps < length:
            return Approach(problem, psi, spent)
        # A well fitted row has lost its curvature, and so have its rare features.
        now, null = (
            rows.per_row(theta, rows.family.curvature)
            for theta in (psi, null_point(problem))
        )
        guide = scaling(sample, now / null.mean()) or guide
        length = int(length * LONGER)


@dataclass
class _BoundedGap(WhileQuick):
    """With curvature μⱼ or more along each axis, the gap is at most Σ gⱼ²/(2μⱼ)."""

    least_curvatures: Array = field(init=False)

    def floor(self, penalty_shares: Array) -> None:
        """Take the least curvatures from the penalty, in the present coordinates."""
        held = penalty_shares > 0
        faintest = penalty_shares.min(where=held, initial=FAINTEST_INTERCEPT)
        self.least_curvatures = np.where(held, penalty_shares, faintest)

    def gap(self, here: Point, d: Array) -> float:
        return float((here.gradient**2 / self.least_curvatures).sum() / 2)
