"""One Kakuro, drawn: its board with the solution, both solutions where there are two, and the broken rules."""

from collections.abc import Mapping, Set
from itertools import zip_longest

import pandas as pd

from pipeline.core.drawing import Box, Drawing, Font, Ink, Label, Line, Panel, Pen, Shape, Stroke, line_of
from pipeline.kakuro.formats.grid import Cell, Grid, Place, filled, grids
from pipeline.kakuro.formats.writers import board
from pipeline.kakuro.messages import RULES
from pipeline.kakuro.schemas import DIRECTIONS

CELL, NUMBERING = 40, 20
BOX_CHARACTERS = 6  # of a cell on the printed board, with its left wall
DIFFERS, BROKEN = Pen(Ink.DOUBT_WASH, Ink.DOUBT, 0.5), Pen(stroke=Ink.BAD, weight=3)

Broken = Mapping[Place, str]
"""The numbers of the rules that each cell breaks."""


def drawing(tables: dict[str, pd.DataFrame]) -> Drawing:
    [(_, grid)] = grids(tables["cells"])
    by_number = tables["solutions"].sort_values(["r", "c"]).groupby("number")["digit"]
    solutions = [filled(grid, digits) for _, digits in by_number]
    differing = {(r, c) for r, c, _ in _cells(grid) if len({solution[r][c] for solution in solutions}) > 1}
    broken: dict[Place, str] = {}
    for rule, r, c in sorted(set(tables["violations"][["rule", "r", "c"]].itertuples(index=False))):
        broken[r, c] = broken.get((r, c), "") + str(rule)

    sketches = {"cells": _board_lines(grid), "runs": _totals(tables["runs"]), "solutions": []}
    captions = ["One solution", "Another solution"] if len(solutions) > 1 else [""]
    panels = []
    for caption, solution in zip_longest(captions, solutions):
        panel = grid_panel(grid, solution, differing)
        shapes = panel.shapes + _numbering(grid) + _flags(broken)
        panels.append(Panel(caption, panel.width + NUMBERING, panel.height + NUMBERING, shapes))
        if solution:
            sketches["solutions"] += [[(caption, Ink.SOLID)]] * bool(caption) + _board_lines(solution, differing)
    legend = []
    if differing:
        sketches["solutions"].append([("*1*", Ink.DOUBT), (" the solutions differ here", Ink.PLAIN)])
        legend.append((DIFFERS, "the solutions differ"))
    if broken:
        key = [("!n", Ink.BAD), (" the cell below breaks rule n", Ink.PLAIN)]
        sketches["violations"] = [*_board_lines(grid, broken=broken), key]
        rules = sorted(set(tables["violations"]["rule"]))
        legend += [(BROKEN._replace(weight=2), f"breaks rule {rule}: {RULES[rule]}") for rule in rules]
    return Drawing(sketches, panels, legend)


def grid_panel(grid: Grid, solution: Grid | None = None, differing: Set[Place] = frozenset()) -> Panel:
    """The grid as it is printed, with diagonal clue cells; `solution` fills in the cells that have no given digit."""
    width, height = CELL * len(grid[0]), CELL * len(grid)
    blacks = [(CELL * c, CELL * r, cell) for r, c, cell in _cells(grid) if not cell.white]
    black, wall, diagonal = Pen(Ink.SOLID), Pen(stroke=Ink.FAINT), Pen(stroke=Ink.ON_SOLID, weight=0.8)
    shapes: list[Shape] = [
        *(Box(black, x, y, CELL, CELL) for x, y, _ in blacks),
        *(Box(DIFFERS, CELL * c, CELL * r, CELL, CELL) for r, c in sorted(differing)),
        *(Stroke(diagonal, x, y, x + CELL, y + CELL) for x, y, cell in blacks if cell.down or cell.across),
        *(Stroke(wall, 0, y, width, y) for y in range(CELL, height, CELL)),
        *(Stroke(wall, x, 0, x, height) for x in range(CELL, width, CELL)),
        Box(Pen(stroke=Ink.PLAIN, weight=2), 0, 0, width, height),
    ]
    for x, y, cell in blacks:
        for clue, right, down in (cell.across, 0.71, 0.29), (cell.down, 0.29, 0.73):
            if clue:
                font = Font(14 if clue < 100 else 8, Ink.ON_SOLID, bold=True)
                shapes.append(Label(font, x + CELL * right, y + CELL * down, str(clue)))
    for r, c, cell in _cells(solution or grid):
        if cell.digit:
            ink = Ink.PLAIN if grid[r][c].digit else Ink.DOUBT if (r, c) in differing else Ink.GOOD
            font = Font(24, ink, bold=ink != Ink.GOOD)
            shapes.append(Label(font, CELL * (c + 0.5), CELL * (r + 0.5), str(cell.digit)))
    return Panel("", width, height, shapes)


