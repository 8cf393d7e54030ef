"""The fast path: learn the curvature from a few rows, then finish on all of them.

A Hessian costs about n/4 times as much as a gradient, and a subsample gives nearly the
same one. Whitened by it, the full problem is almost a round bowl, where L-BFGS needs
only a few passes. The subsample affects how long that takes, and never where it ends.
"""

from dataclasses import dataclass

from lib.arrays import Array
from lib.estimation.pilot import run_pilot
from lib.estimation.problem import Problem
from lib.estimation.slopes import follow_slopes
from lib.estimation.start import guess
from lib.estimation.whitened import Whitened
from lib.estimation.whitening import whiten

LOSS_ACCURACY = 1e-9
"""Without a covariance, the fit may stop when the mean loss is this near its least."""


def is_large(problem: Problem) -> bool:
    """Whether the fast path pays. Below this, Python's overhead is most of the time."""
    cost = problem.cost
    size = cost.design.width * cost.equations
    return cost.m * (size + 25) ** 2 > 6.5e6 and cost.m > 8 * size


@dataclass(frozen=True)
class Approach:
    """Where L-BFGS on all the rows ended."""

    whitened: Whitened
    psi: Array
    value: float
    steps: int
    converged: bool
    sufficient: bool
    """Whether an estimate surely exists, and this is judged within LOSS_ACCURACY."""


def approach(problem: Problem, gain: float, max_iter: int) -> Approach:
    """Run L-BFGS on all rows until it expects to gain less than ``gain``."""
    pilot = run_pilot(problem)
    whitened = Whitened(problem, pilot.sample.basis if pilot else whiten(problem))
    if pilot:
        origin, root = pilot.start(whitened)
    else:
        start = guess(whitened)
        origin, root = start.psi, start.root()
    psi, result = follow_slopes(whitened, origin, root, gain, min(max_iter, 40))
    value, gradient = whitened.value_and_gradient(psi)
    sufficient = (
        result.converged
        and result.steps <= 15  # or the pilot was a poor guide, and is no good witness
        and pilot is not None
        and pilot.vouches(psi, gradient, LOSS_ACCURACY)
    )
    return Approach(whitened, psi, value, result.steps, result.converged, sufficient)
