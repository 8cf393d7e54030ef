"""Find the columns that depend on others, and name them."""

import numpy as np
from scipy.linalg import solve_triangular

from lib.arrays import Array
from lib.errors import CollinearityError, listed, named
from lib.estimation.problem import Problem


def require_independent(problem: Problem, R: Array, noise: Array, order: Array) -> None:
    """Raise if what is new in some column is no more than rounding could explain.

    The columns of R have length 1, or are zero.
    """
    faults: dict[int, list[int]] = {}
    kept: list[int] = []
    Q, S = np.zeros_like(R), np.zeros_like(R)  # the kept columns of R are Q S
    for j, column in enumerate(R.T):
        k = len(kept)
        along = Q[:, :k].T @ column
        along += Q[:, :k].T @ (column - Q[:, :k] @ along)
        rest = column - Q[:, :k] @ along
        length = np.hypot.reduce(rest)
        recipe = np.abs(solve_triangular(S[:k, :k], along)) if k else along
        doubt = noise[j] + recipe @ noise[kept]
        if length > doubt:
            Q[:, k], S[:k, k], S[k, k] = rest / length, along, length
            kept.append(j)
        else:
            needed = recipe > 1e3 * doubt
            faults[order[j]] = [order[i] for i in np.array(kept, dtype=int)[needed]]
    if faults:
        raise _collinearity(problem, faults)


def _collinearity(problem: Problem, faults: dict[int, list[int]]) -> CollinearityError:
    names, design = problem.columns, problem.cost.design
    faults = {j: [i for i in others if i < len(names)] for j, others in faults.items()}
    causes = []
    for j, others in list(faults.items())[:4]:
        if others:
            cause = (
                f"is a linear function of {named('column', (names[i] for i in others))}"
            )
        elif design.intercept:
            cause = "is constant, like the intercept that the model adds"
        else:
            cause = "is all zeros"
        causes.append(f"column {listed([names[j]])} {cause}")
    involved = sorted({*faults, *(i for others in faults.values() for i in others)})
    return CollinearityError(
        "The columns of X are collinear, so no one estimate is best:"
        f" {'; '.join(causes)}. "
        f"Drop {named('column', (names[j] for j in faults))}, or "
        f"{'raise the penalty l2' if problem.strength else 'add a penalty with l2=1'}.",
        [names[j] for j in involved],
    )
