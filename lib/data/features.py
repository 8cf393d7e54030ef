"""Check that X is a table of numbers, and view it as a design. X is never changed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from lib.arrays import EPSILON, Array, Indices
from lib.data.tables import Table, as_array, index_of, is_frame, rows_where
from lib.design import Dense, Design, Sparse
from lib.errors import DataError, listed, named

TOO_LARGE = "X or the weights overflow. Use larger units."


@dataclass(frozen=True)
class Features:
    """A design, with the caller's names for its columns and rows."""

    design: Design
    names: tuple[Any, ...] | None
    index: Any
    resolution: Array | float = EPSILON
    """The relative rounding error in the stored values of each column."""

    @property
    def columns(self) -> Sequence[Any]:
        """What messages call the columns: their names, or else their positions."""
        return self.names or range(self.design.width - self.design.intercept)

    def select(self, rows: Indices) -> "Features":
        """Return some of the rows, which keep their names."""
        index = rows if self.index is None else self.index[rows]
        return replace(self, design=self.design.select(rows), index=index)

    @contextmanager
    def blamed(self, otherwise: str = TOO_LARGE) -> Iterator[None]:
        """Turn a FloatingPointError into a DataError that names its cause.

        Any NaN or infinity spoils a pass over X, so only then need it be looked for.
        """
        try:
            with np.errstate(all="ignore"):
                yield
        except FloatingPointError:
            self.require_finite()
            raise DataError(otherwise) from None

    def require_finite(self) -> None:
        """Raise a DataError if any value is missing or infinite."""

        def faults(block: Design, rows: slice) -> Array:
            entries = sparse.coo_array(block.matrix() * 0)  # only a fault leaves NaN
            found = np.column_stack([entries.row + rows.start, entries.col])
            return found[np.isnan(entries.data)]

        with np.errstate(invalid="ignore"):
            rows, columns = self.design.per_row(faults).T
        if len(rows):
            names = named("column", (self.columns[j] for j in np.unique(columns)))
            raise DataError(
                f"X has missing (NaN) or infinite values in {names}, at"
                f" {rows_where(np.bincount(rows), self.index)}. Drop those rows or fill"
                " the values in."
            )


def resolution_of(dtype: Any) -> float:
    """Return the relative rounding error of a type, taking half precision as single."""
    return 2.0**-23 if dtype.kind == "f" and dtype.itemsize < 8 else EPSILON


def as_numbers(column: Any, what: str, index: Any) -> Array:
    """Return a column as floats, with NaN for what is missing, or say what it holds."""
    values = np.asarray(column)
    if values.dtype.kind in "biuf":
        return values.astype(float, copy=False)
    if values.dtype.kind in "mM":
        raise DataError(f"{what} holds dates or times. Convert it to a number of days.")
    import pandas as pd

    missing = pd.isna(values)
    wrong = ~missing & np.array(
        [not isinstance(value, Real | Decimal | np.bool_) for value in values], bool
    )
    if not wrong.any():
        return np.where(missing, np.nan, values.astype(object)).astype(float)
    # In a column of numbers that was read as text, point at the cells that caused it.
    unreadable = wrong & pd.isna(pd.to_numeric([*map(str, values)], errors="coerce"))
    first = np.flatnonzero(unreadable if unreadable.any() else wrong)[:1]
    row = first if index is None else index[first]
    raise DataError(
        f"{what} holds text or other values that are not real numbers, such as "
        f"{listed(values[first])} at row {listed(row)}. Convert it to numbers, or if "
        "it is a feature that holds categories, use lib.fit_formula."
    )


def _of_frame(table: Table, labels: tuple[Any, ...]) -> tuple[Array, Array]:
    """Return these columns as one array, and the resolution of each."""
    if table.index is not None and labels == table.labels:
        dtype, *others = set(table.frame.dtypes) or [np.dtype(float)]
        plain = not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        if plain and len(set(labels)) == len(labels):  # so it need not be copied
            return table.frame.to_numpy(), np.full(len(labels), resolution_of(dtype))
    values = np.empty((table.m, len(labels)), order="F")
    resolution = np.empty(len(labels))
    for j, label in enumerate(labels):
        column, what = table.column(label), f"Column {listed([label])}"
        if column.dtype.name == "category":
            raise DataError(
                f"{what} holds categories. Use lib.fit_formula, or pandas.get_dummies "
                "with drop_first=True."
            )
        if column.dtype.name.startswith("Sparse"):
            raise DataError(
                f"{what} is sparse. Convert it with .sparse.to_dense(), or if all the "
                "columns are, pass X.sparse.to_coo()."
            )
        values[:, j] = as_numbers(column, what, table.index)
        resolution[j] = resolution_of(column.dtype)
    return values, resolution


def read_features(
    X: Any, intercept: bool, wanted: tuple[Any, ...] | None = None
) -> Features:
    """Check all but that X is finite. One dimension is taken as one feature.

    From a frame, only the ``wanted`` columns are taken, in that order.
    """
    if sparse.issparse(X):
        if X.dtype.kind not in "biuf":
            raise DataError("X holds values that are not real numbers. Convert them.")
        X = sparse.csr_array(X.reshape(-1, 1) if X.ndim == 1 else X)
        if not X.has_canonical_format:  # an entry may be stored in several parts
            X = X.copy()
            X.sum_duplicates()
        return Features(Sparse(X, intercept), None, None, resolution_of(X.dtype))
    index = index_of(X)
    if hasattr(X, "to_frame") and not is_frame(X) and X.name not in (None, ""):
        X = X.to_frame()
    if is_frame(X):
        table = Table(X)
        if lacking := [name for name in wanted or () if name not in table.labels]:
            raise DataError(
                f"X lacks {named('column', lacking)}. Pass the columns that the "
                f"model was fitted to: {listed(wanted or ())}."
            )
        values, resolutions = _of_frame(table, wanted or table.labels)
        names = wanted or table.labels
        return Features(Dense(values, intercept), names, index, resolutions)
    values = as_array(X, "X")
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2:
        raise DataError(
            f"X has shape {values.shape}. Reshape it to one row for each example and "
            "one column for each feature."
        )
    resolution = resolution_of(values.dtype)
    if values.dtype.kind not in "biuf" and values.size:
        columns = enumerate(values.T)
        values = np.array([as_numbers(c, f"Column {j}", index) for j, c in columns]).T
    return Features(Dense(values, intercept), None, index, resolution)
