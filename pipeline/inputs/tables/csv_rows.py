"""CSV and TSV: finding the separator and the header, and reading the rows with the module `csv`."""

import csv
import io
import re
import threading
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from statistics import mode
from typing import IO, Any, NamedTuple

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import CSV_SEPARATORS
from pipeline.inputs.tables.cells import BLOCK_BYTES, SAMPLE_ROWS, Chunk, distinct_names, is_puzzle

HEAD_BYTES = 1 << 16
"""How much of a file is searched for its header."""
MOST_REREADINGS = 5
"""The lines after an unclosed quote are read again. A file is refused once that exceeds this many times its lines."""
ESCAPED_QUOTE = '\\"'
BACKSLASH_ADVICE = "Are quotes escaped with a backslash? Write them twice instead; in Spark, set the option escape='\"'"
DATA_CELL = re.compile(r"[-+]?[\d.,]+$|.*[\r\n]")
DAMAGED_PUZZLE = re.compile(r"^https?://|\\|[^A-Za-z]{20}")
Row = list[str] | BadInput

_limit_lock = threading.Lock()


class Header(NamedTuple):
    separator: str
    names: list[str]
    lines: int
    """The number of lines above the first row."""
    text_column: int | None = None
    """The index of the column of puzzles."""


class _Record(NamedTuple):
    """A row near the top of a file, which may be a title, the header or data."""

    cells: list[str]
    end: int
    """The number of its last line."""
    is_prose: bool
    """Whether a space follows a separator, as it does in a sentence."""


def puzzle_header(kinds: Sequence[Kind], head: bytes, text_column: str | None) -> Header | None:
    """Find the header of a table of puzzles in a file's first bytes. None for other CSV, such as a single grid."""
    found = (
        _puzzle_header(kinds, _records(head, separator, kinds), separator, text_column) for separator in CSV_SEPARATORS
    )
    return max(filter(None, found), key=lambda header: len(header.names), default=None)


def _puzzle_header(kinds: Sequence[Kind], records: list[_Record], separator: str, named: str | None) -> Header | None:
    for at, record in enumerate(records):
        if named and named.lower() in (names := [cell.strip().lower() for cell in record.cells]):
            return _header(separator, record)._replace(text_column=names.index(named.lower()))
        column = next((i for i, cell in enumerate(record.cells) if is_puzzle(kinds, cell.encode())), None)
        if column is None:
            continue
        width, has_lines = len(record.cells), len(record.cells[column].strip().splitlines()) > 1
        others = [each for each in records[:at] if not _is_data(each, record, column)]
        above = [each for each in others if any(each.cells[column : column + 1]) and not _is_title(each, width)]
        if above:
            header = _header(separator, max(above, key=lambda each: _likeness_to_header(each, width)))
            is_quoted = has_lines or separator in record.cells[column]
            return header._replace(text_column=column) if is_quoted or len(header.names) > 1 else None
        title_lines = max((each.end for each in others if _is_title(each, width)), default=0)
        return Header(separator, [f"column{i + 1}" for i in range(width)], title_lines, column) if has_lines else None
    return None


def any_header(head: bytes, known_columns: Set[str]) -> Header:
    """Find the header in a file's first bytes: the row with the most of the lower-case names `known_columns`."""
    candidates = []
    for separator in CSV_SEPARATORS:
        records = [record for record in _records(head, separator) if any(record.cells)]
        width = mode(len(record.cells) for record in reversed(records)) if records else 0
        for record in records:
            known = len(known_columns & {cell.strip().lower() for cell in record.cells})
            is_header = not _is_title(record, width)
            rank = known, is_header, len(record.cells) == width, width, -record.end if is_header else 0
            candidates.append((rank, _header(separator, record)))
    return max(candidates, key=lambda candidate: candidate[0], default=((), Header(",", [], 0)))[1]


def _records(head: bytes, separator: str, kinds: Sequence[Kind] = ()) -> list[_Record]:
    lines = _lines(head.decode("utf-8-sig", "replace"))
    records: list[_Record] = []
    first = 0
    while first < len(lines) and len(records) < SAMPLE_ROWS:
        cells, end = _record(lines, first, separator)
        literal = _literal(lines[first], separator)
        after_quote = dropwhile(lambda cell: not cell.startswith('"'), literal)
        hides_puzzle = end > first + 1 and any(is_puzzle(kinds, cell.encode()) for cell in islice(after_quote, 1, None))
        if hides_puzzle:
            cells, end = literal, first + 1
        elif cells is None:  # it has a stray quote, or continues past the head
            reader = _reader(lines[first:], separator, strict=False)
            cells, end = next(reader), first + reader.line_num
        records.append(_Record(cells, end, f"{separator} " in lines[first]))
        first = end
    return records


