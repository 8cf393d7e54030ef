"""The stages of a fit: precondition, start, minimise, certify, diagnose."""

from lib.arrays import Array
from lib.errors import CollinearityError, ConvergenceError
from lib.fitting.certify import SOUND, Certificate, is_balanced
from lib.fitting.diagnose import require_overlap
from lib.fitting.gradient_methods import by_gradient_method
from lib.fitting.minimise import by_newton
from lib.fitting.plan import (
    ENOUGH,
    EXACT,
    FIRST_STEPS,
    GRADIENT_METHODS,
    Plan,
)
from lib.fitting.precondition import precondition, refocused
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import discriminant, null_point
from lib.fitting.subsample import approach
from lib.fitting.wide import by_scaling, renewed

STEPS_A_ROUND = 10
"""Newton steps in one set of coordinates, where the cost is very flat."""
LONG_CHASE = 60
"""Each step divides a far row's pull by e. Soon after so many, rounding can hide it."""
_BEYOND_PRECISION = (
    "An estimate exists, but double precision cannot locate it. Either X has a wild "
    "value, such as a code for a missing one, or the classes overlap by very little. "
    "Remove the value, or treat them as separated: add a penalty with l2=1."
)


def estimate(problem: Problem, plan: Plan) -> Estimate:
    """Return the minimiser, or raise. A point short of it is never returned."""
    tried = by_scaling(problem, plan) if plan.scaled else None
    if tried and tried.estimate:
        return tried.estimate
    if plan.subsample and (near := approach(problem, plan, tried)):
        near = renewed(near, plan) if plan.wide else near
        spent = near.steps // plan.stride
        return near.estimate or _by_newton(near.problem, near.psi, plan, spent)
    problem, factor = precondition(problem)
    if plan.method in GRADIENT_METHODS:
        return by_gradient_method(problem, factor, plan)
    if plan.method == "newton" or not problem.original.rowwise:
        return _by_newton(problem, null_point(problem), plan)
    return _by_newton(problem, discriminant(problem, factor), plan)


def _by_newton(problem: Problem, start: Array, plan: Plan, spent: int = 0) -> Estimate:
    """Finish by Newton's method, after ``spent`` steps of another."""
    budget = min(plan.max_iter - spent, FIRST_STEPS)
    certificate, steps = by_newton(problem, start, plan.tolerance, budget)
    spent += steps
    if not certificate.proves_existence:
        require_overlap(problem, certificate)
    # Rounding may put EXACT out of reach.
    tolerance = plan.tolerance._replace(shift=max(plan.tolerance.shift, ENOUGH.shift))
    # A minimiser exists. If this is not yet it, the cost is very flat there.
    while not certificate.meets(tolerance):
        if spent >= plan.max_iter:
            raise ConvergenceError(
                f"method={plan.method!r} had not reached the estimate after {spent}"
                ' steps. Use method="auto" with a larger max_iter, or if the classes'
                " are all but separated, add a penalty with l2=1."
            )
        budget = min(plan.max_iter - spent, STEPS_A_ROUND)
        problem, certificate, steps = _another_round(problem, certificate, budget)
        spent += steps or budget  # a round that cannot move must still run out
        tolerance = ENOUGH._replace(error=SOUND)  # the rounding is now at its least
    # The last step is already paid for, and doubles the digits.
    point = certificate.point
    psi, value = point.theta + certificate.step, point.value - certificate.decrement
    if spent > LONG_CHASE and not is_balanced(problem, psi, certificate.shift):
        raise ConvergenceError(_BEYOND_PRECISION)
    return problem.estimate(psi, value, certificate.factor, spent)


def _another_round(
    problem: Problem, last: Certificate, max_iter: int
) -> tuple[Problem, Certificate, int]:
    """Take more Newton steps, in coordinates that suit the point reached."""
    try:
        problem, psi = refocused(problem, last.point.theta)
        return problem, *by_newton(problem, psi, EXACT, max_iter, exists=True)
    except (CollinearityError, FloatingPointError):
        raise ConvergenceError(_BEYOND_PRECISION) from None
