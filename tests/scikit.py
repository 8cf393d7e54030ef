"""scikit-learn's classifier, whichever name its version gives the penalty."""

import numpy as np
from sklearn.linear_model import LogisticRegression

HAS_ALPHA = hasattr(LogisticRegression(), "alpha")


def penalty(l2):
    """Return the parameter's name and value: alpha from version 1.10, and before, C."""
    if HAS_ALPHA:
        return "alpha", l2
    with np.errstate(divide="ignore"):
        return "C", np.divide(1.0, l2)


def scikit(l2, solver="newton-cholesky", tol=1e-12, **options):
    """Return an unfitted classifier that minimises what ``lib.fit`` does."""
    return LogisticRegression(solver=solver, tol=tol, **dict([penalty(l2)]), **options)
