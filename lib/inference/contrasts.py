"""Estimates, errors and intervals for combinations and functions of the parameters."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from lib.arrays import Array
from lib.data.tables import as_array, is_pandas
from lib.errors import DataError, listed, named
from lib.inference.wald import wald_columns
from lib.model import Fitted, OrdinalModel, require_model

STEPS = 1e-2, 1e-4, 1e-6
"""Steps for a numerical derivative, in standard errors. A long one rounds least."""
SMOOTH = 1e-3
"""If slopes from a step and its double agree so well, their blend has six digits."""


def contrast(
    model: Fitted, of: Any, *, against: Any = None, level: float = 0.95
) -> Any:
    """Return Wald's test and interval for a combination or function of the parameters.

    The DataFrame has the columns of ``summary()``, and a row for each quantity. Each
    test is of the value 0. Only a linear combination has the odds ratio's columns,
    which are e to its power.

    Args:
        model: Any fitted model with standard errors.
        of: A dict from names in ``parameter_names`` to weights, or a dict of such
            dicts, by label; for softmax a name is a pair (class, name). Or a vector of
            weights for ``params.ravel()``, or a matrix with a row for each combination.
            Or a function of ``params`` that returns a number, or a list or dict of
            them: its error comes from the delta method, √(∇gᵀC∇g).
        against: One row of data, or one for each row of ``of``, which is then data
            too. The result is the difference of their linear predictors, without any
            offset: for the logit, the log odds ratio, through every term of a formula.
        level: The intervals' confidence level.
    """
    import pandas as pd

    require_model("contrast", model)
    factor = model.covariance_factor
    if callable(of) and against is not None:
        raise DataError(
            "against= compares rows of data. With a function, leave it out."
        )
    if callable(of):
        labels, estimates, spread = _delta_method(model, of)
    else:
        labels, L = (
            _weights(model, of) if against is None else _gaps(model, of, against)
        )
        # About the fit's own centre, a huge intercept swallows no digits.
        centred = L @ model.to_params(np.eye(len(factor)))
        estimates, spread = centred @ model.psi, centred @ factor
    errors = np.hypot.reduce(spread, axis=1, initial=0)
    with np.errstate(all="ignore"):  # a row against itself is 0 ± 0
        columns = wald_columns(estimates, errors, level, tests=not model.is_penalised)
        if model.family.gives_log_odds and not callable(of):
            ratios = np.exp([estimates, columns["lower"], columns["upper"]])
            if isinstance(model, OrdinalModel):  # a cutpoint has none
                ratios[:, L[:, model.feature_count :].any(axis=1)] = np.nan
            names = "odds ratio", "OR lower", "OR upper"
            columns |= dict(zip(names, ratios, strict=True))
    index = labels if isinstance(labels, pd.Index) else pd.Index(labels)
    return pd.DataFrame(np.transpose([*columns.values()]), index, [*columns])


def _weights(model: Fitted, of: Any) -> tuple[Any, Array]:
    """Return a label and a row of weights for each combination."""
    size = model.params.size
    if is_pandas(of) and not np.array_equal(of.axes[-1], np.arange(size)):
        if of.ndim == 1:
            return _weights(model, of.to_dict())
        return of.index, _by_name(model, of.to_dict("records"))
    if isinstance(of, Mapping):
        if of and all(isinstance(one, Mapping) for one in of.values()):
            return [*of], _by_name(model, [*of.values()])
        return ["contrast"], _by_name(model, [of])
    L = _finite(as_array(of, "The contrast"), "The contrast's weights")
    if L.ndim == 1 or L.shape == model.params.shape:
        labels, L = ["contrast"], L.reshape(1, -1)
    else:
        labels = [*(of.index if is_pandas(of) else range(len(L)))]
    if L.ndim != 2 or L.shape[1] != size:
        raise DataError(
            f"The model has {size} parameters, but the weights have shape "
            f"{np.shape(of)}. Give one for each of {listed(_names(model))}, in that "
            "order, or pass a dict by name."
        )
    return labels, L


def _names(model: Fitted) -> list[Any]:
    if model.params.ndim == 1:
        return model.parameter_names
    return [*product(model.classes.tolist()[1:], model.parameter_names)]


def _by_name(model: Fitted, combinations: list[Mapping[Any, Any]]) -> Array:
    places = {name: j for j, name in enumerate(_names(model))}
    L = np.zeros((len(combinations), model.params.size))
    for row, weights in zip(L, combinations, strict=True):
        if not weights:
            raise DataError("The contrast is empty. Give some parameter a weight.")
        if unknown := [name for name in weights if name not in places]:
            raise DataError(
                f"The model lacks the {named('parameter', unknown)}. Choose from "
                f"{listed(places, 20)}. A reference level has none, so leave it out."
            )
        values = _finite([*weights.values()], "The contrast's weights")
        if values.ndim != 1:
            raise DataError("Give each name one number, or pass a dict of dicts.")
        row[[places[name] for name in weights]] = values
    return L


def _finite(values: Any, what: str) -> Array:
    try:
        numbers = np.asarray(values)
        numbers = numbers.astype(
            float, casting="unsafe" if numbers.dtype == object else "same_kind"
        )
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all():
        raise DataError(f"{what} must be finite real numbers. Check each of them.")
    return numbers


def _gaps(model: Fitted, rows: Any, against: Any) -> tuple[Any, Array]:
    """Return the labels of some rows, and their design less that of the others."""
    if model.params.ndim > 1:
        raise DataError("against= is not built for softmax. Give the weights by name.")
    high, low = (model.specification.read(X, {}).features for X in (rows, against))
    if low.design.m not in (1, high.design.m):
        raise DataError(
            f"against has {low.design.m:,} rows. Pass one, or one for each of the "
            f"{high.design.m:,} that are compared with it."
        )
    for features in high, low:
        features.require_finite()
    labels = range(high.design.m) if high.index is None else high.index
    gaps = high.design.dense().matrix() - low.design.dense().matrix()
    return labels, np.pad(gaps, [(0, 0), (0, model.params.size - gaps.shape[1])])


def _delta_method(
    model: Fitted, function: Callable[[Array], Any]
) -> tuple[Any, Array, Array]:
    """Return the function's labels and values, and its slopes times F, where FFᵀ = C.

    The slopes are taken along the columns of F, so the parameters' units do not matter.
    """
    params, axes = model.params, model.to_params(model.covariance_factor).T

    def numbers(value: Any) -> Any:
        return [*value.values()] if isinstance(value, Mapping) else value

    def slopes(step: float) -> Array:
        moves = np.multiply.outer([step, 2 * step, -step, -2 * step], axes)
        points = params + moves.reshape(-1, *params.shape)
        values = np.array([numbers(function(point)) for point in points], float)
        high, low = values.reshape(2, 2, len(axes), -1).swapaxes(2, 3)
        return (high - low) / [[[2 * step]], [[4 * step]]]

    with np.errstate(all="ignore"):
        value = function(model.params)
        estimates = _finite(
            np.ravel(numbers(value)), "The function's values at the estimate"
        )
        labels: Any = range(len(estimates)) if np.ndim(value) else ["contrast"]
        if isinstance(value, Mapping) or is_pandas(value):
            labels = [*value.keys()]
        if len(labels) != len(estimates):
            raise DataError("The function must return one number for each label.")
        found = np.full((len(estimates), len(axes)), np.nan)
        for step in STEPS:
            near, far = slopes(step)
            rounding = 100 * np.spacing(abs(estimates)) / step
            agree = abs(near - far).max(1) <= SMOOTH * abs(near).max(1) + rounding
            new = agree & np.isnan(found[:, 0])
            found[new] = (4 * near - far)[new] / 3  # Richardson's extrapolation
            if np.isfinite(found).all():
                return labels, estimates, found
    raise DataError(
        "The function is not smooth at the estimate, so the delta method does not hold."
        " Take out any jump, rounding or randomness, or use the bootstrap."
    )
