"""The model frame: the rows that a fit uses, read once and checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from lib.arrays import Array, Indices
from lib.data.features import Features, as_numbers
from lib.data.labels import (
    baseline_first,
    event_second,
    in_order,
    one_class,
    read_labels,
)
from lib.data.per_row import PerRow, refuse, whole
from lib.data.strata import stratified
from lib.design import Design
from lib.design.coordinates import Coordinates
from lib.errors import DataError
from lib.families import Binomial, Family, Link, Multinomial
from lib.families.binomial import saturated, ungrouped
from lib.objectives import Likelihood
from lib.objectives.ordinal import OrdinalLikelihood


class Rows(NamedTuple):
    """The features of the rows that count, and their per-row arguments, as y is."""

    features: Features
    values: PerRow

    def predicted(
        self,
        psi: Array,
        compute: Callable[[Array, Design], Array],
        coordinates: Coordinates | None = None,
    ) -> Array:
        """Stack ``compute(z, block)`` over the blocks, where z includes any offset."""
        features, offset = self.features, self.values.get("offset")
        design = coordinates.of(features.design) if coordinates else features.design
        if not psi.all():  # BLAS may skip a bad value whose weight is 0
            features.require_finite()

        def rows_of(block: Design, some: slice) -> Array:
            z = block.times(psi)
            if not np.isfinite(z).all():
                raise FloatingPointError
            return compute(z if offset is None else z + offset[some], block)

        with features.blamed("The log-odds overflow. Check the units of X."):
            return design.per_row(rows_of)


@dataclass(frozen=True)
class Outcome:
    """How to read y."""

    link: Link | None
    """The link between two classes, or None for the softmax of any number."""
    label: object = None
    """The event, or the softmax's baseline, if the caller named it."""
    ordinal: bool = False
    """Whether, with no link, the classes are in order and have proportional odds."""


@dataclass(frozen=True)
class ModelFrame:
    """A likelihood, and how its rows came from the caller's."""

    rows: Rows
    likelihood: Likelihood
    classes: Array
    origins: Indices | EllipsisType = ...
    """The caller's row behind each of the likelihood's. A grouped row is behind two."""
    saturated_loss: float = 0.0
    """The summed loss of the model that fits each grouped row exactly."""
    log_combinations: float = 0.0
    """The binomial coefficients' part of the log-likelihood."""
    grouping: Array | None = None
    """The stratum or the cutpoint of each row, if the likelihood has them."""
    notes: tuple[str, ...] = ()
    """Lines for the foot of the summary."""

    def fingerprint(self) -> int:
        """Return a checksum of the outcomes, weights, trials, offset and strata.

        It does not depend on what the classes are called, or on their order.
        """
        likelihood, checksum = self.likelihood, self.likelihood.m
        y = likelihood.y
        members = [y == c for c in np.arange(likelihood.family.classes).astype(y.dtype)]
        for rows in sorted(members, key=np.argmax)[1:]:
            checksum = crc32(np.packbits(rows).data, checksum)
        for values, neutral in (
            (likelihood.weights, 1),
            (likelihood.offset, 0),
            (self.grouping, -1),
        ):
            if values is not None and (values != neutral).any():
                checksum = crc32(np.ascontiguousarray(values).data, checksum + neutral)
        return checksum


def model_frame(rows: Rows, outcome: Outcome) -> ModelFrame:
    """Read the labels, and join them with the design and the weights."""
    features, values = rows
    design, weights = features.design, _row_weights(values)
    if design.width == 0 and "strata" in values:
        raise DataError(
            "With strata there is no intercept, so this model has nothing to estimate. "
            "Add a feature: the null_deviance of that fit is this model's deviance."
        )
    if design.m == 0 or design.width == 0:
        raise DataError(
            f"X is empty: its shape is {design.m, len(features.columns)}. Pass one row "
            "for each example and one column for each feature."
        )
    if outcome.ordinal:
        return _ordinal(rows, weights)
    if outcome.link and "trials" in values:
        frame = _grouped(rows, Binomial(outcome.link), weights)
    else:
        frame = _labelled(rows, outcome, weights)
    return _conditional(frame) if "strata" in values else frame


def _labelled(rows: Rows, outcome: Outcome, weights: Array | None) -> ModelFrame:
    (features, values), design = rows, rows.features.design
    labels = read_labels(values["y"], features.index, outcome.label is not None)
    family: Family
    if outcome.link:
        labels, family = event_second(labels, outcome.label), Binomial(outcome.link)
    else:
        labels = baseline_first(labels, outcome.label)
        family = Multinomial(len(labels.classes))
    likelihood = Likelihood(design, family, labels.codes, weights, values.get("offset"))
    return ModelFrame(rows, likelihood, labels.classes)


def _row_weights(values: PerRow) -> Any:
    """Return the frequencies times the sampling weights, which get a mean of 1."""
    weights, sampling = values.get("weights"), values.get("sampling_weights")
    if sampling is None:
        return weights
    sampling = sampling / np.average(sampling, weights=weights)
    return sampling if weights is None else weights * sampling


def _grouped(rows: Rows, family: Binomial, weights: Array | None) -> ModelFrame:
    features, values = rows
    trials, index = values["trials"], features.index
    remedy = "With trials, y counts the events, so multiply a share by its trials"
    events = whole(as_numbers(values["y"], "y", index), index, "y", remedy)
    outside = (events < 0) | (events > trials)
    remedy = "Pass the events as y, and the events plus the others as trials"
    refuse(outside, events, index, "y", "not between 0 and trials", remedy)
    origins, labels, counts = ungrouped(events, trials)
    if labels.all() or not labels.any():
        raise one_class(["events" if labels[0] else "no events"])
    weights = np.ones(len(trials)) if weights is None else weights
    offset = values["offset"][origins] if "offset" in values else None
    design = features.design.select(origins)
    likelihood = Likelihood(design, family, labels, counts * weights[origins], offset)
    constants = saturated(events, trials, weights)
    return ModelFrame(rows, likelihood, np.array([0, 1]), origins, *constants)


def _ordinal(rows: Rows, weights: Array | None) -> ModelFrame:
    features, values = rows
    if not features.design.intercept:
        raise DataError(
            "The cutpoints are an ordinal model's intercepts, and it needs them all. "
            "Take the - 1 or + 0 out of the formula."
        )
    labels = in_order(read_labels(values["y"], features.index, named=True))
    likelihood = OrdinalLikelihood(features.design, labels.codes, weights)
    n, extra = len(features.columns), likelihood.nuisance
    with_cutpoints = replace(
        features,
        names=(*features.columns, *["(cutpoint)"] * extra),
        resolution=np.pad(np.broadcast_to(features.resolution, n), (0, extra)),
    )
    return ModelFrame(
        Rows(with_cutpoints, values),
        likelihood,
        labels.classes,
        likelihood.origins,
        grouping=likelihood.cuts,
        notes=(
            "The log-odds that y is at most a class are its cutpoint less wᵀx,",
            "so a positive weight favours the later classes.",
        ),
    )


def _conditional(frame: ModelFrame) -> ModelFrame:
    features, values = frame.rows
    codes = values["strata"][frame.origins]
    likelihood, kept, resolution = stratified(frame.likelihood, codes, features)
    return ModelFrame(
        Rows(replace(features, resolution=resolution), values),
        likelihood,
        frame.classes,
        np.arange(features.design.m)[frame.origins][kept],
        grouping=codes,
        notes=(
            f"Of {codes.max() + 1:,} strata, {len(likelihood.strata.starts):,} have "
            "both outcomes. Only those inform the fit.",
        ),
    )
