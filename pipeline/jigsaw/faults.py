"""The error message for the tile at which the parser stopped."""

import re
from statistics import mode

from pipeline.inputs.batch import Fault
from pipeline.jigsaw.grammar import header, is_header_like, past_blank_lines
from pipeline.jigsaw.kernels.parsing import DUPLICATE_ID, TOO_MANY_TILES
from pipeline.jigsaw.options import MAX_ID_DIGITS, MAX_SIZE, MAX_TILES, MIN_SIZE, SEPARATOR_HINT

LINE = re.compile(rb"[^ \t\n](?:[^\n]*[^ \t\n])?")
STRAY = re.compile(rb"[^#.]")
SHOWN_BYTES = 40


def describe(data: bytes, start: int, end: int, fault: int, at: int) -> Fault:
    """The fault at or just after the header at `at`, in the puzzle from `start` to `end`."""
    number, top = header(data, at)
    if number < 0:
        return _bad_header(data, at)
    tile = f"tile {number}"
    if fault == DUPLICATE_ID:
        return Fault(
            data.index(b"%d" % number, at), "duplicate_id", f"{tile}: an earlier tile has this id ({SEPARATOR_HINT})"
        )
    if fault == TOO_MANY_TILES:
        return Fault(at, "too_large", f"{tile}: expected at most {MAX_TILES:,} tiles in a puzzle, found more")
    rows: list[range] = []
    after = end
    for line in LINE.finditer(data, top, end):
        stray = STRAY.search(data, *line.span())
        is_whole = bool(rows) and len(rows) == len(rows[0])
        if is_header_like(data, line.start()) or (stray and is_whole) or len(rows) > MAX_SIZE:
            after = line.start()
            break
        if stray:
            found = data[stray.start() : stray.start() + 4].decode(errors="replace")[0]
            return Fault(stray.start(), "stray_character", f"{tile}: expected '#' or '.', found {found!r}")
        rows.append(range(*line.span()))
    if misshapen := _misshapen(tile, at, rows):
        return misshapen
    first, first_top = header(data, past_blank_lines(data, start, end))
    if (row := LINE.search(data, first_top, end)) and len(row[0]) != len(rows):
        expected = f"{len(row[0])} x {len(row[0])} pixels like tile {first}"
        return Fault(at, "mixed_sizes", f"{tile}: expected {expected}, found {len(rows)} x {len(rows)}")
    return _bad_header(data, after, f" ({SEPARATOR_HINT})")


def _misshapen(tile: str, at: int, rows: list[range]) -> Fault | None:
    if not rows:
        return Fault(at, "ragged_tile", f"{tile}: expected rows of '#' and '.', found none")
    # The size is the most common of the row lengths and the row count, so a wrong first row is reported too.
    size = mode([len(rows), *map(len, rows)])
    for row in rows:
        if len(row) != size:
            message = f"{tile}: expected {size:,} pixels in this row, found {len(row):,}"
            return Fault(row.start + min(size, len(row)), "ragged_tile", message)
    if not MIN_SIZE <= size <= MAX_SIZE:
        message = f"{tile}: expected {MIN_SIZE} to {MAX_SIZE:,} pixels along a tile, found {size:,}"
        return Fault(at, "too_large" if size > MAX_SIZE else "too_small", message)
    if len(rows) > size:
        message = f"{tile}: expected {size:,} rows and then a line such as 'Tile 12:', found another row"
        return Fault(rows[size].start, "ragged_tile", message)
    if len(rows) < size:
        return Fault(at, "ragged_tile", f"{tile}: expected {size:,} rows, as it is a square, found {len(rows):,}")
    return None


def _bad_header(data: bytes, at: int, advice: str = "") -> Fault:
    found = data[at : at + SHOWN_BYTES].partition(b"\n")[0].decode(errors="replace")
    expected = f"a line such as 'Tile 12:', with an id of at most {MAX_ID_DIGITS} digits"
    return Fault(at, "bad_header", f"expected {expected}, found {found!r}{advice}")


def no_tiles(data: bytes, at: int) -> Fault:
    """The fault for text that looks like part of a puzzle but holds no tile."""
    return _bad_header(data, at, "; is it another kind of puzzle, or cut short?")
