"""Time and memory as the rows grow, and the time of refusals and predictions."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import lib
from tests.benchmarks.timing import header, ms, row, seconds
from tests.benchmarks.workloads import make


def growth(seed):
    header(
        "Rows, with 10 features", "Default fit", "Nanoseconds a row", "Extra memory / X"
    )
    for m in (100_000, 1_000_000, 10_000_000):
        X, y = make("correlated", m, 10, seed)
        (time,) = seconds(partial(lib.fit, X, y))
        tracemalloc.start()
        lib.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(f"{m:,}", ms(time), f"{1e9 * time / m:.0f}", f"{peak / X.nbytes:.2f}")


def refusals(seed):
    X, y = make("independent", 1_000_000, 20, seed)
    flagged = np.column_stack([X[:, 1:], np.arange(len(y)) % 1000 == 0])
    cases = {
        "Separated by one column": (X, X[:, 0] > 0),
        "Separated by two together": (X, X[:, 0] > X[:, 1]),
        "Separated by all twenty": (X, X.sum(axis=1) > 0),
        "A dummy with no events": (flagged, y * (1 - flagged[:, -1])),
        "Collinear": (np.column_stack([X[:, 1:], X[:, 1] + X[:, 2]]), y),
    }
    errors = lib.SeparationError, lib.CollinearityError
    header("Refusal, 1,000,000 × 20", "Time")
    for name, case in cases.items():
        row(name, ms(*seconds(partial(pytest.raises, errors, lib.fit, *case))))


def predictions(seed):
    header("`predict_proba`", "scikit-learn", "`lib`", "Lead")
    X, y = make("independent", 1_000_000, 20, seed)
    for form, table in (("array", X), ("DataFrame", pd.DataFrame(X).add_prefix("x"))):
        ours = lib.fit(table[:5000], y[:5000])
        theirs = LogisticRegression().fit(table[:5000], y[:5000])
        for m in (1, 1000, 1_000_000):
            times = seconds(
                *(partial(f.predict_proba, table[:m]) for f in (theirs, ours))
            )
            row(f"{m:,} × 20, {form}", *map(ms, times), f"{times[0] / times[1]:.1f}")


def run(seed):
    growth(seed)
    refusals(seed)
    predictions(seed)
