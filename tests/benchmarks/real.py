"""Real tables, from arrays and from formulas, beside the peers at equal accuracy."""

from functools import partial

import numpy as np
import statsmodels.formula.api as smf
from glum import GeneralizedLinearRegressor
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import lib
from tests.benchmarks import peers
from tests.benchmarks.tables import HELD_OUT, TABLES, arrays
from tests.benchmarks.timing import header, ms
from tests.scikit import scikit

MOST_DUMMIES = 500
"""Past this, nobody would write a table out, and the peers that do take minutes."""


def glum(frame, tolerance):
    options = {"alpha": 0, "drop_first": True, "gradient_tol": tolerance}
    X = frame.drop(columns="event")
    model = GeneralizedLinearRegressor(family="binomial", **options).fit(X, frame.event)
    return partial(model.predict, X)


def scikit_learn(table, frame, tolerance):
    columns = make_column_transformer(
        (StandardScaler(), table.numbers.split()),
        (OneHotEncoder(drop="first"), table.categories.split()),
    )
    model = make_pipeline(columns, scikit(0, tol=tolerance)).fit(frame, frame.event)
    return lambda: model.predict_proba(frame)[:, 1]


def statsmodels(table, frame, tolerance):
    return smf.logit(table.formula, frame).fit(disp=0, tol=tolerance).predict


def from_a_formula(table, frame):
    """Print one table's row, and return lib's lead over the fastest peer."""
    fit = partial(lib.fit_formula, table.formula, frame)
    exact = fit(method="newton")

    def gap(predict):
        p = predict()
        loss = -np.mean(np.log(np.where(frame.event, p, 1 - p)))
        return loss + exact.log_likelihood / len(frame)

    assert gap(partial(fit(covariance=False).predict_proba, frame)) < peers.ACCURACY
    solvers = [partial(glum, frame), partial(scikit_learn, table, frame)]
    calls = [peers.at_accuracy(solve, gap) for solve in solvers]
    narrow = len(exact.coef) < MOST_DUMMIES
    calls.append(narrow and peers.at_accuracy(partial(statsmodels, table, frame), gap))
    name = f"`{table.name}`, {len(frame):,} × {len(exact.coef):,}"
    return peers.race(name, fit, calls, lambda times, ours: [ms(ours)])


def both_ways(tables):
    frames = {table: table.frame() for table in tables}
    peers.heading()
    leads = []
    for table, frame in frames.items():
        if (
            sum(frame[name].nunique() for name in table.categories.split())
            < MOST_DUMMIES
        ):
            X, y = arrays(frame)
            leads.append(
                peers.compare(f"`{table.name}`, {len(X):,} × {X.shape[1]}", X, y)
            )
    peers.print_mean(leads)
    header(
        "Table",
        "glum",
        "scikit-learn",
        "statsmodels",
        "`lib` without errors",
        "Lead",
        "`lib` with errors",
    )
    peers.print_mean([from_a_formula(*pair) for pair in frames.items()])


def run(seed):
    both_ways(TABLES)
    both_ways(HELD_OUT)
