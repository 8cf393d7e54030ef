"""Each stage of a fit by itself. In a whole fit the last would hide their faults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from lib.arrays import EPSILON
from lib.fitting import approach, precondition, subsample
from lib.fitting.certify import Tolerance, certify
from lib.fitting.driver import estimate
from lib.fitting.plan import MEAN_LOSS, plan
from lib.fitting.problem import Problem
from lib.fitting.start import null_information
from lib.objectives import LogisticCost
from lib.solvers import Point


def problem(m, n, seed=0, origin=0.0, shift=0.0, strength=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n)) @ np.triu(np.ones((n, n)))
    y = rng.random(m) < expit(X @ rng.normal(size=n) / n + shift)
    return Problem(LogisticCost(X + origin, y), range(n), strength)


@pytest.mark.parametrize("strength", [0, 0.3])
def test_a_sound_problem_keeps_its_coordinates(strength):
    same, factor = precondition.precondition(problem(200, 3, strength=strength))
    assert same.coordinates.T is None
    assert_allclose(factor.T @ null_information(same) @ factor, np.eye(4), atol=1e-12)


@pytest.mark.parametrize(("origin", "covariance"), [(1e4, True), (1e6, False)])
def test_standard_errors_need_whitening_sooner(origin, covariance):
    near, far = (problem(200, 3, origin=o) for o in (origin / 100, origin))
    assert precondition.precondition(near, covariance)[0].coordinates.T is None
    assert precondition.precondition(far, covariance)[0].coordinates.T is not None


@pytest.mark.parametrize("strength", [0, 0.3])
def test_whitening_makes_the_hessian_the_identity(strength):
    far = problem(200, 3, origin=1e6, strength=strength)
    white, _ = precondition.precondition(far)
    X = far.original.design.X
    assert_allclose(white.coordinates.centre, [*X.mean(axis=0), 0], rtol=1e-15)
    assert_allclose(white.hessian(np.zeros(4)), np.eye(4), atol=1e-9)
    assert white.coordinates.precision is float
    assert EPSILON < white.coordinates.rounding.min() < 20 * EPSILON

    psi = np.array([0.5, -1, 0.3, 0.2])
    again, moved = precondition.refocused(white, psi)
    assert_allclose(again.hessian(moved), np.eye(4), atol=1e-9)
    assert again.value_and_gradient(moved)[0] == pytest.approx(
        white.value_and_gradient(psi)[0]
    )


@pytest.mark.parametrize(("origin", "refocuses"), [(0, False), (1e4, True)])
def test_only_a_blurred_hessian_is_refocused(origin, refocuses):
    other, *_ = precondition.focused(problem(200, 3, origin=origin), np.zeros(4))
    assert (other.coordinates.T is not None) == refocuses


def test_a_certificate_is_the_newton_step_and_its_largest_shift():
    small, theta = problem(50, 2), np.array([0.2, -0.1, 0.4])
    point = Point(theta, *small.value_and_gradient(theta))
    found, d = (
        certify(small, point),
        -np.linalg.solve(small.hessian(theta), point.gradient),
    )
    assert_allclose(found.step, d)
    assert found.decrement == pytest.approx(-point.gradient @ d / 2)
    assert found.shift == pytest.approx(np.abs(small.original.design.times(d)).max())
    exact = found.decrement, found.shift, found.error, found.decrement * found.shift / 3
    assert found.meets(Tolerance(*(1.01 * np.array(exact))))
    for tighter in np.eye(4):
        assert not found.meets(Tolerance(*((1.01 - 0.02 * tighter) * exact)))


@pytest.mark.parametrize(("count", "among"), [(7, 7), (10, 1000), (33, 100)])
def test_one_row_is_drawn_from_each_stretch(count, among):
    rows, edges = subsample._spread(count, among), np.arange(count + 1) * among // count
    assert (edges[:-1] <= rows).all()
    assert (rows < edges[1:]).all()


def test_no_pattern_of_rows_falls_into_step_with_the_sample():
    places = np.bincount(subsample._spread(1000, 10_000) % 10)
    assert 95 <= places.min() <= places.max() <= 105


@pytest.mark.parametrize("shift", [0, -1.1, -4])
def test_a_subsample_stands_for_all_the_rows(shift):
    whole = problem(30_000, 3, shift=shift).original
    part, _ = subsample.subsample(whole, 1500)
    shares = part.totals() / part.total_weight
    assert_allclose(shares, whole.totals() / whole.m, rtol=0.08)
    rare = whole.y.mean() < subsample.RARE_CLASS
    assert rare == (shift == -4)
    assert part.y.sum() == (501 if rare else pytest.approx(1500 * whole.y.mean(), 0.1))


def test_every_row_with_a_rare_feature_is_taken():
    whole = problem(30_000, 3).original
    whole.design.X[:, 0] = np.arange(30_000) % 300 == 0
    part, largest = subsample.subsample(whole, 1500)
    assert part.weights[part.design.X[:, 0] == 1].tolist() == [1] * 100
    assert part.weights.sum() == pytest.approx(30_000, rel=0.01)
    assert largest == 20


@pytest.mark.parametrize(
    ("m", "n", "shift"), [(40_000, 8, 0), (60_000, 8, -3), (5000, 80, 0)]
)
def test_the_subsample_leads_to_the_least_cost_in_a_few_passes(m, n, shift):
    large = problem(m, n, shift=shift)
    near = approach.approach(large, plan(large, "auto", None, False))
    least = estimate(large, plan(large, "newton", None, True)).loss
    assert near.steps <= (4 if n == 8 else 10)
    assert (
        near.problem.value_and_gradient(near.estimate.psi)[0] - least < MEAN_LOSS / 20
    )
    assert near.estimate.loss == pytest.approx(least, abs=MEAN_LOSS / 10)


def steps_taken(slopes):
    stop, one = approach.WhileQuick(0.7e-9, weight=100, patience=8), np.ones(1)
    verdicts = (stop.is_met(Point(one, 0, -one), one * slope) for slope in slopes)
    return next(k for k, met in enumerate(verdicts) if met)


@pytest.mark.parametrize(("rate", "steps"), [(0.01, 5), (0.1, 9), (0.5, 3)])
def test_the_passes_stop_when_done_or_when_newton_would_be_sooner(rate, steps):
    assert steps_taken(rate ** np.arange(99)) == steps


def test_one_unsteady_step_lowers_the_aim_by_the_sampling_weight():
    assert steps_taken([1, 0.4, *0.1 ** np.arange(3, 20)]) == 8
    assert steps_taken([1, 0.6, *0.1 ** np.arange(3, 20)]) == 10
    assert steps_taken([1, 0.6, 0.5, *0.1 ** np.arange(4, 20)]) == 10


def test_a_pilot_takes_the_step_that_it_has_paid_for():
    pilot = problem(2000, 3)
    best = estimate(pilot, plan(pilot, "newton", None, True)).psi
    psi, _ = approach._fit_roughly(pilot, best + 0.01, pilot)
    assert np.abs(psi - best).max() < 1e-3
