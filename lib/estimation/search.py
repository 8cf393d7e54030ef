"""Find the minimiser of a problem by the chosen method, or say why there is none."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lib.arrays import Array
from lib.errors import CollinearityError, ConvergenceError, DataError
from lib.estimation.descent import ENOUGH, EXACT, LOSS_ONLY, Descent, descend
from lib.estimation.problem import Estimate, Problem, recentred
from lib.estimation.start import guess
from lib.estimation.subsample import LOSS_ACCURACY, approach, is_large
from lib.estimation.whitened import Whitened
from lib.estimation.whitening import whiten
from lib.estimation.wide import MOST_PARAMETERS, without_hessian
from lib.objectives import LogisticCost
from lib.solvers import (
    BFGS,
    DFP,
    LBFGS,
    Broyden,
    DirectionRule,
    Point,
    Result,
    SteepestDescent,
    Wolfe,
    minimise,
)

GRADIENT_METHODS: dict[str, tuple[DirectionRule, Wolfe]] = {
    "gradient_descent": (SteepestDescent(), Wolfe(c2=0.5)),
    "dfp": (DFP, Wolfe(c2=0.1)),  # DFP needs a tighter line search than the others
    "broyden": (Broyden(0.5), Wolfe()),
    "bfgs": (BFGS, Wolfe()),
    "lbfgs": (LBFGS(), Wolfe()),
}
METHODS = ("auto", "newton", *GRADIENT_METHODS)
NEWTON_STEPS, GRADIENT_STEPS = 1000, 10_000
"""The defaults for ``max_iter``."""

RequireOverlap = Callable[[Descent], None]
"""Given a descent that proved nothing, raise a SeparationError if one is due."""


@dataclass(frozen=True)
class Options:
    """The caller's choices about how to search."""

    method: str = "auto"
    max_iter: int | None = None
    covariance: bool = True

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise DataError(
                f"method={self.method!r} is unknown. Choose from {METHODS}."
            )
        steps = self.max_iter
        if steps is not None and not (
            isinstance(steps, int | np.integer) and steps > 0
        ):
            raise DataError(f"max_iter={steps!r} is not a positive whole number.")


def search(
    problem: Problem, options: Options, require_overlap: RequireOverlap
) -> Estimate:
    """Return the minimiser, or raise. A point short of it is never returned."""
    rough = _without_newton(problem, options)
    if rough and not options.covariance:
        return rough
    if options.method in GRADIENT_METHODS:
        # Only a Newton step can show that there is something to find, and how far away.
        target = _by_newton(problem, Options(), require_overlap, rough)
        return _by_gradients(problem, options, target)
    return _by_newton(problem, options, require_overlap, rough)


def _by_newton(
    problem: Problem,
    options: Options,
    require_overlap: RequireOverlap,
    rough: Estimate | None,
) -> Estimate:
    """Get near by the quickest way that the method allows, and finish by Newton's."""
    budget, spent = options.max_iter or NEWTON_STEPS, 0
    fast = options.method == "auto" and is_large(problem)
    # On fewer rows one more Hessian is cheap, and buys every digit that R would print.
    accuracy = ENOUGH if fast and problem.cost.m >= 10_000 else EXACT
    if options.method == "auto" and not options.covariance:
        accuracy = LOSS_ONLY
    if fast:
        gain = 1e-13 if options.covariance else LOSS_ACCURACY / 2
        near = approach(problem, gain, budget)
        spent = near.steps
        if near.sufficient and not options.covariance:
            return replace(near.whitened.estimate(near.psi, near.value), steps=spent)
        if near.converged:
            descent = descend(near.whitened, near.psi, accuracy, min(budget - spent, 4))
            spent += descent.steps
            if descent.arrived:
                return replace(descent.estimate, steps=spent)

    whitened = Whitened(problem, whiten(problem))
    plain = rough or options.method == "newton"
    start = whitened.psi(rough) if plain else guess(whitened).psi
    descent = descend(whitened, start, accuracy, min(budget - spent, 60))
    spent += descent.steps
    if not (problem.strength or descent.proves_existence):
        require_overlap(descent)
    while not descent.arrived:  # there is a minimiser, but the cost is very flat there
        if spent >= budget:
            raise ConvergenceError(
                f"method={options.method!r} had not reached the estimate after "
                f'{spent} steps. Use method="auto" with a larger max_iter, or if the '
                "classes are all but separated, add a penalty with l2=1."
            )
        descent = _persevere(descent, min(budget - spent, 10))
        spent += descent.steps or 10  # a round that cannot move must still run out
    return replace(descent.estimate, steps=spent)


