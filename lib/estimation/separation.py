"""Find out whether the classes are separated, and by which columns.

This runs only after Newton's method has failed to prove that an estimate exists. The
cheap proofs come first. None of them can be wrong, though any may fail to apply.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from lib.arrays import EPSILON, Array
from lib.errors import CollinearityError, ConvergenceError
from lib.estimation.descent import LOSS_ONLY, Descent, descend
from lib.estimation.exact import ExactRows, separating_direction
from lib.estimation.problem import Problem
from lib.estimation.whitened import Whitened
from lib.estimation.whitening import whiten
from lib.objectives import LogisticCost
from lib.objectives.design import Block, Design, LazyTable

MOST_EXACT_COLUMNS = 60
"""The integers of the exact test grow with the columns, and past this take minutes."""
SURE = 12.0
"""A row whose margin is above this has all but left the fit."""

Columns = NDArray[np.intp]


def attempt(problem: Problem) -> Descent:
    """Run Newton's method just far enough to tell whether an estimate exists."""
    whitened = Whitened(problem, whiten(problem))
    return descend(whitened, whitened.psi(), LOSS_ONLY)


def separating_columns(descent: Descent, shorten: bool = True) -> Columns | None:
    """Return a few columns of X that separate the classes, or None if they overlap."""
    if descent.proves_existence:
        return None
    problem = descent.whitened.problem
    if len(singles := _single_columns(problem)):
        return singles
    if (
        problem.cost.weights is not None
        and problem.cost.design.width > MOST_EXACT_COLUMNS
    ):
        # Weights have no say in whether an estimate exists, but can hide the proof.
        cost = LogisticCost(problem.cost.design, problem.cost.y)
        descent = attempt(replace(problem, cost=cost))
    suspects = _suspects(descent)
    return _fewest(problem, suspects) if shorten and suspects is not None else suspects


def _signs(problem: Problem, rows: slice = slice(None)) -> Array:
    return 2.0 * problem.cost.y[rows] - 1.0


def _single_columns(problem: Problem) -> Columns:
    """Return each column on which some threshold splits the classes, ties allowed."""
    design = problem.cost.design

    def extremes(block: Block, rows: slice) -> Array:
        events = problem.cost.y[rows].astype(bool)
        parts = block.X[events], block.X[~events]
        return np.array(
            [(s * X).min(axis=0, initial=np.inf) for X in parts for s in (1, -1)]
        )

    least = design.reduce(extremes, lambda a, b: np.minimum(a, b))
    low_1, high_1, low_0, high_0 = least[0], -least[1], least[2], -least[3]
    if design.intercept:
        return np.flatnonzero((high_0 <= low_1) | (high_1 <= low_0))
    return np.flatnonzero(
        ((high_0 <= 0) & (low_1 >= 0)) | ((high_1 <= 0) & (low_0 >= 0))
    )


def _suspects(descent: Descent) -> Columns | None:
    """Return columns that together separate, the most telling first, or else None."""
    if descent.proves_existence:
        return None
    whitened, problem = descent.whitened, descent.whitened.problem
    design, theta = problem.cost.design, descent.estimate.theta
    margins = design.per_row(
        lambda block, rows: _signs(problem, rows) * block.times(theta)
    )
    sizes = design.per_row(
        lambda b, _: Block(np.abs(b.X), b.intercept).times(np.abs(theta))
    )
    if (margins > 2 * design.width * EPSILON * sizes).all():
        return _ranked(problem, theta)  # the solver's own θ classifies every row

    # Rows that overlap among themselves, and have full rank, settle it for all rows.
    unsure = np.flatnonzero(margins < SURE)
    cost = LogisticCost(design.select(unsure), problem.cost.y[unsure])
    try:
        if (
            cost.m >= design.width
            and np.isfinite(replace(problem, cost=cost).start).all()
            and attempt(replace(problem, cost=cost)).proves_existence
        ):
            return None
    except CollinearityError:
        # Some direction leaves these rows alone. The solver has been running along it.
        gram = whitened.basis.of(cost.design).sum(lambda b, _: b.plain_gram())
        spreads, axes = np.linalg.eigh(gram)
        flat = axes[:, spreads < 1e-12 * spreads[-1]]
        direction = descent.estimate.moved(whitened.T @ (flat @ (flat.T @ descent.psi)))
        columns = _ranked(problem, direction, least=1e-7)
        if len(columns) and _separate_exactly(problem, columns, direction):
            return columns
    columns = _ranked(problem, theta)
    verdict = _separate_exactly(problem, columns)
    if verdict is None and not _overlap_when_shrunk(problem, margins):
        raise ConvergenceError(
            "The classes are separated or all but separated, and with more than "
            f"{MOST_EXACT_COLUMNS} columns involved it takes too long to tell which. "
            "Use fewer columns, or add a penalty with l2=1."
        )
    return columns if verdict else None


