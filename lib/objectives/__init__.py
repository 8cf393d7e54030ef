"""Functions to minimise, each with its gradient and Hessian."""

from lib.objectives.cost import LogisticCost, loss_and_slope, total_loss_and_slope
from lib.objectives.differences import central_differences
from lib.objectives.firth import FirthCost
from lib.objectives.softmax import SoftmaxCost, softmax, softmax_loss_and_slope
from lib.objectives.symbolic import SymbolicObjective
from lib.objectives.wrappers import Penalised, Reparametrised

__all__ = [
    "FirthCost",
    "LogisticCost",
    "Penalised",
    "Reparametrised",
    "SoftmaxCost",
    "SymbolicObjective",
    "central_differences",
    "loss_and_slope",
    "softmax",
    "softmax_loss_and_slope",
    "total_loss_and_slope",
]
