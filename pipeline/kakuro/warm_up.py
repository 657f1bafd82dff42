"""Small calls that together run every kernel, for `puzzlemill compile`. The slowest to compile come first."""

import pandas as pd

from pipeline.inputs.batch import Batch
from pipeline.kakuro import stages
from pipeline.kakuro.formats.grid import grids
from pipeline.kakuro.generator import make, prepare
from pipeline.kakuro.hints import next_hint
from pipeline.kakuro.options import GeneratorOptions
from pipeline.kakuro.record import KIND

TWO_SOLUTIONS = "# 5\\ 5\\\n\\5 . .\n\\5 . .\n"
NEEDS_REFUTATION = "".join(
    ["#", *(f" {clue}\\" for clue in range(37, 45)), "\n"]
    + [f"\\{clue} . . . . . . . .\n" for clue in (38, 38, 39, 40, 41, 42, 43, 43)]
)
"""The rows lack other digits than the columns. Search alone cannot show that in its first turn."""
SPELLINGS = f"3 3\n{TWO_SOLUTIONS}", "- - -\n- 9 8 # a remark\n- 7 9\n", "https://puzz.link/p?kakuro/2/2/n5555\n"


def generating() -> None:
    settings, count = prepare(GeneratorOptions(size="5x5"), {}, 1)
    make(settings, 0, 0, count)


def hinting() -> None:
    [(_, grid)] = grids(_cells(TWO_SOLUTIONS.replace(".", "1", 1)))
    next_hint(grid)


def solving() -> None:
    cells = _cells(NEEDS_REFUTATION)
    stages.members(cells)
    stages.violations(cells, stages.runs(cells), stages.verdicts(cells))


def reading() -> None:
    for text in SPELLINGS:
        _cells(text)


def _cells(text: str) -> pd.DataFrame:
    return Batch.of_text(KIND, text.encode()).read()["cells"]
