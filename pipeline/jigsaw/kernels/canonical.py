"""The canonical form of a puzzle, which its fingerprint is made from. Users store those, so it must never change.

The form is a list of little-endian int64: the size of a tile, and then for each tile by rising id, its id and its
blocks. A block is 8 x 8 pixels, padded with `.`, that has pixel (i, j) in bit 8 * i + j. A tile lists its blocks in
reading order, and lies in the orientation that makes this list least.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeline.compiled.jit import kernel
from pipeline.jigsaw.kernels.bands import Packed, block_at, tile_set
from pipeline.jigsaw.kernels.intrinsics import Flat, unchecked


def canonical_forms(packed: Packed) -> Iterator[memoryview]:
    counts = np.diff(packed.first)
    bounds = np.cumulative_sum(1 + counts * (1 + ((packed.size + 7) // 8) ** 2), include_initial=True)
    forms = np.empty(bounds[-1], np.int64)
    _write_forms(packed, np.lexsort((packed.ids, np.arange(len(counts)).repeat(counts))), forms)
    return (forms.data[start:end] for start, end in pairwise(bounds.tolist()))


@kernel
def _write_forms(tiles: Packed, by_id: Flat, forms: Flat) -> None:
    packed, to = unchecked(tiles), 0
    for p in range(len(tiles.size)):
        size, first, count, start = tile_set(packed, p)
        forms[to], to, across = size, to + 1, (size + 7) >> 3
        for i in range(first, first + count):
            forms[to], to = packed.ids[by_id[i]], to + 1
            for orientation in range(8):
                pose, is_less = 8 * (by_id[i] - first) + orientation, orientation == 0
                for k in range(across * across):
                    block = block_at(packed.bands, start, size, pose, k // across * 8, k % across * 8, size)
                    if not is_less and block > forms[to + k]:
                        break
                    is_less = is_less or block < forms[to + k]
                    forms[to + k] = block
            to += across * across
