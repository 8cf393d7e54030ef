"""Choose the route to the estimate, from the problem's size and the options."""

from dataclasses import dataclass, replace
from math import inf

from lib.errors import DataError
from lib.fitting.certify import Tolerance
from lib.fitting.problem import Problem
from lib.objectives import Likelihood
from lib.solvers import BFGS, DFP, LBFGS, Broyden, DirectionRule, SteepestDescent, Wolfe

GRADIENT_METHODS: dict[str, tuple[DirectionRule, Wolfe]] = {
    "gradient_descent": (SteepestDescent(), Wolfe(c2=0.5)),
    "dfp": (DFP, Wolfe(c2=0.1)),  # DFP needs a tighter line search than the others
    "broyden": (Broyden(0.5), Wolfe()),
    "bfgs": (BFGS, Wolfe()),
    "lbfgs": (LBFGS(), Wolfe()),
}
METHODS = ("auto", "newton", *GRADIENT_METHODS)
MATRIX_FREE = ("auto", "gradient_descent", "lbfgs")
"""The methods that need hold no matrix of the Hessian's size."""

NEWTON_STEPS, GRADIENT_STEPS = 1000, 10_000
"""The defaults for ``max_iter``."""
FIRST_STEPS = 60
"""Newton steps before separation is suspected. Under it, each divides the cost by e."""

EXACT = Tolerance(decrement=1e-11, shift=1e-9, error=1e-7)
"""Every digit that R would print."""
ENOUGH = EXACT._replace(shift=2e-5)
"""The last step, which is taken as well, squares this shift."""
MEAN_LOSS = 1e-9
"""Without standard errors, a fit may stop when its cost is this near the least."""
LOSS_ONLY = Tolerance(decrement=1e-6, shift=0.2, cost=MEAN_LOSS)
"""The gap that the last step leaves is smaller still, by the factor shift."""

MOST_PARAMETERS = 5000
"""A Hessian of this size takes 200 MB, and a fit holds several such matrices."""
MANY_PARAMETERS = 1000
"""Past this, a gradient method on a penalised cost tries to do without a Hessian."""
MANY_ROWS = 10_000
"""On fewer rows one more Hessian is cheap, and buys EXACT in place of ENOUGH."""
SUBSAMPLED_WORK = 1.5e7
"""Below this value of rows × (parameters + 25)², Python's overhead is most of a fit."""
ROWS_FOR_A_PROOF, ROWS_FOR_A_HESSIAN, ROWS_FOR_A_PILOT = 3, 10, 25
"""The rows for each parameter that give a certificate, a good guide, and a start."""
WIDE = 140
"""With more parameters, a Hessian of all the rows takes as long as many passes."""
PASSES_A_STEP = 10
"""The least that one of Newton's steps then costs."""
NEWTON_PASSES, GUIDED_PASSES, BOUND_PASSES = 6, 15, 5
"""The passes in a few Newton steps, in a run of L-BFGS with a good guide, and in the
further digits that a penalty needs before it can bound the gap by itself."""
ROW_COST, STEP_COST, BLAS_GAIN = 25, 400_000, 15
"""A row's loss, and Python's share of a step, take as long as reading so many entries
of X. In a product of matrices, arithmetic is so many times quicker than in a pass."""


@dataclass(frozen=True)
class Plan:
    """How to find one estimate."""

    method: str
    max_iter: int
    tolerance: Tolerance
    covariance: bool
    """Whether the Hessian of all the rows is wanted at the end."""
    subsample: int = 0
    """How many rows guide L-BFGS, or 0 to go straight to Newton's method."""
    pilot: bool = False
    """Whether those are enough to be fitted for a start."""
    patience: float = inf
    """What it would cost, in passes, to give up that guide."""
    wide: bool = False
    """Whether Hessians are so dear that each should guide many steps."""
    scaled: int = 0
    """How many rows scale the columns, for a first try with no other guide."""
    scaled_patience: float = inf
    """What it would cost, in passes, to give up that try."""
    hessian_free: bool = False
    """Whether the penalty is to certify that try, in place of those rows' Hessian."""

    @property
    def stride(self) -> int:
        """How many steps of L-BFGS count as one against ``max_iter``."""
        return PASSES_A_STEP if self.wide else 1