def _header(separator: str, record: _Record) -> Header:
    return Header(separator, distinct_names(cell.strip() for cell in record.cells), record.end)


def _is_data(record: _Record, puzzle_row: _Record, column: int) -> bool:
    """Whether a row above the first puzzle has a damaged puzzle, or numbers wherever the puzzle's row has them."""
    if len(record.cells) != len(puzzle_row.cells) or record.cells == list(map(str, range(len(record.cells)))):
        return False  # pandas numbers the columns that have no names
    numbered = [cell for cell, below in zip(record.cells, puzzle_row.cells, strict=True) if below.isdigit()]
    return bool(DAMAGED_PUZZLE.search(record.cells[column]) or (numbered and all(map(str.isdigit, numbered))))


def _is_title(record: _Record, width: int) -> bool:
    """Whether a row is a title: it fills only the first of several columns, or is prose and not `width` cells wide."""
    return (width > 1 and not any(record.cells[1:])) or (record.is_prose and len(record.cells) != width)


def _likeness_to_header(record: _Record, width: int) -> tuple[int, ...]:
    """Rank the rows above the first puzzle. Besides the header, they may be titles or rows with a bad puzzle."""
    has_data = any(DATA_CELL.match(cell) for cell in record.cells)
    return len(record.cells) == width, not has_data, not record.is_prose, sum(map(bool, record.cells[1:]))


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _record(lines: list[str], first: int, separator: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at line `first`, or None if its quotes are bad; and the line after it."""
    reader = _reader(map(lines.__getitem__, range(first, len(lines))), separator, strict=True)
    with suppress(csv.Error):
        return next(reader), first + reader.line_num
    # A strict reader refuses spaces after a closing quote, which do no harm.
    padding = re.compile(rf'" +(?=[{separator}\r\n]|$)')
    reader = _reader((padding.sub('"', lines[at]) for at in range(first, len(lines))), separator, strict=True)
    with suppress(csv.Error):
        return next(reader), first + reader.line_num
    return None, first + reader.line_num


def _literal(line: str, separator: str) -> list[str]:
    """Split a line at every separator, treating quotes as ordinary characters."""
    return [cell.strip() for cell in line.split(separator)]


@contextmanager
def _cell_limit(characters: int) -> Iterator[None]:
    """Allow longer cells for a moment. The module `csv` has one limit for the whole process, so it is put back."""
    with _limit_lock:
        before = csv.field_size_limit(characters)
        try:
            yield
        finally:
            csv.field_size_limit(before)


def csv_chunks(stream: IO[bytes], header: Header, row_bytes: int, kinds: Sequence[Kind] = ()) -> Iterator[Chunk]:
    """Read the rows below the header. Empty rows are skipped."""
    text = io.TextIOWrapper(stream, "utf-8-sig", "replace", newline="")
    for _ in range(header.lines):
        text.readline()
    splitter, rest, more = _RowSplitter(header, kinds, header.lines), "", True
    while more:
        block = text.read(max(BLOCK_BYTES, len(rest)))
        if len(end_of_line := text.readline(row_bytes)) == row_bytes:
            raise BadInput(f"expected rows of at most {row_bytes:,} bytes", "too_large", splitter.lines_done + 1)
        more = bool(block)
        with _cell_limit(row_bytes):
            rows, rest = splitter.split(_lines(rest + block + end_of_line), row_bytes if more else 0)
        faults = {i: row for i, row in enumerate(rows) if isinstance(row, BadInput)}
        cells = zip(*([None] * len(header.names) if isinstance(row, BadInput) else row for row in rows), strict=True)
        columns = list(cells) or [()] * len(header.names)
        yield Chunk(pa.table([pa.array(column, pa.string()) for column in columns], header.names), faults)


@dataclass
class _RowSplitter:
    """Splits lines into rows, so that a stray quote spoils only its own row."""

    header: Header
    kinds: Sequence[Kind]
    lines_done: int
    lines_reread: int = 0
    in_bad_row: bool = False
    """The last row had a bad quote, so the lines down to the next quote may be the rest of its cells."""

    def split(self, lines: list[str], most_left: int) -> tuple[list[Row], str]:
        """The rows in `lines`, and the text of an unfinished last row if that is shorter than `most_left`."""
        rows: list[Row] = []
        first = 0
        while (first := self._take_ordinary_rows(lines, first, rows)) < len(lines):
            cells, end = _record(lines, first, self.header.separator)
            if cells is None and end == len(lines) and sum(map(len, lines[first:])) < most_left:
                break
            if cells is None or self._swallows_rows(lines[first:end]):
                self._count_rereading(end - first, first, len(lines))
                row, end = self._with_bad_quote(lines[first:end], first), first + 1
            else:
                row = self._checked(cells, lines[first:end], first)
            if row is not None:
                rows.append(row)
            first = end
        self.lines_done += first
        return rows, "".join(lines[first:])

    def _take_ordinary_rows(self, lines: list[str], first: int, rows: list[Row]) -> int:
        """Add the ordinary rows from line `first` on, and return the index of the first line that is left.

        An ordinary row has as many cells as the header, and line breaks only in its puzzle cell.
        """
        column, width, start = self.header.text_column or 0, len(self.header.names), first
        reader = _reader(map(lines.__getitem__, range(first, len(lines))), self.header.separator, strict=True)
        with suppress(csv.Error):
            for cells in reader:
                end = start + reader.line_num
                if not cells or len(cells) != width or not cells[column].strip() or self.in_bad_row:
                    break
                if end - first > 1 and (self.header.text_column is None or cells[column].count("\n") < end - first - 1):
                    break
                rows.append(cells)
                first = end
        return first

    def _swallows_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes, such as ditto marks, have made one cell of the rows between them."""
        column, width = self.header.text_column, len(self.header.names)
        if len(lines) == 1 or width == 1:
            return False
        rows = [_literal(line, self.header.separator) for line in lines]
        if column is None:
            return all(len(row) == width for row in rows) and '"' in rows[0] and '"' in rows[-1]
        return any(len(row) == width and self._has_puzzle(row) for row in rows[1:])

    def _with_bad_quote(self, lines: list[str], first: int) -> Row | None:
        """The row that starts with these lines. None if they only continue the bad row before."""
        literal, is_escaped = _literal(lines[0], self.header.separator), ESCAPED_QUOTE in lines[-1]
        if len(literal) == len(self.header.names) and self._has_puzzle(literal) and not is_escaped:
            self.in_bad_row = False
            return literal  # a whole row, in which the quote is an ordinary character
        if self.in_bad_row and not self._has_puzzle(next(_reader(lines, self.header.separator, strict=False))):
            self.in_bad_row = False
            return None
        self.in_bad_row, line = True, self.lines_done + first + 1
        advice = BACKSLASH_ADVICE if is_escaped else 'A quote inside a quoted cell is written as ""'
        return BadInput(f"expected a closing quote for a cell of the row on line {line}. {advice}", "csv", line)

    def _checked(self, cells: list[str], lines: list[str], first: int) -> Row | None:
        """Return the row, or a fault for a wrong number of cells. None if it is empty or continues a bad row."""
        width = len(self.header.names)
        if not any(cells) or not any(map(str.strip, cells)):
            return None
        if self.in_bad_row and len(cells) != width and not self._has_puzzle(cells):
            self.in_bad_row = '"' not in lines[0]
            return None
        self.in_bad_row = False
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
        advice = f". {BACKSLASH_ADVICE}" if ESCAPED_QUOTE in "".join(lines) else ""
        return BadInput(f"expected {width} cells, found {len(cells)}{advice}", "csv", self.lines_done + first + 1)

    def _has_puzzle(self, cells: list[str]) -> bool:
        column = self.header.text_column
        return column is not None and column < len(cells) and is_puzzle(self.kinds, cells[column].encode())

    def _count_rereading(self, count: int, first: int, lines_at_hand: int) -> None:
        """Refuse a file with so many bad quotes that reading it would take quadratic time."""
        self.lines_reread += count
        if self.lines_reread > MOST_REREADINGS * (self.lines_done + lines_at_hand):
            message = "expected quotes in pairs, found so many unclosed ones that the rows cannot be told apart"
            raise BadInput(message, "csv", self.lines_done + first + 1)
