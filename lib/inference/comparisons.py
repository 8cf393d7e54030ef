"""What a table of odds ratios can compare for each variable, and what it cannot."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lib.arrays import Array, Indices, inverse_cholesky
from lib.design import Design
from lib.errors import listed

Column = Callable[[int], Array]

PER_UNIT = "per unit"
SAME = 1e-6
"""A column this near a product of two is that product, even in single precision."""


class Comparison(NamedTuple):
    """One variable's rows of the table."""

    variable: str
    levels: list[str]
    reference: int | None
    codes: Indices | None
    """Each row's level, or len(levels) for none. A curve's points have no counts."""
    X: Any
    """The columns of the crude fit, or None for no fit."""
    gaps: Array
    """How each level differs from the reference, in those columns."""
    adjusted: Any
    """The same in the model's first columns, or None if no one ratio holds."""
    note: str = ""


def of_columns(design: Design, names: list[Any]) -> Iterator[Comparison]:
    """Yield the comparisons for a model from an array, which has no formula to read.

    Neighbouring columns of 0s and 1s that are never 1 together are taken for the
    dummies of one category. A square or product of columns has no adjusted ratio, and
    nor have its factors.
    """
    X, n = design.matrix(), len(names)
    X = sparse.csc_array(X) if sparse.issparse(X) else X

    def column(j: int) -> Array:
        return X[:, [j]].toarray()[:, 0] if sparse.issparse(X) else X[:, j]

    ties, start = _ties(design, column, n), 0
    while start < n:
        codes, k = _dummies(column, start, n)
        stop, own = start + k, [*map(str, names[start : start + k])]
        variable = own[0] if k == 1 else f"{own[0]} … {own[-1]}"
        reference, crude, steps = 0, X[:, start:stop], np.eye(k + 1, k, -1)
        if not codes.any():
            levels, steps = [PER_UNIT], steps[1:]
        elif (
            k > 1 and codes.all()
        ):  # every level has a column, for want of an intercept
            levels, codes, crude = own, codes - 1, crude[:, 1:]
            steps = steps[1:] - steps[1]
        else:
            levels = ["none", *own] if k > 1 else ["0", "1"]
        adjusted, note = np.pad(steps, [(0, 0), (start, 0)]), ""
        tied = set[int]().union(*(ties.get(j, ()) for j in range(start, stop)))
        if others := [names[j] for j in sorted(tied) if not start <= j < stop]:
            note = f"No single adjusted ratio: it moves with {listed(others)}."
        elif tied and k == 1:
            crude, note = None, "No ratio: it is constant."
        yield Comparison(
            variable,
            levels,
            None if levels == [PER_UNIT] else reference,
            codes,
            crude,
            steps if crude is None else steps[:, -crude.shape[1] :],
            None if note else adjusted,
            note,
        )
        start = stop


def _dummies(column: Column, start: int, n: int) -> tuple[Indices, int]:
    """Say which of a run of dummies each row has, from 1, and count their columns.

    Any other column is a run of one, which no row has.
    """
    codes = np.zeros(len(column(start)), np.intp)
    for j in range(start, n):
        ones = (x := column(j)) == 1
        if not (ones | (x == 0)).all() or codes[ones].any():
            return codes, max(j - start, 1)
        codes[ones] = j - start + 1
    return codes, n - start


def _ties(design: Design, column: Column, n: int) -> dict[int, set[int]]:
    """Map each column to a set that includes it, if it cannot move apart from them.

    Such are a trio xⱼ = xₐ·xᵦ, and columns with a constant sum. In a trio Σrxⱼ = Σrxₐxᵦ
    for any r, so one Gram matrix with a random r finds the suspects.
    """
    r = np.random.default_rng(0).random(design.m) ** 8  # so that a few rows stand out
    G = design.sum(lambda block, rows: block.gram(r[rows]))
    sums = design.column_sums(r)
    ties = dict[int, set[int]]()
    if not design.intercept:
        constant = _constant_sum(design)
        ties = {j: {*constant} for j in constant}
    a, b = np.triu_indices(n)
    order = np.argsort(G[a, b])
    a, b = a[order], b[order]
    products, slack = G[a, b], SAME * abs(sums)
    for j in range(n):
        low, high = np.searchsorted(products, [sums[j] - slack[j], sums[j] + slack[j]])
        for pair in zip(a[low:high], b[low:high], strict=True):
            if j not in pair and np.allclose(
                column(pair[0]) * column(pair[1]), column(j), SAME, 0
            ):
                for i in *pair, j:
                    ties.setdefault(i, set()).update([*pair, j])
    return ties


def _constant_sum(design: Design) -> list[int]:
    """Return the columns that together stand in for an intercept, if any do."""
    G = design.sum(lambda block, _: block.gram())
    sums = design.column_sums(np.ones(design.m))
    if (factor := inverse_cholesky(G)) is None:
        return []
    shares = factor @ (sums @ factor)  # the regression of 1 on the columns
    if abs(design @ shares - 1).max() > SAME:
        return []
    return np.flatnonzero(
        abs(shares) * np.sqrt(G.diagonal() / design.m) > SAME
    ).tolist()
