"""Kakuro in a book."""

from collections.abc import Iterator, Mapping
from typing import Any

from pipeline.drawing.book import MM, Figure, Size, Tables
from pipeline.drawing.shapes import Panel, rows_by_puzzle
from pipeline.kakuro import schemas
from pipeline.kakuro.drawing import CELL, answer_panel, grid_panel
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell, filled, grids

TITLE, TABLES, LEVELS = "Kakuro", {"cells", "violations"}, schemas.LEVELS
IS_CUT_OUT = False
EXAMPLE = [[BLACK, Cell(down=4), Cell(down=11)], [Cell(across=3), WHITE, WHITE], [Cell(across=12), WHITE, WHITE]]
EXAMPLE_SOLUTION = "1239"
SHOWN_FLAWS = 3
CLUE_RULES = [6, 7, 8]
"""A solved puzzle can break these rules only with a missing clue, or with a clue that has no run."""


def rules(tables: Tables) -> list[str | Figure]:
    return [
        "Write a digit from 1 to 9 in every white cell.",
        "A run is an unbroken line of white cells, across or down. Its digits all differ, and they add up to the clue "
        "in the grey cell before it. A clue above the diagonal is for the run to its right, and a clue below the "
        "diagonal for the run under it. A run with no clue may have any sum.",
        "Each puzzle has exactly one solution.",
        _figure(grid_panel(EXAMPLE, filled(EXAMPLE, EXAMPLE_SOLUTION)), 8, 12),
        "Here 3 across can only be 1 and 2, and 4 down only 1 and 3. So the cell that they share holds 1.",
    ]


def puzzles(tables: Tables, room: Size) -> Iterator[list[Figure]]:
    grid_of = dict(grids(tables["cells"]))
    violations = tables["violations"]
    flaws_of = rows_by_puzzle(violations[violations["rule"].isin(CLUE_RULES)], "r", "c", "message")
    for puzzle in tables["answers"]["puzzle"]:
        flaws = [f"at ({r}, {c}), {message}" for r, c, message in flaws_of(puzzle)]
        more = f"; and {len(flaws) - SHOWN_FLAWS:,} more" * (len(flaws) > SHOWN_FLAWS)
        yield [_figure(grid_panel(grid_of[puzzle]), 8, 16)._replace(warning="; ".join(flaws[:SHOWN_FLAWS]) + more)]


def answers(tables: Tables) -> Iterator[Figure]:
    grid_of = dict(grids(tables["cells"]))
    for puzzle, solution in zip(tables["answers"]["puzzle"], tables["answers"]["solution"], strict=True):
        yield _figure(answer_panel(filled(grid_of[puzzle], solution)), 3.3, 7)


def gives_away(text: str, answer: Mapping[str, Any]) -> bool:
    return answer["solution"] in "".join(filter(str.isdigit, text))


def _figure(panel: Panel, smallest_cell_mm: float, largest_cell_mm: float) -> Figure:
    return Figure(panel, smallest_cell_mm * MM / CELL, largest_cell_mm * MM / CELL)
