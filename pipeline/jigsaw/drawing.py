"""Drawings of a jigsaw: the assembly and the picture with its monsters, or the loose tiles if it is not solved."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
from pipeline.jigsaw.options import MAX_PATTERN
from pipeline.jigsaw.pictures import MARKS, MONSTER, WAVE, Pixels, assembled, unpacked

# Of a larger puzzle, only the top left part is drawn.
MOST_TILES, MOST_PIXELS, MOST_TILE_PIXELS = 20, 192, 48
LOOSE_PIXELS = 15_000
PANEL_SIDE = 480
BLOCK = 3
"""The side, in pixels, of a picture's sprites."""
TILE_COLUMNS = 48
"""The terminal columns in which the first tiles are shown side by side."""
INKS = Ink.FAINT, Ink.PLAIN, Ink.GOOD
CORNER, BLAMED, LIT = Pen(Ink.DOUBT_WASH, Ink.DOUBT), Pen(Ink.BAD_WASH, Ink.BAD, 2), Pen(Ink.GOOD)


class Tile(NamedTuple):
    id: int
    size: int
    pixels: str


def drawings(tables: dict[str, pd.DataFrame]) -> Iterator[Drawing]:
    pattern, pictures = list(_pixel_lines(_pattern(tables["pattern"]))), _pictures(tables)
    tiles_of = rows_by_puzzle(tables["tiles"], "tile", "size", "pixels")
    edges_of = rows_by_puzzle(tables["edges"], "lone", "tile")
    placements_of = rows_by_puzzle(tables["placements"], "r", "c", "tile")
    suspects_of = rows_by_puzzle(tables.get("suspects", tables["tiles"][:0]), "tile")  # release 0.1 stored none
    for puzzle in tables["answers"]["puzzle"]:
        blamed = {tile for (tile,) in suspects_of(puzzle)}
        tiles = sorted(map(Tile._make, tiles_of(puzzle)), key=lambda tile: tile.id not in blamed)
        sketches = {"pattern": pattern, "tiles": _tile_lines(tiles, blamed), "edges": _lone_lines(edges_of(puzzle))}
        if puzzle in pictures:
            yield _solved(sketches, placements_of(puzzle), pictures[puzzle], tiles[0].size - 2)
        else:
            yield Drawing(sketches, [_loose_panel(tiles, blamed)], [(BLAMED, "suspect")] * bool(blamed))


def _solved(
    sketches: dict[str, list[Line]], placements: list[tuple[int, int, int]], pixels: Pixels, inside: int
) -> Drawing:
    last_r, last_c, _ = max(placements)
    rows, cols, corners = last_r + 1, last_c + 1, {(r, c) for r in (0, last_r) for c in (0, last_c)}
    ids = [tile for _, _, tile in sorted(placements)]
    assembly = [ids[r * cols : (r + 1) * cols][:MOST_TILES] for r in range(min(rows, MOST_TILES))]
    captions = (
        _caption("Assembly", (len(assembly), len(assembly[0])), (rows, cols), "tiles"),
        _caption("Picture", pixels.shape, (rows * inside, cols * inside), "pixels"),
    )
    more = {
        "placements": chain(_assembly_lines(assembly, corners), [[(f"{captions[0]}; corners in brackets", Ink.FAINT)]]),
        "monsters": chain(_pixel_lines(pixels), [[(f"{captions[1]}; O marks a monster", Ink.FAINT)]]),
    }
    panels = [_assembly_panel(captions[0], assembly, corners), _picture_panel(captions[1], pixels, inside)]
    legend = [(CORNER, "corner tile"), (LIT, "monster")]
    return Drawing({**sketches, **more}, panels, legend, stages={"placements": panels[:1], "monsters": panels[1:]})


def _caption(what: str, shown: tuple[int, ...], whole: tuple[int, int], unit: str) -> str:
    part = "" if shown == whole else f"the top left {shown[0]} x {shown[1]} of "
    return f"{what}: {part}{whole[0]:,} x {whole[1]:,} {unit}"


