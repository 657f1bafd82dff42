"""From placements to pictures."""

from typing import NamedTuple

from pipeline.compiled.jit import kernel
from pipeline.jigsaw.kernels.bitmaps import Bitmaps
from pipeline.jigsaw.kernels.blocks import LEFT_COLUMNS
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, as_word, inlined, load_word, store_word, unchecked
from pipeline.jigsaw.kernels.poses import USUAL_SIZE, Packed, TileSet, inside_block, tile_set


class Placements(NamedTuple):
    """The table, grouped by puzzle."""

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
def lay_out(tiles: Packed, table: Placements, into: Flat) -> int:
    """Put the pose of each placement in its cell, by a sort-merge join on the id. `into` comes filled with NONE.

    Returns a placement whose tile is unknown or whose cell is taken, or NONE.
    """
    packed, placed, layout = unchecked(tiles), unchecked(table), unchecked(into)
    for group in range(len(table.puzzle)):
        first, p = placed.first[group], placed.puzzle[group]
        first_tile = at = packed.first[p]
        for i in range(first, placed.first[group + 1]):
            row = first + placed.by_id[i]
            while at < packed.first[p + 1] and packed.ids[first_tile + packed.by_id[at]] != placed.ids[row]:
                at += 1
            cell = first + placed.r[row] * placed.cols[group] + placed.c[row]
            if at == packed.first[p + 1] or layout[cell] != NONE:
                return row
            layout[cell], at = 8 * packed.by_id[at] + placed.orientation[row], at + 1
    return NONE


@kernel
def paint(tiles: Packed, table: Placements, poses: Flat, into: Bitmaps) -> None:
    packed, placed, layout, pictures = unchecked(tiles), unchecked(table), unchecked(poses), unchecked(into)
    for group in range(len(table.puzzle)):
        size, first, count, start = tile_set(packed, placed.puzzle[group])
        if size == USUAL_SIZE:
            _paint(
                packed.strips,
                TileSet(as_word(USUAL_SIZE), first, count, start),
                layout,
                placed.first[group],
                pictures,
                group,
            )
        else:
            _paint(packed.strips, TileSet(size, first, count, start), layout, placed.first[group], pictures, group)


@inlined
def _paint(strips: Flat, puzzle: TileSet, layout: Flat, cell: int, pictures: Bitmaps, picture: int) -> None:
    inside, height, width = puzzle.size - 2, pictures.height[picture], pictures.width[picture]
    start, canvas = pictures.start[picture], pictures.strips
    for top in range(0, height, inside):
        for left in range(0, width, inside):
            pose, cell = as_word(layout[cell]), cell + 1
            for r in range(0, inside, 8):
                for c in range(0, inside, 8):
                    block, x = inside_block(strips, puzzle, pose, r, c), left + c
                    at = start + (x >> 3) * height + top + r
                    if inside & 7 == 0:
                        store_word(canvas, at, block)
                        continue
                    staying = as_word(LEFT_COLUMNS[8 - (x & 7)])
                    store_word(canvas, at, load_word(canvas, at) | (block & staying) << (x & 7))
                    moving = block >> 8 - (x & 7) & as_word(LEFT_COLUMNS[x & 7])
                    store_word(canvas, at + height, load_word(canvas, at + height) | moving)
