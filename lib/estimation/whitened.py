"""A problem posed in whitened coordinates ψ, which is where every solver works."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from lib.arrays import EPSILON, Array, inverse_root
from lib.estimation.problem import Estimate, Problem
from lib.estimation.whitening import Basis, whiten_carefully
from lib.objectives import Penalised, Reparametrised
from lib.objectives.design import Block, Design
from lib.solvers import Objective

Answer = TypeVar("Answer")
Root = Array | float
"""A matrix F with FᵀHF = I. A number stands for that multiple of I, as in np.dot."""


class _Remembering(Generic[Answer]):
    """A function that keeps its last answer."""

    answer: Answer

    def __init__(self, function: Callable[[Array], Answer]) -> None:
        self.function, self.question = function, b""

    def knows(self, theta: Array) -> bool:
        return theta.tobytes() == self.question

    def __call__(self, theta: Array) -> Answer:
        if not self.knows(theta):
            self.answer, self.question = self.function(theta), theta.tobytes()
        return self.answer


class Whitened:
    """The penalised cost as a function of ψ, and the translations to and from θ."""

    def __init__(self, problem: Problem, basis: Basis) -> None:
        self.problem, self.basis = problem, basis
        cost, T = problem.cost, basis.T
        count = cost.equations
        self.T = T if count == 1 else np.kron(np.eye(count), T)
        self.noise = 1e3 * EPSILON * basis.amplification
        """A curvature below this could be the work of rounding."""

        # Transform the rows once if they are few, and on every pass only if need be.
        few = cost.m * cost.design.width <= 2**15
        self.to_cost: Array | None = None
        """The map from ψ to the parameters of ``self.cost``, unless they are ψ."""
        objective: Objective
        if basis.is_mild and not few:
            self.cost, self.to_cost = cost, self.T
            objective = Reparametrised(cost, self.T)
            self.noise += 100 * EPSILON * basis.amplification**2
        else:
            design = basis.of(cost.design)
            if few:  # short rows are quicker to work with when stored by columns
                design = Design(np.asfortranarray(design.X[:], float), intercept=False)
            self.cost = cost.with_design(design)
            objective = self.cost

        self._P = None
        if problem.strength:
            root = np.sqrt(problem.strengths)[:, None] * T
            self._P = np.kron(cost.coupling, root.T @ root)
            objective = Penalised(objective, self._P)
        # The last of each is kept, since the next stage of a fit asks for it again.
        self._value_and_gradient = _Remembering(objective.value_and_gradient)
        self._hessian = _Remembering(objective.hessian)

    def value_and_gradient(self, psi: Array) -> tuple[float, Array]:
        return self._value_and_gradient(psi)

    def hessian(self, psi: Array) -> Array:
        return self._hessian(psi)

    def rough_gradient(self, psi: Array) -> Array:
        """Return the gradient to about 1e-7, unless the exact one is at hand."""
        if self._value_and_gradient.knows(psi):
            return self._value_and_gradient.answer[1]
        gradient = self.from_cost(self.cost.rough_gradient(self.for_cost(psi)))
        return gradient if self._P is None else gradient + self._P @ psi

    def trusts(self, root: Root) -> bool:
        """Whether the Hessian with this inverse root stands clear of rounding error."""
        # The squares of the root's entries add up to at least 1 / the least curvature.
        return bool(np.vdot(root, root) * self.noise < 1)

    def for_cost(self, psi: Array) -> Array:
        """Return the parameters that ``self.cost`` takes at this point."""
        return psi if self.to_cost is None else self.to_cost @ psi

    def from_cost(self, gradient: Array) -> Array:
        """Return the gradient by ψ, given that by the parameters of ``self.cost``."""
        return gradient if self.to_cost is None else gradient @ self.to_cost

    def largest_shift(self, psi: Array, d: Array, negligible: float) -> float:
        """Return the most that the step d moves the log-odds of a row that has weight.

        A row that is fitted so surely that its curvature underflows is not in the
        Hessian, and is left out here too, unless its shift is ``negligible`` anyway.
        """
        cost, theta, step = self.cost, self.for_cost(psi), self.for_cost(d)

        def largest(block: Block, rows: slice) -> float:
            shifts = cost.shifts(block, step)
            if (worst := shifts.max()) < negligible:
                return worst
            return shifts.max(where=cost.curvatures(block, theta) > 0, initial=0)

        return float(cost.design.reduce(largest, np.maximum))

    def psi(self, estimate: Estimate | None = None) -> Array:
        """Translate an estimate to these coordinates. Without one, give the start."""
        if estimate is None:
            theta = self.problem.start
        else:
            theta = estimate.moved(estimate.centred.ravel(), self.basis.centre)
        return self.basis.solve(theta.reshape(self.cost.equations, -1).T).T.ravel()

    def estimate(self, psi: Array, value: float, root: Array | None = None) -> Estimate:
        """Translate a point, its penalised cost and an inverse root of its Hessian."""
        penalty = 0.0 if self._P is None else float(psi @ self._P @ psi) / 2
        return Estimate(
            self.basis.centre,
            (self.T @ psi).reshape(self.cost.equations, -1),
            value - penalty,
            None if root is None else self.T @ root,
        )

    def refocused(self, psi: Array) -> tuple["Whitened", Array]:
        """Whiten again with each row counted by its curvature at ψ, and translate ψ.

        Near separation a fit hangs on a few rows, which the first basis can barely
        tell apart. This brings them back into focus.
        """
        cost, theta = self.cost, self.for_cost(psi)
        curvatures = cost.design.per_row(lambda block, _: cost.curvatures(block, theta))
        problem = replace(self.problem, resolution=0.0)  # the rank is already settled
        other = Whitened(problem, whiten_carefully(problem, curvatures))
        return other, other.psi(self.estimate(psi, 0.0))

    def focused(self, psi: Array) -> tuple["Whitened", Array, Array | None]:
        """Refocus if need be. Also return an inverse root of the Hessian at ψ."""
        root = inverse_root(self.hessian(psi))
        if root is not None and np.vdot(root, root) < 1e3 * len(psi):
            return self, psi, root
        other, psi = self.refocused(psi)
        return other, psi, inverse_root(other.hessian(psi))
