"""Direction rules that use the Hessian."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dposv

from lib.arrays import EPSILON, Array
from lib.solvers.problem import Objective, Point


@dataclass(frozen=True)
class Newton:
    """Go to the stationary point of the quadratic model: solve H d = −∇J."""

    def directions(self, objective: Objective, path: list[Point]) -> Iterator[Array]:
        while True:
            here = path[-1]
            try:
                yield np.linalg.solve(objective.hessian(here.theta), -here.gradient)
            except np.linalg.LinAlgError:
                yield np.full_like(here.theta, np.nan)  # the loop reports SINGULAR


@dataclass(frozen=True)
class DownhillNewton:
    """Newton's direction where H is positive definite, and a downhill one elsewhere."""

    def directions(self, objective: Objective, path: list[Point]) -> Iterator[Array]:
        while True:
            here = path[-1]
            H = objective.hessian(here.theta)
            _, d, failed = dposv(H, -here.gradient)  # solves by Cholesky
            if failed and not np.isfinite(H).all():
                d = np.full_like(d, np.nan)  # the loop reports SINGULAR
            elif failed:
                # Turn each dome of the model into a bowl with the same curvature.
                curvatures, axes = np.linalg.eigh(H)
                floor = np.sqrt(EPSILON) * np.abs(curvatures).max() or 1.0
                curvatures = np.maximum(np.abs(curvatures), floor)
                d = -axes @ (axes.T @ here.gradient / curvatures)
            yield d


@dataclass(frozen=True)
class FrozenNewton:
    """Factorise the Hessian once, at the start, and use it for every step."""

    def directions(self, objective: Objective, path: list[Point]) -> Iterator[Array]:
        try:
            factor = cho_factor(objective.hessian(path[0].theta))
        except np.linalg.LinAlgError:
            yield np.full_like(path[0].theta, np.nan)
        while True:
            yield cho_solve(factor, -path[-1].gradient)