def _cells(grid: Grid) -> list[tuple[int, int, Cell]]:
    return [(r, c, cell) for r, row in enumerate(grid) for c, cell in enumerate(row)]


def _numbering(grid: Grid) -> list[Shape]:
    """Rows and columns as a reason counts them, to the right of the grid and under it."""
    font, rows, cols = Font(11, Ink.FAINT), len(grid), len(grid[0])
    return [
        *(Label(font, CELL * cols + NUMBERING * 0.6, CELL * (r + 0.5), str(r)) for r in range(1, rows)),
        *(Label(font, CELL * (c + 0.5), CELL * rows + NUMBERING * 0.6, str(c)) for c in range(1, cols)),
    ]


def _flags(broken: Broken) -> list[Shape]:
    """A frame around each cell at fault, with the rules' numbers in the corner that no clue takes."""
    shapes: list[Shape] = [Box(BROKEN, CELL * c + 1, CELL * r + 1, CELL - 2, CELL - 2) for r, c in broken]
    for (r, c), rules in broken.items():
        text = ",".join(rules)
        width = 7 + 5 * len(text)
        shapes += [
            Box(Pen(Ink.BAD), CELL * c, CELL * r, width, 13),
            Label(Font(10, Ink.PAPER, bold=True), CELL * c + width / 2, CELL * r + 7, text),
        ]
    return shapes


def _board_lines(grid: Grid, differing: Set[Place] = frozenset(), broken: Broken | None = None) -> list[Line]:
    texts = [list(text) for text in board(grid).splitlines()]
    inks = [[Ink.FAINT if character in "+-|X" else Ink.PLAIN for character in text] for text in texts]
    left = texts[1].index("+") + 1

    def write(line: int, c: int, text: str, ink: Ink) -> None:
        at = slice(left + BOX_CHARACTERS * c, left + BOX_CHARACTERS * c + len(text))
        texts[line][at], inks[line][at] = text, [ink] * len(text)

    for r, c, cell in _cells(grid):
        if (r, c) in differing:
            write(2 * r + 2, c, f" *{cell.digit}*", Ink.DOUBT)
        elif cell.digit:
            write(2 * r + 2, c, f"  {cell.digit}", Ink.GOOD)
    for (r, c), rules in (broken or {}).items():
        write(2 * r + 1, c, f"!{','.join(rules)}"[:BOX_CHARACTERS], Ink.BAD)
    return list(map(line_of, texts, inks))


def _totals(runs: pd.DataFrame) -> list[Line]:
    """Runs by length, and the clues' total in each direction: where every run has a clue, the two must agree."""
    across, down = (runs.loc[runs["direction"] == direction, "clue"].sum() for direction in DIRECTIONS)
    lengths = runs["length"].value_counts().sort_index()
    lines = [
        [
            (f"length {length:<3}", Ink.PLAIN),
            ("#" * -(-16 * count // lengths.max()), Ink.FAINT),
            (f" {count}", Ink.PLAIN),
        ]
        for length, count in lengths.items()
    ]
    differ = across != down and runs["clue"].all()
    return [*lines, [], [(f"clues add up to {across} across, {down} down", Ink.BAD if differ else Ink.PLAIN)]]
