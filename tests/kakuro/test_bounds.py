"""The kernels under seeded fuzz, compiled with bounds checks."""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pipeline
from pipeline.compiled import interpreter
from pipeline.kakuro.formats.grid import grids
from pipeline.kakuro.generator import make, prepare
from pipeline.kakuro.hints import hint_path
from pipeline.kakuro.options import GeneratorOptions
from pipeline.kakuro.schemas import LEVELS
from tests.kakuro.spellings import SPELLINGS, damaged, parsed, random_grid


def fuzz():
    interpreter.disable()
    random = Random(1)
    texts = [damaged(write(random_grid(random)), random) for write in SPELLINGS.values() for _ in range(30)]
    for text in texts[::5]:
        parsed(text)
    settings = [prepare(GeneratorOptions(size, level), {}, 3)[0] for size in ("8x8", "7x14") for level in LEVELS]
    made = [make(each, 1, 0, 3)[0] for each in settings]
    spoiled = [text.replace(b".", str(random.randint(1, 9)).encode(), 1) for text in made]
    with TemporaryDirectory() as folder:
        path = Path(folder, "a.txt")
        path.write_bytes(b"\n".join(made + spoiled + texts))
        tables = pipeline.solve(path, kind="kakuro", budget=20_000)
    solved = tables["answers"]["status"].eq("solved")
    hints = [
        hint
        for (_, grid), is_solved in zip(grids(tables["cells"]), solved, strict=True)
        for hint in islice(hint_path(grid, 20_000), None if is_solved else 3)
    ]
    print(len(tables["answers"]), len(tables["rejects"]), len(hints))


def test_no_kernel_reaches_out_of_bounds():
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, "-c", "from tests.kakuro.test_bounds import fuzz; fuzz()"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert min(map(int, done.stdout.split())) > 50
