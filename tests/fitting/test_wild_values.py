"""One huge value, in a row that lies on its own side. The estimate is the others'."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import lib
from lib.fitting import flat
from lib.fitting.driver import estimate
from lib.fitting.flat import is_balanced
from lib.fitting.plan import plan
from lib.fitting.problem import Problem
from lib.objectives import LogisticCost
from tests.design.test_compressed import dummies
from tests.fitting.truth import assert_close

pytestmark = pytest.mark.parametrize("row", [0, 2, 3])
stored_both_ways = pytest.mark.parametrize("stored", [np.array, csr_array])


def with_value(row, value):
    """Return X, y, and the fit to the other rows."""
    X, score = dummies(600, 12)
    X[row, 4], y = value, score > 0
    truth = lib.fit(np.delete(X, row, axis=0), np.delete(y, row))
    assert y[row]
    assert truth.coef[4] > 0
    return X, y, truth


@stored_both_ways
def test_a_fill_value_fits_and_passes_the_test_of_balance(stored, row):
    X, y, truth = with_value(row, 1e37)
    assert_close(lib.fit(stored(X), y), truth.params, truth.stderr)


@stored_both_ways
@pytest.mark.parametrize("value", [1e60, 1e200])
def test_past_the_limit_rounding_picks_the_estimate_or_an_error(stored, value, row):
    X, y, truth = with_value(row, value)
    try:
        model = lib.fit(stored(X), y)
    except lib.ConvergenceError:
        return
    assert_close(model, truth.params, truth.stderr)


@pytest.mark.parametrize("value", [1e60, 1e200])
def test_the_point_where_a_chase_stalls_is_refused(monkeypatch, row, value):
    """There the column's weight is all but 0, and the row's pull is unseen.

    At 1e60 that pull is small beside the other rows' terms, which do not cancel either.
    """
    X, y, truth = with_value(row, value)
    others = np.delete(np.arange(len(y)), row)
    without = lib.fit(np.delete(X[others], 4, axis=1), y[others]).params
    problem = Problem(LogisticCost(X, y), range(12))
    assert not is_balanced(problem, np.insert(without, 4, 137 / value), 1e-9)
    assert is_balanced(problem, truth.params, 1e-9)

    monkeypatch.setattr(flat, "is_balanced", lambda *_: False)
    with pytest.raises(lib.ConvergenceError):
        lib.fit(X, y)


def test_the_rounding_of_huge_weights_is_not_taken_for_a_stall(row):
    """Two columns all but agree. Their rounding reaches rows in which both are 0."""
    for seed in range(10 * row, 10 * row + 10):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 12)) * (rng.random((300, 12)) < 0.1)
        y = X.sum(axis=1) / 2 + rng.logistic(size=300) > 0
        X[:, 1] *= X[:, 0] != 0
        X[:, 1] += X[:, 0] ** 2
        close = X.copy()
        close[:, 1] = X[:, 0] + 1e-11 * X[:, 1]
        problem = Problem(LogisticCost(close, y), range(12))
        found = estimate(problem, plan(problem, "newton", None, True))
        whitened = replace(problem, coordinates=found.coordinates)
        assert is_balanced(whitened, found.psi, 0.0)
