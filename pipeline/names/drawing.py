"""One hidden name, drawn: the lettered grid with its ignored and kept circles, and the name built up."""

import textwrap
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

from pipeline.core.drawing import Box, Disc, Drawing, Font, Ink, Label, Line, Panel, Pen, Shape, Stroke, line_of
from pipeline.names.alphabet import SIDE

CELL = 22
EDGE = CELL * (SIDE + 1)
CARD_WIDTH, CARD_HEIGHT, CARD_GAP = 56, 62, 7
SYMBOLS_A_STEP = 12
ELEMENT, IGNORED, KEPT = Pen(Ink.SHADE), Pen(Ink.BAD_WASH, Ink.BAD), Pen(Ink.GOOD, Ink.GOOD)

Circles = dict[tuple[int, int], int]


class Step(NamedTuple):
    """The valid circles that hold one digit. A sound puzzle has exactly one."""

    digit: int
    symbols: list[str]
    places: list[tuple[int, int]]

    @property
    def ink(self) -> Ink:
        return {0: Ink.BAD, 1: Ink.GOOD}.get(len(self.symbols), Ink.DOUBT)

    @property
    def letters(self) -> str:
        return self.symbols[0] if len(self.symbols) == 1 else "?"


def drawing(tables: dict[str, pd.DataFrame]) -> Drawing:
    symbols, kept = tables["symbols"], _circles(tables["valid"])
    ignored = {place: digit for place, digit in _circles(tables["circles"]).items() if place not in kept}
    steps = _steps(tables["valid"])
    listed = textwrap.wrap(" ".join(sorted(symbols["symbol"])), 2 * SIDE + 2)
    sketches = {
        "symbols": [[(text, Ink.BAD)] for text in listed],
        "circles": _grid_lines(ignored, kept),
        "valid": _name_lines(steps),
    }
    elements = [Box(ELEMENT, CELL * (c + 1), CELL * (r + 1), CELL, CELL) for r, c in symbols[["r", "c"]].to_numpy(int)]
    shapes = [*elements, *_lettered_grid(), *_trail(steps), *_discs(ignored, kept), *_cards(steps)]
    panel = Panel("", EDGE, EDGE + (2 * CARD_GAP + CARD_HEIGHT if steps else 0), shapes)
    return Drawing(sketches, [panel], [(IGNORED, "ignored: on an element symbol"), (KEPT, "kept")])


def _circles(table: pd.DataFrame) -> Circles:
    return {(r, c): digit for r, c, digit in table[["r", "c", "digit"]].to_numpy().tolist()}


def _steps(valid: pd.DataFrame) -> list[Step]:
    steps = [Step(digit, [], []) for digit in range(1, max(valid["digit"], default=0) + 1)]
    for digit, symbol, r, c in zip(valid["digit"], valid["symbol"], valid["r"], valid["c"], strict=True):
        steps[digit - 1].symbols.append(symbol)
        steps[digit - 1].places.append((r, c))
    return steps


def _grid_lines(ignored: Circles, kept: Circles) -> list[Line]:
    lines = [[(f"  {' '.join(ascii_uppercase)}", Ink.PLAIN)]]
    for r, letter in enumerate(ascii_uppercase):
        characters, inks = [letter, *" ." * SIDE, " "], [Ink.PLAIN, *[Ink.FAINT] * (2 * SIDE + 1)]
        for c in range(SIDE):
            at = 2 * c + 2
            if (r, c) in ignored:
                characters[at], inks[at] = str(ignored[r, c]), Ink.BAD
            elif (r, c) in kept:
                characters[at - 1 : at + 2] = f"{'|' if (r, c - 1) in kept else '['}{kept[r, c]}]"
                inks[at - 1 : at + 2] = [Ink.GOOD] * 3
        lines.append(line_of(characters, inks))
    legend = [
        ("  [1]", Ink.GOOD),
        (" kept   ", Ink.PLAIN),
        ("1", Ink.BAD),
        (" ignored: on one of the symbols", Ink.PLAIN),
    ]
    return [*lines, legend]


def _name_lines(steps: list[Step]) -> list[Line]:
    lines, name = [], ""
    for step in steps:
        found = " or ".join(step.symbols[:SYMBOLS_A_STEP]) + (" or ..." if step.symbols[SYMBOLS_A_STEP:] else "")
        remark = "" if len(step.symbols) == 1 else f"  <- {found or 'no circle holds this digit'}"
        lines.append(
            [(f"[{step.digit}] {step.letters:<2}  ", step.ink), (name, Ink.PLAIN), (step.letters + remark, step.ink)]
        )
        name += step.letters
    return lines


def _centre(r: int, c: int) -> tuple[float, float]:
    return CELL * (c + 1.5), CELL * (r + 1.5)


def _lettered_grid() -> list[Shape]:
    pen, font = Pen(stroke=Ink.FAINT, weight=0.25), Font(11, Ink.FAINT, bold=True)
    offsets = range(CELL, EDGE + 1, CELL)
    return [
        *(Stroke(pen, CELL, y, EDGE, y) for y in offsets),
        *(Stroke(pen, x, CELL, x, EDGE) for x in offsets),
        *(Label(font, *_centre(-1, c), letter) for c, letter in enumerate(ascii_uppercase)),
        *(Label(font, *_centre(r, -1), letter) for r, letter in enumerate(ascii_uppercase)),
    ]


def _trail(steps: list[Step]) -> list[Shape]:
    """A line through the kept circles, in the order in which they are read."""
    return [
        Stroke(Pen(stroke=Ink.GOOD, weight=2), *_centre(*one.places[0]), *_centre(*following.places[0]))
        for one, following in pairwise(steps)
        if len(one.places) == len(following.places) == 1
    ]


def _discs(ignored: Circles, kept: Circles) -> list[Shape]:
    shapes: list[Shape] = []
    for circles, pen, radius, font in (
        (ignored, IGNORED, 8.5, Font(11, Ink.BAD)),
        (kept, KEPT, 11, Font(14, Ink.PAPER, bold=True)),
    ):
        shapes += [Disc(pen, *_centre(*place), radius) for place in circles]
        shapes += [Label(font, *_centre(*place), str(digit)) for place, digit in circles.items()]
    return shapes


def _cards(steps: list[Step]) -> list[Shape]:
    """The name, a card for each digit."""
    washes = {Ink.GOOD: Ink.GOOD_WASH, Ink.BAD: Ink.BAD_WASH, Ink.DOUBT: Ink.DOUBT_WASH}
    pitch, top = CARD_WIDTH + CARD_GAP, EDGE + 2 * CARD_GAP
    left = (CELL + EDGE + CARD_GAP - pitch * len(steps)) / 2
    shapes: list[Shape] = []
    for index, step in enumerate(steps):
        x = left + pitch * index
        rivals = len(step.symbols)
        text = "/".join(step.symbols) if rivals == 2 else f"{rivals} ways" if rivals > 2 else step.letters
        shapes += [
            Box(Pen(washes[step.ink], step.ink), x, top, CARD_WIDTH, CARD_HEIGHT),
            Label(Font(13, step.ink, bold=True), x + CARD_WIDTH / 2, top + 14, str(step.digit)),
            Label(Font(26 if rivals < 2 else 13, bold=True), x + CARD_WIDTH / 2, top + 40, text),
        ]
    return shapes
