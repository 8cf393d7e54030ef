"""Print the timing tables of the measurements appendix. Times are in milliseconds.

uv run --group benchmark --with skglm python -m tests.benchmarks [PART ...] [--seed N]
"""

import argparse
import os
import warnings
from importlib import import_module
from importlib.metadata import version

PARTS = ["real", "peers", "sparse", "wide", "scaling", "features"]
PARTS += ["terms", "diagnostics", "report", "posterior", "lasso"]

# These would hold OpenBLAS to an old kernel. They must go before NumPy is loaded.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {PARTS}")
parser.add_argument("--seed", type=int, default=2027)
arguments = parser.parse_args()

packages = ["numpy", "scipy", "scikit-learn", "glum", "statsmodels"]
print(f"{os.cpu_count()} cores;", ", ".join(f"{p} {version(p)}" for p in packages))
for part in arguments.parts or PARTS:
    module = import_module(f"tests.benchmarks.{part}")
    warnings.simplefilter("ignore")  # peers warn at the tolerances that are too loose
    module.run(arguments.seed)
