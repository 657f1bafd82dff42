"""The results of the kernels that assemble puzzles."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import kernel
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.poses import Packed
from pipeline.jigsaw.reasons import FAULTS, OUTCOMES

UNIQUE, OTHER_SHAPE, OTHER_PICTURE, OTHER_CORNERS, NO_ASSEMBLY, SEVERAL_PUZZLES, UNFINISHED, UNPROVEN = range(
    len(OUTCOMES)
)
CORNER_ONLY, CROWDED, BESIDE_GAP, STRAY, DIFFERS, OPTIONAL_CORNER = range(len(FAULTS))


class Assemblies(NamedTuple):
    outcome: Flat
    rows: Flat
    """The rows of the first assembly, or 0. There are never more rows than columns."""
    other_rows: Flat
    """The rows of an assembly of another shape, or 0."""
    steps: Flat
    """What is left of the budget."""
    assembly: Flat
    """The poses of the first assembly in reading order. A puzzle has the same range of indexes as its tiles."""
    fault: Flat
    """By tile: its index in `FAULTS`, or NONE."""
    sides: Flat
    """Four for each tile: the numbers of its top, bottom, left and right edges."""
    lone: Flat
    """By tile: its count of lone edges."""

    @classmethod
    def unknown(cls, packed: Packed, budget: int) -> "Assemblies":
        puzzles, tiles = len(packed.size), len(packed.ids)
        rows, other_rows = np.zeros((2, puzzles), np.int32)
        outcome, steps = np.full(puzzles, UNFINISHED, np.int8), np.full(puzzles, budget, np.int64)
        assembly, fault = np.empty(tiles, np.int32), np.full(tiles, NONE, np.int8)
        sides, lone = np.empty(4 * tiles, np.int32), np.empty(tiles, np.int8)
        return cls(outcome, rows, other_rows, steps, assembly, fault, sides, lone)


class Cells(NamedTuple):
    """`Assemblies.assembly` as the columns of a table."""

    tile: Flat
    r: Flat
    c: Flat
    orientation: Flat
    fault: Flat
    top: Flat
    bottom: Flat
    left: Flat
    right: Flat
    lone: Flat

    @classmethod
    def empty(cls, tiles: int) -> "Cells":
        dtypes = np.int64, np.int32, np.int32, np.int32, np.int8, np.int32, np.int32, np.int32, np.int32, np.int32
        return cls._make(np.empty(tiles, dtype) for dtype in dtypes)


@kernel
def list_cells(tiles: Packed, results: Assemblies, into: Cells) -> None:
    """The tiles of a puzzle with no assembly are listed by id, and their positions mean nothing."""
    packed, found, cells = unchecked(tiles), unchecked(results), unchecked(into)
    for p in range(len(tiles.size)):
        first, end, rows = packed.first[p], packed.first[p + 1], found.rows[p]
        cols, r, c = (end - first) // max(rows, 1), 0, 0
        for i in range(first, end):
            pose = found.assembly[i] if rows else 8 * packed.by_id[i]
            tile = first + (pose >> 3)
            cells.tile[i], cells.fault[i], cells.lone[i] = packed.ids[tile], found.fault[tile], found.lone[tile]
            cells.top[i], cells.bottom[i] = found.sides[4 * tile], found.sides[4 * tile + 1]
            cells.left[i], cells.right[i] = found.sides[4 * tile + 2], found.sides[4 * tile + 3]
            cells.r[i], cells.c[i], cells.orientation[i] = r, c, pose & 7
            r, c = (r, c + 1) if c + 1 < cols else (r + 1, 0)
