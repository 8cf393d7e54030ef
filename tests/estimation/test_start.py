"""The first guess is the linear discriminant, unless that is worse than nothing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lib.estimation.problem import Problem
from lib.estimation.start import guess, null_root
from lib.estimation.whitened import Whitened
from lib.estimation.whitening import whiten
from lib.objectives import LogisticCost


def posed(X, y, weights=None):
    problem = Problem(LogisticCost(X, y, weights), range(X.shape[1]))
    return Whitened(problem, whiten(problem))


def clouds(m, share):
    rng = np.random.default_rng(m)
    y = np.arange(m) < share * m
    return rng.normal(size=(m, 3)) @ rng.normal(size=(3, 3)) + 0.4 * y[:, None], y


@pytest.mark.parametrize("offset", [2, 1e5])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.8])
@pytest.mark.parametrize("m", [400, 20_000])
def test_the_guess_is_the_discriminant(m, share, offset):
    X, y = clouds(m, share)
    counts = 1 + np.arange(m) % 3
    whitened = posed(X + offset, y, counts)
    theta = whitened.estimate(guess(whitened).psi, 0.0).theta
    theirs = LinearDiscriminantAnalysis(solver="lsqr")
    theirs.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(theta[:3], theirs.coef_[0], rtol=1e-6)
    assert_allclose(
        (X + offset) @ theta[:3] + theta[3], theirs.decision_function(X), 0, 1e-5
    )


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_the_null_root_whitens_the_hessian(share):
    whitened = posed(*clouds(20_000, share))
    at_null = null_root(whitened) ** 2 * whitened.hessian(whitened.psi())
    assert_allclose(at_null, np.eye(4), atol=1e-9)


@pytest.mark.parametrize("axes", [1.0, np.linalg.qr(np.tri(4))[0]])
@pytest.mark.parametrize("slope", [0.5, 1.5, 2.5])
def test_the_guessed_root_nearly_whitens_the_hessian(slope, axes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 3))
    whitened = posed(X, rng.logistic(size=20_000) < slope * X[:, 0])
    start = guess(whitened, axes)
    H = start.root().T @ whitened.hessian(start.psi) @ start.root()
    assert_allclose(np.linalg.eigvalsh(H), 1, atol=slope / 10)


def test_the_discriminant_is_kept_exactly_when_it_lowers_the_cost():
    # Half of a rare class lies further and further out, which condemns the other half.
    x, y, kept = np.linspace(-1, 1, 1000)[:, None], np.arange(1000) % 100 == 0, []
    for distance in np.arange(1, 12, 0.25):
        x[:500:100] = distance
        whitened, theirs = (
            posed(x, y),
            LinearDiscriminantAnalysis(solver="lsqr").fit(x, y),
        )
        cost, null = whitened.problem.cost, whitened.problem.start
        line = np.r_[theirs.coef_[0], theirs.intercept_]
        kept.append(cost.value(line) < cost.value(null))
        theta = whitened.estimate(guess(whitened).psi, 0.0).theta
        assert_allclose(theta, line if kept[-1] else null, atol=1e-6)
    assert set(kept) == {True, False}
