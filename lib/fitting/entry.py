"""``fit`` and its kin: read the data, and fit them."""

import inspect
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lib.data.features import read_features
from lib.data.frame import model_frame
from lib.data.labels import MOST_CLASSES
from lib.data.per_row import supplied
from lib.data.specification import Columns, array_rows, indicators
from lib.data.tables import Table
from lib.design import compressed
from lib.errors import ConvergenceError, DataError, SeparationError, require_choice
from lib.fitting.assemble import fit_frame, separation
from lib.fitting.options import Options
from lib.fitting.plan import needs_no_hessian, require_room
from lib.model import OrdinalModel, SoftmaxModel


def fit(
    X: Any,
    y: Any,
    *,
    event: object = None,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    strata: Any = None,
    link: str = "logit",
    l1: float = 0.0,
    l2: float = 0.0,
    firth: bool = False,
    intercept: bool = True,
    method: str = "auto",
    max_iter: int | None = None,
    covariance: bool | str = True,
    cluster: Any = None,
    sampling_weights: Any = None,
) -> Any:
    """Fit a logistic regression by minimising Σ weightᵢ·ℓᵢ + l1·‖w‖₁ + l2·‖w‖²/2.

    It returns a ``Model``, or with ``strata`` a ``ConditionalModel``.

    Args:
        X: The features, one row for each example: an array, a list, a frame from
            pandas, polars or Arrow, or a SciPy sparse matrix.
        y: Any two labels or, with ``trials``, the number of events in each row.
        event: The label whose probability is modelled. It may be left out for
            booleans, numbers (the larger), no/yes, N/Y, false/true, F/T and an ordered
            categorical (the later). A number between 0 and 1 is taken for a share, and
            refused, unless this names a label.
        weights: How many times each row occurs. Weights that are not whole numbers
            give the estimate and predictions, but no errors, intervals, tests or AIC.
        trials: The number of trials in each row, or one number for all.
        offset: A known part of each row's linear predictor, with a weight fixed at 1.
        strata: A label for each row, such as its matched set. Each stratum has its own
            intercept, which the exact conditional likelihood eliminates.
        link: "logit", "probit" or "cloglog", the complementary log-log.
        l1: The lasso's penalty, which sets some weights to exactly 0. With ``l2`` it is
            the elastic net. The model then has no standard errors.
        l2: The penalty on the weights: scikit-learn's 1/C, or its alpha. The
            intercept is never penalised.
        firth: Whether to use Firth's estimate, which is less biased and is finite
            even for separated classes. It is for the logit, and without ``l2``.
        intercept: Whether the model has one.
        method: "auto", "newton", "gradient_descent", "dfp", "bfgs", "broyden" or
            "lbfgs". All give the same estimate, and "auto" is the quickest.
        max_iter: The most steps that the method may take.
        covariance: True for standard errors from the expected information, "robust"
            for those of the sandwich, or False for none. Without them, a large fit
            stops once its mean loss is within 1e-9 of the least.
        cluster: A label for each row. Rows with the same label may be dependent. It
            makes the covariance the sandwich.
        sampling_weights: Survey weights, in proportion to the inverse of each row's
            chance of being sampled. They make the covariance the sandwich.

    Raises:
        DataError: The input cannot be used. The message says where and why.
        SeparationError: The features split the classes, so no estimate is finite.
        CollinearityError: Some columns depend on others, so no estimate is unique.
        ConvergenceError: The method did not reach the estimate.
    """
    given = supplied(
        weights=weights,
        trials=trials,
        offset=offset,
        strata=strata,
        cluster=cluster,
        sampling_weights=sampling_weights,
    )
    options = Options(
        per_row=given,
        link=link,
        event=event,
        l1=l1,
        l2=l2,
        firth=firth,
        method=method,
        max_iter=max_iter,
        covariance=covariance,
    )
    return _fit_columns(X, y, intercept, given, options)


def fit_softmax(
    X: Any,
    y: Any,
    *,
    baseline: object = None,
    weights: Any = None,
    l2: float = 0.0,
    intercept: bool = True,
    method: str = "auto",
    max_iter: int | None = None,
    covariance: bool | str = True,
    cluster: Any = None,
    sampling_weights: Any = None,
) -> SoftmaxModel:
    """Fit a softmax regression to as many as 100 classes.

    ``baseline`` is the label that the others are compared with; by default it is the
    first in sorted order, or a categorical's first. As in scikit-learn, ``l2``
    penalises the weights of all the classes alike, so the baseline never changes the
    probabilities; with two classes that equals ``fit`` with half the ``l2``. The other
    arguments and the errors are those of ``fit``.
    """
    given = supplied(
        weights=weights, cluster=cluster, sampling_weights=sampling_weights
    )
    options = Options(
        per_row=given,
        family="multinomial",
        baseline=baseline,
        l2=l2,
        method=method,
        max_iter=max_iter,
        covariance=covariance,
    )
    return _fit_columns(X, y, intercept, given, options)


