"""A test of each term of a model, with all of the term's columns at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import chdtrc

from lib.design.threads import on_all_cores
from lib.errors import DataError
from lib.inference.clusters import (
    require_own_clusters,
    sandwich_on,
)
from lib.inference.hypotheses import Hypothesis, hypotheses
from lib.inference.restore import restored
from lib.inference.submodels import Submodels
from lib.model import Fitted, require_model

SINGULAR = 1e-12
"""A sandwich with so small a share of its largest variance has only rounding there."""


@on_all_cores
def term_tests(
    model: Fitted,
    X: Any,
    y: Any = None,
    *,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    sampling_weights: Any = None,
    cluster: Any = None,
    strata: Any = None,
) -> Any:
    """Return a DataFrame with the χ² ``statistic``, ``df`` and ``p`` of each term.

    These are type II tests, which respect marginality (Nelder, 1977): a term is added
    to the model of all the terms that do not contain it. So in ``a * b``, ``a`` is
    tested beside ``b`` alone. With no interactions they are the tests of R's ``drop1``.
    The terms of a model from an array are its columns. ``x`` and ``I(x**2)`` are two
    terms; write ``poly(x, 2)`` to test them together.

    The test is by likelihood ratio; after ``firth=True``, by the ratio of the whole
    model's penalised likelihood. Under a sandwich it is Wald's, in a fit without the
    terms that contain the one tested, and is NaN if the clusters are too few for the
    term's degrees of freedom. The table's ``attrs["test"]`` says which was made.

    It takes any kind of model. Pass the data that it was fitted to, as to
    ``profile_intervals``.
    """
    import pandas as pd

    require_model("term_tests", model)
    if model.is_penalised and not model.firth:
        raise DataError(
            "The χ² distribution does not hold after l1 or l2. Fit without a penalty or"
            " with firth=True, or compare models by their held-out log loss."
        )
    model.specification.refuse_new(cluster=cluster)
    given = {"weights": weights, "trials": trials, "offset": offset}
    given |= {"sampling_weights": sampling_weights, "strata": strata}
    terms = [*hypotheses(model)]
    if model.sandwich:
        name, statistics = "Wald", _wald(terms, model, X, y, given, cluster)
    else:
        model.require_likelihood("A test of the terms")
        name = "penalised " * model.firth + "likelihood ratio"
        statistics = _likelihood_ratios(terms, model, X, y, given)
    with np.errstate(all="ignore"):
        statistic = np.fromiter(statistics, float)
    df = np.array([h.df for h in terms], int)
    index = pd.Index([h.name for h in terms], name="term", tupleize_cols=False)
    columns = {"statistic": statistic, "df": df, "p": chdtrc(df, statistic)}
    table = pd.DataFrame(columns, index)
    table.columns.name = table.attrs["test"] = name
    return table


def _likelihood_ratios(
    terms: list[Hypothesis], model: Fitted, X: Any, y: Any, given: dict[str, Any]
) -> Iterator[float]:
    """Yield the fall in the deviance when each term is added."""
    submodels = Submodels(model, X, y, given)
    for h in terms:
        larger = submodels.lowest(relatives := h.rows(h.relatives))
        smaller = submodels.lowest(np.vstack([relatives, h.rows(h.own)]))
        yield max(2 * model.observations * (smaller.cost - larger.cost), 0.0)


def _wald(
    terms: list[Hypothesis],
    model: Fitted,
    X: Any,
    y: Any,
    given: dict[str, Any],
    cluster: Any,
) -> Iterator[float]:
    """Yield Wald's statistics. Only a term with relatives needs another sandwich."""
    own = model.coordinates.to_theta(np.c_[model.psi, model.covariance_factor])
    submodels = Submodels(model, X, y, given)
    if cluster is not None or any(h.relatives for h in terms):
        frame, problem, psi = restored(model, X, y, given | {"cluster": cluster})
        require_own_clusters(model, frame, problem, psi)
    cost, problem = submodels.surface.cost, submodels.surface.problem
    for h in terms:
        figures = own  # the estimate, beside a factor of its covariance
        if h.relatives:
            u, _, free = submodels.lowest(h.rows(h.relatives))
            factor = sandwich_on(frame, problem, cost.theta(u), cost.T @ free)
            figures = problem.coordinates.to_theta(np.c_[cost.theta(u), factor])
        whitened, _ = submodels.whitened(h.rows(h.own), figures)
        axes, spreads, _ = np.linalg.svd(whitened[:, 1:], full_matrices=False)
        # The scores of G clusters sum to 0, so they span only G − 1 directions.
        sound = h.df < (model.clusters or np.inf)
        sound &= spreads[-1] ** 2 > SINGULAR * spreads[0] ** 2
        yield np.sum((whitened[:, 0] @ axes / spreads) ** 2) if sound else np.nan
