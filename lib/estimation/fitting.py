"""``fit``: check the data, find the estimate, and return it as a model."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from numbers import Real
from typing import Any
from zlib import crc32

import numpy as np

from lib.errors import DataError, SeparationError, named
from lib.estimation.descent import Descent
from lib.estimation.examples import Examples, read_examples
from lib.estimation.firth import search_firth
from lib.estimation.labels import Labels, binary
from lib.estimation.model import Model
from lib.estimation.problem import Estimate, Problem
from lib.estimation.search import Options, search
from lib.estimation.separation import separating_columns
from lib.objectives import LogisticCost
from lib.objectives.mean_loss import MeanLoss
from lib.objectives.threads import cores


def fit(
    X: Any,
    y: Any,
    *,
    event: object = None,
    weights: Any = None,
    l2: float = 0.0,
    firth: bool = False,
    intercept: bool = True,
    method: str = "auto",
    max_iter: int | None = None,
    covariance: bool = True,
) -> Model:
    """Fit a logistic regression by minimising Σ weightᵢ·ℓᵢ + l2·‖w‖²/2.

    Args:
        X: The features, one row for each example: an array, a list or a DataFrame.
        y: Any two labels.
        event: The label whose probability is modelled. It may be left out for
            booleans, numbers (the larger), no/yes, false/true and an ordered
            categorical (the later).
        weights: How many times each row occurs.
        l2: The penalty on the weights: scikit-learn's 1/C, or its alpha. The
            intercept is never penalised.
        firth: Whether to use Firth's estimate, which is less biased and is finite
            even for separated classes. It cannot be combined with ``l2``.
        intercept: Whether the model has one.
        method: "auto", "newton", "gradient_descent", "dfp", "bfgs", "broyden" or
            "lbfgs". All give the same estimate. "auto" is the quickest: the methods
            that use gradients alone run until they agree with its answer.
        max_iter: The most steps that the method may take.
        covariance: Whether to work out standard errors. Without them, a large fit
            stops once its mean loss is within 1e-9 of the least.

    Raises:
        DataError: The input cannot be used. The message says where and why.
        SeparationError: The features split the classes, so no estimate is finite.
        CollinearityError: Some columns depend on others, so no estimate is unique.
        ConvergenceError: The method did not reach the estimate.
    """
    options = Options(method, max_iter, covariance)
    examples = read_examples(X, y, weights, intercept)
    labels = binary(examples.labels, event)
    cost = LogisticCost(examples.design, labels.codes, examples.weights)
    if firth and l2:
        raise DataError("firth and l2 are two cures for one ill. Choose one of them.")

    def find(problem: Problem) -> Estimate:
        if firth:
            return search_firth(problem, options)
        return search(problem, options, _require_overlap)

    estimate = estimate_for(examples, cost, l2, options, find)
    return Model(estimate, **describe(examples, labels, cost, l2), firth=bool(firth))


def describe(
    examples: Examples, labels: Labels, cost: MeanLoss, l2: float
) -> dict[str, Any]:
    """Return what a model remembers of its data."""
    codes = labels.codes
    return {
        "classes": labels.classes,
        "totals": cost.totals,
        "checksum": crc32(np.packbits(codes != codes[0]).tobytes()),
        "names": examples.features.names,
        "has_intercept": examples.design.intercept,
        "l2": float(l2),
    }


def estimate_for(
    examples: Examples,
    cost: MeanLoss,
    l2: float,
    options: Options,
    find: Callable[[Problem], Estimate],
) -> Estimate:
    """Pose the problem of minimising a cost over these examples, and ``find`` it."""
    if not (isinstance(l2, Real) and 0 <= l2 < np.inf):
        raise DataError(f"l2={l2!r} is not a penalty. Pass a finite number from 0 up.")
    features = examples.features
    problem = Problem(
        cost, features.columns, l2 / cost.total_weight, features.resolution
    )
    # Idle BLAS threads spin, and would compete with the threads that work on blocks.
    # For a small problem BLAS starts none.
    small = cost.m * cost.design.width**2 < 100_000
    threads = nullcontext() if small else cores.borrowed()
    try:
        with threads, np.errstate(all="ignore"):
            estimate = find(problem)
    except FloatingPointError:
        # Any NaN or infinity in X spoils the first pass, so only now is it looked for.
        features.require_finite()
        raise DataError("X or the weights overflow. Use larger units.") from None
    return estimate if options.covariance else replace(estimate, root=None)


def _require_overlap(descent: Descent) -> None:
    positions = separating_columns(descent)
    if positions is None:
        return
    columns = [descent.whitened.problem.columns[j] for j in positions]
    raise SeparationError(
        f"The classes are separated by {named('column', columns)}: for some or all rows"
        " the outcome can be predicted without error, so the likelihood has no"
        " maximum. Use firth=True or a penalty such as l2=1, or drop or merge what"
        " gives the outcome away.",
        columns,
    )
