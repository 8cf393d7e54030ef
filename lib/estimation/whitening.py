"""Find coordinates in which the features are uncorrelated and of one size.

In them no solver can tell what units the caller used. Finding them takes a triangular
factor of X̂, which also shows whether any column depends on the others.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dtrtrs

from lib.arrays import EPSILON, Array, roots
from lib.errors import CollinearityError
from lib.estimation.collinearity import require_independent
from lib.estimation.problem import Problem, recentred
from lib.objectives.design import Block, Design, LazyTable, Rows

MILD = 3e3
"""Up to this amplification, squaring it in X̂ᵀX̂ still leaves nine good digits."""
SEVERE = 1e9
"""Past this amplification, the rows are transformed in extended precision."""


@dataclass(frozen=True)
class Basis:
    """New features (x − centre, 1)ᵀT, whose parameters ψ give θ = Tψ."""

    T: Array
    R: Array
    """T⁻¹, whose columns have the lengths and angles of the features."""
    amplification: float
    """By how much cancellation in the new features magnifies rounding errors."""
    centre: Array | None = None
    blur: float = 0.0
    """How far single precision may have left the whitened Hessian from I."""

    @property
    def is_mild(self) -> bool:
        """Whether T may as well be applied to θ, which is cheap, as to every row."""
        return self.centre is None and self.amplification < MILD

    def solve(self, theta: Array) -> Array:
        """Return the ψ with Tψ = θ, more exactly than Rθ would."""
        # T is triangular, once a centred basis has had its intercept moved to the top.
        shift = int(self.centre is not None)
        T, theta = (np.roll(a, shift, axis=0) if shift else a for a in (self.T, theta))
        return dtrtrs(T, theta)[0]

    def to_theta(self, psi: Array) -> Array:
        """Return θ in the caller's units, for a vector ψ or each column of a matrix."""
        return recentred(self.T @ psi, len(self.T), self.centre, None)

    def of(self, design: Design) -> Design:
        """Return the design with the new features, worked out block by block."""
        precision = np.longdouble if self.amplification > SEVERE else float

        def rows_of(rows: Rows) -> Array:
            X = design.block(rows).X.astype(precision, copy=False)
            centred = X if self.centre is None else X - self.centre
            return Block(centred, design.intercept).times(self.T)

        return Design(LazyTable((design.m, design.width), rows_of), intercept=False)


def whiten(problem: Problem) -> Basis:
    """Return the basis in which the Hessian at θ = 0 is the identity."""
    cost = problem.cost
    if cost.m < cost.design.width and not problem.strength:
        raise CollinearityError(
            f"There are {cost.design.width:,} parameters and only {cost.m:,} rows, so "
            "no one estimate is best. Use fewer columns, or add a penalty with l2=1.",
            problem.columns,
        )
    basis = _by_cholesky(problem, np.float64, largest=1e100)
    if basis and basis.is_mild:
        return basis
    return whiten_carefully(problem, np.broadcast_to(0.25, cost.m))


@np.errstate(all="ignore")  # values beyond its range fail the test of the lengths
def whiten_roughly(problem: Problem) -> Basis:
    """Whiten in single precision, which is twice as quick, if it keeps a digit."""
    if basis := _by_cholesky(problem, np.float32, largest=1e12):
        # Each entry is off by a few roundings, and a row of them can conspire.
        blur = 4 * 2.0**-23 * len(basis.T) * basis.amplification**2
        if blur < 0.1:
            return replace(basis, blur=blur)
    return whiten(problem)


def _by_cholesky(problem: Problem, precision: type, largest: float) -> Basis | None:
    """Whiten by forming X̂ᵀX̂, unless it is singular or near the ends of the range."""
    cost = problem.cost

    def gram(block: Block, rows: slice) -> Array:
        block = Block(block.X.astype(precision, copy=False), block.intercept)
        if cost.weights is None:
            return block.plain_gram()
        return block.gram(cost.weights[rows] / (cost.total_weight / cost.m))

    H = np.divide(cost.design.sum(gram), 4 * cost.m, dtype=float)
    if problem.strength:
        H += np.diag(problem.strengths)
    lengths = np.sqrt(H.diagonal())
    if lengths.min() > 1 / largest and lengths.max() < largest and (both := roots(H)):
        R, T = both
        return Basis(T, R, _amplification(T, lengths))
    return None


def _amplification(T: Array, lengths: Array) -> float:
    scaled = lengths[:, None] * T
    return float(np.sqrt(np.einsum("ij,ij->j", scaled, scaled).max()))


def _triangle(A: Array) -> Array:
    """Return the R of A = QR."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def whiten_carefully(problem: Problem, curvatures: Array) -> Basis:
    """Whiten X̂ᵀ diag(curvatures) X̂/m without forming it: centre, then use QR."""
    cost, design = problem.cost, problem.cost.design

    def shares(rows: slice) -> Array:
        return cost.weighted(curvatures[rows], rows) / cost.total_weight

    def mean_from(origin: Array) -> Array:
        total = sum(shares(rows).sum() for rows in design.slices)
        return origin + design.sum(
            lambda b, rows: shares(rows) / total @ (b.X - origin)
        )

    centre = np.zeros(design.X.shape[1])
    if design.intercept:
        centre = mean_from(mean_from(centre))  # the second mends the first's rounding
    # The intercept goes first, so that a constant column is the one found at fault.
    order = np.roll(np.arange(design.width), int(design.intercept))

    def factor(block: Block, rows: slice) -> Array:
        centred = Block(block.X - centre, design.intercept)
        return _triangle(centred.scaled(np.sqrt(shares(rows)))[:, order])

    def merged(upper: Array, lower: Array) -> Array:
        return _triangle(np.vstack([upper, lower]))

    R = merged(
        design.reduce(factor, merged), np.diag(np.sqrt(problem.strengths[order]))
    )
    if not np.isfinite(R).all():
        raise FloatingPointError
    lengths = np.hypot.reduce(R, axis=0)
    offsets = np.r_[0.0, np.abs(centre * R[0, 0])] if design.intercept else 0.0
    # What a column may be off by: the rounding of its stored values, and that of QR.
    stored = 0.0 if problem.strength else problem.resolution
    noise = 2 * stored * (lengths + offsets) + 64 * EPSILON * lengths
    units = np.where(lengths > 0, lengths, 1.0)
    require_independent(problem, R / units, noise / units, order)

    T = np.empty_like(R)
    T[order] = solve_triangular(R / units, np.eye(len(R))) / units[:, None]
    amplification = _amplification(T[order], lengths)
    R = R[:, np.argsort(order)]
    return Basis(T, R, amplification, centre if design.intercept else None)
