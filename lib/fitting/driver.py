"""The stages of a fit: precondition, start, minimise, certify, diagnose."""

from lib.arrays import Array
from lib.errors import CollinearityError, ConvergenceError
from lib.fitting.certify import SOUND, Certificate, Tolerance, certify, is_balanced
from lib.fitting.diagnose import require_overlap
from lib.fitting.hessian_free import without_hessian
from lib.fitting.minimise import by_gradients, by_newton
from lib.fitting.plan import ENOUGH, EXACT, FIRST_STEPS, GRADIENT_METHODS, Plan
from lib.fitting.precondition import precondition, refocused
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import discriminant, null_point
from lib.fitting.subsample import approach
from lib.fitting.uncorrelated import if_uncorrelated
from lib.solvers import SmallDecrement

STEPS_A_ROUND = 10
"""Newton steps in one set of coordinates, where the cost is very flat."""
LONG_CHASE = 120
"""Each step divides a far row's pull by e. After so many, rounding can hide it."""
STANDARD_ERRORS = 1e-7
"""How near a gradient method must end, in standard errors, to be certified."""
MARGIN = 1e-4
"""It aims this far inside that decrement, and as far again after each refusal."""
PAUSE = 500
"""After so many of its steps, separation is suspected."""
_BEYOND_PRECISION = (
    "An estimate exists, but double precision cannot locate it. Either X has a wild "
    "value, such as a code for a missing one, or the classes overlap by very little. "
    "Remove the value, or treat them as separated: add a penalty with l2=1."
)


def estimate(problem: Problem, plan: Plan) -> Estimate:
    """Return the minimiser, or raise. A point short of it is never returned."""
    if plan.hessian_free and (found := without_hessian(problem, plan)):
        return found
    if plan.scaled and (found := if_uncorrelated(problem, plan)):
        return found
    if plan.subsample and (near := approach(problem, plan)):
        return near.estimate or _by_newton(near.problem, near.psi, plan, near.steps)
    problem, factor = precondition(problem)
    if plan.method in GRADIENT_METHODS:
        return _by_gradients(problem, factor, plan)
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
    if spent > LONG_CHASE and not is_balanced(problem, psi):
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


def _by_gradients(problem: Problem, factor: Array, plan: Plan) -> Estimate:
    """Run a gradient method to its own stopping rule, then certify or refuse its point.

    The certificate's Newton step is only measured, and never taken.
    """
    tolerance = Tolerance(STANDARD_ERRORS**2 / (2 * problem.original.m), ENOUGH.shift)
    psi, spent, aim, exists = (
        null_point(problem),
        0,
        MARGIN * tolerance.decrement,
        False,
    )
    while spent < plan.max_iter:
        # It pauses once, so as not to spend all its steps on the way to infinity.
        budget = plan.max_iter - spent if exists else min(plan.max_iter, PAUSE)
        rules = *GRADIENT_METHODS[plan.method], SmallDecrement(aim)
        point, result = by_gradients(problem, psi, factor, rules, budget)
        psi, spent = point.theta, spent + result.steps
        certificate = certify(problem, point)
        if certificate.meets(tolerance):
            return problem.estimate(psi, point.value, certificate.factor, spent)
        if not (exists or certificate.proves_existence):
            require_overlap(problem)
        if exists and not result.converged or aim == 0:
            break
        exists, aim = True, aim * MARGIN if result.converged else aim
    raise ConvergenceError(
        f"method={plan.method!r} stopped after {spent} steps, short of the estimate."
        ' Use method="newton" without max_iter.'
    )
