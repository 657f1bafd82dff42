"""Small inputs go through the kernels uncompiled, so the two must agree to the last step."""

import json
import os
import random
import subprocess
import sys
import warnings
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pandas as pd

from benchmarks.peers.kakuro_cpsat import read_grids
from pipeline.compiled import interpreter
from pipeline.kakuro import stages
from pipeline.kakuro.fingerprint import fingerprints_of
from pipeline.kakuro.formats.grid import Cell, cells_of
from pipeline.kakuro.grids import grids_of
from pipeline.kakuro.solving import solver
from tests.kakuro import boards


def cell(token):
    if token == "." or token.isdigit():
        return Cell(True, int(token.replace(".", "0")))
    down, _, across = token.strip("#").partition("\\")
    return Cell(False, 0, int(down or 0), int(across or 0))


def table(grids):
    each = (cells_of([list(map(cell, row)) for row in grid], f"a#{i}") for i, grid in enumerate(grids))
    return pd.concat(each).astype({"puzzle": "str"})


def results():
    rng = random.Random(1)
    grids = read_grids((boards.SAMPLES / "levels.txt").read_text()) + [boards.random_grid(rng) for _ in range(40)]
    grids.append(boards.parse("# 9999\\ " + "# " * 199 + "\n\\9999" + " ." * 200))
    cells = table(grids)
    verdicts = stages.verdicts(cells, 20_000)
    tables = [verdicts, stages.violations(cells, stages.runs(cells), verdicts)]
    tables.append(stages.steps(cells, verdicts, 20_000))
    refute = Mock(wraps=solver._refute_grid)
    with patch.multiple(solver, FIRST_TURN=1, REFUTATION_TURNS=5000, _refute_grid=refute):
        tables.append(stages.verdicts(table([boards.miscopied(rng, 5) for _ in range(12)]), 10_000))
    assert refute.called
    return [fingerprints_of(grids_of(cells)), *(each.to_csv() for each in tables)]


def print_results():
    warnings.simplefilter("error")
    with np.errstate(all="raise"):
        print(json.dumps(results()))


def test_uncompiled_kernels_give_the_same_results():
    command = [sys.executable, "-c", "from tests.kakuro.solving.test_uncompiled import print_results; print_results()"]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    interpreter.disable()
    assert json.loads(done.stdout) == results()
