"""Kakuro to play in a browser. Python works out the solution, the combinations and the hints, and embeds them."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.core.errors import PuzzlemillError
from pipeline.core.escaping import printable
from pipeline.core.schema import SOLVED
from pipeline.drawing.page import assets, packed, templates
from pipeline.drawing.shapes import rows_by_puzzle
from pipeline.kakuro import stages
from pipeline.kakuro.combinations import COMBINATIONS
from pipeline.kakuro.fingerprint import fingerprint
from pipeline.kakuro.formats.grid import Grid, Place, Puzzle, cells_of, filled, rows_of
from pipeline.kakuro.hints import Hint, hint_path

log = logging.getLogger("puzzlemill")

FOLDER = Path(__file__).parent
BATCH = 500
GIVES_IT_AWAY = re.compile("solution|answer", re.IGNORECASE)


class Entry(NamedTuple):
    """A puzzle as the page holds it."""

    title: str
    summary: str
    fingerprint: str
    data: str


def page_of(puzzles: Sequence[Puzzle]) -> str:
    """The HTML page for the puzzles that have exactly one solution. The others are logged with their reasons."""
    entries: list[Entry] = []
    for puzzle, (status, reason, level, solution), runs in _solved(puzzles):
        if status != SOLVED:
            log.warning("%s", printable(f"{puzzle.id} is left out, because it is {status}: {reason}"))
            continue
        title = puzzle.title or (f"Kakuro {len(entries) + 1}" if puzzles[1:] else "Kakuro")
        size = f"{len(puzzle.grid)} \N{MULTIPLICATION SIGN} {len(puzzle.grid[0])}"
        data: dict[str, Any] = _data(puzzle.grid, solution, runs) | {"facts": _facts(puzzle.metadata, solution)}
        entries.append(Entry(printable(title), f"{size}, {level}", data["fingerprint"], packed(data)))
    if not entries:
        raise PuzzlemillError("nothing is written: a page takes only puzzles with exactly one solution")
    title = f"{len(entries):,} Kakuro" if entries[1:] else entries[0].title
    return templates(FOLDER).get_template("play.html").render(assets(FOLDER / "play"), title=title, entries=entries)


def _solved(puzzles: Sequence[Puzzle]) -> Iterator[tuple[Puzzle, tuple[Any, ...], list[tuple[Any, ...]]]]:
    """Each puzzle with its row of `verdicts` and its runs. Puzzles are keyed by number, because an id may repeat."""
    for first in range(0, len(puzzles), BATCH):
        batch = {str(number): puzzle for number, puzzle in enumerate(puzzles[first : first + BATCH])}
        cells = pd.concat([cells_of(puzzle.grid, number) for number, puzzle in batch.items()], ignore_index=True)
        runs_of = rows_by_puzzle(stages.runs(cells), "direction", "r", "c", "length", "clue")
        verdicts = stages.verdicts(cells).set_index("puzzle").loc[list(batch)]
        for number, row in zip(batch, rows_of(verdicts, "status", "reason", "level", "first"), strict=True):
            yield batch[number], row, runs_of(number)


def _data(grid: Grid, digits: str, runs: list[tuple[str, int, int, int, int]]) -> dict[str, Any]:
    solution = filled(grid, digits)
    numbers = {place: number for number, place in enumerate(_canonical_order(solution))}

    def cells(direction: str, r: int, c: int, length: int) -> list[int]:
        return [numbers[(r + n, c) if direction == "down" else (r, c + n)] for n in range(1, length + 1)]

    return {
        "fingerprint": fingerprint(grid),
        "rows": len(grid),
        "cols": len(grid[0]),
        "cells": [{"r": r, "c": c, "given": grid[r][c].digit, "solution": solution[r][c].digit} for r, c in numbers],
        "runs": [
            {"direction": direction, "r": r, "c": c, "clue": clue, "cells": cells(direction, r, c, length)}
            for direction, r, c, length, clue in sorted(runs)
        ],
        "combinations": {
            f"{clue} in {length}": ["".join(map(str, digits)) for digits in COMBINATIONS[clue, length]]
            for length, clue in sorted({run[3:] for run in runs})
            if clue
        },
        "hints": [_hint(hint, numbers) for hint in hint_path(grid)],
    }


def _hint(hint: Hint, numbers: Mapping[Place, int]) -> dict[str, Any]:
    """The steps stay separate, so that the page can leave out those about cells that the player has filled."""
    where, why, digit = hint.parts
    steps = [
        {"text": text, "cell": numbers[step.place], "cells": [numbers[place] for place in step.cells]}
        for step, text in zip(hint.steps, why.text.splitlines(), strict=True)
    ]
    return {"cell": numbers[hint.place], "where": where.text, "steps": steps, "conclusion": digit.text}


def _canonical_order(solution: Grid) -> list[Place]:
    """The white cells in an order that is the same for all grids of one fingerprint, so that they share progress."""
    digits = np.array([[cell.digit for cell in row] for row in solution])
    rs, cs = digits.nonzero()
    box = np.dstack([digits, *np.indices(digits.shape)])[rs.min() : rs.max() + 1, cs.min() : cs.max() + 1]
    orientations = [np.rot90(side, turns) for side in (box, box[::-1]) for turns in range(4)]
    least = min(orientations, key=lambda each: (each.shape, each[..., 0].tolist()))
    return [(r, c) for digit, r, c in least.reshape(-1, 3).tolist() if digit]


def _facts(metadata: Mapping[str, str], solution: str) -> list[tuple[str, str]]:
    """The metadata to show. A data set may have a column with the answer, which is left out."""
    return [
        (printable(key), printable(value))
        for key, value in metadata.items()
        if not GIVES_IT_AWAY.search(key) and re.sub("[^1-9]", "", value) != solution
    ]
