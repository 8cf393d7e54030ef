"""Run a solver from ``lib.solvers`` on a problem, and certify where it ends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lib.arrays import Array
from lib.fitting.certify import Certificate, Tolerance, certify
from lib.fitting.plan import EXACT
from lib.fitting.problem import Problem
from lib.objectives import Reparametrised
from lib.solvers import (
    Backtracking,
    DirectionRule,
    DownhillNewton,
    Objective,
    Point,
    Result,
    StepRule,
    StopRule,
    minimise,
)
from lib.solvers.problem import Line
from lib.solvers.steps import ROUNDING


@dataclass
class _SmallShift:
    """Stop when the decrement and the shift are both within the tolerance.

    If the decrement vanishes and the shift does not, the run is going to infinity. That
    stops it too, unless a minimiser is known to exist.
    """

    problem: Problem
    tolerance: Tolerance
    exists: bool
    last: Certificate | None = None

    def is_met(self, here: Point, d: Array) -> bool:
        decrement, self.last = float(abs(here.gradient @ d)) / 2, None
        if decrement > self.tolerance.decrement:
            return False
        self.last = certify(self.problem, here)
        hopeless = decrement < EXACT.decrement and not self.last.proves_existence
        near = self.last.meets(self.tolerance._replace(error=np.inf))
        return near or (hopeless and not self.exists)


class FullUnlessWorse:
    """Backtrack only if the full step visibly raises the cost.

    A far outlier can steer the fit while adding less to the cost than rounding does.
    """

    def choose(self, line: Line, here: Point, d: Array) -> tuple[float, Point] | None:
        trial = line(1.0)
        if trial.value <= here.value * (1 + ROUNDING):
            return 1.0, trial
        return Backtracking(alpha=0.5).choose(line, here, d)


def by_newton(
    problem: Problem,
    start: Array,
    tolerance: Tolerance,
    max_iter: int,
    exists: bool = False,
) -> tuple[Certificate, int]:
    """Take damped Newton steps. Return the last point's certificate, and the count."""
    stop = _SmallShift(problem, tolerance, exists)
    step = FullUnlessWorse() if exists else Backtracking()
    result = minimise(problem, start, DownhillNewton(), step, stop, max_iter)
    return stop.last or certify(problem, result.points[-1]), result.steps


@dataclass(frozen=True)
class _Forgetful:
    """Keep only the end of the path, which on a wide table could fill the memory."""

    rule: DirectionRule

    def directions(self, objective: Objective, path: list[Point]) -> Iterator[Array]:
        for d in self.rule.directions(objective, path):
            del path[:-1]
            yield d


def by_gradients(
    problem: Problem,
    start: Array,
    factor: Array,
    rules: tuple[DirectionRule, StepRule, StopRule],
    max_iter: int,
) -> tuple[Point, Result]:
    """Run a gradient method, and return its last point, in ψ, and its result.

    It works on the preconditioned objective, whose Hessian is near I if ``factor`` is
    near an inverse Cholesky factor of the problem's.
    """
    preconditioned = Reparametrised(problem, factor, start)
    zero, direction = np.zeros(len(start)), _Forgetful(rules[0])
    result = minimise(preconditioned, zero, direction, *rules[1:], max_iter)
    psi = preconditioned.theta(result.theta)
    return Point(psi, *problem.value_and_gradient(psi)), result
