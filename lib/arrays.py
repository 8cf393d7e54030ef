"""The array types of the library, and the arithmetic that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dtrtri

Array = NDArray[Any]
"""Floating-point numbers, in double precision unless the code says otherwise."""
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)


def inverse_cholesky(H: Array) -> Array | None:
    """Return the upper triangular F with FFᵀ = H⁻¹, or None if there is none."""
    R, failed = dpotrf(H)
    return None if failed or not np.isfinite(R.trace()) else dtrtri(R)[0]


def weighted_sum(values: Array, weights: Array | None) -> float:
    """Return Σ weightᵢ·valueᵢ, without the threads that BLAS would wake for it."""
    return float(values.sum() if weights is None else np.einsum("i,i", weights, values))


def squared_norms(A: Array) -> Array:
    """Return the sum of the squares in each row."""
    return np.einsum("ij,ij->i", A, A)
