"""The classifier on tables with many parameters, at equal accuracy."""

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import PolynomialFeatures, scale

from tests.benchmarks.peers import print_mean
from tests.benchmarks.sparse import labels, race
from tests.benchmarks.timing import header, ms, row
from tests.benchmarks.workloads import make

SOLVERS = "lbfgs", "newton-cg", "newton-cholesky"
SIMULATED = [
    ("independent", 3_000, 700, 2),
    ("correlated", 3_000, 700, 2),
    ("raw units", 1_200, 1_100, 2),
    ("correlated", 200, 4_000, 2),
    ("independent", 40_000, 25, 15),
    ("correlated", 10_000, 100, 8),
]


def workloads(seed):
    """Yield two of scikit-learn's real tables, and then simulated ones."""
    X, y = datasets.load_digits(return_X_y=True)
    yield "Digits", X, y
    yield "Digits, scaled", scale(X), y
    X, y = datasets.load_breast_cancer(return_X_y=True)
    products = PolynomialFeatures(include_bias=False).fit_transform(scale(X))
    yield "Breast cancer, with products", scale(products), y
    rng = np.random.default_rng(seed)
    X = sparse.random_array((30_000, 800), density=0.02, format="csr", rng=rng)
    yield "Sparse", X, labels(X, 2, rng)
    for kind, m, n, classes in SIMULATED:
        X, y = make(kind, m, n, seed)
        yield kind.capitalize(), X, y if classes == 2 else labels(X, classes, rng)


def run(seed):
    header("Workload", "Classes", *SOLVERS, "`lib`", "Lead")
    leads = []
    for name, X, y in workloads(seed):
        ours, peers = race(X, y, SOLVERS)
        lead = min(peers) / ours
        leads += [lead] if np.isfinite(lead) else []
        row(
            f"{name}, {X.shape[0]:,} × {X.shape[1]:,}",
            str(len(np.unique(y))),
            *("–" if np.isinf(time) else ms(time) for time in peers),
            ms(ours),
            f"**{lead:.1f}**" if np.isfinite(lead) else "–",
        )
    print_mean(leads)
