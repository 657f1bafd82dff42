"""Jigsaws in a book: tiles to cut out, and the assembly and picture as the answer."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pipeline.core.messages import counted
from pipeline.drawing.book import MM, Figure, Size, Tables
from pipeline.drawing.shapes import Box, Font, Ink, Label, Panel, Pen, Shape, Sprite, TileMap
from pipeline.jigsaw.drawing import drawings, stretches
from pipeline.jigsaw.pictures import Pixels, oriented, tile_pixels

TITLE, TABLES, LEVELS = "Jigsaws", {"pattern", "tiles", "edges", "placements", "monsters"}, ()
IS_CUT_OUT = True
SMALLEST_CARD, LARGEST_CARD, SMALLEST_PIXEL = 19.5 * MM, 50 * MM, 0.8 * MM
"""A card is what is cut out: a tile with a white margin, in which its id is printed."""
CARD, MARGIN, ID_SIZE = 100, 14, 13
"""In the units of the drawing."""
KEY_GAP = 24
BORDER, INSIDE = Pen(Ink.PLAIN), Pen(Ink.MUTED)
OUTLINE, CUT = Pen(stroke=Ink.MUTED, weight=0), Pen(stroke=Ink.FAINT, weight=0)


def rules(tables: Tables) -> list[str | Figure]:
    pattern = tables["pattern"].query("orientation == 0")
    squares = [Box(Pen(Ink.MUTED, Ink.FAINT, 0.04), c, r, 1, 1) for r, c in pattern[["r", "c"]].to_numpy().tolist()]
    monster = Panel("", int(pattern["c"].max()) + 1, int(pattern["r"].max()) + 1, squares)
    return [
        "Cut out the tiles along the dark lines. Lay them in a rectangle so that any two edges that face each other "
        "show the same black squares. Turn the tiles as you need; none has to be turned over.",
        "Multiply the numbers of the corner tiles. That is the corner product.",
        "Now ignore the outermost squares of every tile. The grey squares that are left join into one picture. Count "
        "the monsters: the places where this shape, turned or mirrored in any way, lies wholly on grey squares.",
        Figure(monster, MM, 4 * MM),
        "Monsters may overlap. The roughness is the number of grey squares that no monster covers.",
    ]


def puzzles(tables: Tables, room: Size) -> Iterator[list[Figure]]:
    placed = tables["tiles"].merge(tables["placements"], on=["puzzle", "tile"]).sort_values("tile")
    rows_of = placed.groupby("puzzle").indices
    for puzzle in tables["answers"]["puzzle"]:
        tiles = placed.take(np.asarray(rows_of[puzzle]))
        # Paper cannot be mirrored, so a tile that needs an odd number of reflections is printed mirrored.
        sprites = [
            _card(tile, oriented(pixels, orientation.bit_count() % 2))
            for tile, pixels, orientation in zip(tiles["tile"], tile_pixels(tiles), tiles["orientation"], strict=True)
        ]
        yield _sheets(sprites, int(tiles["size"].iloc[0]), room)


def answers(tables: Tables) -> Iterator[Figure]:
    for answer, drawn in zip(tables["answers"].to_dict("records"), drawings(tables), strict=True):
        width, pitch = max(panel.width for panel in drawn.panels), drawn.panels[0].height + 1.5 * KEY_GAP
        captioned = [
            Sprite([*panel.shapes, Label(Font(15), panel.width / 2, panel.height + KEY_GAP / 2, panel.caption)])
            for panel in drawn.panels
        ]
        key = Panel("", width, pitch + drawn.panels[1].height + KEY_GAP, [TileMap(captioned, 1, pitch)])
        numbers = f"corner product {answer['corner_product']}, {counted(answer['monsters'], 'monster')}"
        yield Figure(key, 0.35, 0.75, f"{numbers}, roughness {answer['roughness']:,}")


def gives_away(text: str, answer: Mapping[str, Any]) -> bool:
    words = text.casefold()
    is_counted = "monster" in words and any(character.isdigit() for character in words)
    return is_counted or "roughness" in words or answer["corner_product"] in words.replace(",", "")


def _card(tile: int, pixels: Pixels) -> Sprite:
    side, inside = CARD - 2 * MARGIN, np.pad(pixels[1:-1, 1:-1], 1)
    font = Font(min(ID_SIZE, 1.6 * CARD / len(str(tile))), bold=True)
    shapes: list[Shape] = [
        Box(OUTLINE, MARGIN, MARGIN, side, side),
        *stretches(INSIDE, inside, MARGIN, MARGIN, side / len(pixels)),
        *stretches(BORDER, pixels - inside, MARGIN, MARGIN, side / len(pixels)),
    ]
    return Sprite([*shapes, Box(CUT, 0, 0, CARD, CARD), Label(font, CARD / 2, MARGIN / 2, str(tile))])


def _sheets(cards: list[Sprite], size: int, room: Size) -> list[Figure]:
    """Spread the cards over as few sheets as possible, and make them as large as those sheets allow."""

    def sheets(side: float) -> int:
        return math.ceil(len(cards) / math.prod(length // side for length in room))

    largest = min(LARGEST_CARD, *room)
    smallest = min(max(SMALLEST_CARD, size * SMALLEST_PIXEL * CARD / (CARD - 2 * MARGIN)), *room)
    sides = [*np.arange(largest, smallest, -MM / 2).tolist(), smallest]
    side = next(side for side in sides if sheets(side) == sheets(smallest))
    cols, rows = (int(length // side) for length in room)
    starts, figures = range(0, len(cards), cols * rows), []
    for number, start in enumerate(starts, 1):
        part = cards[start : start + cols * rows]
        caption = counted(len(cards), "tile") + f", sheet {number} of {len(starts)}" * (len(starts) > 1)
        panel = Panel("", CARD * min(cols, len(part)), CARD * math.ceil(len(part) / cols), [TileMap(part, cols, CARD)])
        figures.append(Figure(panel, side / CARD, side / CARD, caption))
    return figures
