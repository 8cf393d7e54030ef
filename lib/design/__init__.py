"""The design matrix X̂ = (X, 1), in each of the ways that it can be stored."""

from lib.design.base import Design, Rows
from lib.design.categorical import Categorical
from lib.design.dense import Dense, LazyTable
from lib.design.sparse import Sparse, compressed, from_blocks

__all__ = [
    "Categorical",
    "Dense",
    "Design",
    "LazyTable",
    "Rows",
    "Sparse",
    "compressed",
    "from_blocks",
]
