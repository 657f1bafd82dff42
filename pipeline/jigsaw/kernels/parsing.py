"""Kernels that find the puzzles in a text and pack their tiles. Every text ends in a line end."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import helper, kernel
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
    load_wide,
    load_word,
    prefetch,
    spread,
    store,
    table_bits,
    unchecked,
)
from pipeline.jigsaw.limits import MAX_ID_DIGITS, MAX_SIZE, MAX_TILES, MIN_SIZE

NEWLINE, TAB, SPACE, HASH, DOT, DASH, COLON, ZERO, A, Z = b"\n\t #.-:0az"
TILE, LOWER_CASE = int.from_bytes(b"tile", "little"), 0x20202020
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
def find_starts(data: Flat, bounds: Flat, starts: Flat) -> int:
    """Note the first line of each stretch of text between separators that is more than words, and count them."""
    text, count = unchecked(data), 0
    for file in range(len(bounds) - 1):
        at, end = bounds[file], bounds[file + 1]
        while at < end:
            filled = _past_blanks(text, at)
            if text[filled] == NEWLINE or _is_separator(text, filled):
                at = _next_line(text, filled)
            else:
                starts[count] = at
                at = _next_separator(text, filled, end)
                count += not _only_words(text, filled, at)
    return count


@inlined
def _next_separator(text: Flat, at: int, end: int) -> int:
    """The start of the first separator after the line at `at`, or `end`."""
    while True:
        while at + 2 * WIDE <= end:
            prefetch(text, at + AHEAD)
            prefetch(text, at + AHEAD + WIDE)
            first, second = load_wide(text, at), load_wide(text, at + WIDE)
            if not is_zero(equal_lanes(first, spread(first, DASH)) | equal_lanes(second, spread(first, DASH))):
                break
            at += 2 * WIDE
        while at < end and text[at] != DASH:
            at += 1
        if at == end:
            return end
        line = at
        while line > 0 and text[line - 1] != NEWLINE:
            line -= 1
        if _is_separator(text, _past_blanks(text, line)):
            return line
        at = _next_line(text, at)


@inlined
def _is_separator(text: Flat, at: int) -> bool:
    after = at
    while text[after] == DASH:
        after += 1
    return after - at >= 3 and text[_past_blanks(text, after)] == NEWLINE


@helper
def _only_words(text: Flat, at: int, end: int) -> bool:
    """Whether no line could belong to a tile, even a garbled one: none opens with the word, or is mostly pixels."""
    while at < end:
        at = _past_blanks(text, at)
        letters = 0
        while letters < 4 and text[at + letters] | SPACE == TILE >> 8 * letters & 0xFF:
            letters += 1
        if letters == 4 and not A <= text[at + 4] | SPACE <= Z:
            return False
        lead = 0
        while text[at] != NEWLINE:
            lead += 1 if text[at] == HASH or text[at] == DOT else -2 * (text[at] > SPACE)
            at += 1
        if lead > 0:
            return False
        at += 1
    return True


@inlined
def _past_blanks(text: Flat, at: int) -> int:
    while text[at] == SPACE or text[at] == TAB:
        at += 1
    return at


@inlined
def _past_blank_lines(text: Flat, at: int, end: int) -> int:
    while at < end and text[at] <= SPACE and (text[at] == NEWLINE or text[at] == SPACE or text[at] == TAB):
        at += 1
    return at


@inlined
def _past_pixels(text: Flat, at: int) -> int:
    while text[at] == HASH or text[at] == DOT:
        at += 1
    return at


@inlined
def _next_line(text: Flat, at: int) -> int:
    while text[at] != NEWLINE:
        at += 1
    return at + 1


@kernel
def pack_tiles(data: Flat, starts: Flat, ends: Flat, into: Packed, space: Desk, faults: Flat) -> None:
    """Pack the good puzzles, and note (GOOD or the fault, its tile's offset, the first tile's offset) for all."""
    text, packed, desk = unchecked(data), unchecked(into), unchecked(space)
    good = 0
    for puzzle in range(len(starts)):
        end, first, start = ends[puzzle], packed.first[good], packed.start[good]
        at = _past_title(text, starts[puzzle], end)
        row = _past_blank_lines(text, _header(text, at, end)[1], end)
        size = _past_pixels(text, row) - row if row < end else 0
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
def _past_title(text: Flat, start: int, end: int) -> int:
    """The first header, or else the line before the first row of pixels, or else the first text."""
    at = before = start = _past_blank_lines(text, start, end)
    while at < end:
        if _header(text, at, end)[0] >= 0:
            return at
        if text[_past_blanks(text, _past_pixels(text, at))] == NEWLINE:
            return before
        before, at = at, _past_blank_lines(text, _next_line(text, at), end)
    return start


@inlined
def _header(text: Flat, at: int, end: int) -> tuple[int, int]:
    """(id, next line) for the header at `at`, or (-1, `end`)."""
    if at + 8 > end or load_word(text, at) & 0xFFFFFFFF | LOWER_CASE != TILE:
        return -1, end
    at = _past_blanks(text, at + 4)
    at = digits = _past_blanks(text, at + 1) if text[at] == HASH else at
    number = 0
    while ZERO <= text[at] <= ZERO + 9:
        number = 10 * number + (text[at] - ZERO)
        at += 1
    if not 0 < at - digits <= MAX_ID_DIGITS:
        return -1, end
    while text[at] != NEWLINE:
        if text[at] != COLON and text[at] != SPACE and text[at] != TAB:
            return -1, end
        at += 1
    return number, at + 1


@inlined
def _pack_puzzle(
    text: Flat, at: int, end: int, size: int, packed: Packed, first: int, to: int, desk: Desk
) -> tuple[int, int]:
    """(GOOD, the number of tiles) or (a fault, the tile at which it begins)."""
    count, length = 0, size * (size + 1)
    while at < end:
        number, rows = _header(text, at, end)
        if number < 0:
            return (GOOD, count) if count and _only_words(text, at, end) else (BAD_TILE, max(count - 1, 0))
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
        count, to, at = count + 1, to + tile_bytes(size), _past_blank_lines(text, at, end)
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
        at, to = _past_blank_lines(text, at, end), r * (size + 1)
        if at + size >= end:
            return -1
        if at + size + NARROW <= end:
            for c in range(0, size, NARROW):
                store(tidy, to + c, load_narrow(text, at + c))
        else:
            for c in range(size):
                tidy[to + c] = text[at + c]
        tidy[to + size] = NEWLINE
        at = _past_blanks(text, at + size) + 1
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
