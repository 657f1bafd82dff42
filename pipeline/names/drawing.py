"""Drawings of a hidden name: the lettered grid, its ignored and kept circles, and the symbols of the name."""

import textwrap
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

from pipeline.drawing.shapes import (
    Box,
    Disc,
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
from pipeline.names.alphabet import SIDE

CELL = 22
EDGE = CELL * (SIDE + 1)
CARD_WIDTH, CARD_HEIGHT, CARD_GAP = 56, 62, 7
SYMBOLS_A_STEP = 12
ELEMENT, IGNORED, KEPT = Pen(Ink.SHADE), Pen(Ink.BAD_WASH, Ink.BAD), Pen(Ink.GOOD, Ink.GOOD)

Circles = dict[tuple[int, int], int]


class Step(NamedTuple):
    """The valid circles that hold one digit. In a solved puzzle there is exactly one."""

    digit: int
    symbols: list[str]
    places: list[tuple[int, int]]

    @property
    def ink(self) -> Ink:
        return {0: Ink.BAD, 1: Ink.GOOD}.get(len(self.symbols), Ink.DOUBT)

    @property
    def letters(self) -> str:
        return self.symbols[0] if len(self.symbols) == 1 else "?"

    @property
    def caption(self) -> str:
        return f"{len(self.symbols)} ways" if self.symbols[2:] else "/".join(self.symbols) or "?"


def drawings(tables: dict[str, pd.DataFrame]) -> Iterator[Drawing]:
    symbols = tables["symbols"]
    listed = [[(text, Ink.BAD)] for text in textwrap.wrap(" ".join(sorted(symbols["symbol"])), 2 * SIDE + 2)]
    elements = [Box(ELEMENT, CELL * (c + 1), CELL * (r + 1), CELL, CELL) for r, c in symbols[["r", "c"]].to_numpy(int)]
    grid = TileMap([Sprite([*elements, *lettered_grid()])])
    circles_of = rows_by_puzzle(tables["circles"], "r", "c", "digit")
    valid_of = rows_by_puzzle(tables["valid"], "r", "c", "digit", "symbol")
    for puzzle in tables["answers"]["puzzle"]:
        valid = valid_of(puzzle)
        kept = {(r, c): digit for r, c, digit, _ in valid}
        ignored = {(r, c): digit for r, c, digit in circles_of(puzzle) if (r, c) not in kept}
        steps = _steps(valid)
        trail, cards, discs = _trail(steps), _cards(steps), _discs(ignored, kept)
        height = EDGE + (2 * CARD_GAP + CARD_HEIGHT if steps else 0)
        yield Drawing(
            sketches={"symbols": listed, "circles": _grid_lines(ignored, kept), "valid": _name_lines(steps)},
            panels=[Panel("", EDGE, height, [grid, *trail, discs, *cards])],
            legend=[(IGNORED, "ignored: on one of the symbols"), (KEPT, "kept")],
            stages={
                "symbols": [Panel("", EDGE, EDGE, [grid])],
                "circles": [Panel("", EDGE, EDGE, [grid, discs])],
                "valid": [Panel("", EDGE, height, [grid, *trail, _discs({}, kept), *cards])],
            },
        )


def _steps(valid: list[tuple[int, int, int, str]]) -> list[Step]:
    steps = [Step(digit, [], []) for digit in range(1, max((digit for _, _, digit, _ in valid), default=0) + 1)]
    for r, c, digit, symbol in sorted(valid):
        steps[digit - 1].symbols.append(symbol)
        steps[digit - 1].places.append((r, c))
    return steps


def _grid_lines(ignored: Circles, kept: Circles) -> Iterator[Line]:
    yield [(f"  {' '.join(ascii_uppercase)}", Ink.PLAIN)]
    for r, letter in enumerate(ascii_uppercase):
        characters, inks = [letter, *" ." * SIDE, " "], [Ink.PLAIN, *[Ink.FAINT] * (2 * SIDE + 1)]
        for c in range(SIDE):
            at = 2 * c + 2
            if (r, c) in ignored:
                characters[at], inks[at] = str(ignored[r, c]), Ink.BAD
            elif (r, c) in kept:
                characters[at - 1 : at + 2] = f"{'|' if (r, c - 1) in kept else '['}{kept[r, c]}]"
                inks[at - 1 : at + 2] = [Ink.GOOD] * 3
        yield line_of(characters, inks)
    yield [
        ("  [1]", Ink.GOOD),
        (" kept   ", Ink.PLAIN),
        ("1", Ink.BAD),
        (" ignored: on one of the symbols", Ink.PLAIN),
    ]


def _name_lines(steps: list[Step]) -> Iterator[Line]:
    name = ""
    for step in steps:
        found = " or ".join(step.symbols[:SYMBOLS_A_STEP]) + (" or ..." if step.symbols[SYMBOLS_A_STEP:] else "")
        remark = "" if len(step.symbols) == 1 else f"  <- {found or 'no circle holds this digit'}"
        yield [(f"[{step.digit}] {step.letters:<2}  ", step.ink), (name, Ink.PLAIN), (step.letters + remark, step.ink)]
        name += step.letters


def centre(r: int, c: int) -> tuple[float, float]:
    return CELL * (c + 1.5), CELL * (r + 1.5)


def lettered_grid() -> list[Shape]:
    pen, font = Pen(stroke=Ink.FAINT, weight=0.25), Font(13, Ink.FAINT, bold=True)
    offsets = range(CELL, EDGE + 1, CELL)
    return [
        *(Stroke(pen, CELL, y, EDGE, y) for y in offsets),
        *(Stroke(pen, x, CELL, x, EDGE) for x in offsets),
        *(Label(font, *centre(-1, c), letter) for c, letter in enumerate(ascii_uppercase)),
        *(Label(font, *centre(r, -1), letter) for r, letter in enumerate(ascii_uppercase)),
    ]


def _trail(steps: list[Step]) -> list[Shape]:
    """A line through the kept circles, in the order in which they are read."""
    return [
        Stroke(Pen(stroke=Ink.GOOD, weight=2), *centre(*one.places[0]), *centre(*following.places[0]))
        for one, following in pairwise(steps)
        if len(one.places) == len(following.places) == 1
    ]


def _discs(ignored: Circles, kept: Circles) -> TileMap:
    sprites: list[Sprite | None] = [None] * SIDE**2
    for circles, is_kept in (ignored, False), (kept, True):
        for (r, c), digit in circles.items():
            sprites[r * SIDE + c] = _disc(digit, is_kept)
    return TileMap(sprites, SIDE, CELL)


@cache
def _disc(digit: int, kept: bool) -> Sprite:
    pen, radius, font = (KEPT, 11, Font(14, Ink.PAPER, bold=True)) if kept else (IGNORED, 8.5, Font(11, Ink.BAD))
    return Sprite([Disc(pen, *centre(0, 0), radius), Label(font, *centre(0, 0), str(digit))])


def _cards(steps: list[Step]) -> list[TileMap]:
    """The name, a card for each digit."""
    cards = [_card(step.digit, step.ink, step.caption, len(steps)) for step in steps]
    return [TileMap(cards, len(cards), CARD_WIDTH + CARD_GAP)] if cards else []


@lru_cache(4096)
def _card(digit: int, ink: Ink, text: str, cards: int) -> Sprite:
    """One card, drawn at the position of the first card in a centred row of `cards`."""
    wash = {Ink.GOOD: Ink.GOOD_WASH, Ink.BAD: Ink.BAD_WASH, Ink.DOUBT: Ink.DOUBT_WASH}[ink]
    x, top = (CELL + EDGE + CARD_GAP - (CARD_WIDTH + CARD_GAP) * cards) / 2, EDGE + 2 * CARD_GAP
    number = Label(Font(13, ink, bold=True), x + CARD_WIDTH / 2, top + 14, str(digit))
    letters = Label(Font(13 if ink == Ink.DOUBT else 26, bold=True), x + CARD_WIDTH / 2, top + 40, text)
    return Sprite([Box(Pen(wash, ink), x, top, CARD_WIDTH, CARD_HEIGHT), number, letters])
