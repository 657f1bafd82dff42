"""Grading replies to Kakuro by the rules. The check uses only the puzzle's cells, and nothing of the solver."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from operator import eq
from typing import TYPE_CHECKING

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark
from pipeline.kakuro.grading.finding import final_answer
from pipeline.kakuro.grading.fitting import BLACK, EMPTY, NOT_A_DIGIT, Reading, Shape

if TYPE_CHECKING:
    import pandas as pd

COLUMN = "solution"
TABLES = frozenset({"cells"})

RUN = re.compile(f"[^{BLACK}]+")
BLANKS = str.maketrans("123456789", EMPTY * 9)
Fault = tuple[range, str]
"""Cells that break a rule, by their index in the grid, and how they break it."""


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    shapes = _shapes(tables["cells"])
    for puzzle, reply, solution in replies[["puzzle", "reply", COLUMN]].fillna("").to_numpy().tolist():
        shape = shapes[puzzle]
        if reading := final_answer(reply, shape):
            yield _mark(reading, shape, solution)
        else:
            yield Mark(UNREADABLE, 0.0, f"found no grid or list that fills the {len(shape.givens):,} white cells")


def _shapes(cells: pd.DataFrame) -> dict[str, Shape]:
    """The shape of each puzzle. `cells` is in reading order, as it is stored."""
    codes = (cells["digit"] + ord("0")).where(cells["digit"] > 0, ord(EMPTY)).where(cells["white"], ord(BLACK))
    text = codes.to_numpy("uint8").tobytes().decode()
    down, across, c = (cells[column].to_numpy() for column in ("down", "across", "c"))
    starts = ((cells["r"].to_numpy() == 0) & (c == 0)).nonzero()[0].tolist()
    puzzles = cells["puzzle"].iloc[starts].tolist()
    return {
        puzzle: Shape(text[start:end], int(c[end - 1]) + 1, down[start:end].data, across[start:end].data)
        for puzzle, (start, end) in zip(puzzles, pairwise([*starts, len(cells)]), strict=True)
    }


def _mark(reading: Reading, shape: Shape, solution: str) -> Mark:
    size, faults = len(reading.digits), list(_faults(reading.digits, shape))
    if reading.length not in (None, size):
        why = f"expected {size:,} digits, found {reading.length:,}"
    elif reading.surplus:
        why = "a digit is not in a white cell"
    elif faults:
        why = min(faults, key=lambda fault: fault[0].start - fault[0].step)[1]
    elif reading.length is not None:
        why = "the digits do not fit the grid"
    else:
        return FULL_MARKS
    # Without a single solution to compare with, a cell is right if both of its runs keep the rules.
    right = sum(map(eq, reading.digits, solution)) if solution else size - len({at for run, _ in faults for at in run})
    return Mark(WRONG, min(right, size + reading.surplus - 1) / (size + reading.surplus), why)


def _faults(digits: str, shape: Shape) -> Iterator[Fault]:
    """Every changed given digit, and every run that lacks a digit, repeats one, or misses its clue."""
    cols, grid = shape.cols, (shape.cells.translate(BLANKS).replace(EMPTY, "%s") % tuple(digits))
    for given in re.finditer("[1-9]", shape.cells):
        if grid[at := given.start()] != given[0]:
            yield range(at, at + 1), f"the given {given[0]} at {divmod(at, cols)} is changed"
    columns = "".join(grid[c::cols] for c in range(cols))
    for direction, text, clues, step in ("across", grid, shape.across, 1), ("down", columns, shape.down, cols):
        for match in RUN.finditer(text):
            run, start = match[0], match.start()
            first = start if step == 1 else start % shape.rows * cols + start // shape.rows
            clue = clues[first - step]
            if not run.isdigit():
                fault = (
                    "has an empty cell" if NOT_A_DIGIT not in run else "has a cell that is not one digit from 1 to 9"
                )
            elif len(set(run)) < len(run):
                fault = f"repeats a digit: {' '.join(run)}"
            elif clue and (total := sum(run.encode()) - ord("0") * len(run)) != clue:
                fault = f"adds up to {total}, not {clue}"
            else:
                continue
            yield range(first, first + step * len(run), step), f"the {direction} run from {divmod(first, cols)} {fault}"
