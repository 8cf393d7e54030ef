"""The classifier on wide sparse data, beside scikit-learn's, with a penalty of 1."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import OneHotEncoder

from lib.sklearn import LogitClassifier
from tests.benchmarks.peers import at_accuracy
from tests.benchmarks.timing import header, ms, row, seconds
from tests.scikit import scikit


def workloads(rng):
    """Yield documents whose words follow Zipf's law, and ten categories of 5,000."""
    shares = 1 / np.arange(1, 50_001)
    words = rng.choice(50_000, 80 * 20_000, p=shares / shares.sum())
    entries = np.ones(len(words)), (np.arange(len(words)) // 80, words)
    counts = sparse.csr_array(entries, (20_000, 50_000))
    yield "TF-IDF", TfidfTransformer().fit_transform(counts)
    yield "One-hot", OneHotEncoder().fit_transform(rng.integers(0, 5000, (100_000, 10)))


def cost(model, X, y):
    return log_loss(y, model.predict_proba(X)) + np.sum(model.coef_**2) / (2 * len(y))


def labels(X, classes, rng):
    """Draw labels from a softmax model whose scores have a deviation of 1.5."""
    z = X @ rng.normal(size=(X.shape[1], classes))
    z = 1.5 * (z - z.mean(axis=0)) / z.std(axis=0)
    return (z + rng.gumbel(size=z.shape)).argmax(axis=1)


def race(X, y, solvers):
    """Return lib's time, and each solver's to get as near the least, or infinity."""
    fit = partial(LogitClassifier(l2=1).fit, X, y)
    least = cost(fit(), X, y)

    def solve(solver, tolerance):
        return scikit(1, solver, tolerance, max_iter=1000).fit(X, y)

    def gap(model):
        return cost(model, X, y) - least

    calls = [at_accuracy(partial(solve, solver), gap) for solver in solvers]
    ours, *times = seconds(fit, *filter(None, calls))
    return ours, [times.pop(0) if call else np.inf for call in calls]


def run(seed):
    rng = np.random.default_rng(seed)
    first = "Workload", "Classes", "scikit-learn", "Its excess cost"
    header(*first, "`lib`", "Lead", "Lead at equal accuracy")
    for name, X in workloads(rng):
        for classes in 2, 5:
            y = labels(X, classes, rng)
            models = LogisticRegression(), LogitClassifier(l2=1)
            theirs, ours = seconds(*(partial(model.fit, X, y) for model in models))
            excess = cost(models[0], X, y) - cost(models[1], X, y)
            again, accurate = race(X, y, ["lbfgs", "newton-cg"])
            shape = f"{name}, {X.shape[0]:,} × {X.shape[1]:,}"
            row(
                shape,
                str(classes),
                ms(theirs),
                f"{excess:.0e}",
                ms(ours),
                f"{theirs / ours:.1f}",
                f"{min(accurate) / again:.1f}",
            )
