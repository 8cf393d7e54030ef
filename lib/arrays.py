"""The array type of the library, and the factorisation that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dtrtri

Array = NDArray[Any]
"""Floating-point numbers, in double precision unless the code says otherwise."""

EPSILON = float(np.finfo(float).eps)


def roots(H: Array) -> tuple[Array, Array] | None:
    """Return triangular R and R⁻¹ with RᵀR = H, if H is positive definite."""
    R, failed = dpotrf(H)
    return None if failed else (R, dtrtri(R)[0])


def inverse_root(H: Array) -> Array | None:
    """Return a triangular T with TᵀHT = I, or None if H is not positive definite."""
    both = roots(H)
    return both[1] if both else None
