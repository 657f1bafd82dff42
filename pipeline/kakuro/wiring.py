"""The stages of Kakuro, in order."""

from collections.abc import Iterator, Set

import pandas as pd

from pipeline.kakuro import stages
from pipeline.kakuro.formats.grid import filled, grids
from pipeline.kakuro.formats.writers import board
from pipeline.kakuro.options import Options
from pipeline.kakuro.reader import read
from pipeline.puzzles import Batch


def prepare(options: Options, files: dict[str, bytes]) -> int:
    return options.budget


def tables(batch: Batch, budget: int, wanted: Set[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    cells, rejects = read(batch)
    yield "rejects", rejects
    yield "cells", cells
    if wanted & {"runs", "violations"}:
        yield "runs", (runs := stages.runs(cells))
    if wanted & {"solutions", "violations", "answers"}:
        verdicts = stages.verdicts(cells, budget)
        if "solutions" in wanted:
            yield "solutions", stages.solutions(cells, verdicts)
        if "violations" in wanted:
            yield "violations", stages.violations(cells, runs, verdicts)
        yield "answers", stages.answers(batch.puzzles, verdicts)


def pictures(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """The board of each solved puzzle, with its digits."""
    for (_, grid), solution in zip(grids(tables["cells"]), tables["answers"]["solution"].tolist(), strict=True):
        if isinstance(solution, str):
            yield board(filled(grid, solution)).rstrip("\n")
