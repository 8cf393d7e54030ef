"""Choose the route to the estimate, from the problem's size and the options."""

from dataclasses import dataclass

from lib.design import Dense
from lib.errors import DataError
from lib.fitting.certify import Tolerance
from lib.fitting.problem import Problem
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
"""Past this, conjugate gradients are quicker than factorising a Hessian."""
MANY_ROWS = 10_000
"""On fewer rows one more Hessian is cheap, and buys EXACT in place of ENOUGH."""
SUBSAMPLED_WORK = 1.5e7
"""Below this value of rows × (parameters + 25)², Python's overhead is most of a fit."""
ROWS_FOR_A_PROOF, ROWS_FOR_A_HESSIAN, ROWS_FOR_A_PILOT = 3, 10, 25
"""The rows for each parameter that give a certificate, a good guide, and a start."""
WIDE = 200
"""With more parameters, a subsample's Hessians take as long as the passes."""


@dataclass(frozen=True)
class Plan:
    """How to find one estimate."""

    method: str
    max_iter: int
    tolerance: Tolerance
    covariance: bool
    """Whether the Hessian of all the rows is wanted at the end."""
    hessian_free: bool = False
    """Whether to try first without forming a Hessian."""
    subsample: int = 0
    """How many rows guide the search, or 0 to use them all."""
    pilot: bool = False
    """Whether those are enough to be fitted for a start."""
    scaled: int = 0
    """How many rows scale the columns, for a first try with no other guide."""


def plan(problem: Problem, method: str, max_iter: int | None, covariance: bool) -> Plan:
    """Return the plan, or refuse a problem that is too large for any."""
    likelihood = problem.original
    m, size = likelihood.m, likelihood.size
    rowwise = likelihood.rowwise
    hessian_free = rowwise and needs_no_hessian(problem.strength, covariance, method)
    require_room(size, hessian_free)
    hessian_free &= size > MANY_PARAMETERS
    steps = max_iter or (GRADIENT_STEPS if method in GRADIENT_METHODS else NEWTON_STEPS)
    if method != "auto":
        return Plan(method, steps, EXACT, covariance, hessian_free)

    tolerance = (EXACT if m < MANY_ROWS else ENOUGH) if covariance else LOSS_ONLY
    # The time hardly depends on the subsample's exact size. It grows while its Hessian
    # costs about as much as a pass over all the rows.
    least = ROWS_FOR_A_HESSIAN * size
    rows = int(max(min(max(m / 6, least), 2 * least), 3 * m ** (2 / 3)))
    wide, few = size > WIDE, ROWS_FOR_A_PROOF * size
    rows = min(rows, m // 2) if wide else rows
    large = m * (size + 25) ** 2 > SUBSAMPLED_WORK and few <= rows <= m / 2
    if not (large and rowwise):
        return Plan(method, steps, tolerance, covariance, hessian_free)
    pilot = rows >= ROWS_FOR_A_PILOT * size
    costly = wide and isinstance(likelihood.design, Dense)  # sparse Hessians are cheap
    scaled = few if costly and not (pilot or covariance) else 0
    return Plan(method, steps, tolerance, covariance, hessian_free, rows, pilot, scaled)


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