def _overlap_when_shrunk(problem: Problem, margins: Array) -> bool:
    """Look for the proof again, with the rows that left the fit drawn back into it.

    Scaling a row of X̂ keeps the sign of its margin, and a power of 2 does it exactly.
    """
    design = problem.cost.design
    factors = np.ldexp(1.0, -np.frexp(np.maximum(np.abs(margins), 1))[1])
    table = LazyTable(
        (design.m, design.width), lambda rows: design.block(rows).scaled(factors[rows])
    )
    cost = LogisticCost(Design(table, intercept=False), problem.cost.y)
    try:
        return attempt(Problem(cost, range(design.width))).proves_existence
    except CollinearityError:
        return False


def _ranked(problem: Problem, direction: Array, least: float = 0.0) -> Columns:
    """Order the columns by how much they add to X̂d, and drop the negligible ones."""
    design = problem.cost.design
    origin = design.block(slice(1)).X * design.intercept
    spans = design.reduce(lambda b, _: np.abs(b.X - origin).max(axis=0), np.maximum)
    effects = np.abs(direction[: len(spans)]) * spans
    order = np.argsort(-effects, kind="stable")
    return order[effects[order] >= least * effects.max()]


def _restricted(problem: Problem, columns: Columns) -> Problem:
    design = problem.cost.design
    table = LazyTable((design.m, len(columns)), lambda rows: design.X[rows][:, columns])
    cost = LogisticCost(Design(table, design.intercept), problem.cost.y)
    return replace(problem, cost=cost, columns=columns.tolist())


def _separate_exactly(
    problem: Problem, columns: Columns, guess: Array | None = None
) -> bool | None:
    """Whether these columns separate the classes. None if they are too many."""
    design = _restricted(problem, columns).cost.design
    rows = ExactRows(
        design.per_row(lambda block, rows: block.scaled(_signs(problem, rows)))
    )
    if guess is not None and (scale := abs(guess[columns[0]])):
        # Ties come from whole numbers and dummies, so the direction is often simple.
        parts = guess[np.r_[columns, -1] if design.intercept else columns] / scale
        simple = [Fraction(part).limit_denominator(1000) for part in parts]
        if rows.is_separated_by(rows.from_fractions(simple)):
            return True
    if len(columns) > MOST_EXACT_COLUMNS:
        return None
    return separating_direction(rows) is not None


def _fewest(problem: Problem, columns: Columns) -> Columns:
    """Shorten a ranked list of columns that separate, for the sake of the message."""

    def separate(some: Columns) -> bool:
        try:
            return _suspects(attempt(_restricted(problem, some))) is not None
        except ConvergenceError:
            return False

    for count in (2, 3, 4, 6, 8):
        if count < len(columns) and separate(columns[:count]):
            columns = columns[:count]
            break
    for column in columns[::-1] if len(columns) <= 8 else []:
        if len(columns) > 2 and separate(columns[columns != column]):
            columns = columns[columns != column]
    return np.sort(columns)
