"""The likelihood-ratio test of one model against a larger one."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from lib.design.coordinates import Coordinates
from lib.design.threads import on_all_cores
from lib.errors import DataError, named
from lib.fitting.plan import MEAN_LOSS
from lib.inference.submodels import Submodels
from lib.model import Fitted, Model, OrdinalModel


class LikelihoodRatioTest(NamedTuple):
    """The drop in deviance, its degrees of freedom, and its p-value from χ²."""

    statistic: float
    df: int
    p_value: float


def likelihood_ratio_test(
    smaller: Fitted,
    larger: Fitted,
    X: Any = None,
    y: Any = None,
    *,
    weights: Any = None,
    trials: Any = None,
    offset: Any = None,
    assume_nested: bool = False,
) -> LikelihoodRatioTest:
    """Test whether ``larger`` fits better than the special case ``smaller``.

    Both must be fits to the same rows, in the same order, with the same weights,
    trials, offset, strata and link, and without ``l1`` or ``l2``. If the features have
    names, the smaller model's must be among the larger's; ``assume_nested`` skips that
    check, for a model that is a special case under other names, as a line is of a
    spline. With unnamed features, nesting is up to the caller.

    Two fits with ``firth=True`` need the larger one's data too, given as they are to
    ``profile_intervals``. Their test holds its extra weights at 0, and keeps its
    penalty (Heinze and Schemper, 2002). Unnamed extra features must be its last.
    """
    if not (isinstance(smaller, Fitted) and isinstance(larger, Fitted)):
        raise DataError(
            "likelihood_ratio_test needs two fitted models, the smaller first. To test "
            "each term of one model, use term_tests."
        )
    if any(m.l1 or m.l2 for m in (smaller, larger)) or smaller.firth != larger.firth:
        raise DataError(
            "The χ² distribution does not hold for these penalised fits. Fit both"
            " models without a penalty or both with firth=True, or compare their"
            " held-out log loss."
        )
    for model in smaller, larger:
        model.require_likelihood("The likelihood-ratio test")
    if isinstance(smaller, OrdinalModel) != isinstance(larger, OrdinalModel):
        raise DataError(
            "Proportional odds is no special case of the other model. Compare by AIC."
        )
    if smaller.fingerprint != larger.fingerprint:
        raise DataError(
            "The models were fitted to different rows, outcomes, weights, trials,"
            f" offsets or strata ({smaller.observations:,.12g} and"
            f" {larger.observations:,.12g} observations). Drop the incomplete rows"
            " first, then fit both to what is left, with the same arguments."
        )
    links = {m.family.gives_log_odds or m.family.title for m in (smaller, larger)}
    if len(links) > 1:
        raise DataError("The models have different links. Compare them by AIC.")
    df = larger.params.size - smaller.params.size
    if df <= 0:
        raise DataError(
            f"The first model has {smaller.params.size} parameters and the second "
            f"{larger.params.size}. Pass the smaller first; compare equal sizes by AIC."
        )
    known = {*map(_factors, larger.parameter_names)}
    extra = [name for name in smaller.parameter_names if _factors(name) not in known]
    if extra and smaller.names and larger.names and not assume_nested:
        raise DataError(
            f"The larger model lacks the smaller one's {named('term', extra)}, so "
            "they do not seem nested. Compare them by AIC, or if the smaller is a "
            "special case after all, pass assume_nested=True."
        )
    if isinstance(larger, Model) and larger.firth:
        given = {"weights": weights, "trials": trials, "offset": offset}
        statistic = _penalised_statistic(smaller, larger, X, y, given)
    else:
        statistic = smaller.deviance - larger.deviance
    rounding = 4 * MEAN_LOSS * larger.observations  # the most that two fits are off by
    if statistic < -rounding:
        raise DataError(
            "The larger model fits worse, so it cannot contain the smaller one. "
            "Compare them by AIC."
        )
    statistic = max(statistic, 0.0)
    return LikelihoodRatioTest(statistic, df, float(chdtrc(df, statistic)))


def _factors(name: Any) -> tuple[str, ...]:
    """Return a column's name in a form that a:b shares with b:a."""
    return tuple(sorted(str(name).split(":")))


@on_all_cores
@np.errstate(all="ignore")
def _penalised_statistic(
    smaller: Fitted, larger: Any, X: Any, y: Any, given: dict[str, Any]
) -> float:
    if X is None:
        raise DataError(
            "After firth=True the test must refit with the larger model's penalty. Pass"
            " its data too: likelihood_ratio_test(smaller, larger, X, y), or for a"
            " formula likelihood_ratio_test(smaller, larger, frame)."
        )
    values = dict(
        zip(map(_factors, smaller.parameter_names), smaller.params, strict=True)
    )
    names = [_factors(name) for name in larger.parameter_names]
    held = np.array([name not in values for name in names])
    theta = np.array([values.get(name, 0.0) for name in names])
    theta *= 1 if smaller.classes[1] == larger.classes[1] else -1
    surface = (submodels := Submodels(larger, X, y, given)).surface
    psi = surface.problem.coordinates.convert(theta, Coordinates())
    loss = surface.problem.likelihood.value
    drop = 2 * surface.m * (loss(psi) - loss(surface.psi))
    if not np.isclose(drop, smaller.deviance - larger.deviance, atol=1e-4):
        raise DataError(
            "After firth=True, the smaller model must be the larger with some "
            "columns left out. Give the shared columns the same names in both."
        )
    held_at_zero = submodels.lowest(np.eye(len(held))[held])
    return 2 * surface.m * (held_at_zero.cost - surface.least)
