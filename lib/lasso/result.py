"""A fitted path: its coefficients, its held-out losses, and predictions from it."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lib.arrays import Array, Indices
from lib.data.specification import Specification
from lib.errors import DataError
from lib.families import Link

SAME = 1e-6
"""A penalty that is within this share of one on the path is taken to mean that one."""


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath:
    """The estimates that ``fit_path`` found, one for each of ``penalties``.

    Where a method asks for a penalty, it takes one of ``penalties``, or after
    cross-validation "best" or "one_se".
    """

    penalties: Array
    coef: Array
    """A row of weights for each penalty, in the units of X."""
    intercept: Array
    loss: Array
    """The mean log loss on the rows that were fitted, without the penalty."""
    l1_ratio: float
    classes: Array
    link: Link
    specification: Specification
    fold_losses: Array | None = None
    """Each fold's mean log loss when held out, with a column for each penalty."""
    fold_weights: Array | None = None
    """The number of rows in each fold, or the sum of their weights."""

    @property
    def names(self) -> tuple[Any, ...] | None:
        """The names of the features, if X was a frame."""
        return self.specification.names

    @property
    def event(self) -> Any:
        """The label whose probability is modelled."""
        return self.classes.tolist()[1]

    @property
    def nonzero(self) -> Indices:
        """How many weights are not 0, at each penalty."""
        return np.count_nonzero(self.coef, axis=1)

    @property
    def held_out_loss(self) -> Array:
        """The mean log loss of the rows, each predicted without its own fold."""
        return np.average(self._folds(), axis=0, weights=self.fold_weights)

    @property
    def held_out_stderr(self) -> Array:
        """The standard error of that mean, from the spread of the folds."""
        squares = (self._folds() - self.held_out_loss) ** 2
        variance = np.average(squares, axis=0, weights=self.fold_weights)
        return np.sqrt(variance / (len(squares) - 1))

    @property
    def best_penalty(self) -> float:
        """The penalty with the least held-out loss. A tie goes to the largest."""
        losses = self.held_out_loss
        return float(self.penalties[losses == losses.min()].max())

    @property
    def one_se_penalty(self) -> float:
        """The largest penalty whose loss is within a standard error of the best's."""
        losses, best = self.held_out_loss, self.index("best")
        near = losses <= losses[best] + self.held_out_stderr[best]
        return float(self.penalties[near].max())

    def _folds(self) -> Array:
        if self.fold_losses is None:
            raise DataError(
                "This path was not cross-validated. Fit it with folds=10, or choose "
                "one of its penalties yourself."
            )
        return self.fold_losses

    def index(self, penalty: float | str = "best") -> int:
        """Return the position of a penalty, which is its row of ``coef``."""
        if isinstance(penalty, str) and penalty in ("best", "one_se"):
            penalty = self.best_penalty if penalty == "best" else self.one_se_penalty
        if isinstance(penalty, bool) or not isinstance(penalty, Real):
            raise DataError(
                f'penalty={penalty!r} is unknown. Pass "best", "one_se" or a number.'
            )
        k = int(np.abs(self.penalties - penalty).argmin())
        if not abs(self.penalties[k] - penalty) <= SAME * self.penalties[k]:
            raise DataError(
                f"The penalty {penalty} is not on the path. Use the nearest, "
                f"penalties[{k}] = {self.penalties[k]:.7g}, or fit it with "
                f"penalties=[{penalty}]."
            )
        return k

    def linear_predictor(
        self, X: Any, penalty: float | str = "best", *, offset: Any = None
    ) -> Array:
        """Return z = wᵀx + b, plus any offset, for each row."""
        k, given = self.index(penalty), self.specification.arguments(offset=offset)
        theta = np.append(self.coef[k], self.intercept[k])[: self.specification.width]
        return self.specification.read(X, given).predicted(theta, lambda z, _: z)

    def predict_proba(
        self, X: Any, penalty: float | str = "best", *, offset: Any = None
    ) -> Array:
        """Return the event's probability for each row."""
        return self.link.probability(self.linear_predictor(X, penalty, offset=offset))

    def predict(
        self, X: Any, penalty: float | str = "best", *, offset: Any = None
    ) -> Array:
        """Return the likelier label for each row. A tie goes to the event."""
        z = self.linear_predictor(X, penalty, offset=offset)
        return self.classes.take(z >= self.link.quantile(np.array(0.5)))

    def __repr__(self) -> str:
        kind = {0: "ridge", 1: "lasso"}.get(self.l1_ratio, "elastic net")  # type: ignore[call-overload]
        count = len(self.penalties)
        size = f"{count} penalt{'y' if count == 1 else 'ies'}"
        return f"<{kind} path of {size} for the event {self.event!r}>"
