"""A fitted model, and predictions from it."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from lib.arrays import Array
from lib.data.frame import Outcome, Rows
from lib.design import Design
from lib.design.coordinates import Coordinates
from lib.errors import DataError, listed
from lib.families import Binomial
from lib.inference.estimates import Estimates
from lib.inference.summary import Summary, summarise
from lib.inference.wald import critical_value


class Fitted(Estimates):
    """What models of two classes and of more share.

    A model that was fitted with ``offset=`` needs one to predict, unless it can find
    that column by name.
    """

    @property
    def outcome(self) -> Outcome:
        """How the fit read y."""
        return Outcome(None, self.classes.tolist()[0])

    def summary(self, level: float = 0.95) -> Summary:
        """Tabulate the estimates with their tests, intervals and odds ratios."""
        return summarise(self, level)

    def linear_predictor(self, X: Any, *, offset: Any = None) -> Array:
        """Return z = wᵀx + b, plus any offset, for each row."""
        return self._predicted(X, offset, lambda z, _: z)

    def log_odds(self, X: Any, *, offset: Any = None) -> Array:
        """Return each row's log-odds. For the logit they are the linear predictor."""
        return self.linear_predictor(X, offset=offset)

    def _predicted(
        self, X: Any, offset: Any, compute: Callable[[Array, Design], Array]
    ) -> Array:
        given = self.specification.arguments(offset=offset)
        return self.per_row(self.specification.read(X, given), compute)

    def by_equation(self, psi: Array) -> tuple[Coordinates, Array]:
        """Give each column of z its own parameters. A matrix of columns will do."""
        return self.coordinates, psi

    def per_row(self, rows: Rows, compute: Callable[[Array, Design], Array]) -> Array:
        """Stack ``compute(z, block)`` over the blocks, in the model's coordinates."""
        coordinates, psi = self.by_equation(self.psi)
        psi = psi.reshape(*self.family.shape, -1).T
        return rows.predicted(psi, compute, coordinates)


class TwoClasses(Fitted):
    """A model of an event."""

    family: Binomial

    @property
    def event(self) -> Any:
        """The label whose probability is modelled. With ``trials`` it is 1."""
        return self.classes.tolist()[1]

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.family.link, self.event)

    def __repr__(self) -> str:
        return f"<{self.family.title.lower()} regression for the event {self.event!r}>"


class Model(TwoClasses):
    """A fitted regression for two classes."""

    def predict_proba(self, X: Any, *, offset: Any = None) -> Array:
        """Return the event's probability for each row."""
        return self._predicted(X, offset, lambda z, _: self.family.link.probability(z))

    def predict(self, X: Any, *, offset: Any = None) -> Array:
        """Return the likelier label for each row. A tie goes to the event."""
        median = self.family.link.quantile(np.array(0.5))
        return self._predicted(X, offset, lambda z, _: self.classes.take(z >= median))

    def log_odds(self, X: Any, *, offset: Any = None) -> Array:
        """Return each row's log-odds. For the logit they are the linear predictor."""
        return self._predicted(X, offset, lambda z, _: self.family.link.log_odds(z)[0])

    def log_odds_stderr(self, X: Any, *, offset: Any = None) -> Array:
        """Return the standard error of each row's log-odds: for the logit, √(x̂ᵀCx̂)."""
        link = self.family.link
        return self._predicted(
            X, offset, lambda z, block: link.log_odds(z)[1] * self._stderr(block)
        )

    def predict_interval(
        self, X: Any, level: float = 0.95, *, offset: Any = None
    ) -> Array:
        """Return the lower and upper end of an interval for each row's probability.

        It is Wald's interval for the linear predictor, passed through the link.
        """
        reach, link = critical_value(level) * np.array([[-1], [1]]), self.family.link
        return self._predicted(
            X, offset, lambda z, b: link.probability(z + reach * self._stderr(b)).T
        )

    def _stderr(self, block: Design) -> Array:
        return np.sqrt(block.row_variances(self.covariance_factor))


class ConditionalModel(TwoClasses):
    """A fit with ``strata``. It has odds ratios, but no intercept or probabilities.

    Its ``linear_predictor`` compares the rows of one stratum.
    """

    def no_probabilities(self) -> DataError:
        """Return the error for any result that needs the strata's intercepts."""
        return DataError(
            "A fit with strata has no probabilities or log-odds, since it estimates no "
            "intercepts. Compare rows of one stratum by linear_predictor, or fit with "
            "the strata as a category if each is large."
        )

    def predict_proba(self, X: Any, *_: Any, **__: Any) -> NoReturn:
        raise self.no_probabilities()

    predict = predict_interval = log_odds = predict_proba


class ManyClasses(Fitted):
    """A model with a probability for each of several classes."""

    def predict_proba(self, X: Any) -> Array:
        """Return each row's probabilities, in the order of ``classes``."""
        return self._predicted(X, None, lambda z, _: self.family.probabilities(z))

    def predict(self, X: Any) -> Array:
        """Return the likeliest label for each row."""
        return self.classes[self.predict_proba(X).argmax(axis=1)]

    def __repr__(self) -> str:
        title = self.family.title.lower()
        return f"<{title} regression for {len(self.classes)} classes>"


class SoftmaxModel(ManyClasses):
    """A fitted softmax regression.

    ``params``, ``stderr``, ``coef`` and ``intercept`` have a row for each class after
    the first, which is the baseline.
    """


class OrdinalModel(ManyClasses):
    """A fitted proportional-odds model: logit Pr(y ≤ k) = cutpoints[k] − wᵀx.

    ``params`` is w and then the cutpoints. ``log_odds`` and ``linear_predictor`` have a
    column for each cutpoint: the log-odds of being above it, wᵀx − cutpoints[k].
    """

    def by_equation(self, psi: Array) -> tuple[Coordinates, Array]:
        # The likelihood has w, a dummy for each cutpoint but the first, and b.
        n, centre = self.feature_count, np.zeros(len(psi))
        if self.coordinates.centre is not None:
            centre[:n] = self.coordinates.centre[:n]
        psi = Coordinates(centre).convert(psi, self.coordinates)
        w, intercepts = self._parted(psi)
        equations = np.concatenate([part for b in intercepts for part in (w, [b])])
        return Coordinates(np.append(centre[:n], 0)), equations

    def to_params(self, psi: Array) -> Array:
        w, intercepts = self._parted(super().to_params(psi))
        return np.concatenate([w, -intercepts])

    def _parted(self, theta: Array) -> tuple[Array, Array]:
        w, dummies, b = np.split(theta, [self.feature_count, -1])
        return w, np.concatenate([b, b + dummies])

    def _shaped(self, values: Array) -> Array:
        return values

    @property
    def cutpoints(self) -> Array:
        """The thresholds between neighbouring classes, in increasing order."""
        return self.params[self.feature_count :]

    @property
    def intercept(self) -> Array:
        """The intercept of each column of ``log_odds``: minus its cutpoint."""
        return -self.cutpoints

    @property
    def parameter_names(self) -> list[Any]:
        between = pairwise(self.classes.tolist())
        return [*super().parameter_names[:-1], *(f"{a}|{b}" for a, b in between)]

    @property
    def comparison(self) -> str:
        return f"the ordered classes {listed(self.classes)}"

    @property
    def outcome(self) -> Outcome:
        return Outcome(None, ordinal=True)


def require_model(what: str, model: object) -> None:
    """Raise unless the function ``what`` has been given a fitted model."""
    if not isinstance(model, Fitted):
        raise DataError(f"{what} needs a fitted model, such as lib.fit returns.")
