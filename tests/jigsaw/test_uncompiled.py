"""The kernels as plain Python, where each index and each stored value is checked."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from random import Random

import pandas as pd

from tests.jigsaw.samples import cut, sheet, shuffled, solved, written
from tests.jigsaw.test_reader import GOOD, mangled

PATTERN = ["#.#.....##", "##.#...#.#", "#"]
SOLVE = """
import pickle, sys
from tests.jigsaw.samples import solved
pickle.dump([solved(text, pattern) for text, pattern in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""


def test_uncompiled_kernels_give_the_same_tables_and_no_warning():
    random = Random(2)
    texts = mangled(random)
    puzzles = [cut(sheet(random, 2, 2, size, 0.8), size) for size in (8, 9, 10, 13, 16, 18, 32, 33, 65)]
    puzzles += [cut(sheet(random, 6, 6, 8), 8) for _ in range(3)]
    puzzles += [{10**18 - tile: rows for tile, rows in puzzles[4].items()}, {1: ["#" * 26] * 26}]
    jobs = [(b"---\n".join(texts[::3]), ["##"]), (written(*(shuffled(random, tiles) for tiles in puzzles)), PATTERN)]
    jobs += [(text, None) for text in [*texts[::100], *(GOOD[:end] for end in range(0, len(GOOD) + 1, 2))]]
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", SOLVE],
        input=pickle.dumps(jobs),
        cwd=Path(__file__).parents[2],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    uncompiled = pickle.loads(done.stdout)
    assert {"solved", "ambiguous", "unsolvable"} <= set(uncompiled[0]["answers"]["status"])
    for job, tables in zip(jobs, uncompiled, strict=True):
        for name, table in solved(*job).items():
            same_anywhere = [column for column in table if column not in ("puzzle", "source")]
            pd.testing.assert_frame_equal(tables[name][same_anywhere], table[same_anywhere])
