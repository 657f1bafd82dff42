"""Join the insides of the placed tiles into pictures."""

from typing import NamedTuple

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.kernels.bitmaps import Bitmaps
from pipeline.jigsaw.kernels.blocks import LEFT_COLUMNS, load_word, store_word
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.poses import USUAL_SIZE, Packed, TileSet, inside_block, of_usual_size, tile_set


class Placements(NamedTuple):
    """The table `placements`, grouped by puzzle."""

    puzzle: Flat
    """By group: its place in `Packed`."""
    cols: Flat
    """By group."""
    first: Flat
    ids: Flat
    by_id: Flat
    r: Flat
    c: Flat
    orientation: Flat


@kernel
def place_tiles(tiles: Packed, table: Placements, into: Flat) -> int:
    """Put the pose of each placement in its cell, by a sort-merge join on the id. `into` comes filled with NONE.

    Returns a placement whose tile is unknown or whose cell is taken, or NONE.
    """
    packed, placed, assembly = unchecked(tiles), unchecked(table), unchecked(into)
    for group in range(len(table.puzzle)):
        first, p = placed.first[group], placed.puzzle[group]
        first_tile = at = packed.first[p]
        for i in range(first, placed.first[group + 1]):
            row = first + placed.by_id[i]
            while at < packed.first[p + 1] and packed.ids[first_tile + packed.by_id[at]] != placed.ids[row]:
                at += 1
            cell = first + placed.r[row] * placed.cols[group] + placed.c[row]
            if at == packed.first[p + 1] or assembly[cell] != NONE:
                return row
            assembly[cell], at = 8 * packed.by_id[at] + placed.orientation[row], at + 1
    return NONE


@kernel
def paint(tiles: Packed, table: Placements, poses: Flat, into: Bitmaps) -> None:
    packed, placed, assembly, pictures = unchecked(tiles), unchecked(table), unchecked(poses), unchecked(into)
    for group in range(len(table.puzzle)):
        puzzle, cell = tile_set(packed, placed.puzzle[group]), placed.first[group]
        if puzzle.size == USUAL_SIZE:
            _paint_one(packed.strips, of_usual_size(puzzle), assembly, cell, pictures, group)
        else:
            _paint_one(packed.strips, puzzle, assembly, cell, pictures, group)


@inlined
def _paint_one(strips: Flat, puzzle: TileSet, assembly: Flat, cell: int, pictures: Bitmaps, picture: int) -> None:
    inside, height, start = puzzle.size - 2, pictures.height[picture], pictures.start[picture]
    for top in range(0, height, inside):
        for left in range(0, pictures.width[picture], inside):
            pose, cell = as_int(assembly[cell]), cell + 1
            for r in range(0, inside, 8):
                for c in range(0, inside, 8):
                    block, at = inside_block(strips, puzzle, pose, r, c), start + (left + c >> 3) * height + top + r
                    _add_block(pictures.strips, at, height, left + c & 7, block)


@inlined
def _add_block(strips: Flat, at: int, height: int, shift: int, block: int) -> None:
    """Set the pixels of a block that lies `shift` columns to the right of byte `at`."""
    staying = as_int((block & as_int(LEFT_COLUMNS[8 - shift])) << shift)
    store_word(strips, at, load_word(strips, at) | staying)
    if shift:
        moving = block >> 8 - shift & as_int(LEFT_COLUMNS[shift])
        store_word(strips, at + height, load_word(strips, at + height) | moving)
