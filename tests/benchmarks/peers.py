"""``lib.fit`` beside scikit-learn, glum and statsmodels, at equal accuracy."""

from functools import partial
from time import perf_counter

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor

import lib
from tests.benchmarks.timing import header, ms, row, seconds
from tests.benchmarks.workloads import LEAST_FAVOURABLE, WORKLOADS, make
from tests.scikit import scikit

ACCURACY = 1e-9
TOLERANCES = 10.0 ** -np.arange(0, 12.5, 0.5)
PATIENCE = 6.0
"""A peer that takes this many seconds and is still short is left out."""


def scikit_learn(solver, X, y, tolerance):
    model = scikit(0, solver, tolerance, max_iter=1000).fit(X, y)
    return np.r_[model.coef_[0], model.intercept_]


def glum(X, y, tolerance):
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=0, gradient_tol=tolerance
    )
    model.fit(X, y)
    return np.r_[model.coef_, model.intercept_]


def statsmodels(X_hat, y, tolerance):
    """Its Newton solver works out the covariance whether or not it is asked for."""
    return sm.Logit(y, X_hat).fit(disp=0, tol=tolerance).params


def mean_loss(X, y, theta):
    z = X @ theta[:-1] + theta[-1]
    return np.mean(np.logaddexp(0, z) - y * z)


def at_accuracy(solve, gap):
    """Return a peer set to the loosest tolerance that is accurate enough, or None."""
    for tolerance in TOLERANCES:
        started = perf_counter()
        if gap(solve(tolerance)) < ACCURACY:
            return partial(solve, tolerance)
        if perf_counter() - started > PATIENCE:
            break
    return None


def race(name, fit, calls, last_cells):
    """Print one row of times, and return lib's lead over the fastest peer."""
    ours, with_errors, *times = seconds(
        lambda: fit(covariance=False),
        lambda: fit().stderr,
        *filter(None, calls),
        patience=8,
    )
    peers = [times.pop(0) if call else np.inf for call in calls]
    row(
        name,
        *("–" if np.isinf(time) else ms(time) for time in peers),
        ms(ours),
        f"**{min(peers) / ours:.1f}**",
        *last_cells(peers, with_errors),
    )
    return min(peers) / ours


def compare(name, X, y):
    """Race lib against the peers on one pair of arrays."""
    X_hat = np.column_stack([X, np.ones(len(X))])
    least = mean_loss(X, y, statsmodels(X_hat, y, 1e-10))

    def gap(theta):
        return mean_loss(X, y, theta) - least

    assert gap(lib.fit(X, y, covariance=False).params) < ACCURACY
    calls = [
        at_accuracy(solve, gap)
        for solve in (
            partial(scikit_learn, "lbfgs", X, y),
            partial(scikit_learn, "newton-cholesky", X, y),
            partial(glum, X, y),
            partial(statsmodels, X_hat, y),
        )
    ]

    def with_errors(peers, time):
        return ms(time), "–" if np.isinf(peers[-1]) else f"{peers[-1] / time:.1f}"

    return race(name, partial(lib.fit, X, y), calls, with_errors)


def heading():
    header(
        "Workload",
        *("lbfgs", "newton-cholesky", "glum", "statsmodels"),
        *("`lib` without errors", "Lead", "`lib` with errors", "Lead on statsmodels"),
    )


def print_mean(leads):
    print(f"\nGeometric mean of the lead: {np.exp(np.mean(np.log(leads))):.1f}")


def table(workloads, seed):
    heading()
    return [
        compare(f"{m:,} × {n:,}, {kind}", *make(kind, m, n, seed))
        for kind, m, n in workloads
    ]


def run(seed):
    print_mean(table(WORKLOADS, seed))
    table(LEAST_FAVOURABLE, seed)