def fit_ordinal(
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    l2: float = 0.0,
    method: str = "auto",
    max_iter: int | None = None,
    covariance: bool | str = True,
    cluster: Any = None,
    sampling_weights: Any = None,
) -> OrdinalModel:
    """Fit proportional odds, logit Pr(y ≤ k) = cutpoints[k] − wᵀx, to ordered classes.

    y holds numbers, or is an ordered categorical, with at most 100 classes. A class
    that no row has is left out. The standard errors come from the observed information,
    as in R's ``polr``. The other arguments and the errors are those of ``fit``.
    """
    given = supplied(
        weights=weights, cluster=cluster, sampling_weights=sampling_weights
    )
    options = Options(
        per_row=given,
        family="ordinal",
        l2=l2,
        method=method,
        max_iter=max_iter,
        covariance=covariance,
    )
    return _fit_columns(X, y, True, given, options)


def fit_formula(
    formula: str,
    frame: Any,
    *,
    family: str = "binomial",
    missing: str = "raise",
    event: object = None,
    baseline: object = None,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    strata: Any = None,
    link: str = "logit",
    l1: float = 0.0,
    l2: float = 0.0,
    firth: bool = False,
    method: str = "auto",
    max_iter: int | None = None,
    covariance: bool | str = True,
    cluster: Any = None,
    sampling_weights: Any = None,
) -> Any:
    """Fit a regression to the columns of a frame that a formula names.

    It returns the family's kind of model, which predicts from any frame that has the
    columns on the right of the ~. The arguments that are not listed here, and the
    errors, are those of ``fit``. An argument with a value for each row may be a
    column's name, and predictions, intervals and effects then find it by themselves.

    Args:
        formula: "response ~ terms", such as
            "sex ~ species * scale(`body mass`) + I(age**2)". A formula is run as
            Python, so do not take one from a stranger.
        frame: A frame from pandas, polars or Arrow. It is not changed.
        family: "binomial", "multinomial" as in ``fit_softmax``, or "ordinal" as in
            ``fit_ordinal``.
        missing: "raise" refuses rows with a missing value in a column that is used.
            "drop" leaves them out, and the summary says how many.
        baseline: As in ``fit_softmax``.
    """
    from lib.data.formula.learning import Learner  # these load pandas and formulaic
    from lib.data.formula.parsing import parse

    require_choice("missing", missing, ["raise", "drop"])
    given = supplied(
        weights=weights,
        trials=trials,
        offset=offset,
        strata=strata,
        cluster=cluster,
        sampling_weights=sampling_weights,
    )
    if not isinstance(formula, str):
        raise DataError('The formula comes first, as in fit_formula("y ~ x", frame).')
    table, named = Table(frame), [v for v in given.values() if isinstance(v, str)]
    parsed = parse(formula, [str(label) for label in table.labels], named, _scope())
    options = Options(
        per_row=[*given, *["offset"] * bool(parsed.offsets)],
        family=family,
        link=link,
        event=event,
        baseline=baseline,
        l1=l1,
        l2=l2,
        firth=firth,
        method=method,
        max_iter=max_iter,
        covariance=covariance,
    )
    learner = Learner(parsed, table, given, drops=missing == "drop")
    classes = min(learner.classes(), MOST_CLASSES) if family == "multinomial" else 2
    hessian_free = bool(l1) or needs_no_hessian(l2, covariance, method)
    require_room(learner.width * (classes - 1), hessian_free)
    specification, rows = learner.built()
    data = model_frame(rows, options.outcome)
    try:
        return fit_frame(data, specification, options)
    except (SeparationError, ConvergenceError):
        if l1 or l2 or firth or not (levels := learner.separating_levels(data)):
            raise
        raise separation(*levels, options) from None


def _scope() -> Mapping[str, Any]:
    """Return the variables of the code that called into this package."""
    caller = inspect.currentframe()
    while caller and caller.f_globals.get("__name__", "").startswith("lib."):
        caller = caller.f_back
    return ChainMap(dict(caller.f_locals), caller.f_globals) if caller else {}


def _fit_columns(
    X: Any, y: Any, intercept: bool, given: dict[str, Any], options: Options
) -> Any:
    require_choice("intercept", intercept, [True, False])
    intercept = bool(intercept) and "strata" not in given
    features = read_features(X, intercept)
    features = replace(features, design=compressed(features.design))
    rows = array_rows(features, {"y": y, **given})
    frame, design = model_frame(rows, options.outcome), rows.features.design
    specification = Columns(
        rows.features.names,
        design.width,
        design.intercept,
        dict.fromkeys(given),
        indicators(design) if options.standard_errors else (),  # for the effects
    )
    return fit_frame(frame, specification, options)
