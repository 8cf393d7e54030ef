"""Finish a fit whose estimate exists, but where the cost is very flat."""

from dataclasses import replace

import numpy as np

from lib.arrays import Array
from lib.design import Design
from lib.design.coordinates import Coordinates
from lib.errors import CollinearityError, ConvergenceError
from lib.fitting.certify import SOUND, Certificate
from lib.fitting.minimise import by_newton
from lib.fitting.plan import ENOUGH, EXACT, Plan
from lib.fitting.precondition import refocused
from lib.fitting.problem import Problem

STEPS_A_ROUND = 10
"""Newton steps in one set of coordinates."""
BLUR = 1e-11
"""A generous share of a sum's terms for what rounding can add to it."""
_BEYOND_PRECISION = (
    "An estimate exists, but double precision cannot locate it. Either X has a wild "
    "value, such as a code for a missing one, or the classes overlap by very little. "
    "Remove the value, or treat them as separated: add a penalty with l2=1."
)


def across_the_flat(
    problem: Problem, last: Certificate, plan: Plan, spent: int
) -> tuple[Problem, Certificate, int]:
    """Take rounds of Newton steps, each in coordinates that suit the point reached."""
    while spent < plan.max_iter:
        budget = min(plan.max_iter - spent, STEPS_A_ROUND)
        try:
            problem, psi = refocused(problem, last.point.theta)
            last, steps = by_newton(problem, psi, EXACT, budget, exists=True)
        except (CollinearityError, FloatingPointError):
            raise ConvergenceError(_BEYOND_PRECISION) from None
        spent += steps or budget  # a round that cannot move must still run out
        if last.meets(ENOUGH._replace(error=SOUND)):  # the rounding is at its least
            # Each step divides a far row's pull by e, until rounding can hide it.
            if not is_balanced(problem, last.point.theta + last.step, last.shift):
                raise ConvergenceError(_BEYOND_PRECISION)
            return problem, last, spent
    raise ConvergenceError(
        f"method={plan.method!r} had not reached the estimate after {spent} steps. Use"
        ' method="auto" with a larger max_iter, or if the classes are all but'
        " separated, add a penalty with l2=1."
    )


def is_balanced(problem: Problem, psi: Array, shift: float) -> bool:
    """Whether the rows' terms in each entry of the gradient cancel, as at a minimum.

    A linear predictor may be off by ``shift``, and by the rounding of the largest. The
    test uses the caller's own columns, so no whitening can deceive it.
    """
    theta = problem.coordinates.to_theta(psi)
    plain = replace(problem, coordinates=Coordinates())
    likelihood, gradient = plain.likelihood, plain.value_and_gradient(theta)[1]
    slopes = np.abs(likelihood.slopes(theta)) / likelihood.total_weight

    def terms(block: Design, rows: slice) -> Array:
        return block.entrywise(np.abs).times(likelihood.columns(np.abs(theta)))

    def sizes(block: Design, rows: slice) -> Array:
        return block.entrywise(np.abs).transposed_times(slopes[rows])

    largest = likelihood.design.per_row(terms).max(where=slopes > 0, initial=1.0)
    limits = (shift + BLUR * largest) * likelihood.design.sum(sizes).T.ravel()
    return bool((np.abs(gradient) <= limits)[limits > 0].all())
