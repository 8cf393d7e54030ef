"""An array of mostly zeros is fitted as a sparse matrix, and nothing else changes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lib
from lib.design import Dense, Sparse, compressed, sparse
from tests.design.test_designs import peak_memory
from tests.fitting.truth import assert_close


def dummies(m, levels, seed=0):
    """Return a number beside a category's dummies, and a latent score."""
    rng = np.random.default_rng(seed)
    g = rng.integers(0, levels, m)
    X = np.c_[rng.normal(size=m), g[:, None] == np.arange(1, levels)]
    return X, X @ rng.normal(size=levels) / 2 + rng.logistic(size=m)


@pytest.fixture(scope="module")
def large():
    return dummies(70_000, 61)


@pytest.mark.parametrize(
    "stored",
    [np.array, np.asfortranarray, np.float32, np.int64, lambda X: X[::-1, ::-1]],
)
def test_every_entry_is_kept(large, stored):
    X = stored(large[0])
    X[:3] = X[-9000:] = 0  # a whole block has no entry
    design = compressed(Dense(X, intercept=False))
    assert isinstance(design, Sparse)
    assert_array_equal(design.matrix().toarray(), X)


def test_an_array_stays_if_it_is_small_or_full_or_would_grow_or_is_on_disk(
    large, tmp_path
):
    X = large[0]
    np.save(tmp_path / "X.npy", X)
    mapped = np.asarray(np.load(tmp_path / "X.npy", mmap_mode="r")[1:])
    for other in X[:9000], X + 1, X != 0, mapped:
        assert compressed(design := Dense(other)) is design


def test_a_missing_value_is_found(large):
    X, score = large[0].copy(), large[1]
    X[65_432, 17] = np.nan
    with pytest.raises(lib.DataError, match="column 17, at row 65432"):
        lib.fit(X, score > 0)


@pytest.mark.parametrize(
    ("fit", "cuts", "options"),
    [
        (lib.fit, [0], {}),
        (lib.fit, [0], {"link": "probit", "weights": np.arange(3000) % 3}),
        (lib.fit, [0], {"cluster": np.arange(3000) // 5, "intercept": False}),
        (lib.fit, [0], {"strata": np.arange(3000) // 4}),
        (lib.fit, [0], {"firth": True}),
        (lib.fit, [0], {"l1": 2}),
        (lib.fit_softmax, [-1, 1], {"l2": 1}),
        (lib.fit_ordinal, [-1, 1], {}),
    ],
)
def test_each_kind_of_fit_is_the_same(monkeypatch, fit, cuts, options):
    X, score = dummies(3000, 35)
    y = np.digitize(score, cuts)
    truth = fit(X, y, **options)
    monkeypatch.setattr(sparse, "COMPRESSED_WORK", 0)
    assert isinstance(compressed(Dense(X)), Sparse)
    model = fit(X, y, **options)
    assert_allclose(model.params, truth.params, atol=1e-7)
    assert model.specification == truth.specification
    if not model.l1:
        assert_close(model, truth.params, truth.stderr, 2e-5)


def test_the_copy_is_small_beside_the_array():
    X, score = dummies(400_000, 32)  # about the fullest that is copied
    assert isinstance(compressed(Dense(X)), Sparse)
    assert peak_memory(lambda: lib.fit(X, score > 0))[1] < X.nbytes / 2
