"""Plant single errors in the chapters' formulas and in ``lib``, and count those caught.

    uv run python -m tests.planted_errors [--each N] [--seed N] [FILE ...]

Every possible slip in a file is listed, and N of them are drawn at random. Each is made
in a scratch copy of the project. Notebooks run with --nbval-lax, so that only a failed
proof or assertion counts, and a changed output does not.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from tests.planted_errors.slips import in_code, in_formulas

ROOT = Path(__file__).parents[2]
OPTIONS = "tests/fitting/test_glm_options.py"
INFERENCE = ["tests/inference", OPTIONS, "tests/fitting/test_firth.py"]
COSTS = ["tests/families", "tests/objectives", "tests/fitting/test_softmax.py"]
COSTS += ["tests/fitting/test_start.py", *INFERENCE]
HARD = ["tests/fitting/test_refusals.py", "tests/fitting/test_hard_inputs.py"]
STAGES = ["tests/fitting/test_stages.py", *HARD, "tests/fitting/test_large.py"]
EXISTENCE = ["tests/existence", *HARD]
# The modules that hold formulas, and the tests that are run against each.
MODULES = {
    "lib/logistic.py": ["tests/test_logistic.py"],
    "lib/network.py": ["tests/test_network.py"],
    **{
        f"lib/families/{name}.py": COSTS
        for name in ("binomial", "links", "logit", "multinomial")
    },
    **{
        f"lib/objectives/{name}.py": COSTS
        for name in ("differences", "firth", "likelihood", "wrappers")
    },
    **{
        f"lib/solvers/{name}.py": ["tests/solvers"]
        for name in ("gradient", "secant", "second_order", "steps", "stopping", "wolfe")
    },
    **{
        f"lib/fitting/{name}.py": STAGES
        for name in ("precondition", "subsample", "approach", "certify")
    },
    **{
        f"lib/{name}.py": EXISTENCE
        for name in ("existence/separation", "existence/simplex", "fitting/diagnose")
    },
    "lib/fitting/start.py": ["tests/fitting/test_start.py", OPTIONS],
    **{
        f"lib/inference/{name}.py": INFERENCE
        for name in ("covariance", "effects", "estimates", "likelihood_ratio", "wald")
    },
    **{
        f"lib/{part}/{name}.py": [f"tests/fitting/test_{name}.py"]
        for part in ("families", "objectives")
        for name in ("conditional", "ordinal")
    },
    **{
        f"lib/inference/{name}.py": [f"tests/inference/test_{name}.py"]
        for name in ("contrasts", "terms")
    },
    **{
        f"lib/checking/{name}.py": ["tests/checking"]
        for name in ("goodness", "leverage", "performance")
    },
    "lib/lasso/objective.py": ["tests/lasso"],
    **{
        f"lib/posterior/{name}.py": ["tests/posterior"]
        for name in ("diagnostics", "energy", "hamiltonian")
    },
}
NOTEBOOKS = [
    p.relative_to(ROOT).as_posix()
    for p in sorted(ROOT.glob("chapters/**/[!.]*.ipynb"))
    if ".ipynb_checkpoints" not in p.parts
]
HARMLESS = tomllib.loads(Path(__file__).with_name("harmless.toml").read_text("utf-8"))
PATIENCE = 120


def slips(name):
    """Yield the kind, the description and the file's new text for each slip."""
    text = (ROOT / name).read_text(encoding="utf-8")
    if name in MODULES:
        yield from (
            (kind, what, lambda new=new: new) for kind, what, new in in_code(text)
        )
        return

    def with_cell(number, source):
        notebook = nbformat.reads(text, as_version=4)
        notebook.cells[number].source = source
        return nbformat.writes(notebook)

    for number, cell in enumerate(nbformat.reads(text, as_version=4).cells):
        for kind, what, new in (
            in_formulas(cell.source) if cell.cell_type == "code" else ()
        ):
            yield kind, what, lambda n=number, new=new: with_cell(n, new)


def outcome(name, text):
    """Run the file's tests on a copy of the project in which it has this text."""
    with TemporaryDirectory() as folder:
        for part in ("lib", "tests"):
            shutil.copytree(ROOT / part, Path(folder, part))
        shutil.copy(ROOT / "pyproject.toml", folder)
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "--nbval-lax"]
        try:
            status = subprocess.run(
                [*command, *MODULES.get(name, [name])],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": folder, "OPENBLAS_NUM_THREADS": "1"},
                capture_output=True,
                timeout=PATIENCE,
            ).returncode
        except subprocess.TimeoutExpired:
            return "timed out"
    return {0: "missed", 1: "caught", 2: "caught"}[status]  # 2 is a failure on import


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=[*NOTEBOOKS, *MODULES])
    parser.add_argument("--each", type=int, help="errors in each file")
    parser.add_argument("--seed", default="3")
    options = parser.parse_args()

    drawn, possible = [], 0
    for name in options.files:
        # Ordering by a hash keeps most of the draw the same when a file is edited.
        every = sorted(
            slips(name), key=lambda s: sha256(f"{options.seed}{s[1]}".encode()).digest()
        )
        each = options.each or (2 if name in NOTEBOOKS else 5)
        # Inequalities are few, so a notebook gives one more of them if it has any.
        bounds = [slip for slip in every[each:] if slip[0] == "inequality"]
        chosen = every[:each] + bounds[: name in NOTEBOOKS]
        drawn += [(name, *slip) for slip in chosen]
        possible += len(every)
    print(f"Planting {len(drawn)} of {possible} possible errors.", flush=True)

    tally = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # A file whose tests fail untouched would seem to catch everything.
        controls = {
            tuple(MODULES.get(name, [name])): name for name in options.files
        }.values()
        untouched = pool.map(
            lambda n: outcome(n, (ROOT / n).read_text("utf-8")), controls
        )
        if failing := [
            n for n, o in zip(controls, untouched, strict=True) if o != "missed"
        ]:
            sys.exit(f"The tests fail with no error planted: {failing}")

        results = pool.map(lambda slip: outcome(slip[0], slip[3]()), drawn)
        for (name, kind, what, _), result in zip(drawn, results, strict=True):
            if result == "missed" and what in HARMLESS.get(name, {}):
                result = "harmless"
            part = "inequalities" if kind == "inequality" else "equations"
            tally[part if name in NOTEBOOKS else "lib", result] += 1
            note = "" if result == "caught" else f": {what}"
            print(
                f"{tally.total()}/{len(drawn)} {result}, {kind} in {name}{note}",
                flush=True,
            )
    for (part, result), count in sorted(tally.items()):
        print(f"{part}: {count} {result}")
    return any(result in ("missed", "timed out") for _, result in tally)


if __name__ == "__main__":
    sys.exit(main())