def _pictures(tables: dict[str, pd.DataFrame]) -> dict[str, Pixels]:
    """The top left part of each solved puzzle's picture."""
    tiles, placements, monsters = tables["tiles"], tables["placements"], tables["monsters"]
    inside = placements["puzzle"].map(tiles.groupby("puzzle")["size"].first()).astype("int64") - 2
    # A monster that starts in the part that is shown may end outside it.
    placements = placements[placements[["r", "c"]].max(axis=1) * inside < MOST_PIXELS + MAX_PATTERN]
    monsters = monsters[monsters[["r", "c"]].max(axis=1) < MOST_PIXELS]
    pictures = assembled(tiles, placements, monsters, tables["pattern"])
    return {puzzle: pixels[:MOST_PIXELS, :MOST_PIXELS] for puzzle, pixels in pictures}


def _pattern(pattern: pd.DataFrame) -> Pixels:
    upright = pattern[pattern["orientation"] == 0]
    pixels = np.zeros((upright["r"].max() + 1, upright["c"].max() + 1), np.uint8)
    pixels[upright["r"], upright["c"]] = MONSTER
    return pixels


def _first_tiles(tiles: list[Tile], count: int) -> list[tuple[int, Pixels]]:
    first = tiles[: max(1, count)]
    pixels = unpacked([tile.pixels for tile in first], first[0].size)[:, :MOST_TILE_PIXELS, :MOST_TILE_PIXELS]
    return [(tile.id, own) for tile, own in zip(first, pixels, strict=True)]


def _shown_size(tiles: list[Tile]) -> int:
    return min(tiles[0].size, MOST_TILE_PIXELS)


def _pixel_lines(pixels: Pixels) -> Iterator[Line]:
    return (line_of(MARKS[row].tobytes().decode(), [INKS[pixel] for pixel in row.tolist()]) for row in pixels)


