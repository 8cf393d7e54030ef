"""The fast path gives plain Newton's answer, whatever its subsample looks like."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info

import lib
from lib.fitting import subsample
from tests.fitting.truth import assert_close, simulate
from tests.scikit import scikit

M = 20_000


@pytest.fixture
def sampled(monkeypatch):
    """Return a function that tells which rows the fast path samples first."""
    drawn, spread = [], subsample._spread

    def recording(*arguments):
        drawn.append(spread(*arguments))
        return drawn[-1]

    def rows(X, y):
        drawn.clear()
        lib.fit(X, y)
        return np.isin(np.arange(len(y)), drawn[0])

    monkeypatch.setattr(subsample, "_spread", recording)
    return rows


def assert_matches_plain_newton(X, y, **options):
    plain = lib.fit(X, y, method="newton", **options)
    assert_close(lib.fit(X, y, **options), plain.params, plain.stderr, 2e-5)

    def cost(model):
        return model.l2 * model.coef @ model.coef / 2 - model.log_likelihood

    quick = lib.fit(X, y, covariance=False, **options)
    assert abs(cost(quick) - cost(plain)) < 1e-9 * plain.observations


def unrepresentative(kind, seed, sampled):
    X, y = simulate(seed, M, 6, intercept=-6 if kind == "rare events" else 0)
    rng, inside, weights = np.random.default_rng(seed), sampled(X, y), None
    match kind:
        case "sorted by label":
            X, y = X[np.argsort(y)], np.sort(y)
        case "opposite signs in the sample":
            X[inside] *= -3
        case "the sample is separated":
            X[inside, 0] = np.abs(X[inside, 0]) * (2 * y[inside] - 1)
        case "a dummy that the sample misses":
            X[:, 0] = ~inside & (rng.random(M) < 0.002)
        case "a column that is tiny in the sample":
            X[inside, 0] *= 1e-6
        case "a column that is huge in the sample":
            X[inside, 0] *= 1e3
        case "an outlier in the sample":
            X[np.flatnonzero(inside)[0]] *= 1e3
        case "heavy tails":
            X *= np.exp(2 * rng.normal(size=X.shape))
        case "all the weight elsewhere":
            weights = np.where(~inside & (rng.random(M) < 0.005), 1e5, 1.0)
        case "a cubic in the year":
            X[:, :3] = np.round(2005 + 5 * X[:, :1]) ** [1, 2, 3]
        case "a latitude and a longitude":
            X[:, :2] = [44.97, -93.27] + X[:, :2] / 400
        case "a strong signal":
            y = (rng.logistic(size=M) < 40 * X[:, 0]).astype(float)
    return X, y, weights


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "kind",
    [
        "ordinary",
        "rare events",
        "sorted by label",
        "opposite signs in the sample",
        "the sample is separated",
        "a dummy that the sample misses",
        "a column that is tiny in the sample",
        "a column that is huge in the sample",
        "an outlier in the sample",
        "heavy tails",
        "all the weight elsewhere",
        "a cubic in the year",
        "a latitude and a longitude",
        "a strong signal",
    ],
)
def test_matches_plain_newton(kind, seed, sampled):
    X, y, weights = unrepresentative(kind, seed, sampled)
    assert_matches_plain_newton(X, y, weights=weights)


def wide(kind, seed):
    """Too few rows for each column for the subsample to be fitted."""
    X, y = simulate(seed, 5000, 100)
    rng, options = np.random.default_rng(seed), {}
    match kind:
        case "raw units":
            X = (X + 5) * 10 ** rng.uniform(-3, 3, 100)
        case "a far offset":
            X += 1e7
        case "two columns alike":
            X[:, 1] = X[:, 0] + X[:, 1] / 3
        case "a common factor":
            X += 2 * rng.normal(size=(5000, 1))
        case "no intercept":
            options = {"intercept": False}
        case "heavy tails, a strong signal and a penalty":
            X /= np.sqrt(rng.chisquare(3, (5000, 1)) / 3)
            y, options = rng.logistic(size=5000) < X.sum(axis=1) / 2, {"l2": 3}
        case "uneven weights and a penalty":
            options = {"weights": np.ceil(rng.lognormal(4, 1.5, 5000)), "l2": 500}
    return X, y, options


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "kind",
    [
        "ordinary",
        "raw units",
        "a far offset",
        "two columns alike",
        "a common factor",
        "no intercept",
        "heavy tails, a strong signal and a penalty",
        "uneven weights and a penalty",
    ],
)
def test_wide_data_match_plain_newton(kind, seed):
    X, y, options = wide(kind, seed)
    assert_matches_plain_newton(X, y, **options)


def test_a_wide_subsample_undoes_correlations():
    X, y, _ = wide("a common factor", 0)
    X[:, 1::2] += 100 * X[:, ::2]
    assert lib.fit(X, y, covariance=False).steps <= 12


@pytest.mark.parametrize("in_sample", [True, False])
def test_a_wide_subsample_does_not_vouch_for_faulty_data(in_sample, sampled):
    X, y, _ = wide("ordinary", 0)
    few = np.flatnonzero((sampled(X, y) == in_sample) & (y == 0))
    for count in (1, 2, 30):
        X[:, 5] = np.isin(np.arange(len(y)), few[:count])
        with pytest.raises(lib.SeparationError, match="column 5"):
            lib.fit(X, y, covariance=False)
    X[:, 5] = X[:, 6] / 3 + X[:, 7]
    with pytest.raises(lib.CollinearityError):
        lib.fit(X, y, covariance=False)


@pytest.mark.parametrize("covariance", [True, False])
@pytest.mark.parametrize("in_sample", [True, False])
def test_faults_in_a_few_rows_are_found(covariance, in_sample, sampled):
    X, y = simulate(1, M, 6)
    few = np.flatnonzero((sampled(X, y) == in_sample) & (y == 0))[:3]
    X[:, 5] = np.isin(np.arange(M), few)
    with pytest.raises(lib.SeparationError, match="column 5"):
        lib.fit(X, y, covariance=covariance)
    X, y = simulate(1, M, 6)
    for value in (np.nan, np.inf, -np.inf):
        X[few[0], 2] = value
        with pytest.raises(lib.DataError, match=f"column 2, at row {few[0]}"):
            lib.fit(X, y, covariance=covariance)


@pytest.mark.parametrize(("m", "n"), [(150, 3), (M, 5), (3000, 80)])
@pytest.mark.parametrize("seed", range(3))
def test_invariances(m, n, seed):
    X, y = simulate(seed, m, n)
    rng, model = np.random.default_rng(seed), lib.fit(X, y)
    order, units = rng.permutation(m), 10.0 ** rng.integers(-9, 10, n)
    assert_close(lib.fit(X[order], y[order]), model.params, model.stderr, 2e-5)
    assert_close(lib.fit(X, 1 - y), -model.params, model.stderr, 2e-5)
    per_unit = np.r_[1 / units, 1]
    assert_close(
        lib.fit(X * units, y), model.params * per_unit, model.stderr * per_unit, 2e-5
    )
    assert_allclose(lib.fit(X + 1e6, y).coef, model.coef, atol=1e-6)

    counts = rng.integers(0, 4, m)
    repeated = lib.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_close(lib.fit(X, y, weights=counts), repeated.params, repeated.stderr, 2e-5)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_memory_map_is_neither_changed_nor_copied(tmp_path, offset):
    X, y = simulate(0, 300_000, 20)
    np.save(tmp_path / "X.npy", X + offset)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    model = lib.fit(mapped, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_allclose(model.coef, lib.fit(X, y).coef, atol=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
def test_too_wide_for_a_hessian(intercept):
    X, y = simulate(0, 40, 5200)
    X += 0.5
    model = lib.fit(X, y, l2=30, method="lbfgs", covariance=False, intercept=intercept)
    theirs = scikit(30, "newton-cg", 1e-10, fit_intercept=intercept)
    assert_allclose(model.coef, theirs.fit(X, y).coef_[0], atol=1e-7)
    assert_allclose(model.log_odds(X), theirs.decision_function(X), atol=1e-4)


def test_concurrent_fits_agree_and_give_the_threads_back():
    X, y = simulate(0, 70_000, 8)
    before = threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: lib.fit(X, y), range(3)))
    assert threadpool_info() == before
    for model in models:
        assert_allclose(model.params, models[0].params, rtol=1e-12)
