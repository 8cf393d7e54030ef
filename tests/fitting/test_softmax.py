"""Softmax regression against R, statsmodels, scikit-learn and a linear program."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special

import lib
from lib.fitting.plan import GRADIENT_METHODS, METHODS
from lib.objectives import (
    SoftmaxCost,
    central_differences,
    softmax,
    softmax_loss_and_slope,
)
from lib.teaching import data
from tests.fitting.truth import assert_close, reference, simulate
from tests.scikit import scikit

X, y, answers = reference("anes96_multinomial")


def test_the_cost_and_its_derivatives():
    rng = np.random.default_rng(0)
    rows, labels, weights = (
        rng.normal(size=(9, 2)),
        np.arange(9) % 4,
        rng.uniform(1, 3, 9),
    )
    cost, theta = SoftmaxCost(rows, labels, weights), rng.normal(size=9)
    z = np.c_[np.zeros(9), np.c_[rows, np.ones(9)] @ theta.reshape(3, 3).T]
    losses = special.logsumexp(z, axis=1) - z[np.arange(9), labels]
    assert_allclose(cost.value(theta), np.average(losses, weights=weights))
    assert_allclose(
        cost.gradient(theta), central_differences(cost.value, theta), atol=1e-9
    )
    assert_allclose(
        cost.hessian(theta), central_differences(cost.gradient, theta), atol=1e-9
    )
    p = special.softmax(z, axis=1)
    assert_allclose(cost.per_row(theta, cost.family.curvature), (1 - (p**2).sum(1)) / 2)


def test_extreme_scores_keep_their_digits():
    z = np.array([[0.0, 0.0], [1000, 1000], [900, 900]])
    loss, slope = softmax_loss_and_slope(z, np.array([1, 0]))
    assert_allclose(softmax(z), special.softmax(z, axis=0))
    assert_allclose(loss, [np.exp(-100), 1000])
    assert_allclose(slope.T, [[0, -np.exp(-100), np.exp(-100)], [-1, 1, np.exp(-100)]])


@pytest.mark.parametrize("method", METHODS)
def test_gives_the_values_of_r(method):
    model = lib.fit_softmax(X, y, method=method)
    rtol = 1e-4 if method in GRADIENT_METHODS else 1e-8
    assert_allclose(model.params, answers["params"], rtol=rtol)
    assert_allclose(model.log_likelihood, answers["log_likelihood"], rtol=rtol)


def test_inference_agrees_with_statsmodels():
    model, theirs = lib.fit_softmax(X, y), sm.MNLogit(y, X.assign(one=1.0)).fit(disp=0)
    assert_allclose(model.stderr, theirs.bse.T, rtol=1e-7)
    assert_allclose(
        model.summary().table.p, theirs.pvalues.to_numpy().T.ravel(), rtol=1e-6
    )
    assert_allclose(model.predict_proba(X), theirs.predict(), rtol=1e-7)
    assert_array_equal(model.predict(X), theirs.predict().argmax(axis=1))
    assert_allclose(model.aic, theirs.aic)
    test = lib.likelihood_ratio_test(lib.fit_softmax(X[[]], y), model)
    assert_allclose(test, [theirs.llr, 30, theirs.llr_pvalue], rtol=1e-5)


def test_two_classes_give_back_the_sigmoid():
    rows, labels = simulate(0)
    for l2 in (0, 3):
        ours = lib.fit_softmax(rows, labels, l2=2 * l2)
        assert_allclose(ours.params[0], lib.fit(rows, labels, l2=l2).params)


@pytest.mark.parametrize("baseline", [None, "Gentoo"])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_penalty_fits_the_separated_penguins_as_scikit_learn_does(
    baseline, intercept
):
    birds = data.penguins()
    sizes, weights = birds[["bill_length_mm", "bill_depth_mm"]], 1 + birds.index % 3
    theirs = scikit(2, fit_intercept=intercept)
    theirs.fit(sizes, birds.species, weights)
    model = lib.fit_softmax(
        sizes,
        birds.species,
        l2=2,
        baseline=baseline,
        weights=weights,
        intercept=intercept,
    )
    assert model.classes[0] == (baseline or "Adelie")
    ours = model.predict_proba(sizes)[:, np.argsort(model.classes)]
    assert_allclose(ours, theirs.predict_proba(sizes), atol=1e-8)


def test_refusals():
    birds = data.penguins()
    with pytest.raises(lib.SeparationError, match="'bill_depth_mm' and 'body_mass_g'"):
        lib.fit_softmax(birds[["bill_depth_mm", "body_mass_g"]], birds.species)
    angles = np.linspace(
        0.01, 6.27, 60
    )  # wedges: no one class can be cut off by a line
    radii = np.tile([0.01, 1, 5], 20)
    with pytest.raises(lib.SeparationError):
        lib.fit_softmax(
            radii[:, None] * np.c_[np.cos(angles), np.sin(angles)], angles // 2.1
        )
    with pytest.raises(lib.CollinearityError, match="'months'"):
        lib.fit_softmax(X.assign(months=12 * X.age), y)
    for arguments, message in [
        ({"y": np.arange(944)}, "limit is 100"),
        ({"y": y.replace({0: "a", 1: "A "})}, "letter case"),
        ({"baseline": 9}, "baseline=9"),
        ({"X": X.assign(age=np.nan)}, "column 'age'"),
    ]:
        with pytest.raises(lib.DataError, match=message):
            lib.fit_softmax(**{"X": X, "y": y, **arguments})


@pytest.mark.parametrize("seed", range(60))
def test_existence_against_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-3, 4, (14, 2)).astype(float)
    labels = (rows @ [[2, -1, -1], [0, 2, -2]] + rng.integers(0, 9, (14, 3))).argmax(
        axis=1
    )
    labels[:3], rows[:3] = [0, 1, 2], [[1, 0], [-1, 1], [-1, -1]]
    unit = np.eye(3)[:, 1:]
    A = np.array(
        [
            np.kron(unit[c] - unit[k], [*x, 1])
            for x, c in zip(rows, labels, strict=True)
            for k in range(3)
        ]
    )
    separated = (
        optimize.linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun
        < -1e-6
    )
    try:
        outcome = lib.fit_softmax(rows + 1000 * (seed % 2), labels)
    except ValueError as error:
        outcome = error
    assert type(outcome) is (lib.SeparationError if separated else lib.SoftmaxModel)


@pytest.mark.parametrize("rare", [0, 12])
def test_the_fast_path_matches_plain_newton(rare):
    rng = np.random.default_rng(rare)
    rows = rng.normal(size=(30_000, 4))
    labels = (rows @ rng.normal(size=(4, 3)) + rng.gumbel(size=(30_000, 3))).argmax(
        axis=1
    )
    labels[:rare] = 3
    plain = lib.fit_softmax(rows, labels, method="newton")
    assert_close(lib.fit_softmax(rows, labels), plain.params, plain.stderr, 2e-5)
    quick = lib.fit_softmax(rows, labels, covariance=False)
    assert_allclose(quick.log_likelihood, plain.log_likelihood, atol=3e-5, rtol=0)


@pytest.mark.parametrize("labels", [[1, 0], np.uint64([1, 0]), np.int8([1, 0])])
def test_the_loss_takes_labels_of_any_whole_type(labels):
    z = np.log([[1.0, 2.0], [1.0, 3.0], [2.0, 5.0]])
    loss, _ = softmax_loss_and_slope(z, labels)
    np.testing.assert_allclose(loss, np.log([4, 5]))
