"""Run L-BFGS on rough gradients, and pay for an exact pass only at the end."""

from dataclasses import dataclass

import numpy as np

from lib.arrays import Array
from lib.estimation.whitened import Root, Whitened
from lib.solvers import LBFGS, Point, Result, SmallDecrement, Wolfe, minimise


@dataclass
class _BySlopes:
    """A cost in the coordinates t of ψ = origin + root·t, known only by its slopes.

    A line search needs only changes in the cost, and the trapezoid rule gives those.
    """

    whitened: Whitened
    origin: Array
    root: Root
    final_gain: float
    last: Point | None = None
    last_stride: float = 1.0

    def psi(self, t: Array) -> Array:
        return self.origin + np.dot(self.root, t)

    def value_and_gradient(self, t: Array) -> tuple[float, Array]:
        step = t - self.last.theta if self.last else t
        stride = float(step @ step)
        # The last point needs an exact pass, and the steps shrink at a steady rate. So
        # if this may be the last, take that pass now. The wider X is, the less a rough
        # pass saves, so the sooner this gives them up.
        if 0 < stride**2 < len(t) / 2 * self.final_gain * self.last_stride:
            _, gradient = self.whitened.value_and_gradient(self.psi(t))
        else:
            gradient = self.whitened.rough_gradient(self.psi(t))
        value, gradient = 0.0, np.dot(gradient, self.root)
        if self.last:
            value = self.last.value + float((self.last.gradient + gradient) @ step) / 2
        if (point := Point(t, value, gradient)).is_finite:
            self.last, self.last_stride = point, stride or 1.0
        return value, gradient

    def hessian(self, t: Array) -> Array:
        raise TypeError("This objective has slopes alone.")


@dataclass
class _SmallPromise:
    """Stop when L-BFGS promises little. A long run shows that it understates."""

    gain: float
    steps: int = 0

    def is_met(self, here: Point, d: Array) -> bool:
        doubt = max(1, self.steps / 6) ** 2
        self.steps += 1
        return SmallDecrement(self.gain / doubt).is_met(here, d)


def follow_slopes(
    whitened: Whitened, origin: Array, root: Root, gain: float, max_iter: int
) -> tuple[Array, Result]:
    """Run L-BFGS until it expects less than ``gain``, and return the ψ it reaches.

    ``root`` is an inverse root of a guess at the Hessian.
    """
    bowl = _BySlopes(whitened, origin, root, gain)
    rules = LBFGS(), Wolfe(max_trials=8), _SmallPromise(gain)
    result = minimise(bowl, np.zeros(len(origin)), *rules, max_iter)
    return bowl.psi(result.theta), result
