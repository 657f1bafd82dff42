"""Hidden names in a book. Each puzzle is a worksheet that can be handed out without the other pages."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from pipeline.drawing.book import MM, Figure, Size, Tables
from pipeline.drawing.shapes import (
    Box,
    Disc,
    Font,
    Ink,
    Label,
    Panel,
    Pen,
    Shape,
    Sprite,
    Stroke,
    TileMap,
    moved,
    rows_by_puzzle,
)
from pipeline.names.alphabet import DIGITS, SIDE
from pipeline.names.drawing import CELL, EDGE, centre, lettered_grid
from pipeline.names.elements import table_description
from pipeline.names.spelling import Unspellable, folded

TITLE, TABLES, LEVELS = "Hidden names", {"symbols", "circles", "valid"}, ()
IS_CUT_OUT = False
INSTRUCTIONS = (
    "A circle's symbol is its row letter, then its column letter, such as AB. Write AA as just A.",
    "Cross out circles with a listed symbol. Write each other symbol in the box with its number.",
)
TEXT = Font(13)
LINE_CHARACTERS, LINE_HEIGHT = 84, 17
GRID_TOP = 82
BLANK_WIDTH, BLANK_HEIGHT = 56, 44
TELLING_LETTERS = 3
"""A word of at least this many letters reveals the name if it is part of it."""


def rules(tables: Tables) -> list[str | Figure]:
    are_elements = not table_description(tables["symbols"]["symbol"])
    return [
        "Every square of the grid has a symbol: the letter of its row, and then the letter of its column. The square "
        "in row D and column E is DE. Where both letters are the same, the symbol is that one letter.",
        "Cross out each circle whose symbol is listed under the grid."
        + " The listed symbols are those of the chemical elements." * are_elements,
        "The circles that are left hold 1, 2, 3 and so on. Write their symbols in the boxes with those numbers, and "
        "read the name. A short name leaves some boxes empty.",
    ]


def puzzles(tables: Tables, room: Size) -> Iterator[list[Figure]]:
    form, height = _form(sorted(symbol.capitalize() for symbol in tables["symbols"]["symbol"]))
    circles_of = rows_by_puzzle(tables["circles"], "r", "c", "digit")
    for puzzle in tables["answers"]["puzzle"]:
        sprites: list[Sprite | None] = [None] * SIDE**2
        for r, c, digit in circles_of(puzzle):
            sprites[r * SIDE + c] = _circle(digit)
        yield [Figure(Panel("", EDGE, height, [form, TileMap(sprites, SIDE, CELL)]), 5 * MM / CELL, 10 * MM / CELL)]


def answers(tables: Tables) -> Iterator[str]:
    valid_of = rows_by_puzzle(tables["valid"], "digit", "symbol")
    for puzzle, name in zip(tables["answers"]["puzzle"], tables["answers"]["name"], strict=True):
        yield f"{name} ({' '.join(symbol for _, symbol in sorted(valid_of(puzzle)))})"


def gives_away(text: str, answer: Mapping[str, Any]) -> bool:
    words = []
    for word in re.findall(r"[^\W\d_]+", text):
        with suppress(Unspellable):
            words.append(folded(word))
    name = answer["name"]
    return name in "".join(words) or any(len(word) >= TELLING_LETTERS and word in name for word in words)


def _form(symbols: list[str]) -> tuple[TileMap, float]:
    """The parts that all worksheets share, and their height. There are always nine boxes, to hide the name's length."""
    middle, top = (CELL + EDGE) / 2, float(GRID_TOP + EDGE + CELL)
    shapes: list[Shape] = [
        Label(TEXT, CELL + 34, CELL, "Your name:"),
        Stroke(Pen(stroke=Ink.PLAIN), CELL + 74, CELL + 6, EDGE, CELL + 6),
        *(Label(TEXT, middle, 2.3 * CELL + LINE_HEIGHT * row, line) for row, line in enumerate(INSTRUCTIONS)),
        *(moved(shape, 0, GRID_TOP) for shape in lettered_grid()),
    ]
    for row, line in enumerate(textwrap.wrap(f"Cross out: {'  '.join(symbols)}", LINE_CHARACTERS)):
        shapes.append(Label(TEXT, middle, top + LINE_HEIGHT * row, line))
    top = shapes[-1].y + CELL
    pitch = (EDGE - CELL - BLANK_WIDTH) / (DIGITS - 1)
    for index in range(DIGITS):
        left = CELL + pitch * index
        shapes.append(Box(Pen(stroke=Ink.PLAIN), left, top, BLANK_WIDTH, BLANK_HEIGHT))
        shapes.append(Label(TEXT, left + 8, top + 10, str(index + 1)))
    return TileMap([Sprite(shapes)]), top + BLANK_HEIGHT


@cache
def _circle(digit: int) -> Sprite:
    x, y = centre(0, 0)
    return Sprite([Disc(Pen(stroke=Ink.PLAIN), x, GRID_TOP + y, 9), Label(TEXT, x, GRID_TOP + y, str(digit))])
