"""``fit_path``: the estimates for a sequence of penalties, and their held-out loss."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from lib.arrays import Array
from lib.data.features import read_features
from lib.data.frame import Outcome, model_frame
from lib.data.per_row import supplied
from lib.data.specification import Columns, array_rows
from lib.errors import DataError, require_choice
from lib.families import LINKS
from lib.lasso.descent import Descent
from lib.lasso.folds import in_folds, is_count
from lib.lasso.result import LassoPath
from lib.lasso.sweep import Sweep
from lib.objectives import Likelihood

PENALTIES = 100
SHORTEST, LONGEST = 1e-2, 1e-4
"""The last default penalty over the first, if X is wide and if it is not."""
LEAST_RATIO = 1e-3
"""No ridge makes every weight 0, so its path starts as if l1_ratio were this."""
TIGHTEST = 1e-12
"""Rounding keeps a smaller tolerance from being certified."""
LONG_RUN = 5e8
"""Stored entries × penalties × fits, for a run of a few seconds."""


@np.errstate(all="ignore")
def fit_path(
    X: Any,
    y: Any,
    *,
    penalties: Any = None,
    l1_ratio: float = 1.0,
    standardise: bool = True,
    folds: Any = None,
    seed: int | None = 0,
    event: object = None,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    link: str = "logit",
    intercept: bool = True,
    tolerance: float = 1e-7,
    progress: bool | None = None,
) -> LassoPath:
    """Minimise Σ weightᵢ·ℓᵢ + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²/2) for each penalty λ.

    The arguments that are not listed here, and the errors, are those of ``fit``. The
    defaults are those of glmnet (Friedman, Hastie and Tibshirani, 2010), whose lambda
    is λ divided by the total weight.

    Args:
        penalties: Positive values of λ, in any order, which the result keeps. By
            default 100 fall geometrically from the least that makes every weight 0.
        l1_ratio: ρ, from 0 for the ridge to 1 for the lasso.
        standardise: Whether to penalise each weight as if its column had a standard
            deviation of 1. Either way the result is in the units of X.
        folds: To cross-validate, a number of folds or a label for each row. Each fold
            is predicted by a path that is standardised and fitted without it, at the
            same penalties per unit of weight.
        seed: It decides how the rows are dealt into a number of folds.
        tolerance: How far the objective, divided by the total weight, may be above
            its least.
        progress: Whether to show a progress bar. By default, only if X is so large that
            the fits will take seconds.
    """
    _require_between("l1_ratio", l1_ratio, 0)
    _require_between("tolerance", tolerance, TIGHTEST)
    require_choice("link", link, LINKS)
    require_choice("standardise", standardise, [True, False])
    require_choice("intercept", intercept, [True, False])
    require_choice("progress", progress or False, [True, False])
    given = supplied(weights=weights, trials=trials, offset=offset)
    labels = {} if folds is None or is_count(folds) else {"folds": folds}
    rows = array_rows(read_features(X, bool(intercept)), {"y": y, **given, **labels})
    frame = model_frame(rows, Outcome(LINKS[link], event))
    data = frame.likelihood
    parts, fold = (data, None) if folds is None else in_folds(frame, folds, seed)
    with rows.features.blamed():
        whole = Descent(data, standardise)
    if penalties is None:
        penalties = _defaults(data, whole.largest / max(l1_ratio, LEAST_RATIO))
    penalties = _read(penalties)
    fits = len(penalties) * (1 if fold is None else fold.max() + 2)
    if progress is None:
        progress = fits * whole.scaled.columns.entries > LONG_RUN
    ticks = _ticks(fits) if progress else iter(())
    sweep = Sweep(
        penalties / data.total_weight, l1_ratio, standardise, tolerance, ticks
    )
    columns = Columns(rows.features.names, data.size, intercept, dict.fromkeys(given))
    coef, constant, loss = sweep.estimates(whole)
    path = LassoPath(
        penalties, coef, constant, loss, l1_ratio, frame.classes, LINKS[link], columns
    )
    if fold is None:
        return path
    del whole  # it holds a copy of X
    losses, sizes = sweep.held_out(parts, fold), np.bincount(fold, parts.weights)
    return replace(path, fold_losses=losses, fold_weights=sizes)


def _require_between(name: str, value: Any, least: float) -> None:
    number = isinstance(value, Real) and not isinstance(value, bool)
    if not (number and least <= value <= 1):
        raise DataError(
            f"{name}={value!r} is out of range. Pass a number from {least} to 1."
        )


def _read(penalties: Any) -> Array:
    values = np.array(penalties, ndmin=1)
    numbers = values.dtype.kind in "iuf" and values.ndim == 1 and len(values)
    if not (numbers and (np.isfinite(values) & (values > 0)).all()):
        raise DataError(
            "penalties must be a list of positive, finite numbers. Leave it out for "
            "the default path, or use lib.fit for no penalty at all."
        )
    return values.astype(float)


def _defaults(data: Likelihood, strength: float) -> Array:
    """Return the penalties that fall from this one on the mean loss."""
    # A row of weight k is k rows, but small weights do not make the rows fewer.
    wide = max(data.total_weight, data.m) < data.size - data.design.intercept
    shares = np.geomspace(1, SHORTEST if wide else LONGEST, PENALTIES)
    return (data.total_weight * strength or 1.0) * shares


def _ticks(fits: int) -> Iterator[int]:
    """Return what counts a fit each time that it is advanced."""
    from tqdm import tqdm

    ticks = iter(tqdm(range(fits), "Fits", unit="fit"))
    next(ticks)
    return ticks
