"""Wide tables get the estimate from as few Hessians, of as few rows, as will do."""

import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.preprocessing import OneHotEncoder

import lib
from lib.objectives import Likelihood
from tests.fitting.test_large import assert_matches_plain_newton
from tests.fitting.truth import assert_close

N = 210


def table(seed, m=6000, n=N):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    return X, X @ rng.normal(size=n) / 10 + rng.logistic(size=m) > 0.3, rng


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


@pytest.mark.parametrize("m", [1000, 2000, 6000])
@pytest.mark.parametrize("options", [{}, {"link": "probit"}])
def test_uncorrelated_columns_in_any_units_need_one_small_hessian(formed, m, options):
    X, y, rng = table(0, m)
    if not options:
        X = (X + 5) * 10 ** rng.uniform(-3, 3, N)
    lib.fit(X, y, covariance=False, **options)
    assert formed == [3 * (N + 1)]
    assert_matches_plain_newton(X, y, **options)


@pytest.mark.parametrize(
    ("m", "hessians"), [(40, []), (150, []), (1000, []), (12_000, [1203])]
)
def test_a_penalty_takes_the_place_of_a_hessian_that_would_be_dear(formed, m, hessians):
    X, y, _ = table(0, m, 400 if m > 1000 else 500)
    lib.fit(X, y, covariance=False, l2=30)
    assert formed == hessians
    assert_matches_plain_newton(X, y, l2=30)


@pytest.mark.parametrize("covariance", [True, False])
def test_a_short_table_is_its_own_guide(formed, covariance):
    X, y, _ = table(0, 1200)
    X, y = X.cumsum(axis=1), y ^ (np.arange(1200) % 5 == 0)
    model = lib.fit(X, y, covariance=covariance)
    assert len(formed) <= 2 + covariance  # Newton's method alone forms seven
    truth = sm.Logit(y, np.column_stack([X, np.ones(1200)])).fit(disp=0, tol=1e-12)
    assert model.log_likelihood == pytest.approx(truth.llf, abs=1e-7)
    if covariance:
        assert_close(model, truth.params, truth.bse, 1e-9)
        assert_allclose(model.stderr, truth.bse, rtol=1e-9)


@pytest.mark.parametrize("l2", [1, 1e-4])
def test_a_guide_that_no_longer_fits_is_renewed(formed, l2):
    """These classes are separated, so the curvature ends far from the null model's."""
    X, y, _ = table(0, 300)
    X = X.cumsum(axis=1)
    lib.fit(X, y, l2=l2, method="newton")
    by_newton = len(formed)
    lib.fit(X, y, l2=l2)
    assert 2 < len(formed) - by_newton < by_newton
    assert_matches_plain_newton(X, y, l2=l2)


@pytest.mark.parametrize("seed", [46, 296, 431, 464])
def test_the_last_step_is_newtons_where_the_hessian_is_at_hand(seed):
    """That of L-BFGS would leave a gap of 5e-10 here, and can even widen it."""
    X, y, rng = table(seed, 70)
    X[rng.integers(0, 70, 3), 0] *= 1e4
    X /= np.sqrt(rng.chisquare(5, (70, 1)) / 5)
    l2 = 10 ** rng.uniform(-1, 2)

    def cost(**options):
        model = lib.fit(X, y, l2=l2, **options)
        losses = np.logaddexp(0, (1 - 2 * y) * model.log_odds(X))
        return (losses.sum() + l2 * model.coef @ model.coef / 2) / len(y)

    assert cost(covariance=False) - cost(method="newton") < 1e-11


def test_a_limit_that_suits_newtons_method_leaves_room_for_cheap_steps():
    X, y, _ = table(0, 300, 600)
    exact = lib.fit(X, y, l2=1, method="newton", max_iter=12)
    quick = lib.fit(X, y, l2=1, covariance=False, max_iter=12)
    assert quick.steps > 12
    assert_allclose(quick.coef, exact.coef, atol=1e-4)


def one_hot(m=4000):
    rng = np.random.default_rng(0)
    codes = [rng.zipf(1.3, m) % levels for levels in (5, 50, 6000)]
    X = OneHotEncoder(categories=[[*range(k)] for k in (5, 50, 6000)]).fit_transform(
        np.transpose(codes)
    )
    return X, X @ rng.normal(size=X.shape[1]) + rng.logistic(size=m) > 0


def test_the_scales_follow_rare_levels_as_a_weak_penalty_lets_them_go():
    X, y = one_hot()
    model = lib.fit(X, y, l2=1e-4, covariance=False)
    assert model.steps < 300  # the first scales alone take over 1,000
    residuals = model.predict_proba(X) - y
    gradient = X.T @ residuals + 1e-4 * model.coef
    assert gradient @ gradient / 2e-4 < 2e-9 * len(y)
    assert abs(residuals.mean()) < 1e-8


def test_the_path_of_a_long_run_is_not_kept():
    X, y = one_hot()
    lib.fit(X, y, l2=1, covariance=False)  # this loads what the fit imports
    tracemalloc.start()
    lib.fit(X, y, l2=1e-4, covariance=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 70 * 8 * X.shape[1]


def test_too_few_rows_are_refused_before_any_matrix_is_formed(formed):
    X, y, _ = table(0, 100)
    with pytest.raises(lib.CollinearityError, match="only 100 rows"):
        lib.fit(X, y, covariance=False)
    assert not formed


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


@pytest.mark.parametrize("m", [1000, 2000])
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
def test_a_faulty_column_is_still_named(column, error, m):
    X, y, _ = table(0, m)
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
