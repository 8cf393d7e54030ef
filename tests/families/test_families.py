"""Each link's formulas against mpmath, and each family's against differences."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from lib.design import Dense
from lib.families import LINKS, Binomial, Link, Multinomial
from lib.objectives import Likelihood, central_differences

DISTRIBUTIONS = {
    "logit": lambda z: 1 / (1 + mp.exp(-z)),
    "probit": mp.ncdf,
    "cloglog": lambda z: -mp.expm1(-mp.exp(z)),
}
FAMILIES = {name: Binomial(link) for name, link in LINKS.items()}
FAMILIES["softmax"] = Multinomial(4)


@pytest.mark.parametrize("y", [False, True])
@pytest.mark.parametrize("z", [-25.0, -3.0, -0.2, 0.0, 1.0, 5.0])
@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_a_link_keeps_its_digits_in_both_tails(name, z, y):
    link, F, at = LINKS[name], DISTRIBUTIONS[name], (np.array([z]), np.array([y]))
    with mp.workdps(200):
        loss = list(mp.diffs(lambda t: -mp.log(F(t) if y else 1 - F(t)), z, 2))
        information = mp.diff(F, z) ** 2 / (F(z) * (1 - F(z)))
        truth = np.array([*loss, information, F(z)], float)
    # The logit's shortcuts, and the general formulas that they stand for.
    for kind in type(link), Link:
        total, slope = kind.loss_and_slope(link, *at)
        others = kind.curvature(link, *at), kind.information(link, at[0])
        ours = np.r_[total, slope, *others, kind.probability(link, at[0])]
        # Where the loss is straight, its curvature is a difference of two slopes.
        assert_allclose(ours, truth, 1e-9, 1e-14 * abs(truth[1]))
    assert link.score_rate(*at) >= abs(truth[2] / truth[1]) * (1 - 1e-9)
    if truth[-1] < 0.99:
        assert_allclose(link.quantile(truth[-1]), z, atol=1e-12)


def test_the_complementary_log_log_far_on_the_wrong_side():
    link, z, y = LINKS["cloglog"], np.array([20.0, 40.0]), np.zeros(2, bool)
    assert_allclose(
        [link.loss_and_slope(z, y)[1], link.curvature(z, y)], [np.exp(z)] * 2
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_the_derivatives_of_a_likelihood(name):
    family, rng = FAMILIES[name], np.random.default_rng(0)
    offset = None if family.shape else rng.normal(size=12)
    y, weights = np.arange(12) % family.classes, rng.uniform(1, 3, 12)
    cost = Likelihood(Dense(rng.normal(size=(12, 2))), family, y, weights, offset)
    theta = rng.normal(size=cost.size) / 2
    H = cost.hessian(theta)
    assert_allclose(
        cost.gradient(theta), central_differences(cost.value, theta), atol=1e-8
    )
    assert_allclose(H, central_differences(cost.gradient, theta), atol=1e-8)

    p = cost.per_row(theta, lambda z, _: family.probabilities(z))
    expected = sum(
        cost.but(y=0 * y + c, weights=weights * p[:, c]).hessian(theta)
        for c in range(family.classes)
    )
    assert_allclose(cost.information(theta), expected)
    null = np.resize(family.null(cost.totals()), (1, *family.shape))
    assert_allclose(family.probabilities(null)[0], cost.totals() / weights.sum())
