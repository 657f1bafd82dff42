"""Reading the text of hidden names into grids and rejects, and writing `circles` back as text."""

import re

import numpy as np
import pandas as pd

from pipeline.core.checksums import fingerprints
from pipeline.core.errors import BadInput
from pipeline.inputs.batch import Batch, Fault
from pipeline.inputs.headings import identities, with_headings
from pipeline.inputs.lines import BLANK
from pipeline.inputs.text import Bytes, Offsets, Text
from pipeline.names.alphabet import SEPARATORS, SIDE
from pipeline.names.blocks import find_blocks
from pipeline.names.elements import TABLE_KEY, table_description
from pipeline.names.line_counts import ZERO, LineCounts
from pipeline.names.positions import grid_table

GAP = rb"[%s]{0,4}" % re.escape(SEPARATORS)
REGULAR_ROW = re.compile(rb"(?P<before>%b)[0-9](?P<between>%b)(?:[0-9](?P=between)){24}[0-9]%b\n" % (GAP, GAP, GAP))
EMPTY_ROWS = re.compile(rb"(?:[%s]{0,200}\n){1,4}" % re.escape(SEPARATORS))
DIGIT_BOUNDS = [bytes.maketrans(b"0123456789", digit * 10) for digit in (b"0", b"9")]
STRAY = re.compile(rb"[^0-9%s]" % re.escape(SEPARATORS))
SHIFTED = (
    "expected a multiple of 26 rows in these puzzles, which have no blank lines between them; a row is missing or "
    "extra, and nothing tells in which puzzle. Put a blank line after each"
)


def split(text: Text) -> Offsets:
    """A puzzle starts after a blank line or a title, and after every 26 rows."""
    digits = _regular(text.data, whole=not text.more)
    if digits is not None and not (text.bounds[:-1] % digits.strides[0]).any():
        return np.arange(len(digits)) * digits.strides[0]

    counts = LineCounts(text.data)
    rows, firsts, block, sizes = find_blocks(counts, text.bounds, files_end=not text.more)
    if not len(rows):
        return rows
    if sizes[0] % SIDE and (len(sizes) > 1 or not text.more) and counts.is_row[0] and _carries_on(text, rows):
        raise BadInput(SHIFTED, "row_count", int(rows[sizes[0] - 1]) + 1)
    if text.more:
        # The last block is unfinished and may yet join the one before. Only a block that fills the window is cut.
        last = np.searchsorted(block, max(len(sizes) - 2, 1)) if len(sizes) > 1 else max(len(block) - 2, 0)
        firsts = firsts[: last + 1]
    begins = counts.lines.begins
    return with_headings(text, begins[rows[firsts]], begins[rows[np.roll(firsts, -1) - 1] + 1])


def read(batch: Batch, symbols: pd.DataFrame | None = None) -> dict[str, pd.DataFrame]:
    """Read a batch into `grids`, which has a row for each column of each puzzle, and the tables of every kind.

    With `symbols`, a puzzle is rejected if it records that it was made for another element table.
    """
    digits = _regular(batch.data, whole=True)
    faults: dict[int, Fault] = {}
    if digits is not None and len(digits) == len(batch):
        good, bodies = np.arange(len(batch)), batch.starts
    else:
        good, bodies, digits, faults = _by_lines(batch)
    values = (digits - ZERO).view(np.int8).reshape(-1, SIDE**2)
    tables = identities(batch, good, fingerprints(values), bodies)
    if symbols is not None and (refused := _made_for_other_tables(tables, symbols)):
        faults |= {good[row]: Fault(batch.starts[good[row]], "element_table", why) for row, why in refused.items()}
        kept = ~np.isin(good, list(faults))
        good, bodies, values = good[kept], bodies[kept], values[kept]
        tables = identities(batch, good, fingerprints(values), bodies)
    return tables | {"grids": grid_table(batch.ids(good), values), "rejects": batch.rejects(faults)}


def texts(puzzles: list[str], circles: pd.DataFrame) -> list[str]:
    """Write each of `puzzles` as 26 lines of digits."""
    grids = np.full((len(puzzles), SIDE, SIDE + 1), ord("0"), np.uint8)
    grids[:, :, SIDE] = ord("\n")
    owners = pd.Index(puzzles).get_indexer(pd.Index(circles["puzzle"]))
    grids[owners, circles["r"].to_numpy(), circles["c"].to_numpy()] = circles["digit"].to_numpy() + ord("0")
    return [grid.tobytes().decode() for grid in grids]


