"""Fit by a gradient method of the caller's choice, which stops by its own rule."""

from lib.arrays import Array
from lib.errors import ConvergenceError
from lib.fitting.certify import Tolerance, certify
from lib.fitting.diagnose import require_overlap
from lib.fitting.minimise import by_gradients
from lib.fitting.plan import ENOUGH, GRADIENT_METHODS, Plan
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import null_point
from lib.solvers import SmallDecrement

STANDARD_ERRORS = 1e-7
"""How near a gradient method must end, in standard errors, to be certified."""
MARGIN = 1e-4
"""It aims this far inside that decrement, and as far again after each refusal."""
PAUSE = 500
"""After so many of its steps, separation is suspected."""


def by_gradient_method(problem: Problem, factor: Array, plan: Plan) -> Estimate:
    """Run a gradient method to its own stopping rule, then certify or refuse its point.

    The certificate's Newton step is only measured, and never taken.
    """
    tolerance = Tolerance(STANDARD_ERRORS**2 / (2 * problem.original.m), ENOUGH.shift)
    psi, aim = null_point(problem), MARGIN * tolerance.decrement
    spent, exists = 0, False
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
