"""Centre and scale the columns: a preconditioner that takes one pass and no matrix."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh

from lib.arrays import Array
from lib.design import Design
from lib.design.sparse import CROWDED
from lib.fitting.problem import Problem


class Scaling(NamedTuple):
    """A change of coordinates θ = Tψ, which leaves X as it is."""

    T: Any
    penalty_shares: Array
    """The penalty's curvature along each new axis. The whole cost's is about 1."""


def scaling(problem: Problem, emphasis: Array | None = None) -> Scaling | None:
    """Return the T for which TTᵀ inverts ``null_information`` if X is uncorrelated.

    ``emphasis`` multiplies each row's curvature. If a column has no scale, or one whose
    square overflows, the answer is None.
    """
    from scipy.sparse.linalg import LinearOperator

    likelihood, design = problem.original, problem.original.design
    family, strengths = likelihood.family, problem.ridge.strengths
    emphasis = np.ones(design.m) if emphasis is None else emphasis
    shares = likelihood.weighted(emphasis) / likelihood.total_weight

    def moments(block: Design, rows: slice) -> Array:
        powers = block, block.entrywise(np.square)
        return np.array([power.transposed_times(shares[rows]) for power in powers])

    sums, squares = design.sum(moments)
    centre = np.append(sums[:-1], 0) * design.intercept / shares.sum()
    variances = np.abs(squares - centre * sums)
    if design.m < design.width and design.filled > CROWDED:
        # Most directions then have the penalty's curvature and no other. L-BFGS deals
        # with all those at once, unless scaling tells them apart.
        held = strengths > 0
        variances[held] = variances[held].sum() / design.m
    # S uncouples the equations, both in the likelihood and in the penalty.
    z = problem.null_predictor.reshape(1, *family.shape)
    curvatures, S = eigh(family.information(z, np.atleast_2d), family.coupling)
    scales = np.sqrt(np.outer(curvatures, variances) + strengths)
    if not 0 < scales.min() <= scales.max() < np.inf:
        return None

    def times(psi: Array) -> Array:
        theta = S.dot(psi.reshape(scales.shape) / scales)  # for 1 × 1, quicker than @
        theta[:, -1] -= theta @ centre
        return theta.ravel()

    def transposed_times(gradient: Array) -> Array:
        g = gradient.reshape(scales.shape)
        return (S.T.dot(g - g[:, -1:] * centre) / scales).ravel()

    T = LinearOperator((scales.size,) * 2, times, transposed_times, dtype=float)
    return Scaling(T, (strengths / scales**2).ravel())
