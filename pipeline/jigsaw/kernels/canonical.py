"""The canonical form of a puzzle, which its fingerprint is made from. Users store those, so it must never change.

The form is a list of little-endian words: the size of a tile, and then for each tile by rising id, its id and its
pixels. Those are the limbs of its top, bottom, left and right edges, and the blocks of its inside in reading order,
in the orientation that makes that list least.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.kernels.intrinsics import Flat, unchecked
from pipeline.jigsaw.kernels.matching import LIMB, Chains, edge, pose_order, read_edges
from pipeline.jigsaw.kernels.poses import USUAL_SIZE, Packed, TileSet, inside_block, of_usual_size, tile_set

PUZZLES_AT_ONCE = 64  # their forms are still in the cache when they are hashed


def canonical_forms(packed: Packed) -> Iterator[memoryview]:
    words = 1 + np.diff(packed.first) * (1 + 4 * -(-packed.size // LIMB) + ((packed.size + 5) // 8) ** 2)
    limbs = Chains.fitting(packed).limbs
    for first in range(0, len(words), PUZZLES_AT_ONCE):
        bounds = [0, *words[first : first + PUZZLES_AT_ONCE].cumsum().tolist()]
        forms = np.empty(bounds[-1], np.int64)
        _write_forms(packed, first, first + len(bounds) - 1, limbs, forms)
        yield from (forms.data[start:end] for start, end in pairwise(bounds))


@kernel
def _write_forms(tiles: Packed, first: int, end: int, space: Flat, into: Flat) -> None:
    packed, limbs, forms, to = unchecked(tiles), unchecked(space), unchecked(into), as_int(0)
    for p in range(first, end):
        puzzle = tile_set(packed, p)
        if puzzle.size == USUAL_SIZE:
            to = _write_form(packed, of_usual_size(puzzle), limbs, forms, to)
        else:
            to = _write_form(packed, puzzle, limbs, forms, to)


@inlined
def _write_form(packed: Packed, puzzle: TileSet, limbs: Flat, forms: Flat, to: int) -> int:
    length = (puzzle.size + LIMB - 1) // LIMB
    read_edges(packed.strips, puzzle, limbs)
    forms[to], to = puzzle.size, to + 1
    for i in range(puzzle.first, puzzle.first + puzzle.tiles):
        tile = packed.by_id[i]
        # The first limb nearly always decides, and is compared without a branch.
        best, least = 8 * tile, limbs[8 * tile * length]
        for pose in range(8 * tile + 1, 8 * tile + 8):
            limb = limbs[pose * length]
            if limb == least and pose_order(packed.strips, puzzle, limbs, pose, best) < 0:
                best = pose
            best, least = pose if limb < least else best, min(limb, least)
        forms[to], to = packed.ids[puzzle.first + tile], to + 1
        for k in range(length):
            for side in range(4):
                forms[to + side * length + k] = limbs[edge(best, side) * length + k]
        to += 4 * length
        for r in range(0, puzzle.size - 2, 8):
            for c in range(0, puzzle.size - 2, 8):
                forms[to], to = inside_block(packed.strips, puzzle, best, r, c), to + 1
    return to
