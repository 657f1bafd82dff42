"""Which poses have equal edges: a hash table whose *chains* each link all the poses that have one top edge."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, helper, inlined
from pipeline.jigsaw.kernels.blocks import first_column, load_word
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, reversed_bits
from pipeline.jigsaw.kernels.poses import USUAL_SIZE, Packed, TileSet, inside_block, swapped
from pipeline.jigsaw.schemas import MIRROR, SWAP, UPSIDE_DOWN

DIRECT_SIZE = 12  # an edge of up to so many pixels is its own slot in the table
LIMB, LIMB_MASK = 32, (1 << 32) - 1  # an edge is stored in *limbs* of 32 pixels, with its first pixel in bit 0
SLOTS_A_TILE = 32  # at least, so that the table is at most a quarter full
FIBONACCI = 0x61C88647  # 2**32 over the square of the golden ratio, for multiplicative hashing


class Chains(NamedTuple):
    """The edges of one puzzle."""

    limbs: Flat
    """By pose: its top edge."""
    slot: Flat
    """By pose: a number that equal top edges share, and no others."""
    head: Flat
    """By slot: the first pose of the chain."""
    next: Flat
    """By pose: the next pose of its chain, or NONE."""

    @classmethod
    def fitting(cls, packed: Packed) -> "Chains":
        tiles = np.diff(packed.first)
        most, limbs = tiles.max(initial=0), (tiles * -(-packed.size // LIMB)).max(initial=0)
        head = np.empty(max(2 * SLOTS_A_TILE * most, 1 << DIRECT_SIZE), np.int32)
        return cls(np.empty(8 * limbs, np.uint32), np.empty(8 * most, np.int32), head, np.empty(8 * most, np.int32))


@helper
def read_edges(strips: Flat, puzzle: TileSet, limbs: Flat) -> None:
    """Fill `Chains.limbs`."""
    if puzzle.size == USUAL_SIZE:
        _read_edges(strips, puzzle.start, puzzle.tiles, USUAL_SIZE, limbs)
    else:
        _read_edges(strips, puzzle.start, puzzle.tiles, puzzle.size, limbs)


@inlined
def _read_edges(strips: Flat, start: int, tiles: int, size: int, limbs: Flat) -> None:
    length, strip_bytes, last = (size + LIMB - 1) // LIMB, tiles * size, size - 1
    padding = LIMB * length - size
    for tile in range(tiles):
        at, pose = start + tile * size, 8 * tile
        for k in range(length):
            pixels = min(LIMB, size - LIMB * k)
            top = bottom = left = right = 0
            for bit in range(0, pixels, 8):
                along = LIMB * k + bit
                top |= strips[at + (along >> 3) * strip_bytes] << bit
                bottom |= strips[at + (along >> 3) * strip_bytes + last] << bit
                left |= first_column(load_word(strips, at + along)) << bit
                right |= first_column(load_word(strips, at + (last >> 3) * strip_bytes + along) >> (last & 7)) << bit
            limbs[pose * length + k] = top
            limbs[(pose + UPSIDE_DOWN) * length + k] = bottom
            limbs[(pose + SWAP) * length + k] = left & (1 << pixels) - 1
            limbs[(pose + SWAP + UPSIDE_DOWN) * length + k] = right & (1 << pixels) - 1
        for side in range(4):
            forward, carried = (pose + 2 * side) * length, 0
            for k in range(length):
                backward = reversed_bits(as_int(limbs[forward + k])) >> LIMB & LIMB_MASK
                limbs[forward + 2 * length - 1 - k] = backward >> padding | carried
                carried = backward << LIMB - padding & LIMB_MASK


@helper
def link_edges(strips: Flat, puzzle: TileSet, chains: Chains) -> int:
    """Fill `chains`, and count the *repeats*: the poses whose top edge an earlier pose has."""
    read_edges(strips, puzzle, chains.limbs)
    is_direct, length = puzzle.size <= DIRECT_SIZE, (puzzle.size + LIMB - 1) // LIMB
    bits, repeats = puzzle.size if is_direct else 1, 0
    while not is_direct and 1 << bits < SLOTS_A_TILE * puzzle.tiles:
        bits += 1
    for slot in range(1 << bits):
        chains.head[slot] = NONE
    for pose in range(8 * puzzle.tiles):
        slot = chains.limbs[pose] if is_direct else _find_slot(chains, pose, length, bits)
        earlier = chains.head[slot]
        chains.slot[pose], chains.head[slot], chains.next[pose] = slot, pose, earlier
        repeats += earlier != NONE
    return repeats


@inlined
def _find_slot(chains: Chains, pose: int, length: int, bits: int) -> int:
    """The slot that holds this pose's edge or is free for it, by linear probing."""
    hashed = 0
    for k in range(length):
        hashed = (hashed ^ hashed >> LIMB // 2 ^ chains.limbs[pose * length + k]) * FIBONACCI & LIMB_MASK
    slot = hashed >> LIMB - bits
    while chains.head[slot] != NONE and edge_order(chains.limbs, length, as_int(chains.head[slot]), pose):
        slot = (slot + 1) & (1 << bits) - 1
    return slot


@inlined
def edge_order(limbs: Flat, length: int, a: int, b: int) -> int:
    """Compare two poses by their top edges, which have `length` limbs. Return -1, 0 or 1."""
    for k in range(length):
        if limbs[a * length + k] != limbs[b * length + k]:
            return 1 if limbs[a * length + k] > limbs[b * length + k] else -1
    return 0


@helper
def pose_order(strips: Flat, puzzle: TileSet, limbs: Flat, a: int, b: int) -> int:
    """Compare two poses by their top, bottom, left and right edges, then by their insides. Return -1, 0 or 1."""
    for side in range(4):
        order = edge_order(limbs, (puzzle.size + LIMB - 1) // LIMB, edge(a, side), edge(b, side))
        if order:
            return order
    return inside_order(strips, puzzle, a, b)


@helper
def inside_order(strips: Flat, puzzle: TileSet, a: int, b: int) -> int:
    for r in range(0, puzzle.size - 2, 8):
        for c in range(0, puzzle.size - 2, 8):
            ours, theirs = inside_block(strips, puzzle, a, r, c), inside_block(strips, puzzle, b, r, c)
            if ours != theirs:
                return 1 if ours > theirs else -1
    return 0


@inlined
def edge(pose: int, side: int) -> int:
    """The pose whose top edge is the given side of `pose`. Sides 0 to 3 are top, bottom, left and right."""
    return (swapped(pose) if side >> 1 else pose) ^ UPSIDE_DOWN * (side & 1)


@inlined
def first_match(chains: Chains, pose: int) -> int:
    """The head of a pose's chain, or the next in it if the head is the same tile."""
    head = chains.head[chains.slot[pose]]
    second = chains.next[head]
    return second if head >> 3 == pose >> 3 else head


@inlined
def is_lone(chains: Chains, pose: int) -> bool:
    other = first_match(chains, pose)
    while other >> 3 == pose >> 3:
        other = chains.next[other]
    return other == NONE


@inlined
def number_edges(by_id: Flat, puzzle: TileSet, chains: Chains, numbers: Flat, sides: Flat, lone: Flat) -> None:
    """Number the edges by first appearance, with the tiles sorted by id. `numbers` is working space, by slot."""
    count = 0
    for pose in range(8 * puzzle.tiles):
        numbers[chains.slot[pose]] = NONE
    for i in range(puzzle.first, puzzle.first + puzzle.tiles):
        tile, lone_edges = by_id[i], 0
        for side in range(4):
            pose = 8 * tile + 2 * side
            slot = min(chains.slot[pose], chains.slot[pose ^ MIRROR])
            number = numbers[slot] = count if numbers[slot] == NONE else numbers[slot]
            count += number == count
            sides[4 * (puzzle.first + tile) + side] = number
            lone_edges += is_lone(chains, pose)
        lone[puzzle.first + tile] = lone_edges
