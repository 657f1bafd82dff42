"""Text to grids, and to rejects where it holds none."""

import re

import numpy as np
import pandas as pd

from pipeline.errors import BadInput
from pipeline.names.alphabet import SIDE, SYMBOL_AT
from pipeline.names.lines import SEPARATORS, ZERO, Lines
from pipeline.puzzles import Batch
from pipeline.text import NEWLINE, Bytes, Offsets, Text

Fault = tuple[int, str, str]  # offset, code, message

GRID_BYTES = SIDE * (SIDE + 1)
POSITIONS = pd.Index(SYMBOL_AT, name="symbol")
STRAY = re.compile(rb"[^0-9%s]" % re.escape(SEPARATORS))
UNTOLD = (
    "expected a multiple of 26 rows in these puzzles, which have no blank lines between them; a row is missing or "
    "extra, and nothing tells in which puzzle. Put a blank line after each"
)


def split(text: Text) -> Offsets:
    """A puzzle starts after a blank line or a title, and after every 26 rows."""
    clean = _clean(text.array, whole=not text.more)
    if clean is not None and not (text.bounds[:-1] % clean.shape[1]).any():
        return np.arange(0, clean.size, clean.shape[1])

    lines = Lines(text.data)
    rows = np.flatnonzero(lines.is_row)
    if not len(rows):
        return rows
    opens = np.diff(rows, prepend=-2) > 1
    opens[np.searchsorted(rows, np.searchsorted(lines.starts, text.bounds[:-1])).clip(max=len(rows) - 1)] |= (
        lines.starts[rows[-1]] >= text.bounds[:-1]
    )
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(rows))
    runs_on = text.more and rows[-1] == len(lines.ends) - 1
    if text.before and Lines(text.before).is_row[0] and sizes[0] % SIDE and not (runs_on and len(sizes) == 1):
        raise BadInput(UNTOLD, "row_count", int(rows[sizes[0] - 1]) + 1)

    # A line with a bare number above a whole grid is a title.
    titled = (sizes % SIDE == 1) & (sizes > SIDE) & (lines.digits[rows[firsts]] < SIDE // 2)
    if runs_on:
        titled[-1] = False
    firsts, sizes = firsts + titled, sizes - titled
    counts = np.maximum(1, (sizes + SIDE // 2) // SIDE)
    counts[_continuations(sizes, np.searchsorted(text.bounds, lines.starts[rows[firsts]], "right"))] = 0
    if runs_on and len(sizes) > 1:  # its length is not known yet
        counts[-1] = min(counts[-1], 1)
    within = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    return lines.starts[rows[firsts.repeat(counts) + within * SIDE]]


def read(batch: Batch) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """(puzzles, grids, rejects). `grids` has a row for each of `puzzles` and a column for each symbol."""
    clean = _clean(batch.array, whole=True)
    faults: dict[int, Fault] = {}
    if clean is not None and len(clean) == len(batch):
        good = np.arange(len(batch))
        digits = clean[:, :GRID_BYTES].reshape(-1, SIDE, SIDE + 1)[:, :, :SIDE]
    else:
        good, digits, faults = _tidied(batch)
    values = (digits - ZERO).view(np.int8).reshape(-1, SIDE**2)
    grids = pd.DataFrame(values, pd.CategoricalIndex(batch.ids(good), name="puzzle"), POSITIONS, copy=False)
    offsets, codes, messages = zip(*faults.values(), strict=True) if faults else ((), (), ())
    puzzles = batch.puzzles.take(good).reset_index(drop=True) if faults else batch.puzzles
    return puzzles, grids, batch.rejects(list(faults), offsets, codes, messages)


def _clean(array: Bytes, whole: bool) -> Bytes | None:
    """The text as one row a puzzle, if it is nothing but bare grids that lie equally far apart."""
    stride = GRID_BYTES + int(len(array) > GRID_BYTES and array[GRID_BYTES] == NEWLINE)
    count, rest = divmod(len(array), stride)
    if not count or (whole and rest):
        return None
    lowest = np.frombuffer(((b"0" * SIDE + b"\n") * SIDE).ljust(stride, b"\n"), np.uint8)
    puzzles = array[: count * stride].reshape(count, stride)
    fits = (puzzles.min(axis=0) >= lowest) & (puzzles.max(axis=0) <= lowest + np.uint8(9) * (lowest == ZERO))
    return puzzles if fits.all() else None


def _continuations(sizes: Offsets, files: Offsets) -> list[int]:
    """The blocks of rows that carry on a grid which an empty or garbled line broke off."""
    short = np.flatnonzero(sizes < SIDE)
    found, rows, expected = [], 0, None
    for block, size, file in zip(short.tolist(), sizes[short].tolist(), files[short].tolist(), strict=True):
        if (block, file) == expected and rows + size <= SIDE:
            found.append(block)
            rows += size
        else:
            rows = size
        expected = block + 1, file
    return found


def _tidied(batch: Batch) -> tuple[Offsets, Bytes, dict[int, Fault]]:
    """The indexes of the sound puzzles, their rows, and the first fault of each other one."""
    if not len(batch):
        return np.empty(0, np.int64), np.empty((0, SIDE), np.uint8), {}
    lines = Lines(batch.data)
    rows = np.flatnonzero(lines.is_row)
    firsts, stops = (np.searchsorted(lines.starts[rows], offsets) for offsets in (batch.starts, batch.ends))
    # The bare number that is the next puzzle's title is no row of this one.
    last = rows[stops - 1]
    stops -= (stops - firsts == SIDE + 1) & (lines.digits[last] < SIDE // 2) & ~lines.is_row[last - 1]

    faults: dict[int, Fault] = {}
    miscounted = stops - firsts != SIDE
    if miscounted.any():
        touches = (rows[firsts[1:]] == rows[stops[:-1] - 1] + 1) & ~np.isin(batch.starts[1:], batch.bounds)
        chain = np.append(0, np.cumsum(~touches))
        untold = np.isin(chain, chain[miscounted]) & (np.bincount(chain)[chain] > 1)
        for i in np.flatnonzero(miscounted | untold).tolist():
            message = UNTOLD if untold[i] else f"expected {SIDE} rows, found {stops[i] - firsts[i]} from this line on"
            faults[i] = int(batch.starts[i]), "row_count", message
    unsound = np.flatnonzero(~lines.is_sound[rows])
    owners = np.searchsorted(firsts, unsound, "right") - 1
    inside = (owners >= 0) & (unsound < stops[owners])
    owners, first_of = np.unique(owners[inside], return_index=True)
    at_fault = rows[unsound[inside][first_of]]
    for i, start, end in zip(
        *(a.tolist() for a in (owners, lines.starts[at_fault], lines.ends[at_fault])), strict=True
    ):
        faults[i] = _row_fault(batch.data, start, end)

    good = np.delete(np.arange(len(batch)), list(faults))
    return good, lines.rows(rows[(firsts[good, None] + np.arange(SIDE)).ravel()]), faults


def _row_fault(data: bytes, start: int, end: int) -> Fault:
    if stray := STRAY.search(data, start, end):
        character = data[stray.start() : stray.start() + 4].decode(errors="replace")[0]
        return stray.start(), "stray_character", f"expected a digit, found {character!r}"
    digits = len(data[start:end].translate(None, SEPARATORS))
    if digits != SIDE:
        return end, "row_length", f"expected {SIDE} digits in the row, found {digits}"
    pair = re.search(rb"[0-9]{2,}", data[start:end])
    assert pair
    return start + pair.start(), "row_length", f"expected one digit a cell, found {pair[0].decode()}"
