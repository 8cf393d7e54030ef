"""Learn the curvature from a few rows, then finish with gradients from all of them.

A Hessian costs about n/4 times as much as a gradient, and a subsample gives nearly the
same one (Byrd, Chin, Neveitt and Nocedal, 2011). Preconditioned by it, L-BFGS needs
only a few passes. The subsample affects how long that takes, and never where it ends.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from lib.arrays import Array, inverse_cholesky
from lib.errors import CollinearityError
from lib.fitting.certify import SAFE_SHIFT, Tolerance, certify
from lib.fitting.minimise import by_gradients
from lib.fitting.plan import ENOUGH, MEAN_LOSS, Plan
from lib.fitting.precondition import precondition
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import discriminant
from lib.fitting.subsample import subsample
from lib.solvers import (
    LBFGS,
    Backtracking,
    DownhillNewton,
    Point,
    SmallDecrement,
    SmallGradient,
    Wolfe,
    minimise,
)

PILOT_STEPS = 8
"""A pilot that needs more Newton steps is probably separated."""
MISLED = 2
"""A pilot has missed an outlier if all the rows cost so many times its own start."""
USUAL_SHIFT = 60
"""A step seldom shifts a row by more than so many times the root of its decrement."""
STEADY = 0.5
"""With a good guide, each step leaves less than this share of the decrement."""


@dataclass(frozen=True)
class Approach:
    """Where L-BFGS ended."""

    problem: Problem
    psi: Array
    steps: int
    estimate: Estimate | None = None
    """The estimate, without a Hessian, if the subsample could certify it."""
    far: bool = False
    """Whether it gave up with more left to do than one of Newton's steps."""


def approach(
    problem: Problem, plan: Plan, tried: Approach | None = None
) -> Approach | None:
    """Get near the estimate, or return None if the subsample is too poor a guide.

    It carries on from what has been ``tried``. A short table is its own subsample.
    """
    sample, weight = subsample(problem.original, plan.subsample)
    whole = sample is problem.original
    try:
        pilot, factor = precondition(problem.on(sample), plan.covariance)
    except CollinearityError:
        if whole:
            raise
        return None
    problem = pilot if whole else replace(problem, coordinates=pilot.coordinates)
    if tried:
        start = problem.coordinates.convert(tried.psi, tried.problem.coordinates)
    else:
        start = discriminant(pilot if plan.pilot else problem, factor)
    if plan.pilot:
        if (fitted := _fit_roughly(pilot, start, problem)) is None:
            return None
        start, factor = fitted
    return descend(problem, plan, pilot, weight, start, factor, plan.patience)


def descend(
    problem: Problem,
    plan: Plan,
    sample: Problem,
    weight: float,
    start: Array,
    factor: Array,
    patience: float,
) -> Approach:
    """Run L-BFGS on all the rows, and let the sample certify its end if it can.

    ``weight`` is the sample's largest. ``patience`` is the cost, in passes, of the
    route that would take over.
    """
    if plan.covariance:
        # Go so far that one Hessian both certifies and gives standard errors. On a
        # narrow table, a second Hessian buys EXACT more cheaply than passes would.
        shift = (plan.tolerance if plan.wide else ENOUGH).shift
        stop = WhileQuick((shift / USUAL_SHIFT) ** 2, 1, patience)
    else:
        stop = WhileQuick(MEAN_LOSS / 2, weight, patience)
    rules, budget = (LBFGS(), Wolfe(max_trials=8)), plan.max_iter * plan.stride
    point, result = by_gradients(problem, start, factor, (*rules, stop), budget)
    far = stop.logs[-1] > np.log(plan.tolerance.decrement)
    near = Approach(problem, point.theta, result.steps, far=far)
    if plan.covariance or not stop.left < 0:
        return near
    # The full Hessian is at least the sample's, divided by its largest weight. So the
    # sample estimates the gap, and a shift that much smaller proves existence.
    certificate = certify(sample, point)
    if not certificate.meets(Tolerance(np.inf, SAFE_SHIFT / weight)):
        return near
    # One more step is paid for. Newton's is the better, unless it is only a sample's.
    step = certificate.step if weight == 1 else factor @ stop.direction
    steps = result.steps
    if certificate.decrement > MEAN_LOSS:  # so near, that Hessian holds to the end
        assert certificate.factor is not None
        factor, last = certificate.factor, (*rules, SmallGradient(MEAN_LOSS**0.5 / 2))
        point, result = by_gradients(problem, near.psi, factor, last, budget)
        if not result.converged:
            return near
        step, steps = 0 * step, steps + result.steps
    psi, value = point.theta + step, point.value + float(point.gradient @ step) / 2
    return Approach(problem, psi, steps, problem.estimate(psi, value, None, steps))


@dataclass
class WhileQuick:
    """Stop at a small decrement, or when at its rate so far the rest is too long.

    One sampled outlier can shrink the decrement by the whole of its sampling
    ``weight``. An unsteady step gives that away, and the aim is then so much lower.
    """

    aim: float
    weight: float
    patience: float
    logs: list[float] = field(default_factory=list)
    left: float = np.inf
    """The logarithm of the factor by which the decrement must still fall."""
    direction: Array = field(init=False)

    def gap(self, here: Point, d: Array) -> float:
        """Estimate how far the cost is above its least."""
        return abs(float(here.gradient @ d)) / 2

    def is_met(self, here: Point, d: Array) -> bool:
        log, steps = np.log(self.gap(here, d)), len(self.logs)
        if steps and log > self.logs[-1] + np.log(STEADY):
            self.aim, self.weight = self.aim / self.weight, 1.0
        self.logs.append(log)
        self.left, self.direction = log - np.log(self.aim), d
        best = min(self.logs)  # the gap need not fall at every step
        to_go, gained = best - np.log(self.aim), max(self.logs) - best
        slow = to_go * steps > self.patience * gained
        return self.left < 0 or (slow and steps > max(2, self.patience / 10))


def _fit_roughly(
    pilot: Problem, start: Array, problem: Problem
) -> tuple[Array, Array] | None:
    """Return a pilot's estimate and a factor of its H⁻¹, if they suit the problem."""
    # Chance alone leaves its minimum this far from that of all the rows.
    stop = SmallDecrement(len(start) / pilot.original.m / 2)
    result = minimise(pilot, start, DownhillNewton(), Backtracking(), stop, PILOT_STEPS)
    factor = inverse_cholesky(pilot.hessian(result.theta))
    if factor is None or not result.converged:
        return None
    psi = result.theta - factor @ (result.points[-1].gradient @ factor)
    misled = not problem.value_and_gradient(psi)[0] < MISLED * result.points[0].value
    return None if misled else (psi, factor)
