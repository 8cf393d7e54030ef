"""Where to start: the null model, or the linear discriminant if that is better.

If each class is a normal cloud and both have one covariance, the discriminant is the
estimate but for chance. Chapter 19 shows that it is Newton's first step, lengthened.
"""

import numpy as np

from lib.arrays import Array
from lib.design import Design
from lib.design.coordinates import Coordinates
from lib.fitting.problem import Problem


def _intercepts(problem: Problem, values: Array) -> Array:
    """Return the ψ that has these intercepts and no weights."""
    theta = np.zeros((len(values), problem.original.design.width))
    theta[:, -1] = values * problem.original.design.intercept
    return problem.coordinates.convert(theta.ravel(), Coordinates())


def null_point(problem: Problem) -> Array:
    """Return the best ψ that ignores the features, or near it if there is an offset."""
    likelihood, z = problem.original, problem.null_predictor
    if likelihood.null is not None:
        return problem.coordinates.convert(likelihood.null, Coordinates())
    if likelihood.offset is not None:
        z = z - np.average(likelihood.offset, weights=likelihood.weights)
    return _intercepts(problem, z)


def null_information(problem: Problem) -> Array:
    """Return the penalised information at the null model, leaving out any offset.

    Every row has the same curvature there, so one plain Gram matrix gives it.
    """
    likelihood, family = problem.likelihood, problem.original.family

    def gram(block: Design, rows: slice) -> Array:
        return block.gram(likelihood.weights_of(rows))

    G = likelihood.design.sum(gram) / likelihood.total_weight
    z = problem.null_predictor.reshape(1, *family.shape)
    return problem.penalised(family.information(z, lambda v: v * G))


def discriminant(problem: Problem, factor: Array) -> Array:
    """Return the discriminant, or the null model if that costs no more.

    ``factor`` is an inverse Cholesky factor of ``null_information``.
    """
    null, z = null_point(problem), problem.null_predictor
    value, gradient = problem.value_and_gradient(null)
    whitened = factor.T @ gradient
    stretch, lean = problem.original.family.discriminant(z, whitened @ whitened)
    guess = null - factor @ (stretch * whitened) + _intercepts(problem, 0 * z + lean)
    return guess if problem.value_and_gradient(guess)[0] < value else null
