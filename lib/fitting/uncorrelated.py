"""Wide tables whose columns are uncorrelated, as principal components are.

Scaling alone then makes the bowl round, which a subsample's Hessian would only blur
with chance correlations. So the one Hessian left is a small one, for the certificate.
"""

import numpy as np

from lib.fitting.hessian_free import standardising
from lib.fitting.plan import Plan
from lib.fitting.problem import Estimate, Problem
from lib.fitting.start import discriminant, null_point
from lib.fitting.subsample import descend, subsample

BEYOND_CHANCE = 1.5
"""Chance gives the eigenvalues a relative variance of parameters/rows (Marchenko and
Pastur, 1967). So many times that shows real correlations."""
GUIDED_PASSES = 25
"""About what it costs to start again with a subsample's Hessian."""


def if_uncorrelated(problem: Problem, plan: Plan) -> Estimate | None:
    """Return the estimate, or None if scaling the columns is not enough."""
    rows, weight = subsample(problem.original, plan.scaled)
    sample, size = problem.on(rows), rows.size
    try:
        T, _ = standardising(sample)
    except FloatingPointError:
        return None
    # One product with a random vector shows the mean and the spread of the eigenvalues.
    u = np.random.default_rng(0).choice([-1.0, 1.0], size)
    Hu = T.T @ sample.hessian_times(null_point(problem))(T @ u)
    mean = u @ Hu / size
    if not np.mean((Hu / mean - u) ** 2) < BEYOND_CHANCE * size / plan.scaled:
        return None
    factor = T / np.sqrt(mean)
    start = discriminant(problem, factor)
    return descend(problem, plan, sample, weight, start, factor, GUIDED_PASSES).estimate