def _tile_lines(tiles: list[Tile], blamed: set[int]) -> list[Line]:
    size = _shown_size(tiles)
    pitch = max(size, len(str(max(tiles).id)) + 1) + 2
    lines: list[Line] = [[] for _ in range(size + 1)]
    for tile, pixels in _first_tiles(tiles, TILE_COLUMNS // pitch):
        lines[0].append((f"!{tile}".ljust(pitch), Ink.BAD) if tile in blamed else (f"{tile:<{pitch}}", Ink.SOLID))
        for line, row in zip(lines[1:], _pixel_lines(pixels), strict=True):
            line += [*row, (" " * (pitch - size), Ink.PLAIN)]
    return lines + [[("!", Ink.BAD), (" marks a suspect", Ink.PLAIN)]] * bool(blamed)


def _lone_lines(edges: list[tuple[int, int]]) -> list[Line]:
    """Where edges are distinct, corners have two lone edges and the other outer tiles one."""
    lines = []
    for lone, group in groupby(sorted(edges), lambda edge: edge[0]):
        ids = [tile for _, tile in group]
        named = f": {', '.join(map(str, ids))}" if len(ids) <= 6 else ""
        lines.append([(f"{len(ids):>7,} with {lone} lone{named}", Ink.PLAIN)])
    return lines


def _assembly_lines(assembly: list[list[int]], corners: set[tuple[int, int]]) -> Iterator[Line]:
    width = len(str(max(map(max, assembly))))
    return (
        [
            (f"[{tile:>{width}}]", Ink.DOUBT) if (r, c) in corners else (f" {tile:>{width}} ", Ink.PLAIN)
            for c, tile in enumerate(row)
        ]
        for r, row in enumerate(assembly)
    )


def stretches(pen: Pen, mask: Pixels, x: float, y: float, scale: float) -> list[Shape]:
    """The set pixels of `mask`, as one box for each stretch of a row."""
    steps = np.diff(mask.astype(np.int8), axis=1, prepend=0, append=0)
    starts, ends = np.argwhere(steps > 0).tolist(), np.nonzero(steps < 0)[1].tolist()
    return [
        Box(pen, x + c * scale, y + r * scale, (end - c) * scale, scale)
        for (r, c), end in zip(starts, ends, strict=True)
    ]


def _bitmap(pen: Pen, mask: Pixels, scale: float) -> TileMap:
    padded = np.pad(mask, [(0, -side % BLOCK) for side in mask.shape])
    blocks = padded.reshape(len(padded) // BLOCK, BLOCK, -1, BLOCK).swapaxes(1, 2)
    codes = blocks.reshape(-1, BLOCK**2) @ (1 << np.arange(BLOCK**2))
    return TileMap(_blocks(pen, scale)[codes].tolist(), blocks.shape[1], BLOCK * scale)


@cache
def _blocks(pen: Pen, scale: float) -> NDArray[np.object_]:
    """A sprite for every possible block of pixels, indexed by its pixels read as a binary number."""
    masks = (np.arange(1, 2**BLOCK**2)[:, None] >> np.arange(BLOCK**2) & 1).reshape(-1, BLOCK, BLOCK)
    return np.array([None, *(Sprite(stretches(pen, mask, 0, 0, scale)) for mask in masks)])


def _id_font(tile: int, width: float, ink: Ink = Ink.PLAIN) -> Font:
    return Font(min(18, round(1.65 * width / len(str(tile)))), ink, bold=ink != Ink.PLAIN)


def _assembly_panel(caption: str, assembly: list[list[int]], corners: set[tuple[int, int]]) -> Panel:
    rows, cols = len(assembly), len(assembly[0])
    side = min(96, PANEL_SIDE // max(rows, cols))
    font = _id_font(max(map(max, assembly)), side - 4)
    boxes = [_square((r, c) in corners, side) for r in range(rows) for c in range(cols)]
    ids = [
        Label(font, side * (c + 0.5), side * (r + 0.5), str(tile))
        for r, row in enumerate(assembly)
        for c, tile in enumerate(row)
    ]
    return Panel(caption, side * cols, side * rows, [TileMap(boxes, cols, side), *ids])


@cache
def _square(is_corner: bool, side: int) -> Sprite:
    return Sprite([Box(CORNER if is_corner else Pen(Ink.SHADE), 1, 1, side - 2, side - 2)])


def _picture_panel(caption: str, pixels: Pixels, inside: int) -> Panel:
    scale = min(12, PANEL_SIDE // max(pixels.shape))
    height, width = (scale * length for length in pixels.shape)
    seam, pitch = Pen(stroke=Ink.FAINT, weight=0.3), inside * scale
    shapes: list[Shape | TileMap] = [
        _bitmap(Pen(Ink.MUTED), pixels == WAVE, scale),
        *(Stroke(seam, 0, y, width, y) for y in range(pitch, height, pitch)),
        *(Stroke(seam, x, 0, x, height) for x in range(pitch, width, pitch)),
        _bitmap(LIT, pixels == MONSTER, scale),
        Box(Pen(stroke=Ink.FAINT), 0, 0, width, height),
    ]
    return Panel(caption, width, height, shapes)


def _loose_panel(tiles: list[Tile], blamed: set[int]) -> Panel:
    """The tiles as they lie in the file, those at fault first."""
    size = _shown_size(tiles)
    shown = _first_tiles(tiles, min(144, LOOSE_PIXELS // size**2))
    cols = math.ceil(math.sqrt(len(shown)) * 1.15)
    scale = max(1, min(96, PANEL_SIDE * 3 // 2 // cols - 10) // size)
    side = size * scale
    across, down = side + 10, side + 26
    shapes: list[Shape] = []
    for index, (tile, pixels) in enumerate(shown):
        x, y = across * (index % cols) + 5, down * (index // cols) + 20
        frame, ink = (BLAMED, Ink.BAD) if tile in blamed else (Pen(Ink.SHADE), Ink.PLAIN)
        shapes += [
            Box(frame, x - 2, y - 2, side + 4, side + 4),
            Label(_id_font(tile, min(side, 10 * len(str(tile))), ink), x + side / 2, y - 10, str(tile)),
        ]
        shapes += stretches(Pen(Ink.BAD if tile in blamed else Ink.FAINT), pixels, x, y, scale)
    count = "" if len(shown) == len(tiles) else f": {len(shown)} of {len(tiles):,}"
    cut = "" if size == tiles[0].size else f", the top left {size} x {size} pixels of each"
    return Panel(
        f"Loose tiles{count}{cut}", across * min(cols, len(shown)), down * math.ceil(len(shown) / cols), shapes
    )
