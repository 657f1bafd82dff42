"""Which poses have equal edges: a *chain* links all the poses that have one top edge."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.jigsaw.kernels.bands import (
    MIRROR,
    SWAP,
    UPSIDE_DOWN,
    USUAL_SIZE,
    Packed,
    TileSet,
    inside_block,
    row_byte,
    swapped,
    tile_bytes,
    tile_set,
)
from pipeline.jigsaw.kernels.intrinsics import (
    AHEAD,
    GOLDEN,
    Flat,
    hashed,
    inlined,
    pick,
    prefetch,
    reversed_bits,
    shift_down,
    table_bits,
    times,
    unchecked,
)

NONE = -1
DIRECT_SIZE = 12  # an edge of up to so many pixels is its own code


class Chains(NamedTuple):
    """The edges of one puzzle, by pose."""

    code: Flat
    """A number that equal top edges share, and no others."""
    words: Flat
    """An edge that is too long to be its own code, 64 pixels a word."""
    head: Flat
    """By code: the first pose of the chain."""
    next: Flat

    @classmethod
    def fitting(cls, packed: Packed) -> "Chains":
        poses = 8 * np.diff(packed.first)
        most, words = poses.max(initial=0), (poses * ((packed.size + 63) // 64)).max(initial=0)
        head = np.empty(max(8 * most, 1 << DIRECT_SIZE), np.int32)
        return cls(np.empty(most, np.int64), np.empty(words, np.int64), head, np.empty(most, np.int32))


@helper
def link_edges(bands: Flat, puzzle: TileSet, chains: Chains) -> int:
    """Fill `chains`, and count the *repeats*: the poses whose top edge an earlier pose has."""
    if puzzle.size == USUAL_SIZE:
        return _link_edges(bands, puzzle.start, puzzle.tiles, USUAL_SIZE, chains)
    return _link_edges(bands, puzzle.start, puzzle.tiles, puzzle.size, chains)


@inlined
def _link_edges(bands: Flat, start: int, tiles: int, size: int, chains: Chains) -> int:
    bits = size if size <= DIRECT_SIZE else table_bits(32 * tiles)
    for code in range(1 << bits):
        chains.head[code] = NONE
    words, repeats = chains.code if size <= DIRECT_SIZE else chains.words, 0
    for tile in range(tiles):
        prefetch(bands, start + tile * tile_bytes(size) + AHEAD)
        _write_edges(bands, start + tile * tile_bytes(size), size, words, 8 * tile)
    for tile in range(tiles):
        for pose in range(8 * tile, 8 * tile + 8):
            if size > DIRECT_SIZE:
                chains.code[pose] = _find_code(chains, pose, (size + 63) >> 6, bits)
            code = chains.code[pose]
            earlier = chains.head[code]
            chains.head[code], chains.next[pose] = pose, earlier
            repeats += earlier != NONE
    return repeats


@inlined
def _write_edges(bands: Flat, tile_at: int, size: int, words: Flat, pose: int) -> None:
    length = (size + 63) >> 6
    for k in range(length):
        pixels = min(64, size - 64 * k)
        top = bottom = left = right = 0
        for bit in range(0, pixels, 8):
            along = 64 * k + bit
            top |= row_byte(bands, tile_at, size, 0, along) << bit
            bottom |= row_byte(bands, tile_at, size, size - 1, along) << bit
            left |= as_int(bands[tile_at + (along >> 3) * size]) << bit
            right |= as_int(bands[tile_at + (along >> 3) * size + size - 1]) << bit
        mask = shift_down(-1, 64 - pixels)
        words[pose * length + k] = top & mask
        words[(pose + UPSIDE_DOWN) * length + k] = bottom & mask
        words[(pose + SWAP) * length + k] = left & mask
        words[(pose + SWAP + UPSIDE_DOWN) * length + k] = right & mask
    spare = 64 * length - size
    for side in range(4):
        forward, carried = (pose + 2 * side) * length, 0
        for k in range(length):
            word = reversed_bits(words[forward + k])
            words[forward + 2 * length - 1 - k] = shift_down(word, spare) | carried
            carried = word << 63 - spare << 1


@inlined
def _find_code(chains: Chains, pose: int, length: int, bits: int) -> int:
    """The cell of `head`, as a hash table, that holds this pose's edge or is free for it."""
    mixed = 0
    for k in range(length):
        mixed = times(mixed ^ chains.words[pose * length + k], GOLDEN)
        mixed ^= shift_down(mixed, 32)
    code = hashed(mixed, bits)
    while chains.head[code] != NONE and _edge_order(chains.words, length, as_int(chains.head[code]), pose):
        code = (code + 1) & (1 << bits) - 1
    return code


@inlined
def _edge_order(words: Flat, length: int, a: int, b: int) -> int:
    for k in range(length):
        if words[a * length + k] != words[b * length + k]:
            return 1 if words[a * length + k] > words[b * length + k] else -1
    return 0


@helper
def pose_order(bands: Flat, puzzle: TileSet, chains: Chains, a: int, b: int) -> int:
    """-1, 0 or 1: an order of poses by their pixels alone."""
    words = chains.code if puzzle.size <= DIRECT_SIZE else chains.words
    for _ in range(2):
        for side in range(0, 2 * UPSIDE_DOWN, UPSIDE_DOWN):
            order = _edge_order(words, (puzzle.size + 63) >> 6, a ^ side, b ^ side)
            if order:
                return order
        a, b = swapped(a), swapped(b)
    return inside_order(bands, puzzle, a, b)


@helper
def inside_order(bands: Flat, puzzle: TileSet, a: int, b: int) -> int:
    for r in range(0, puzzle.size - 2, 8):
        for c in range(0, puzzle.size - 2, 8):
            ours = inside_block(bands, puzzle.start, puzzle.size, a, r, c)
            theirs = inside_block(bands, puzzle.start, puzzle.size, b, r, c)
            if ours != theirs:
                return 1 if ours > theirs else -1
    return 0


@inlined
def first_match(chains: Chains, pose: int) -> int:
    """The head of a pose's chain, or the next in it if the head is the same tile."""
    head = chains.head[chains.code[pose]]
    return pick(head >> 3 == pose >> 3, chains.next[head], head)


@inlined
def is_lone(chains: Chains, pose: int) -> bool:
    other = first_match(chains, pose)
    while other >> 3 == pose >> 3:
        other = chains.next[other]
    return other == NONE


@inlined
def is_crowded(chains: Chains, pose: int) -> bool:
    """Whether three or more poses have this top edge."""
    second = chains.next[chains.head[chains.code[pose]]]
    return second != NONE and chains.next[second] != NONE


@kernel
def number_edges(tiles: Packed, space: Chains, numbers: Flat, sides: Flat, lone: Flat) -> None:
    """Number each puzzle's edges as they come: sides[side, tile]. `numbers` is working space, by pose."""
    packed, chains = unchecked(tiles), unchecked(space)
    for p in range(len(tiles.size)):
        puzzle = tile_set(packed, p)
        link_edges(packed.bands, puzzle, chains)
        for pose in range(8 * puzzle.tiles):
            numbers[pose] = NONE
        count = 0
        for pose in range(0, 8 * puzzle.tiles, 2):
            edge = max(chains.head[chains.code[pose]], chains.head[chains.code[pose ^ MIRROR]])
            number = numbers[edge] = pick(numbers[edge] == NONE, count, numbers[edge])
            count += number == count
            sides[pose >> 1 & 3, puzzle.first + (pose >> 3)] = number
            lone[puzzle.first + (pose >> 3)] += is_lone(chains, pose)
