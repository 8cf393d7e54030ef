"""Each further feature beside its counterpart in statsmodels or scikit-learn."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats

import lib
from lib.sklearn import LogitClassifier
from tests.benchmarks.timing import header, ms, row, seconds
from tests.benchmarks.workloads import make
from tests.scikit import scikit


def profile_by_refitting(X_hat, y, fitted):
    """statsmodels has no profile intervals: hold a column as an offset, and refit."""
    for j, (estimate, error) in enumerate(zip(fitted.params, fitted.bse, strict=True)):
        others, start = np.delete(X_hat, j, 1), np.delete(fitted.params, j)

        def excess(t, others=others, start=start, column=X_hat[:, j]):
            held = sm.Logit(y, others, offset=t * column, check_rank=False)
            return 2 * (fitted.llf - held.fit(start, disp=0).llf) - stats.chi2.ppf(
                0.95, 1
            )

        for side in (-1.96, 1.96):
            optimize.newton(excess, estimate + side * error, tol=1e-6 * error)


def pairs(m, seed):
    """Map each feature to a call of lib, and its counterpart's name and call."""
    X, y = make("correlated", m, 8, seed)
    rng, X_hat = np.random.default_rng(seed), np.column_stack([X, np.ones(m)])
    kinds = (X[:, :4] + rng.gumbel(size=(m, 4))).argmax(axis=1)
    frame = (
        pd.DataFrame(X).add_prefix("x").assign(y=y, group=rng.choice(list("abcde"), m))
    )
    formula = "y ~ x0 * group + x1 + I(x1**2) + x2"

    def logit(columns=X_hat):
        return sm.Logit(y, columns).fit(disp=0)

    ours, theirs = lib.fit(X, y), logit()
    return {
        "Fit and summary": (
            lambda: str(lib.fit(X, y).summary()),
            "`Logit`",
            lambda: str(logit().summary()),
        ),
        "Firth's estimate": (lambda: lib.fit(X, y, firth=True), "plain `Logit`", logit),
        "Profile intervals": (
            lambda: lib.profile_intervals(ours, X, y),
            "`Logit` with offsets",
            lambda: profile_by_refitting(X_hat, y, theirs),
        ),
        "Two fits and their test": (
            lambda: lib.likelihood_ratio_test(lib.fit(X[:, 2:], y), lib.fit(X, y)),
            "`Logit`",
            lambda: stats.chi2.sf(2 * (logit().llf - logit(X_hat[:, 2:]).llf), 2),
        ),
        "Prediction intervals": (
            lambda: ours.predict_interval(X),
            "`get_prediction`",
            lambda: theirs.get_prediction(X_hat).conf_int(),
        ),
        "Marginal effects": (
            lambda: lib.marginal_effects(ours, X),
            "`get_margeff`",
            theirs.get_margeff,
        ),
        "Softmax with errors": (
            lambda: lib.fit_softmax(X, kinds),
            "`MNLogit`",
            lambda: sm.MNLogit(kinds, X_hat).fit(disp=0),
        ),
        "Formula": (
            lambda: lib.fit_formula(formula, frame),
            "`formula.api.logit`",
            lambda: smf.logit(formula, frame).fit(disp=0),
        ),
        "Classifier, 2 classes": (
            lambda: LogitClassifier(l2=1).fit(X, y),
            "`LogisticRegression`",
            lambda: scikit(1, tol=1e-6).fit(X, y),
        ),
        "Classifier, 4 classes": (
            lambda: LogitClassifier(l2=1).fit(X, kinds),
            "`LogisticRegression`",
            lambda: scikit(1, tol=1e-6).fit(X, kinds),
        ),
    }


def run(seed):
    small, large = pairs(300, seed), pairs(200_000, seed)
    sizes = [
        f"{part}, {m} rows" for m in ("300", "200,000") for part in ("`lib`", "Lead")
    ]
    header("Feature, with 8 columns", "Counterpart", *sizes)
    for name in small:
        cells = []
        for ours, _, theirs in (small[name], large[name]):
            time, other = seconds(ours, theirs)
            cells += [ms(time), f"{other / time:.1f}"]
        row(name, small[name][1], *cells)
