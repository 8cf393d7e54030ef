"""Seeded data sets of the shapes and kinds that people fit."""

import numpy as np
from scipy.special import expit

WORKLOADS = [
    ("independent", 200, 5),
    ("raw units", 1_000, 8),
    ("correlated", 3_000, 15),
    ("independent", 10_000, 10),
    ("dummies", 30_000, 40),
    ("correlated", 100_000, 50),
    ("raw units", 100_000, 20),
    ("dummies", 200_000, 60),
    ("rare events", 500_000, 20),
    ("independent", 1_000_000, 20),
    ("correlated", 1_000_000, 20),
    ("independent", 20_000, 400),
    ("correlated", 20_000, 400),
]
LEAST_FAVOURABLE = [
    ("independent", 10_000, 25),
    ("weak signal", 10_000, 10),
    ("independent", 5_000, 400),
    ("independent", 20_000, 1_000),
]
"""Found by searching for the data on which the lead is least."""


def make(kind, m, n, seed=0):
    """Return features and 0/1 labels. The log-odds have a deviation of 1.5 or 0.3."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    if kind == "correlated":  # neighbouring columns have correlation 0.9
        for j in range(1, n):
            X[:, j] = 0.9 * X[:, j - 1] + np.sqrt(1 - 0.9**2) * X[:, j]
    if kind == "dummies":  # factors of 11 levels, each 0.7 as common as the last
        shares = 0.7 ** np.arange(11)
        for first in range(0, n - 9, 10):
            level = rng.choice(11, m, p=shares / shares.sum())
            X[:, first : first + 10] = level[:, None] == np.arange(1, 11)
    z = X @ rng.normal(size=n)
    spread = 0.3 if kind == "weak signal" else 1.5
    z = spread * (z - z.mean()) / z.std() - (6.5 if kind == "rare events" else 0.3)
    if kind == "raw units":  # scales from 0.01 to 10,000, and means up to 5 of them
        X = (X + rng.uniform(0, 5, n)) * 10 ** rng.uniform(-2, 4, n)
    return X, (rng.random(m) < expit(z)).astype(float)
