"""Draw a few rows that stand for all, without missing the rare ones."""

import numpy as np

from lib.arrays import Array, Indices
from lib.design import Design
from lib.objectives import Likelihood

RARE_CLASS = 0.15
"""A class with less than this share of the rows gets a larger share of the sample."""
RARE_FEATURE = 30
"""If fewer sampled rows than this have a feature, every row that has it is taken."""
GOLDEN_RATIO = (5**0.5 - 1) / 2


def subsample(likelihood: Likelihood, size: int) -> tuple[Likelihood, float]:
    """Return a stratified sample's estimate of J, and the most rows one stands for."""
    m, y, design = likelihood.m, likelihood.y, likelihood.design
    if size >= m:
        return likelihood, 1.0
    rows, weights = _spread(size, m), np.full(size, m / size)
    counts = likelihood.but(weights=None).totals()
    for c in np.flatnonzero(counts < 2 * RARE_CLASS * m / len(counts)).tolist():
        members, others = np.flatnonzero(y == y.dtype.type(c)), y[rows] != c
        count = min(len(members), size // (len(counts) + 1) + 1)
        rows = np.append(rows[others], members[_spread(count, len(members))])
        weights = np.append(weights[others], np.full(count, len(members) / count))
    part = likelihood.part(rows)
    rare = part.design.sum(_nonzero_counts) < RARE_FEATURE
    if rare.any():
        has = design.per_row(lambda block, _: block.times(1.0 * rare) != 0)
        others, extra = ~has[rows], np.flatnonzero(has)
        part = likelihood.part(np.append(rows[others], extra))
        weights = np.append(weights[others], np.ones(len(extra)))
    if np.ptp(weights):
        return part.but(weights=part.weighted(weights)), weights.max()
    return part.but(total_weight=part.total_weight / weights[0]), weights[0]


def _nonzero_counts(block: Design, rows: slice) -> Array:
    return block.entrywise(lambda X: X != 0).transposed_times(np.ones(block.m))


def _spread(count: int, among: int) -> Indices:
    """Pick one from each of ``count`` equal stretches, so that sorting does no harm."""
    k = np.arange(count + 1.0)
    edges = np.floor(k * among / count)
    # Multiples of an irrational number never fall into step with a pattern of rows.
    turns = k[:-1] * GOLDEN_RATIO
    return (edges[:-1] + (turns - np.floor(turns)) * np.diff(edges)).astype(np.intp)
