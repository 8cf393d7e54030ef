"""The loop, gradient descent and Newton's method."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.linalg import sqrtm

from lib import solvers
from lib.objectives import LogisticCost, SymbolicObjective
from lib.solvers import Reason
from lib.teaching import data
from tests.fitting.truth import R_FITS, simulate
from tests.solvers.quadratic import Quadratic

x, u = sp.symbols("x u", real=True)
bowl = Quadratic()


def test_fixed_steps_follow_the_closed_form():
    run = solvers.gradient_descent(bowl, bowl.start, alpha=0.03, max_iter=9)
    shrink = np.linalg.matrix_power(np.eye(5) - 0.03 * bowl.H, 9)
    assert_allclose(run.theta, bowl.minimum + shrink @ (bowl.start - bowl.minimum))
    assert (run.reason, run.steps, run.evaluations) == (Reason.MAX_ITER, 9, 10)
    gradients = (run.path - bowl.minimum) @ bowl.H
    assert_allclose(run.gradient_norms, np.linalg.norm(gradients, axis=1))


def test_gradient_norms_in_one_dimension_are_positive():
    run = solvers.gradient_descent(
        SymbolicObjective(x**2, [x]), [-1], alpha=0.25, max_iter=2
    )
    assert_allclose(run.gradient_norms, [2, 1, 0.5])


def test_momentum_is_the_heavy_ball():
    path = solvers.gradient_descent(bowl, bowl.start, alpha=0.02, momentum=0.6).path
    gradients = (path[1:-1] - bowl.minimum) @ bowl.H
    moves = np.diff(path, axis=0)
    assert_allclose(moves[1:], 0.6 * moves[:-1] - 0.02 * gradients, atol=1e-13)
    assert_allclose(path[-1], bowl.minimum, atol=1e-7)


def test_a_long_step_diverges_without_raising():
    run = solvers.gradient_descent(bowl, bowl.start, alpha=1.0)
    assert run.reason is Reason.DIVERGED
    assert np.isfinite(run.values).all()


@pytest.mark.parametrize("c1", [0.1, 0.4])
def test_backtracking_takes_the_longest_halving_that_gains_enough(c1):
    rules = (
        solvers.SteepestDescent(),
        solvers.Backtracking(c1=c1),
        solvers.SmallGradient(1e-4),
    )
    run = solvers.minimise(bowl, bowl.start, *rules)
    for point, alpha in zip(run.points, run.alphas, strict=False):
        g = point.gradient
        longest = 2 * (1 - c1) * (g @ g) / (g @ bowl.H @ g)
        assert alpha == min(1, 2 ** np.floor(np.log2(longest)))


def test_line_searches_work_on_when_values_stop_changing():
    raised = SymbolicObjective(1e6 + 3 * (x - 1) ** 2 + (u + x) ** 2, [x, u])
    for solve in (solvers.gradient_descent, solvers.quasi_newton):
        assert_allclose(
            solve(raised, [0, 0], tolerance=1e-11).theta, [1, -1], atol=1e-10
        )


def test_line_searches_retreat_from_outside_the_domain():
    barrier = SymbolicObjective(20 * x - sp.log(x), [x])
    for solve in (solvers.gradient_descent, solvers.newton, solvers.quasi_newton):
        assert_allclose(solve(barrier, [0.9]).theta, 0.05, rtol=1e-6)
    with pytest.raises(FloatingPointError, match="Start elsewhere"):
        solvers.newton(barrier, [-1])


def test_one_batch_is_gradient_descent_and_many_converge_with_decay():
    cost, zero = LogisticCost(*simulate(0)), np.zeros(4)
    whole = solvers.minibatch_descent(
        cost, zero, alpha=1, batch_size=200, epochs=5, decay=0.5
    )
    for k, point in enumerate(whole.points[:-1]):
        assert_allclose(whole.path[k + 1], point.theta - point.gradient / (1 + k / 2))
    noisy = solvers.minibatch_descent(
        cost, zero, alpha=1, batch_size=16, epochs=60, decay=1
    )
    assert_allclose(noisy.theta, solvers.newton(cost, zero).theta, atol=0.02)
    with pytest.raises(TypeError, match="mean over examples"):
        solvers.minibatch_descent(bowl, bowl.start, alpha=1, batch_size=2, epochs=1)


@pytest.mark.parametrize(
    "rule", [solvers.Newton, solvers.DownhillNewton, solvers.FrozenNewton]
)
def test_newton_solves_a_quadratic_in_one_step(rule):
    run = solvers.minimise(
        bowl, bowl.start, rule(), solvers.FixedStep(), solvers.SmallDecrement()
    )
    assert run.converged
    assert_allclose(run.path[1:], [bowl.minimum])


@pytest.mark.parametrize("damped", [True, False])
def test_newton_reaches_the_estimate_of_r(damped):
    launches = data.challenger()
    cost = LogisticCost(launches.temperature, launches.fail)
    run = solvers.newton(cost, [0, 0], damped=damped, tolerance=1e-24)
    assert_allclose(run.theta, R_FITS["challenger"]["params"], rtol=1e-10)


def test_where_the_hessian_is_indefinite_its_eigenvalues_lose_their_signs():
    dome = Quadratic()
    dome.H = dome.H - 3 * np.eye(5)
    here = solvers.Point(dome.start, *dome.value_and_gradient(dome.start))
    d = next(solvers.DownhillNewton().directions(dome, [here]))
    assert_allclose(sqrtm(dome.H @ dome.H) @ d, -here.gradient)


@pytest.mark.parametrize("height", [0, 1e15])  # the second leaves only the slopes
def test_armijos_condition_holds_up_to_its_edge(height):
    def point(theta):
        return solvers.Point(
            np.array([theta]), height + theta**2, np.array([2 * theta])
        )

    # From 3 along d = −5, with c1 = 0.3, the edge is at α = 2(1 − c1)·3/5 = 0.84.
    for alpha, passes in ((0.83, True), (0.85, False)):
        ends = point(3.0), point(3.0 - 5 * alpha)
        assert solvers.decreases_enough(*ends, np.array([-5.0]), alpha, 0.3) == passes


def test_damped_newton_leaves_a_saddle():
    saddle = SymbolicObjective(
        (x + u) ** 2 + (x - u) ** 4 / 4 - (x - u) ** 2 / 2, [x, u]
    )
    run = solvers.newton(saddle, [0.3, 0.1])
    # Along x − u the slope is −0.192 and the curvature −0.88; x + u goes straight to 0.
    assert_allclose(run.path[1], np.array([1, -1]) * (0.2 + 0.192 / 0.88) / 2)
    assert_allclose(run.theta, [0.5, -0.5], atol=1e-7)


@pytest.mark.parametrize("rule", [solvers.Newton, solvers.FrozenNewton])
def test_a_singular_hessian_is_a_reason_to_stop(rule):
    trough = SymbolicObjective(x**2 + u, [x, u])
    run = solvers.minimise(
        trough, [1, 1], rule(), solvers.FixedStep(), solvers.SmallGradient()
    )
    assert run.reason is Reason.SINGULAR


def test_a_hessian_that_overflows_is_a_reason_to_stop():
    cost = LogisticCost(np.eye(3), [0, 1, 1])
    cost.hessian = lambda theta: np.where(np.eye(4), -1, np.inf)
    assert solvers.newton(cost, np.zeros(4)).reason is Reason.SINGULAR


def test_the_stopping_rules_stop_at_their_tolerance():
    here, d = (
        solvers.Point(np.zeros(2), 0.0, np.array([3.0, 4.0])),
        np.array([-2.0, -1.0]),
    )
    for rule in (solvers.SmallGradient, solvers.SmallDecrement):
        assert rule(5.01).is_met(here, d)
        assert not rule(4.99).is_met(here, d)