def _persevere(descent: Descent, steps: int) -> Descent:
    """Take some more Newton steps, in coordinates that suit the point reached."""
    try:
        whitened, start = descent.whitened.refocused(descent.psi)
        return descend(whitened, start, max_iter=steps, patient=True)
    except (CollinearityError, FloatingPointError):
        raise ConvergenceError(
            "An estimate exists, but the classes overlap by so little that double "
            "precision cannot locate it. Treat them as separated: add a penalty "
            "with l2=1."
        ) from None


@dataclass(frozen=True)
class _Within:
    """Stop when every parameter is within its own distance of a known point."""

    T: Array
    target: Array
    distances: Array

    def is_met(self, here: Point, d: Array) -> bool:
        return bool(
            (np.abs(self.T @ (here.theta - self.target)) <= self.distances).all()
        )


def _by_gradients(problem: Problem, options: Options, target: Estimate) -> Estimate:
    """Run a gradient method from the start, until it agrees with Newton's answer."""
    assert target.root is not None
    whitened = Whitened(problem, whiten(problem))
    T = recentred(whitened.T, problem.cost.design.width, whitened.basis.centre, None)
    errors = np.hypot.reduce(target.moved(target.root), axis=1)
    scale = np.maximum(
        np.abs(target.theta), errors / np.sqrt(problem.cost.total_weight)
    )
    # Strongly correlated estimates can each be close while their predictions are not,
    # so the whitened coordinates have to agree as well.
    goal = whitened.psi(target)
    distances = 1e-7 * np.r_[scale, np.full(len(goal), max(1, np.abs(goal).max()))]
    stop = _Within(np.vstack([T, np.eye(len(goal))]), goal, distances)
    rules, budget = GRADIENT_METHODS[options.method], options.max_iter or GRADIENT_STEPS
    result = minimise(whitened, whitened.psi(), *rules, stop, budget)
    _require_converged(result, options, 'Use method="newton", which reaches it.')
    estimate = whitened.estimate(result.theta, result.value)
    root = target.moved(target.root, estimate.centre)
    return replace(estimate, root=root, steps=result.steps)


def _require_converged(result: Result, options: Options, remedy: str) -> None:
    if not result.converged:
        raise ConvergenceError(
            f"method={options.method!r} {result.reason} after {result.steps} steps, "
            f"short of the estimate. {remedy}"
        )


def _without_newton(problem: Problem, options: Options) -> Estimate | None:
    """Fit without a Hessian where that is needed or quicker, or return None."""
    cost = problem.cost
    count = cost.design.width * cost.equations
    possible = (
        problem.strength > 0
        and isinstance(cost, LogisticCost)
        and options.method in ("auto", "lbfgs", "gradient_descent")
    )
    if count > MOST_PARAMETERS and (options.covariance or not possible):
        raise DataError(
            f"The model has {count:,} parameters, and the limit for a Hessian in memory"
            f" is {MOST_PARAMETERS:,}. Use fewer columns, or for two classes fit"
            ' without one: lib.fit(X, y, l2=1, method="lbfgs", covariance=False).'
        )
    if not possible or count <= MOST_PARAMETERS // 5:
        return None
    direction, _ = GRADIENT_METHODS.get(options.method, GRADIENT_METHODS["lbfgs"])
    budget = options.max_iter or (GRADIENT_STEPS if count > MOST_PARAMETERS else 500)
    estimate, result = without_hessian(problem, direction, budget)
    if count > MOST_PARAMETERS:
        _require_converged(
            result, options, 'Use method="lbfgs", with more l2 or max_iter.'
        )
    return estimate if result.converged else None