def _made_for_other_tables(tables: dict[str, pd.DataFrame], symbols: pd.DataFrame) -> dict[int, str]:
    """A message for each puzzle that records a table other than `symbols`, by its row in `puzzles`."""
    metadata = tables["metadata"]
    records = metadata[metadata["key"].str.lower() == TABLE_KEY]
    if records.empty:
        return {}
    in_use = table_description(symbols["symbol"])
    others = records[records["value"].str.lower().str.split().str.join(" ") != in_use.lower()]
    rows = pd.Index(tables["puzzles"]["puzzle"]).get_indexer(pd.Index(others["puzzle"]))
    found = f"the table {in_use}" if in_use else "the 118 elements"
    return {
        row: f"made for the element table {recorded}, not for {found}; pass that table with --elements"
        for row, recorded in zip(rows.tolist(), others["value"], strict=True)
    }


def _regular(text: bytes, whole: bool) -> Bytes | None:
    """A view [puzzle, r, c] of the digits, if the text holds only grids and all rows have the same format.

    This is a fast path that skips the search for lines. It gives the same result as `_by_lines`.
    """
    row = REGULAR_ROW.match(text)
    if not row:
        return None
    empty_rows = EMPTY_ROWS.match(text, SIDE * len(row[0]))
    template = row[0] * SIDE + (empty_rows[0] if empty_rows else b"")
    count, rest = divmod(len(text), len(template))
    if not count or (whole and rest):
        return None
    lowest, highest = (np.frombuffer(template.translate(table), np.uint8) for table in DIGIT_BOUNDS)
    puzzles = np.frombuffer(text, np.uint8, count * len(template)).reshape(count, -1)
    if (puzzles.min(axis=0) < lowest).any() or (puzzles.max(axis=0) > highest).any():
        return None
    strides = len(template), len(row[0]), 1 + len(row["between"])
    return np.lib.stride_tricks.as_strided(puzzles[:, row.end("before") :], (count, SIDE, SIDE), strides)


def _carries_on(text: Text, rows: Offsets) -> bool:
    """Whether this chunk of a file starts inside a block of rows whose earlier puzzles have already been read."""
    above = LineCounts(text.before or b"\n").is_row
    return bool(above[-1] or (above[0] and rows[:2].tolist() == [0, 2]))  # the second: double-spaced


def _by_lines(batch: Batch) -> tuple[Offsets, Offsets, Bytes, dict[int, Fault]]:
    """The indexes, offsets and rows of the puzzles that can be read, and the first fault of each other puzzle."""
    counts = LineCounts(batch.data)
    begins = counts.lines.begins
    rows, firsts, block, sizes = find_blocks(counts, batch.bounds, files_end=False)
    # These match the puzzles that `split` found, unless a last row is cut short or a block has a wrong row count.
    places = np.searchsorted(rows, np.searchsorted(begins, np.append(batch.starts, len(batch.data))))
    tops, heights = places[:-1], np.diff(places)
    block_sizes = np.append(0, sizes[block])[np.searchsorted(firsts, tops, "right")] * (heights > 0)

    faults = {}
    for i in np.flatnonzero((block_sizes % SIDE > 0) | (heights != SIDE) | ~np.isin(tops, firsts)).tolist():
        if not heights[i]:
            first, end = np.searchsorted(begins, [batch.starts[i], batch.ends[i]])
            line = first + np.flatnonzero(counts.classes[first:end] != BLANK)[-1]
            faults[i] = _row_fault(batch.data, begins[line], begins[line + 1] - 1)
        else:
            is_alone = block_sizes[i] == heights[i] < 1.5 * SIDE
            message = f"expected {SIDE} rows, found {heights[i]} from this line on" if is_alone else SHIFTED
            faults[i] = Fault(begins[rows[tops[i]]], "row_count", message)
    unsound = np.flatnonzero(~counts.is_sound[rows])
    unsound = unsound[unsound >= places[0]]
    owners, first_of = np.unique(np.searchsorted(tops, unsound, "right") - 1, return_index=True)
    for i, line in zip(owners.tolist(), rows[unsound[first_of]].tolist(), strict=True):
        faults[i] = _row_fault(batch.data, begins[line], begins[line + 1] - 1)

    good = np.delete(np.arange(len(batch)), list(faults))
    kept = rows[(tops[good, None] + np.arange(SIDE)).ravel()] if faults else rows[places[0] :]
    return good, begins[rows[tops[good]]], counts.rows(kept), faults


def _row_fault(data: bytes, start: int, end: int) -> Fault:
    if stray := STRAY.search(data, start, end):
        character = data[stray.start() : stray.start() + 4].decode(errors="replace")[0]
        return Fault(stray.start(), "stray_character", f"expected a digit, found {character!r}")
    digits = len(data[start:end].translate(None, SEPARATORS))
    if digits != SIDE:
        return Fault(end, "row_length", f"expected {SIDE} digits in the row, found {digits}")
    pair = re.search(rb"[0-9]{2,}", data[start:end])
    assert pair
    return Fault(start + pair.start(), "row_length", f"expected one digit a cell, found {pair[0].decode()}")
