"""Average marginal effects: what each feature does to the probability."""

from typing import Any

import numpy as np

from lib.arrays import Array
from lib.data.frame import Rows
from lib.data.per_row import COUNTS, supplied
from lib.data.specification import Change
from lib.errors import DataError
from lib.inference.wald import wald_columns
from lib.model import ConditionalModel, Fitted, require_model


def marginal_effects(
    model: Fitted,
    X: Any,
    *,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    sampling_weights: Any = None,
    level: float = 0.95,
) -> Any:
    """Return the mean of ∂p/∂xⱼ over the rows of X, as a DataFrame with its errors.

    The standard errors come from the delta method. The effect of a column of 0s and 1s
    is the mean change in p from 0 to 1. For a model from a formula there is one effect
    for each numeric variable, through every term that it enters, and for each level of
    a category the mean change in p from the baseline level. Otherwise every column is
    taken as free to move alone. A softmax model has effects on each class.

    Each row counts by its ``weights``, ``trials`` and ``sampling_weights``. Those that
    the fit had, and its ``offset``, must be given, unless a formula's fit named their
    columns. If it had no ``weights``, they can stand in for the other two.
    """
    import pandas as pd

    require_model("marginal_effects", model)
    if isinstance(model, ConditionalModel):
        raise model.no_probabilities()
    _, factor = model.by_equation(model.covariance_factor)
    specification = model.specification
    others = {"trials": trials, "sampling_weights": sampling_weights}
    if weights is not None and "weights" not in specification.sources:
        others = supplied(**others)
    given = specification.arguments(weights=weights, offset=offset, **others)
    rows, contrasts = specification.contrasts(X, given)
    if rows.features.design.m == 0:
        raise DataError("X is empty. Pass the rows to average over.")
    averages = [_Average(model, rows, c) for c in model.family.outcomes]
    names, table = [], []
    for name, high, low in contrasts:
        names.append(name)
        table.append(
            [a.difference(high, low) if low else a.slope(high) for a in averages]
        )
    by_name: Array = np.reshape(table, (len(names), len(averages), len(factor) + 1))
    figures = by_name.swapaxes(0, 1).reshape(-1, len(factor) + 1)
    errors = np.hypot.reduce(figures[:, 1:] @ factor, axis=1, initial=0)
    columns = wald_columns(figures[:, 0], errors, level, tests=not model.is_penalised)
    index = pd.Index(names, tupleize_cols=False)
    if len(averages) > 1:
        index = pd.MultiIndex.from_product([model.classes, index])
    return pd.DataFrame(columns, index)


class _Average:
    """Means over some rows, of one class's probability and of its slopes.

    Each result is a vector: the mean, and then its gradient by the parameters.
    """

    def __init__(self, model: Fitted, rows: Rows, outcome: int) -> None:
        self.family, self.outcome = model.family, outcome
        coordinates, psi = model.by_equation(model.psi)
        self.design = coordinates.of(rows.features.design)
        self.psi = psi.reshape(-1, self.design.width).T
        self.z = model.per_row(rows, lambda z, _: z).reshape(self.design.m, -1)
        shares = np.ones(self.design.m)
        for what in COUNTS:
            shares = shares * rows.values.get(what, 1)
        self.shares = shares / shares.sum()
        self._unit_slopes: Array | None = None
        self._last: tuple[Change | None, Array] = None, np.empty(0)

    @np.errstate(all="ignore")
    def _response(self, z: Array, dz: Any) -> list[Array]:
        """Return each row's share of p, ∂p/∂z and (∂²p/∂z²)·dz, as columns."""
        m, shape = self.design.m, self.family.shape
        z, dz = z.reshape(m, *shape), np.broadcast_to(dz, z.shape).reshape(m, *shape)
        parts = self.family.response(z, self.outcome, dz)
        return [part.reshape(m, -1) * self.shares[:, None] for part in parts]

    def _moved(self, change: Change) -> Array:
        """Return what a change adds to z."""
        return change.values @ self.psi[change.positions] + np.c_[change.offset]

    def difference(self, high: Change, low: Change) -> Array:
        if self._last[0] is not low:  # a category's levels share their baseline
            self._last = low, self._probability(low)
        return self._probability(high) - self._last[1]

    def _probability(self, change: Change) -> Array:
        p, slopes, _ = self._response(self.z + self._moved(change), 0.0)
        gradient = self.design.column_sums(slopes)
        gradient[change.positions] += change.values.T @ slopes
        return np.append(p.sum(), gradient.T)

    def slope(self, change: Change) -> Array:
        if change.values is None:
            if self.design.width > self.z.shape[1]:
                return self._slope_of_column(change.positions[0])
            # With fewer columns than equations, a pass for each column is cheaper.
            change = change._replace(values=np.ones((self.design.m, 1)))
        dz = self._moved(change)
        _, slopes, bends = self._response(self.z, dz)
        gradient = self.design.column_sums(bends)
        gradient[change.positions] += change.values.T @ slopes
        return np.append(np.vdot(slopes, dz), gradient.T)

    def _slope_of_column(self, j: int) -> Array:
        """Column j moves every row's z by wⱼ, so all such slopes share one pass."""
        if self._unit_slopes is None:
            units = [self._response(self.z, unit) for unit in np.eye(self.z.shape[1])]
            self._mean_slope = units[0][1].sum(axis=0)
            bends = [self.design.column_sums(unit[2]) for unit in units]
            self._unit_slopes = np.stack(bends, -1)
        gradient = self._unit_slopes @ self.psi[j]
        gradient[j] += self._mean_slope
        return np.append(self._mean_slope @ self.psi[j], gradient.T)
