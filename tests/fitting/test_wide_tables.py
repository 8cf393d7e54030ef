"""Wide arrays: no Hessian of all the rows, and none as a guide if scaling will do."""

import numpy as np
import pytest

import lib
from lib.objectives import Likelihood
from tests.fitting.test_large import assert_matches_plain_newton

N = 210


def table(seed, m=6000):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, N))
    return X, X @ rng.normal(size=N) / 10 + rng.logistic(size=m) > 0.3, rng


@pytest.fixture
def formed(monkeypatch):
    """List the rows of each Hessian, and of each Gram matrix that precedes one."""
    rows, hessian = [], Likelihood.hessian
    null_information = lib.fitting.precondition.null_information
    monkeypatch.setattr(
        Likelihood,
        "hessian",
        lambda self, theta: rows.append(self.m) or hessian(self, theta),
    )
    monkeypatch.setattr(
        lib.fitting.precondition,
        "null_information",
        lambda problem: rows.append(problem.original.m) or null_information(problem),
    )
    return rows


@pytest.mark.parametrize("m", [2000, 6000])
@pytest.mark.parametrize("options", [{}, {"l2": 30}, {"link": "probit"}])
def test_uncorrelated_columns_in_any_units_need_one_small_hessian(formed, m, options):
    X, y, rng = table(0, m)
    if not options:
        X = (X + 5) * 10 ** rng.uniform(-3, 3, N)
    lib.fit(X, y, covariance=False, **options)
    assert formed == [3 * (N + 1)]
    assert_matches_plain_newton(X, y, **options)


def test_correlated_columns_are_guided_by_at_most_half_the_rows(formed):
    X, y, _ = table(0, 2000)
    X = X.cumsum(axis=1)
    lib.fit(X, y, covariance=False)
    assert formed == [1000, 1000]
    assert_matches_plain_newton(X, y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("apart", [1e-1, 1e-3, 1e-5])
def test_one_close_pair_escapes_the_probe_but_not_the_certificate(seed, apart):
    X, y, _ = table(seed)
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    assert_matches_plain_newton(X, y)


@pytest.mark.parametrize("seed", [3, 4, 7])
def test_a_direction_that_only_the_penalty_holds_is_finished(seed):
    X, y, rng = table(seed, 10_000)
    X[:, 2] = X[:, 0] + X[:, 1]
    assert_matches_plain_newton(X, y, l2=10 ** rng.uniform(-2, 0))


def test_several_classes(formed):
    X, _, rng = table(0)
    y = (X[:, :3] / 2 + rng.gumbel(size=(len(X), 3))).argmax(axis=1)
    quick = lib.fit_softmax(X, y, covariance=False)
    assert formed == [3 * 2 * (N + 1)]
    exact = lib.fit_softmax(X, y, method="newton").log_likelihood
    assert quick.log_likelihood == pytest.approx(exact, abs=1e-9 * len(X))


@pytest.mark.parametrize(
    ("column", "error"),
    [
        (lambda X, y: X[:, 0] - X[:, 1], lib.CollinearityError),
        (lambda X, y: 0.1, lib.CollinearityError),
        (lambda X, y: 0.0, lib.CollinearityError),
        (lambda X, y: y & (np.arange(len(y)) < 20), lib.SeparationError),
        (lambda X, y: np.where(np.arange(len(y)) == 7, np.nan, X[:, 5]), lib.DataError),
        (lambda X, y: np.inf, lib.DataError),
    ],
)
def test_a_faulty_column_is_still_named(column, error):
    X, y, _ = table(0, 2000)
    X[:, 5] = column(X, y)
    with pytest.raises(error, match=r"[Cc]olumns? .*\b5\b"):
        lib.fit(X, y, covariance=False)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_squares_that_leave_the_range_take_the_other_route(unit):
    X, y, _ = table(0, 2000)
    exact = lib.fit(X, y).log_likelihood
    X[:, 5] *= unit
    quick = lib.fit(X, y, covariance=False)
    assert quick.log_likelihood == pytest.approx(exact, abs=1e-9 * len(X))
