"""Run Newton's method on a whitened problem, and judge where it ends.

A small gradient proves nothing, since it is also small on the way to infinity. The
test used here is how far the next Newton step would move the log-odds of any example.
If none moves by 1 or more, a finite estimate exists (chapter 10 has the proof). If none
moves by much, this is it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lib.arrays import Array, inverse_root
from lib.estimation.problem import Estimate
from lib.estimation.whitened import Whitened
from lib.solvers import Backtracking, DownhillNewton, Point, minimise
from lib.solvers.problem import Line
from lib.solvers.steps import ROUNDING

SAFE_SHIFT = 0.5
"""Quasi-separated data shift by barely 1, so the test leaves room for rounding."""


class Accuracy(NamedTuple):
    """When to stop. The standard errors are off by at most about the shift."""

    gain: float
    """The most that the next step may promise to lower the cost."""
    shift: float
    """The most that it may move any log-odds."""


EXACT, ENOUGH = Accuracy(1e-11, 1e-9), Accuracy(1e-11, 2e-5)
LOSS_ONLY = Accuracy(1e-7, 3e-3)
"""Taking that step too leaves a gap of about gain × shift², far under 1e-9."""


@dataclass
class _Settled:
    """Stop once the cost is flat, and the step is either tiny or plainly not."""

    whitened: Whitened
    accuracy: Accuracy
    patient: bool
    shift: float = np.inf
    d: Array | float = 0.0

    def is_met(self, here: Point, d: Array) -> bool:
        self.d, self.shift = d, np.inf
        gain = abs(here.gradient @ d) / 2
        if gain > self.accuracy.gain:
            return False
        self.shift = self.whitened.largest_shift(here.theta, d, self.accuracy.shift)
        flat = gain < EXACT.gain
        hopeless = flat and self.shift >= SAFE_SHIFT and not self.patient
        return hopeless or self.shift < self.accuracy.shift


class FullUnlessWorse:
    """Backtrack only if the full step visibly raises the cost.

    A far outlier can steer the fit while adding less to the cost than rounding does.
    """

    def choose(self, line: Line, here: Point, d: Array) -> tuple[float, Point] | None:
        trial = line(1.0)
        if trial.value <= here.value * (1 + ROUNDING):
            return 1.0, trial
        return Backtracking(alpha=0.5).choose(line, here, d)


@dataclass(frozen=True)
class Descent:
    """Where a run of Newton's method ended."""

    whitened: Whitened
    psi: Array
    estimate: Estimate
    steps: int
    proves_existence: bool
    """Whether this point shows that a finite minimiser exists."""
    arrived: bool
    """Whether this point is that minimiser."""


def descend(
    whitened: Whitened,
    start: Array,
    accuracy: Accuracy = EXACT,
    max_iter: int = 60,
    patient: bool = False,
) -> Descent:
    """Take damped Newton steps. If ``patient``, go on even where the cost is flat."""
    stop = _Settled(whitened, accuracy, patient)
    step = FullUnlessWorse() if patient else Backtracking()
    result = minimise(whitened, start, DownhillNewton(), step, stop, max_iter)
    psi, root = result.theta, inverse_root(whitened.hessian(result.theta))
    trusted = root is not None and whitened.trusts(root)
    if exists := trusted and stop.shift < SAFE_SHIFT:
        psi = psi + stop.d  # the step is already paid for, and doubles the digits
    value = result.value + float(result.points[-1].gradient @ (psi - result.theta)) / 2
    estimate = whitened.estimate(psi, value, root)
    # Rounding may put EXACT out of reach.
    arrived = trusted and stop.shift < max(accuracy.shift, ENOUGH.shift)
    if arrived and root is not None and accuracy != LOSS_ONLY and not patient:
        # Standard errors need more digits of the Hessian. Going on will refocus it.
        arrived = np.einsum("ij,ij->j", root, root).max() * whitened.noise < 1e-4
    return Descent(whitened, psi, estimate, result.steps, exists, arrived)
