"""Jigsaws in a book: tiles to cut out, and their layout and picture."""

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
SMALLEST_TILE, LARGEST_TILE, SMALLEST_PIXEL = 14 * MM, 40 * MM, 0.8 * MM
PITCH = 1.08
"""From one tile to the next, in tiles: room for the scissors."""
KEY_GAP = 24
BORDER, INSIDE, OUTLINE = Pen(Ink.PLAIN), Pen(Ink.MUTED), Pen(stroke=Ink.FAINT, weight=0.04)


def rules(tables: Tables) -> list[str | Figure]:
    pattern = tables["pattern"].query("orientation == 0")
    squares = [Box(Pen(Ink.MUTED, Ink.FAINT, 0.04), c, r, 1, 1) for r, c in pattern[["r", "c"]].to_numpy().tolist()]
    monster = Panel("", int(pattern["c"].max()) + 1, int(pattern["r"].max()) + 1, squares)
    return [
        "Cut out the tiles, and lay them in a rectangle so that any two edges that touch show the same black squares. "
        "Turn the tiles as you need; none has to be turned over.",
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
        # Paper cannot be mirrored, so a tile that needs an odd number of reflections is printed with one of them made.
        sprites = [
            _tile(tile, oriented(pixels, orientation.bit_count() % 2))
            for tile, pixels, orientation in zip(tiles["tile"], tile_pixels(tiles), tiles["orientation"], strict=True)
        ]
        yield _sheets(sprites, int(tiles["size"].iloc[0]), room)


def answers(tables: Tables) -> Iterator[Figure]:
    for answer, drawn in zip(tables["answers"].to_dict("records"), drawings(tables), strict=True):
        pitch, height = drawn.panels[0].width + KEY_GAP, max(panel.height for panel in drawn.panels) + KEY_GAP
        captioned = [
            Sprite([*panel.shapes, Label(Font(13), panel.width / 2, panel.height + KEY_GAP / 2, panel.caption)])
            for panel in drawn.panels
        ]
        key = Panel("", pitch + drawn.panels[1].width, height, [TileMap(captioned, len(captioned), pitch)])
        numbers = f"corner product {answer['corner_product']}, {counted(answer['monsters'], 'monster')}"
        yield Figure(key, 0.35, 0.5, f"{numbers}, roughness {answer['roughness']:,}")


def gives_away(text: str, answer: Mapping[str, Any]) -> bool:
    words = text.casefold()
    is_counted = "monster" in words and any(character.isdigit() for character in words)
    return is_counted or "roughness" in words or answer["corner_product"] in words.replace(",", "")


def _tile(tile: int, pixels: Pixels) -> Sprite:
    """One unit a pixel. The id stands on the tile, so that it is still there when the tile is cut out."""
    size, inside = len(pixels), np.pad(pixels[1:-1, 1:-1], 1)
    font = Font(size * min(0.2, 1.2 / len(str(tile))), bold=True)
    shapes: list[Shape] = [*stretches(INSIDE, inside, 0, 0, 1), *stretches(BORDER, pixels - inside, 0, 0, 1)]
    return Sprite([*shapes, Box(OUTLINE, 0, 0, size, size), Label(font, size / 2, size / 2, str(tile))])


def _sheets(tiles: list[Sprite], size: int, room: Size) -> list[Figure]:
    """The tiles as large as lets them share one sheet; or, where that is too small to cut, on several at one scale."""

    def fitting(side: float) -> list[int]:
        return [int((length / side - 1) / PITCH) + 1 for length in room]

    smallest = min(max(SMALLEST_TILE, size * SMALLEST_PIXEL), 0.99 * min(room))
    sides = np.arange(min(LARGEST_TILE, 0.99 * min(room)), smallest, -MM / 2).tolist()
    side = next((side for side in sides if math.prod(fitting(side)) >= len(tiles)), smallest)
    cols, rows = fitting(side)
    starts, figures = range(0, len(tiles), cols * rows), []
    for number, start in enumerate(starts, 1):
        part = tiles[start : start + cols * rows]
        counts = min(cols, len(part)), math.ceil(len(part) / cols)
        width, height = (size * (1 + PITCH * (count - 1)) for count in counts)
        caption = counted(len(tiles), "tile") + f", sheet {number} of {len(starts)}" * (len(starts) > 1)
        panel = Panel("", width, height, [TileMap(part, cols, size * PITCH)])
        figures.append(Figure(panel, side / size, side / size, caption))
    return figures
