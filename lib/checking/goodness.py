"""Tests of a model's fit to its own rows."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from lib.checking.bins import equal_bins
from lib.checking.fitted_rows import FittedRows
from lib.design.threads import on_all_cores
from lib.errors import DataError
from lib.model import Model

MOST_BIAS = 0.5
"""Small counts may move the deviance's mean by so many of its standard deviations."""
MOST_SPREAD = 0.5
"""Small counts may change the variance of Pearson's statistic by this share."""
LEAST_EXPECTED = 1.0
"""An outer bin that expects fewer of one class is pooled with its neighbour."""
NOTHING_NEW = 1e-14
"""If X̂ leaves a smaller share of a column's sum of squares, the rest is rounding."""
SAME_PREDICTOR = 9
"""Linear predictors that agree to so many decimals come from the same features."""

Test = tuple[float, float, float, float]
"""A statistic, its degrees of freedom, its p-value, and any dispersion."""


@on_all_cores
def goodness_of_fit(
    model: Model,
    X: Any,
    y: Any = None,
    *,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    sampling_weights: Any = None,
    bins: int = 10,
) -> Any:
    """Return a DataFrame of tests of fit: ``statistic``, ``df``, ``p``, ``dispersion``.

    ``"deviance"`` and ``"Pearson"`` compare each grouped row with its expected count.
    They are left out unless most rows have several trials, and their p is NaN if the
    counts are too small for the χ² distribution. The dispersion is Pearson's statistic
    over its df, and is near 1 for binomial counts.

    The other two hold for single rows too. ``"Hosmer-Lemeshow"`` is Pearson's statistic
    on ``bins`` groups of the fitted probability (Hosmer and Lemeshow, 1980), with its
    usual approximate df. ``"link"`` is the score test for adding the square of the
    linear predictor (after Pregibon, 1980). A test with nothing to test is left out.

    Every test takes the trials to be independent, so overdispersion fails them all. The
    data are passed as to ``residuals``.
    """
    import pandas as pd

    given = {"weights": weights, "trials": trials, "sampling_weights": sampling_weights}
    rows = FittedRows("goodness_of_fit", model, X, y, offset=offset, **given)
    rows.require_counts()
    if model.is_penalised or model.sandwich:
        cause = model.sandwich or "a penalty"
        raise DataError(
            f"The tests of goodness_of_fit do not hold after a fit with {cause}. Fit "
            "without it, or look at binned_residuals, which does hold."
        )
    tests = _row_by_row(rows) | _hosmer_lemeshow(rows, bins) | _link(rows)
    if not tests:
        raise DataError(
            "The fitted probabilities take too few values to be tested. Either the "
            "model is saturated, with a parameter for each distinct row, or some "
            "effect is estimated as 0. Compare it with another model instead."
        )
    columns = ["statistic", "df", "p", "dispersion"]
    table = pd.DataFrame.from_dict(tests, orient="index", columns=columns)
    return table.astype({"df": int}).rename_axis("test")


def _test(
    statistic: float, df: float, holds: bool = True, dispersion: float = np.nan
) -> Test:
    return statistic, df, chdtrc(df, statistic) if holds else np.nan, dispersion


def _row_by_row(rows: FittedRows) -> dict[str, Test]:
    copies, n = rows.copies, rows.trials
    df = copies.sum() - len(rows.model.psi)
    if not rows.grouped or df < 1 or np.average(n > 1, weights=copies) <= 0.5:
        return {}
    # Under χ², a row's term has mean 1 and variance 2. These are the departures of the
    # deviance's mean and of Pearson's variance, capped so that no one row decides.
    v = rows.p * rows.q
    with np.errstate(divide="ignore", over="ignore"):
        bias = copies @ np.minimum((1 - v) / (6 * n * v), 1)
        spread = copies @ np.minimum(np.abs(1 - 6 * v) / (n * v), 2)
        pearson = copies @ rows.pearson() ** 2
    deviance = float(copies @ rows.deviances())
    return {
        "deviance": _test(deviance, df, bias <= MOST_BIAS * np.sqrt(2 * df)),
        "Pearson": _test(pearson, df, spread <= MOST_SPREAD * 2 * df, pearson / df),
    }


def _hosmer_lemeshow(rows: FittedRows, bins: int) -> dict[str, Test]:
    counts, z = rows.copies * rows.trials, rows.z.round(SAME_PREDICTOR)
    labels = equal_bins(z, counts, bins)
    if bins < 3:
        raise DataError(f"bins={bins} leaves no degree of freedom. Pass at least 3.")
    terms = counts * rows.p, counts * rows.q, rows.copies * rows.events
    sums = np.array([np.bincount(labels, term) for term in terms])
    enough_below = np.cumsum(sums[0])[:-1] >= LEAST_EXPECTED
    enough_above = np.cumsum(sums[1, ::-1])[::-1][1:] >= LEAST_EXPECTED
    starts = np.flatnonzero(np.append(True, enough_below & enough_above))
    expected, others, events = np.add.reduceat(sums, starts, axis=1)
    # Few distinct rows have a bin each, and then this is Pearson's test, with its df.
    df = min(len(starts) - 2, len(np.unique(z)) - len(rows.model.psi))
    if df < 1:
        return {}
    statistic = (events - expected) ** 2 @ (1 / expected + 1 / others)
    return {"Hosmer-Lemeshow": _test(statistic, df)}


def _link(rows: FittedRows) -> dict[str, Test]:
    design, factor = rows.design_and_factor()
    v, square = rows.copies * rows.information(), rows.z**2
    # Only the part of z² that a weighted regression on X̂ leaves is new to the model.
    moments = design.column_sums(v * square)
    slopes = factor @ (factor.T @ moments)
    new = square - design @ slopes
    variance = v @ new**2
    if variance <= NOTHING_NEW * (v @ square**2):
        return {}
    return {"link": _test(((rows.copies * rows.scores()) @ new) ** 2 / variance, 1)}
