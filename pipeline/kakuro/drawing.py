"""Drawings of a Kakuro: its grid, its one or two solutions, and the cells that break a rule."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache
from itertools import chain

import pandas as pd

from pipeline.drawing.shapes import (
    Box,
    Drawing,
    Font,
    Ink,
    Label,
    Line,
    Panel,
    Pen,
    Shape,
    Sprite,
    Stroke,
    TileMap,
    line_of,
    rows_by_puzzle,
)
from pipeline.kakuro.formats.grid import BLACK, Cell, Grid, Place, filled, grids
from pipeline.kakuro.formats.writers import board
from pipeline.kakuro.messages import BREACHES
from pipeline.kakuro.schemas import DIRECTIONS

CELL, NUMBERING = 40, 20
BOX_CHARACTERS = 6  # of a cell on the printed board, with its left wall
DIFFERS, BROKEN = Pen(Ink.DOUBT_WASH, Ink.DOUBT, 0.5), Pen(stroke=Ink.BAD, weight=2)
STYLE = Pen(stroke=Ink.FAINT, weight=2)
CAPTIONS = "One solution", "Another solution"

Digits = Mapping[Place, int]
Broken = Mapping[Place, tuple[int, ...]]
"""The numbers of the rules that each cell breaks."""


def drawings(tables: dict[str, pd.DataFrame]) -> Iterator[Drawing]:
    grid_of = dict(grids(tables["cells"]))
    digits_of = rows_by_puzzle(tables["solutions"], "number", "r", "c", "digit")
    runs_of = rows_by_puzzle(tables["runs"], "direction", "length", "clue")
    violations_of = rows_by_puzzle(tables["violations"], "rule", "r", "c")
    of_style = set(tables["violations"].query("style_only == True")["rule"])
    for puzzle in tables["answers"]["puzzle"]:
        solutions: list[dict[Place, int]] = [{}, {}]
        for number, r, c, digit in digits_of(puzzle):
            solutions[number - 1][r, c] = digit
        broken: dict[Place, tuple[int, ...]] = {}
        for rule, r, c in sorted(set(violations_of(puzzle))):
            broken[r, c] = (*broken.get((r, c), ()), rule)
        yield _drawing(grid_of[puzzle], list(filter(None, solutions)), broken, of_style, runs_of(puzzle))


def grid_panel(grid: Grid, solution: Grid | None = None) -> Panel:
    """The grid as it is printed, with diagonal clue cells; `solution` fills in the cells that have no given digit."""
    digits = {(r, c): cell.digit for r, c, cell in _cells(solution or []) if cell.digit}
    layers = [_printed(grid), _written(grid, digits), _walls(len(grid), len(grid[0]))]
    return Panel("", CELL * len(grid[0]), CELL * len(grid), layers)


def answer_panel(solution: Grid) -> Panel:
    """A filled grid without its clues. It stays legible at a much smaller size than one with clues."""
    rows, cols = len(solution), len(solution[0])
    sprites = [_answer_cell(cell.digit) for row in solution for cell in row]
    return Panel("", CELL * cols, CELL * rows, [TileMap(sprites, cols, CELL), _walls(rows, cols)])


def _drawing(
    grid: Grid, solutions: Sequence[Digits], broken: Broken, of_style: Set[int], runs: list[tuple[str, int, int]]
) -> Drawing:
    rows, cols = len(grid), len(grid[0])
    differing = {place for place, _ in solutions[0].items() - solutions[1].items()} if solutions[1:] else set()
    printed, flags = _printed(grid), _flags(rows, cols, broken, of_style)
    written = [_written(grid, digits, differing) for digits in solutions]
    answers = list(zip(CAPTIONS if differing else [""], written, strict=False))

    def panel(caption: str, *layers: TileMap) -> Panel:
        frame = [printed, _walls(rows, cols), _numbering(rows, cols)]
        return Panel(caption, CELL * cols + NUMBERING, CELL * rows + NUMBERING, [*frame, *layers])

    key: Line = [("!n", Ink.BAD), (" the cell below breaks rule n", Ink.PLAIN)]
    rules = sorted(set(chain.from_iterable(broken.values())))
    legend = [
        (STYLE, f"{BREACHES[rule]} (style only)") if rule in of_style else (BROKEN, BREACHES[rule]) for rule in rules
    ]
    return Drawing(
        sketches={
            "cells": _board_lines(grid),
            "runs": _totals(runs),
            "solutions": _solution_lines(grid, solutions, differing),
            "violations": chain(_board_lines(grid, broken=broken), [key]) if broken else [],
        },
        panels=[panel(caption, digits, flags) for caption, digits in answers] or [panel("", flags)],
        legend=[(DIFFERS, "the solutions differ")] * bool(differing) + legend,
        stages={
            "cells": [panel("")],
            "solutions": [panel(caption, digits) for caption, digits in answers],
            "violations": [panel("", flags)] * bool(broken),
        },
    )


def _cells(grid: Grid) -> list[tuple[int, int, Cell]]:
    return [(r, c, cell) for r, row in enumerate(grid) for c, cell in enumerate(row)]


def _printed(grid: Grid) -> TileMap:
    return TileMap(list(map(_cell, chain.from_iterable(grid))), len(grid[0]), CELL)


def _written(grid: Grid, digits: Digits, differing: Set[Place] = frozenset()) -> TileMap:
    cols, sprites = len(grid[0]), list[Sprite | None]([None]) * (len(grid) * len(grid[0]))
    for (r, c), digit in digits.items():
        if not grid[r][c].digit:
            sprites[r * cols + c] = _digit(digit, (r, c) in differing)
    return TileMap(sprites, cols, CELL)


def _flags(rows: int, cols: int, broken: Broken, of_style: Set[int]) -> TileMap:
    sprites: list[Sprite | None] = [None] * (rows * cols)
    for (r, c), rules in broken.items():
        sprites[r * cols + c] = _flag(rules, STYLE if of_style >= set(rules) else BROKEN)
    return TileMap(sprites, cols, CELL)


@lru_cache(4096)
def _cell(cell: Cell) -> Sprite | None:
    if cell.white:
        return Sprite([Label(Font(24, bold=True), CELL / 2, CELL / 2, str(cell.digit))]) if cell.digit else None
    shapes: list[Shape] = [Box(Pen(Ink.SOLID), 0, 0, CELL, CELL)]
    if cell.down or cell.across:
        shapes.append(Stroke(Pen(stroke=Ink.ON_SOLID, weight=0.8), 0, 0, CELL, CELL))
    for clue, right, down in (cell.across, 0.71, 0.25), (cell.down, 0.29, 0.76):
        if clue:
            font = Font(17 if clue < 100 else 8, Ink.ON_SOLID, bold=True)
            shapes.append(Label(font, CELL * right, CELL * down, str(clue)))
    return Sprite(shapes)


@cache
def _answer_cell(digit: int) -> Sprite | None:
    return Sprite([Label(Font(30), CELL / 2, CELL / 2, str(digit))]) if digit else _cell(BLACK)


@cache
def _digit(digit: int, differs: bool) -> Sprite:
    label = Label(Font(24, Ink.DOUBT if differs else Ink.GOOD, bold=differs), CELL / 2, CELL / 2, str(digit))
    return Sprite([Box(DIFFERS, 1, 1, CELL - 2, CELL - 2), label] if differs else [label])


@cache
def _flag(rules: tuple[int, ...], pen: Pen) -> Sprite:
    """A frame around a cell at fault, with the rules' numbers in the corner that no clue takes."""
    text = ",".join(map(str, rules))
    width = 6 + 5 * len(text)
    number = Label(Font(10, Ink.PAPER, bold=True), width / 2, 6, text)
    return Sprite([Box(pen, 1, 1, CELL - 2, CELL - 2), Box(Pen(pen.stroke), 0, 0, width, 12), number])