def plan(problem: Problem, method: str, max_iter: int | None, covariance: bool) -> Plan:
    """Return the plan, or refuse a problem that is too large for any."""
    likelihood = problem.original
    m, size, rowwise = likelihood.m, likelihood.size, likelihood.rowwise
    hessian_free = rowwise and needs_no_hessian(problem.strength, covariance, method)
    require_room(size, hessian_free)
    steps = max_iter or (GRADIENT_STEPS if method in GRADIENT_METHODS else NEWTON_STEPS)
    route = Plan(method, steps, EXACT, covariance)
    if method != "auto":
        many = hessian_free and size > MANY_PARAMETERS
        return replace(route, scaled=m, hessian_free=True) if many else route
    if size > MOST_PARAMETERS:
        return replace(route, wide=True, scaled=m, hessian_free=True)

    tolerance = (EXACT if m < MANY_ROWS else ENOUGH) if covariance else LOSS_ONLY
    # The time hardly depends on the subsample's exact size. It grows while its Hessian
    # costs about as much as a pass over all the rows.
    least, wide = ROWS_FOR_A_HESSIAN * size, size > WIDE
    rows = int(max(min(max(m / 6, least), 2 * least), 3 * m ** (2 / 3)))
    large = m * (size + 25) ** 2 > SUBSAMPLED_WORK and rows <= m / 2
    if not (rowwise and (wide or large)):
        return Plan(method, steps, tolerance, covariance)
    if wide:
        rows = min(rows, m // 2) if ROWS_FOR_A_PROOF * size <= m / 2 else m
    pilot = rows >= ROWS_FOR_A_PILOT * size
    # To give up the guide costs a wide table one Hessian, and a narrow one about three.
    hessians = _hessian_passes(likelihood, m) if wide else 3 * size / BLAS_GAIN
    patience = NEWTON_PASSES + hessians
    route = Plan(method, steps, tolerance, covariance, rows, pilot, patience, wide)
    if not wide or pilot or covariance or not (hessian_free or m > size):
        return route

    # A row of a sparse table says less, so a certificate needs more of them.
    few = int(min(ROWS_FOR_A_PROOF * size / likelihood.design.filled, m))
    hessian_free &= _hessian_passes(likelihood, few) > BOUND_PASSES
    spared = (1 + hessian_free) * _hessian_passes(likelihood, rows)
    return replace(
        route,
        scaled=few if hessian_free else min(few, rows),
        scaled_patience=GUIDED_PASSES + spared,
        hessian_free=hessian_free,
    )


def _hessian_passes(likelihood: Likelihood, rows: int) -> float:
    """Estimate the time, in passes, to form and factorise some rows' Hessian."""
    design, size = likelihood.design, likelihood.size
    a_row = size * (design.filled + ROW_COST / design.width)
    return (rows * a_row * size + size**3) / BLAS_GAIN / (design.m * a_row + STEP_COST)


def needs_no_hessian(l2: float, covariance: object, method: str) -> bool:
    """Whether a fit can do without a Hessian. The penalty then vouches for its end."""
    return l2 > 0 and not covariance and method in MATRIX_FREE


def require_room(parameters: int, hessian_free: bool) -> None:
    """Refuse a model whose Hessian is needed and would not fit in memory."""
    if parameters > MOST_PARAMETERS and not hessian_free:
        raise DataError(
            f"The model has {parameters:,} parameters, and the limit for a Hessian in"
            f" memory is {MOST_PARAMETERS:,}. Use fewer columns, or fit without one:"
            " pass l2=1 and covariance=False, and leave out method, firth and strata."
        )
