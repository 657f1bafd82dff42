"""Kernels that find the tiles in a text and write their pixels in hex digits. Every text ends in a line end."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, helper, inlined, kernel
from pipeline.jigsaw import grammar
from pipeline.jigsaw.grammar import DOT, HASH, NEWLINE, body, header, past_blank_lines, past_blanks, past_pixels
from pipeline.jigsaw.kernels.bitmaps import HEX_PAIRS
from pipeline.jigsaw.kernels.blocks import FIRST_COLUMN, TOP_ROWS, first_column, load_word
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.poses import USUAL_SIZE, order_by_id
from pipeline.jigsaw.options import MAX_SIZE, MAX_TILES, MIN_SIZE

for _function in grammar.FUNCTIONS:
    inlined(_function)

GOOD, BAD_TILE, DUPLICATE_ID, TOO_MANY_TILES = range(4)
SMALLEST_TILE = len("tile1\n...\n...\n...\n")


class Parsed(NamedTuple):
    """The first four fields have a value for each puzzle. The others hold the tiles of all the good puzzles."""

    fault: Flat
    fault_at: Flat
    """The offset of the header at or after which the fault lies."""
    size: Flat
    tiles: Flat
    ids: Flat
    by_id: Flat
    digits: Flat


def parse(data: Flat, starts: Flat, ends: Flat) -> Parsed:
    """Parse the puzzles that have these spans. `ids` and `digits` are longer than what is written to them."""
    # These lengths are upper bounds. Memory that is never written costs nothing.
    ids, headers = np.empty((2, len(data) // SMALLEST_TILE + 1), np.int64)
    digits = np.empty(len(data) // 3 + 2, np.uint8)
    unpadded = np.empty(min((ends - starts).max(initial=0), MAX_SIZE * (MAX_SIZE + 1)) + 16, np.uint8)
    parsed = Parsed._make([*np.zeros((4, len(starts)), np.int64), ids, np.empty(0, np.int32), digits])
    _parse(data, starts, ends, headers, unpadded, parsed)
    by_id, repeated = order_by_id(ids[: parsed.tiles.sum()], parsed.tiles)
    if not len(repeated):
        return parsed._replace(by_id=by_id)
    # Parse again without the puzzles that have an id twice, so that their tiles are left out.
    bad, first_repeat = np.unique(parsed.tiles.cumsum().searchsorted(repeated, "right"), return_index=True)
    parsed = parse(data, starts, np.where(np.isin(np.arange(len(ends)), bad), starts, ends))
    parsed.fault[bad], parsed.fault_at[bad] = DUPLICATE_ID, headers[repeated[first_repeat]]
    return parsed


@kernel
def find_bodies(data: Flat, starts: Flat, ends: Flat) -> None:
    """Narrow each of these spans to its tiles, in place."""
    text, first, last = unchecked(data), unchecked(starts), unchecked(ends)
    for span in range(len(starts)):
        first[span], last[span] = body(text, first[span], last[span])


@kernel
def _parse(data: Flat, starts: Flat, ends: Flat, header_space: Flat, tile_space: Flat, into: Parsed) -> None:
    """`header_space` gets the offset of each tile. `tile_space` holds the text of one tile without its blanks."""
    text, headers, unpadded, parsed = unchecked(data), unchecked(header_space), unchecked(tile_space), unchecked(into)
    first = written = as_int(0)
    for puzzle in range(len(starts)):
        end = as_int(ends[puzzle])
        at = headers[first] = past_blank_lines(text, as_int(starts[puzzle]), end)
        fault, count, size, to = GOOD if at < end else BAD_TILE, as_int(0), as_int(0), written
        while at < end:
            number, rows = header(text, at)
            if number < 0:
                fault, count = BAD_TILE, max(count - 1, 0)
                break
            headers[first + count], parsed.ids[first + count] = at, number
            if count == 0:
                row = past_blank_lines(text, rows, end)
                size = past_pixels(text, row) - row if row < end else 0
            if count == MAX_TILES or not MIN_SIZE <= size <= MAX_SIZE:
                fault = TOO_MANY_TILES if count else BAD_TILE
                break
            at = rows + size * (size + 1)
            if at + 8 > end or text[rows + size] != NEWLINE or not _write_tile(text, rows, size, parsed.digits, to):
                at = _unpad_tile(text, rows, end, size, unpadded)
                if at == NONE or not _write_tile(unpadded, as_int(0), size, parsed.digits, to):
                    fault = BAD_TILE
                    break
            count, to, at = count + 1, to + size * ((size + 3) >> 2), past_blank_lines(text, at, end)
        if fault == GOOD:
            parsed.size[puzzle], parsed.tiles[puzzle], first, written = size, count, first + count, to
        else:
            parsed.fault[puzzle], parsed.fault_at[puzzle] = fault, headers[first + count]


@helper
def _write_tile(text: Flat, at: int, size: int, digits: Flat, to: int) -> bool:
    """Write the hex digits of a tile, and say whether it is just `size` lines of `size` pixels."""
    if size == USUAL_SIZE:
        return _write_rows(text, at, USUAL_SIZE, digits, to)
    return _write_rows(text, at, size, digits, to)


@inlined
def _write_rows(text: Flat, at: int, size: int, digits: Flat, to: int) -> bool:
    """Convert eight columns at a time. It starts at the right, so a digit written past a row's end is overwritten."""
    wrong, length = 0, (size + 3) >> 2
    for left in range(size & -8, -1, -8):
        count = min(8, size - left)
        pixel_bytes, checked_bytes = as_int(TOP_ROWS[count]), as_int(TOP_ROWS[min(8, count + 1)])
        blank = DOT * FIRST_COLUMN & pixel_bytes | NEWLINE * FIRST_COLUMN & ~pixel_bytes
        for r in range(size):
            characters = load_word(text, at + r * (size + 1) + left)
            marks = characters & FIRST_COLUMN & pixel_bytes  # "#" is odd and "." even
            wrong |= (characters ^ blank ^ marks * (HASH ^ DOT)) & checked_bytes
            pair, place = as_int(HEX_PAIRS[first_column(marks)]), to + r * length + (left >> 2)
            digits[place], digits[place + 1] = pair & 0xFF, pair >> 8
    return wrong == 0


@helper
def _unpad_tile(text: Flat, at: int, end: int, size: int, unpadded: Flat) -> int:
    """Copy a tile without blanks and blank lines. Return the offset after it, or NONE if a line has a wrong length."""
    for r in range(size):
        at, to = past_blank_lines(text, at, end), r * (size + 1)
        if at + size >= end:
            return NONE
        for c in range(size):
            unpadded[to + c] = text[at + c]
        unpadded[to + size] = NEWLINE
        at = past_blanks(text, at + size) + 1
        if text[at - 1] != NEWLINE:
            return NONE
    return at
