"""Kernels that find the puzzles in a text and pack their tiles. Every text ends in a line end."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import helper, kernel
from pipeline.jigsaw.grammar import FUNCTIONS, NEWLINE, body, header, past_blank_lines, past_blanks, past_pixels
from pipeline.jigsaw.kernels.bands import USUAL_SIZE, Packed, tile_bytes
from pipeline.jigsaw.kernels.intrinsics import (
    AHEAD,
    NARROW,
    WIDE,
    Flat,
    equal_lanes,
    hashed,
    inlined,
    is_zero,
    load_narrow,
    prefetch,
    spread,
    store,
    table_bits,
    unchecked,
)
from pipeline.jigsaw.limits import MAX_SIZE, MAX_TILES, MIN_SIZE

for _function in FUNCTIONS:
    inlined(_function)

GOOD, BAD_TILE, DUPLICATE_ID, TOO_MANY_TILES = range(4)

# A narrow load at NARROW - n gives what each lane may hold when n pixels are left in a row.
PIXEL_OR_END = np.frombuffer(b"".join(mark * NARROW + b"\n" * NARROW for mark in (b"#", b".")), np.uint8)
CHECKED = np.frombuffer(b"\xff" * (NARROW + 1) + b"\0" * (NARROW - 1), np.uint8)


class Desk(NamedTuple):
    """Working space for reading one puzzle."""

    headers: Flat
    """Where each tile starts in the text."""
    seen: Flat
    """A hash table of tiles by id."""
    tidy: Flat
    """One tile without its padding."""
    pixel_or_end: Flat
    checked: Flat


@kernel
def find_bodies(data: Flat, starts: Flat, ends: Flat) -> None:
    """Narrow each of these spans to its tiles, in place."""
    text = unchecked(data)
    for span in range(len(starts)):
        starts[span], ends[span] = body(text, starts[span], ends[span])


@kernel
def pack_tiles(data: Flat, starts: Flat, ends: Flat, into: Packed, space: Desk, faults: Flat) -> None:
    """Pack the good puzzles, and note (GOOD or the fault, its tile's offset, the first tile's offset) for all."""
    text, packed, desk = unchecked(data), unchecked(into), unchecked(space)
    good = 0
    for puzzle in range(len(starts)):
        end, first, start = ends[puzzle], packed.first[good], packed.start[good]
        at = past_blank_lines(text, starts[puzzle], end)
        row = past_blank_lines(text, header(text, at)[1] if at < end else end, end)
        size = past_pixels(text, row) - row if row < end else 0
        desk.headers[0] = at
        fault, tile = BAD_TILE, 0
        if size == USUAL_SIZE:
            fault, tile = _pack_puzzle(text, at, end, USUAL_SIZE, packed, first, start, desk)
        elif MIN_SIZE <= size <= MAX_SIZE:
            fault, tile = _pack_puzzle(text, at, end, size, packed, first, start, desk)
        again = _repeated_id(packed.ids, first, tile, desk.seen) if fault == GOOD else 0
        if again:
            fault, tile = DUPLICATE_ID, again
        faults[puzzle, 0], faults[puzzle, 2] = fault, at
        if fault == GOOD:
            packed.size[good] = size
            good += 1
            packed.first[good], packed.start[good] = first + tile, start + tile * tile_bytes(size)
        else:
            faults[puzzle, 1] = desk.headers[tile]


@inlined
def _pack_puzzle(
    text: Flat, at: int, end: int, size: int, packed: Packed, first: int, to: int, desk: Desk
) -> tuple[int, int]:
    """(GOOD, the number of tiles) or (a fault, the tile at which it begins)."""
    count, length = 0, size * (size + 1)
    while at < end:
        number, rows = header(text, at)
        if number < 0:
            return BAD_TILE, max(count - 1, 0)
        desk.headers[count] = at
        if count == MAX_TILES:
            return TOO_MANY_TILES, count
        prefetch(text, at + AHEAD)
        prefetch(text, at + AHEAD + WIDE)
        at = rows + length
        if at + NARROW > end or text[rows + size] != NEWLINE or not _pack_tile(text, rows, size, packed, to, desk):
            at = _tidy_tile(text, rows, end, size, desk.tidy)
            if at < 0 or not _pack_tile(desk.tidy, 0, size, packed, to, desk):
                return BAD_TILE, count
        packed.ids[first + count] = number
        count, to, at = count + 1, to + tile_bytes(size), past_blank_lines(text, at, end)
    return GOOD, count


@inlined
def _pack_tile(text: Flat, at: int, size: int, packed: Packed, to: int, desk: Desk) -> bool:
    """Write the bands of a tile, and say whether it is just `size` lines of `size` pixels."""
    zero = wrong = spread(load_narrow(text, at), 0)
    for top in range(0, size, 8):
        for left in range(0, size + 1, NARROW):
            shift = max(NARROW - (size - left), 0)
            hashes, dots = load_narrow(desk.pixel_or_end, shift), load_narrow(desk.pixel_or_end, 2 * NARROW + shift)
            band, right = zero, spread(zero, 0xFF)
            bottom = min(top + 8, size) - 1
            for up in range(bottom + 1 - top):
                row = load_narrow(text, at + (bottom - up) * (size + 1) + left)
                marked = equal_lanes(row, hashes)
                right &= marked | equal_lanes(row, dots)
                band = band + band - marked  # a lane of `marked` is 0 or -1
            store(packed.bands, to + (top >> 3) * size + left, band)
            wrong |= equal_lanes(right, zero) & load_narrow(desk.checked, shift)
    return is_zero(wrong)


@inlined
def _tidy_tile(text: Flat, at: int, end: int, size: int, tidy: Flat) -> int:
    """Copy a tile without blanks and blank lines. The offset after it, or -1 if a line has the wrong length."""
    for r in range(size):
        at, to = past_blank_lines(text, at, end), r * (size + 1)
        if at + size >= end:
            return -1
        if at + size + NARROW <= end:
            for c in range(0, size, NARROW):
                store(tidy, to + c, load_narrow(text, at + c))
        else:
            for c in range(size):
                tidy[to + c] = text[at + c]
        tidy[to + size] = NEWLINE
        at = past_blanks(text, at + size) + 1
        if text[at - 1] != NEWLINE:
            return -1
    return at


@helper
def _repeated_id(ids: Flat, first: int, count: int, seen: Flat) -> int:
    """The first tile whose id an earlier one has, or 0."""
    bits = table_bits(8 * count)
    for cell in range(1 << bits):
        seen[cell] = -1
    for tile in range(count):
        cell = hashed(ids[first + tile], bits)
        while seen[cell] >= 0:
            if ids[first + seen[cell]] == ids[first + tile]:
                return tile
            cell = (cell + 1) & (1 << bits) - 1
        seen[cell] = tile
    return 0
