"""Tiles in the order of their ids, which also shows an id that comes twice."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import helper, kernel
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, as_word, unchecked

DIGIT_BITS = 7  # ids of four decimal digits take two passes
BUCKETS = 1 << DIGIT_BITS


class Sorter(NamedTuple):
    """Working space for sorting one puzzle."""

    before: Flat
    """The order that the last pass left."""
    buckets: Flat

    @classmethod
    def fitting(cls, tiles: int) -> "Sorter":
        return cls(np.empty(tiles, np.int32), np.empty(BUCKETS, np.int32))


@kernel
def sort_puzzles_by_id(tile_ids: Flat, first: Flat, into: Flat, space: Sorter) -> int:
    """Fill `Packed.by_id`. Returns a tile whose id an earlier tile of its puzzle has, or NONE."""
    ids, by_id, sorter = unchecked(tile_ids), unchecked(into), unchecked(space)
    for p in range(len(first) - 1):
        repeated = sort_by_id(ids, as_word(first[p]), as_word(first[p + 1] - first[p]), by_id, sorter)
        if repeated != NONE:
            return first[p] + repeated
    return NONE


@helper
def sort_by_id(ids: Flat, first: int, count: int, by_id: Flat, sorter: Sorter) -> int:
    """LSD radix sort of one puzzle. Returns its first tile whose id an earlier one has, or NONE."""
    before, buckets, all_bits, shift = sorter.before, sorter.buckets, 0, 0
    for tile in range(count):
        by_id[first + tile] = tile
        all_bits |= ids[first + tile]
    while shift < 63 and all_bits >> shift:
        for digit in range(BUCKETS):
            buckets[digit] = 0
        for i in range(count):
            before[i] = by_id[first + i]
        for i in range(count):
            buckets[ids[first + i] >> shift & BUCKETS - 1] += 1
        total = first
        for digit in range(BUCKETS):
            buckets[digit], total = total, total + buckets[digit]
        for i in range(count):
            tile = before[i]
            digit = ids[first + tile] >> shift & BUCKETS - 1
            at = buckets[digit]
            by_id[at], buckets[digit] = tile, at + 1
        shift += DIGIT_BITS
    repeated = count
    for i in range(first + 1, first + count):
        if ids[first + by_id[i]] == ids[first + by_id[i - 1]]:
            repeated = min(repeated, by_id[i])
    return repeated if repeated < count else NONE