@lru_cache(1024)
def _walls(rows: int, cols: int) -> TileMap:
    wall, width, height = Pen(stroke=Ink.FAINT), CELL * cols, CELL * rows
    shapes: list[Shape] = [
        *(Stroke(wall, 0, y, width, y) for y in range(CELL, height, CELL)),
        *(Stroke(wall, x, 0, x, height) for x in range(CELL, width, CELL)),
        Box(Pen(stroke=Ink.PLAIN, weight=2), 0, 0, width, height),
    ]
    return TileMap([Sprite(shapes)])


@lru_cache(1024)
def _numbering(rows: int, cols: int) -> TileMap:
    """The row and column numbers that messages use, to the right of the grid and under it."""
    font = Font(11, Ink.FAINT)
    right = [Label(font, CELL * cols + NUMBERING * 0.6, CELL * (r + 0.5), str(r)) for r in range(1, rows)]
    under = [Label(font, CELL * (c + 0.5), CELL * rows + NUMBERING * 0.6, str(c)) for c in range(1, cols)]
    return TileMap([Sprite(right + under)])


def _solution_lines(grid: Grid, solutions: Sequence[Digits], differing: Set[Place]) -> Iterator[Line]:
    for caption, digits in zip(CAPTIONS, solutions, strict=False):
        if differing:
            yield [(caption, Ink.SOLID)]
        yield from _board_lines(filled(grid, map(digits.__getitem__, sorted(digits))), differing)
    if differing:
        yield [("*1*", Ink.DOUBT), (" the solutions differ here", Ink.PLAIN)]


def _board_lines(grid: Grid, differing: Set[Place] = frozenset(), broken: Broken | None = None) -> Iterator[Line]:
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
        write(2 * r + 1, c, f"!{','.join(map(str, rules))}"[:BOX_CHARACTERS], Ink.BAD)
    yield from map(line_of, texts, inks)


def _totals(runs: list[tuple[str, int, int]]) -> Iterator[Line]:
    """A histogram of run lengths, and the clues' total in each direction. With no clue missing, the totals agree."""
    lengths = Counter([length for _, length, _ in runs])
    most = max(lengths.values(), default=0)
    for length, count in sorted(lengths.items()):
        yield [(f"length {length:<3}", Ink.PLAIN), ("#" * -(-16 * count // most), Ink.FAINT), (f" {count}", Ink.PLAIN)]
    across, down = (sum([clue for way, _, clue in runs if way == direction]) for direction in DIRECTIONS)
    differ = across != down and all(clue for _, _, clue in runs)
    yield from ([], [(f"clues add up to {across} across, {down} down", Ink.BAD if differ else Ink.PLAIN)])
