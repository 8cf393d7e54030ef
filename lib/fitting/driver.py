"""The stages of a fit: precondition, start, minimise, certify, diagnose."""

from lib.arrays import Array
from lib.fitting.approach import approach
from lib.fitting.diagnose import require_overlap
from lib.fitting.flat import across_the_flat
from lib.fitting.gradient_methods import by_gradient_method
from lib.fitting.minimise import by_newton
from lib.fitting.plan import ENOUGH, FIRST_STEPS, GRADIENT_METHODS, Plan
from lib.fitting.precondition import precondition
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import discriminant, null_point
from lib.fitting.wide import by_scaling, renewed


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
    if not certificate.meets(tolerance):
        problem, certificate, spent = across_the_flat(problem, certificate, plan, spent)
    # The last step is already paid for, and doubles the digits.
    point = certificate.point
    psi, value = point.theta + certificate.step, point.value - certificate.decrement
    return problem.estimate(psi, value, certificate.factor, spent)
