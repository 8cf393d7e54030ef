"""Merge the rows that repeat, as most do in a long table of categories and counts."""

import numpy as np

from lib.design import Design
from lib.objectives import Likelihood

FEWEST_ROWS = 5000
"""A shorter table is not worth searching, nor is one that is nearly as wide."""
MOST_DISTINCT = 0.7
"""If a larger share of the rows differ, merging saves less than it costs."""


def merged(data: Likelihood) -> Likelihood:
    """Return the same likelihood, with one weighted row for each that repeats.

    Equal rows have equal sums under random weights, so sorting those brings them
    together. Since unequal rows might too, every match is then checked.
    """
    design, offset = data.design, data.offset
    if design.m < max(FEWEST_ROWS, 10 * design.width):
        return data
    mixture = np.random.default_rng(0).normal(size=design.width)
    keys = design @ mixture + data.y
    keys += 0 if offset is None else np.pi * offset
    if len(np.unique(keys)) > MOST_DISTINCT * design.m:
        return data
    _, groups = np.unique(keys, return_inverse=True)
    chosen = np.empty(groups.max() + 1, np.intp)
    chosen[groups] = np.arange(design.m)
    few = data.part(chosen)

    def differs(block: Design, rows: slice) -> bool:
        twins = few.part(groups[rows])
        return bool(
            (block.matrix() != twins.design.matrix()).sum()
            or (data.y[rows] != twins.y).any()
            or (offset is not None and (offset[rows] != twins.offset).any())
        )

    if design.reduce(differs, max):
        return data
    return few.but(weights=np.bincount(groups, data.weights).astype(float))
