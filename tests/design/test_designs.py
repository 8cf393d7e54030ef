"""Every kind of design gives the products of the plain matrix, and so the same fit."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

import lib
from lib.design import Categorical, Dense, Sparse
from tests.fitting.truth import assert_close
from tests.scikit import scikit


def made(kind, intercept, m):
    """Return a design, and its X̂ written out by hand."""
    rng = np.random.default_rng(m)
    numbers, cells = rng.normal(size=(m, 2)), rng.integers(0, 7, m)
    table = rng.normal(size=(7, 40)) * (rng.random((7, 40)) < 0.04)
    X = np.c_[table[cells, :3], numbers, table[cells, 3:]]
    positions = np.r_[3, 4, [42] * intercept, 0:3, 5:42].astype(int)
    design = {
        "dense": lambda: Dense(X, intercept),
        "sparse": lambda: Sparse(sparse.coo_matrix(X), intercept),
        "categorical": lambda: Categorical(
            Dense(numbers, intercept), Sparse(table, False), cells, positions
        ),
    }[kind]()
    return design, np.c_[X, np.ones((m, int(intercept)))]


@pytest.mark.parametrize("m", [5, 300, 70_000])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", ["dense", "sparse", "categorical"])
def test_the_products_are_those_of_the_matrix(kind, intercept, m):
    (design, X_hat), rng = made(kind, intercept, m), np.random.default_rng(0)
    theta, r, v = (
        rng.normal(size=(design.width, 3)),
        rng.normal(size=(m, 3)),
        rng.random(m),
    )
    some, G = rng.integers(0, m, 4), X_hat.T * v @ X_hat
    R, moved = design.triangle(v), np.roll(G, intercept, axis=(0, 1))
    for ours, truth in [
        (design @ theta, X_hat @ theta),
        (design @ theta[:, 0], X_hat @ theta[:, 0]),
        (design.column_sums(r), X_hat.T @ r),
        (design.sum(lambda b, rows: b.gram(v[rows])), G),
        (design.sum(lambda b, _: b.gram()), X_hat.T @ X_hat),
        (design.rows(some).entrywise(np.square).times(theta), X_hat[some] ** 2 @ theta),
        (design.row_variances(theta), ((X_hat @ theta) ** 2).sum(axis=1)),
        (design.matrix() @ theta, X_hat @ theta),
        (design.dense().matrix(), X_hat),
        (R.T @ R, moved),
    ]:
        assert_allclose(ours, truth, atol=1e-8)


def people(m, levels, seed=0):
    rng = np.random.default_rng(seed)
    g, x = rng.integers(0, levels, m), rng.normal(size=m)
    y = rng.random(m) < expit(x + rng.normal(size=levels)[g] / 3)
    year = rng.integers(1990, 2020, m)
    return pd.DataFrame({"y": y, "x": x, "g": g, "h": g // 5, "year": year})


@pytest.mark.parametrize(
    "terms",
    [
        "x + C(g)",
        "x * C(g)",
        "C(g, Sum) + x - 1",
        "C(g) + year + I(year**2) + I(year**3)",
        "C(g) + I(1.7e9 + h + x / 1000)",
    ],
)
def test_coded_categories_fit_as_their_dummies_do(terms):
    frame = people(12_000, 30)
    model = lib.fit_formula(f"y ~ {terms}", frame)
    design = model.specification.read(frame, {}).features.design
    assert isinstance(design, Categorical)
    X = design.matrix().toarray()[:, : model.feature_count]
    truth = lib.fit(X, frame.y, intercept=design.intercept, method="newton")
    assert_close(model, truth.params, truth.stderr, 2e-5)
    assert_allclose(model.predict_interval(frame), truth.predict_interval(X), 1e-4)


def peak_memory(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_thousand_levels_are_never_written_out():
    frame = people(73_000, 1120)
    model, peak = peak_memory(lambda: lib.fit_formula("y ~ x + C(g)", frame))
    assert peak < 73_000 * 1120 * 8 / 4
    residuals = frame.y - model.predict_proba(frame)
    assert_allclose(residuals.groupby(frame.g).sum(), 0, atol=1e-6)
    assert_allclose(residuals @ frame.x, 0, atol=1e-5)


def test_faults_among_many_levels_are_named():
    frame = people(20_000, 200)
    with pytest.raises(lib.CollinearityError, match="'h' is a linear function"):
        lib.fit_formula("y ~ C(g) + h", frame)
    frame.loc[frame.g == 0, "y"] = False
    with pytest.raises(lib.SeparationError, match=r"the level 0 of 'C\(g\)'"):
        lib.fit_formula("y ~ x + C(g)", frame)


def test_a_formula_past_the_limit_is_refused_before_it_is_built():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(20_000, 101))
    ).add_prefix("x")

    def refused(formula):
        with pytest.raises(lib.DataError, match="limit"):
            lib.fit_formula(formula, frame)

    for formula in "x0 > 0 ~ .**2", "x0 > 0 ~ .**5":
        assert peak_memory(lambda f=formula: refused(f))[1] < 20_000 * 5000 * 8 / 4


@pytest.mark.parametrize(
    "form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_sparse_input_fits_as_dense_does(form, classes):
    rng = np.random.default_rng(classes)
    X = rng.integers(1, 5, (15_000, 40)) * (rng.random((15_000, 40)) < 0.05)
    y = (X[:, :classes] + rng.gumbel(size=(15_000, classes))).argmax(axis=1)
    fit = lib.fit if classes == 2 else lib.fit_softmax
    model, truth = fit(form(X), y), fit(X, y, method="newton")
    assert_close(model, truth.params, truth.stderr, 2e-5)
    assert_allclose(model.predict_proba(form(X)), truth.predict_proba(X), 1e-6)
    assert_allclose(
        lib.marginal_effects(model, form(X)), lib.marginal_effects(truth, X), 1e-3, 1e-9
    )
    with pytest.raises(lib.CollinearityError, match="Drop column 40"):
        fit(form(np.c_[X, X[:, 3] - X[:, 5]]), y)
    with pytest.raises(lib.SeparationError, match="column 40"):
        fit(form(np.c_[X, (y == 1) & (X[:, 9] > 3)]), y)


def test_whitening_a_year_leaves_sparse_dummies_sparse():
    frame = people(30_000, 300)
    dummies = sparse.csr_array(pd.get_dummies(frame.g, drop_first=True, dtype=float))
    X = sparse.hstack([dummies, frame[["year"]].to_numpy() ** [1, 2]])
    model = lib.fit(X, frame.y)
    truth = lib.fit_formula("y ~ C(g) + poly(year, 2)", frame)
    assert_allclose(model.predict_interval(X), truth.predict_interval(frame), 1e-4)
    assert not model.coordinates.centre[:299].any()


def test_an_entry_that_is_stored_in_parts_is_their_sum():
    X = sparse.csr_array(([1.0] * 8, [0] * 8, [0, 2, 4, 6, 8, 8, 8, 8, 8]), (8, 1))
    y = [1, 1, 1, 0, 0, 0, 0, 1]
    assert_allclose(*(lib.marginal_effects(lib.fit(A, y), A) for A in (X, X.toarray())))


def test_the_callers_sparse_matrix_is_left_as_it_was():
    rng = np.random.default_rng(0)
    entries = rng.normal(size=900), rng.integers(0, 4, 900), np.arange(0, 901, 3)
    X = sparse.csr_array(tuple(map(np.copy, entries)))  # unsorted, and with repeats
    y = rng.random(300) < 0.5
    model = lib.fit(X, y, covariance="robust")
    assert_allclose(model.stderr, lib.fit(X.toarray(), y, covariance="robust").stderr)
    assert all(map(np.array_equal, entries, (X.data, X.indices, X.indptr)))


@pytest.mark.parametrize("classes", [2, 3])
def test_fifty_thousand_sparse_columns(classes):
    rng = np.random.default_rng(0)
    X = sparse.random_array(
        (3000, 50_000), density=5e-4, format="csr", random_state=rng
    )
    y = (X @ rng.normal(size=(50_000, classes))).argmax(axis=1)
    classifier = lib.sklearn.LogitClassifier(l2=1)
    ours, peak = peak_memory(lambda: classifier.fit(X, y).predict_proba(X))
    assert peak < 3000 * 50_000 * 8 / 20
    assert_allclose(
        ours, scikit(1, "newton-cg", 1e-10).fit(X, y).predict_proba(X), atol=1e-4
    )


def test_wide_counts_in_raw_units():
    rng = np.random.default_rng(0)
    X = rng.poisson(rng.lognormal(3, 2, 5200) * rng.lognormal(0, 0.4, (60, 1)))
    y, (U, lengths, _) = rng.integers(0, 2, 60), np.linalg.svd(X - X.mean(0), False)
    truth = lib.fit(U * lengths, y, l2=1).predict_proba(U * lengths)
    assert_allclose(
        lib.fit(X, y, l2=1, covariance=False).predict_proba(X), truth, atol=1e-4
    )
