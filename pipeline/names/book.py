"""Hidden names in a book. A puzzle's page is a worksheet on its own, with the symbols to ignore."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from pipeline.drawing.book import MM, Figure, Size, Tables
from pipeline.drawing.shapes import Box, Disc, Font, Ink, Label, Panel, Pen, Shape, Sprite, TileMap, rows_by_puzzle
from pipeline.names.alphabet import DIGITS, SIDE
from pipeline.names.drawing import CELL, EDGE, centre, drawings, lettered_grid
from pipeline.names.spelling import Unspellable, folded

TITLE, TABLES, LEVELS = "Hidden names", {"symbols", "circles", "valid"}, ()
IS_CUT_OUT = False
LINE_CHARACTERS, LINE_HEIGHT = 84, 16
BLANK_WIDTH, BLANK_HEIGHT = 56, 44
TELLING_LETTERS = 3
"""A word of so many letters that is part of the name gives it away."""


def rules(tables: Tables) -> list[str | Figure]:
    return [
        "Every square of the grid has a symbol: the letter of its row, and then the letter of its column. The square "
        "in row D and column E is DE. Where both letters are the same, the symbol is that one letter.",
        "Cross out each circle whose symbol is a chemical element. Their symbols are listed under every grid.",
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


def answers(tables: Tables) -> Iterator[Figure]:
    for name, drawn in zip(tables["answers"]["name"], drawings(tables), strict=True):
        yield Figure(drawn.stages["valid"][0], 2.5 * MM / CELL, 4 * MM / CELL, name)


def gives_away(text: str, answer: Mapping[str, Any]) -> bool:
    words = []
    for word in re.findall(r"[^\W\d_]+", text):
        with suppress(Unspellable):
            words.append(folded(word))
    name = answer["name"]
    return name in "".join(words) or any(len(word) >= TELLING_LETTERS and word in name for word in words)


def _form(symbols: list[str]) -> tuple[TileMap, float]:
    """What all worksheets share, and its height. A box for every digit keeps the name's length secret."""
    shapes: list[Shape] = lettered_grid()
    middle, top = (CELL + EDGE) / 2, float(EDGE + CELL)
    for row, line in enumerate(textwrap.wrap(f"Cross out: {'  '.join(symbols)}", LINE_CHARACTERS)):
        shapes.append(Label(Font(12), middle, top + LINE_HEIGHT * row, line))
    top = shapes[-1].y + CELL
    pitch = (EDGE - CELL - BLANK_WIDTH) / (DIGITS - 1)
    for index in range(DIGITS):
        left = CELL + pitch * index
        shapes.append(Box(Pen(stroke=Ink.PLAIN), left, top, BLANK_WIDTH, BLANK_HEIGHT))
        shapes.append(Label(Font(10, Ink.FAINT), left + 7, top + 8, str(index + 1)))
    return TileMap([Sprite(shapes)]), top + BLANK_HEIGHT


@cache
def _circle(digit: int) -> Sprite:
    return Sprite([Disc(Pen(stroke=Ink.PLAIN), *centre(0, 0), 9), Label(Font(13), *centre(0, 0), str(digit))])
