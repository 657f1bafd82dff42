"""CSV and TSV: finding the separator and the header, and reading the rows below it.

pyarrow parses the rows. It would let one stray quote swallow the rows after it, so they are checked here first.
The module `csv` is not used, because its limit on a cell's length can only be raised for the whole process.
"""

import io
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from statistics import mode
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import CSV_SEPARATORS
from pipeline.inputs.tables.cells import BLOCK_BYTES, SAMPLE_ROWS, Chunk, distinct_names, is_puzzle

HEAD_BYTES = 1 << 16
"""How much of a file is searched for its header."""
MOST_REREADINGS = 5
"""The lines after an unclosed quote are read again. A file is rejected if that multiplies the work by this much."""
ESCAPED_QUOTE = '\\"'
BACKSLASH_ADVICE = "Are quotes escaped with a backslash? Write them twice instead; in Spark, set the option escape='\"'"
DATA_CELL = re.compile(r"[-+]?[\d.,]+$|.*[\r\n]")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
IN_QUOTES = r'[^"]*+(?:""[^"]*+)*+'
CELL = {
    separator: re.compile(rf' *+(?:"({IN_QUOTES})("?))?+([^{separator}\r\n]*+)([{separator}\n]|\r\n?|\Z)')
    for separator in CSV_SEPARATORS
}
"""By separator. The groups are the quoted text, its closing quote, the unquoted text, and what ends the cell."""
Row = str | BadInput
"""A row as well-formed CSV, or the reason why it cannot be read."""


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
    """Find the header of a table of puzzles in a file's first bytes. None if there is no table, as in a single grid."""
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
        above = [each for each in records[:at] if any(each.cells[column : column + 1]) and not _is_title(each, width)]
        if above:
            header = _header(separator, max(above, key=lambda each: _likeness_to_header(each, width)))
            return header._replace(text_column=column) if has_lines or len(header.names) > 1 else None
        title_lines = max((each.end for each in records[:at] if _is_title(each, width)), default=0)
        return Header(separator, [f"column{i + 1}" for i in range(width)], title_lines, column) if has_lines else None
    return None


def any_header(head: bytes, known_columns: Set[str]) -> Header:
    """Find the header of any table. It is the row that has the most of `known_columns`, which are in lower case."""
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
    """The first rows of a file."""
    text = head.decode("utf-8-sig", "replace")
    records: list[_Record] = []
    start = lines = 0
    while start < len(text) and len(records) < SAMPLE_ROWS:
        _, end = _cells(text, start, separator)
        line = text[start : _line_end(text, start)]
        literal = _literal(line, separator)
        after_quote = islice(dropwhile(lambda cell: not cell.startswith('"'), literal), 1, None)
        if end > start + len(line) and any(is_puzzle(kinds, cell.encode()) for cell in after_quote):
            cells, end = literal, start + len(line)  # a stray quote would hide the puzzle after it
        else:
            cells, end = _cells(text, start, separator, strict=False)
        lines += len(_lines(text[start:end]))
        records.append(_Record(cells, lines, f"{separator} " in line))
        start = end
    return records


def _header(separator: str, record: _Record) -> Header:
    return Header(separator, distinct_names(cell.strip() for cell in record.cells), record.end)


def _is_title(record: _Record, width: int) -> bool:
    """Whether a row above a table of `width` columns is a title: it fills only one cell, or is a sentence."""
    return (width > 1 and not any(record.cells[1:])) or (record.is_prose and len(record.cells) != width)


def _likeness_to_header(record: _Record, width: int) -> tuple[int, ...]:
    """A sort key for the rows above the first puzzle. The header ranks above titles and rows with a bad puzzle."""
    has_data = any(DATA_CELL.match(cell) for cell in record.cells)
    return len(record.cells) == width, not has_data, not record.is_prose, sum(map(bool, record.cells[1:]))


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _count_lines(text: str, start: int, end: int) -> int:
    returns = text.count("\r", start, end) - text.count("\r\n", start, end) if text.find("\r", start, end) >= 0 else 0
    return text.count("\n", start, end) + returns


def _line_end(text: str, at: int) -> int:
    return LINE.match(text, at).end()  # type: ignore[union-attr]


def _cells(text: str, start: int, separator: str, strict: bool = True) -> tuple[list[str], int]:
    """The cells of the row at offset `start`, and the offset of the next line.

    With `strict`, a bad quote gives no cells. A quote is bad if it is not closed, or if text follows the closing one.
    """
    cells = []
    for match in CELL[separator].finditer(text, start):
        quoted, closing, plain, ending = match.groups()
        if quoted is None:
            cells.append(plain)
        elif strict and (not closing or plain.strip(" ")):
            return [], _line_end(text, match.start(3))
        else:
            cells.append(quoted.replace('""', '"') + plain.rstrip(" "))
        if ending != separator:
            break
    return cells, match.end()


def _literal(line: str, separator: str) -> list[str]:
    """Split a line at every separator, treating quotes as ordinary characters."""
    return [cell.strip() for cell in line.split(separator)]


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
        rows, rest = splitter.split("".join([rest, block, end_of_line]), row_bytes if more else 0)
        yield _parsed(rows, header)


def _parsed(rows: list[Row], header: Header) -> Chunk:
    faults = {i: row for i, row in enumerate(rows) if isinstance(row, BadInput)}
    schema = pa.schema(dict.fromkeys(header.names, pa.string()))
    table = schema.empty_table()
    if text := "".join([row for row in rows if isinstance(row, str)]).encode():
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=header.names),
            csv.ParseOptions(delimiter=header.separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=schema, check_utf8=False),
        )
    if faults:
        is_bad = np.isin(np.arange(len(rows)), list(faults))
        table = table.take(pa.array(np.cumsum(~is_bad) - 1, mask=is_bad))
    return Chunk(table, faults)


@dataclass
class _RowSplitter:
    """Splits text into rows, so that a stray quote spoils only its own row."""

    header: Header
    kinds: Sequence[Kind]
    lines_done: int
    lines_reread: int = 0
    in_bad_row: bool = False
    """The last row had a bad quote, so the lines down to the next quote may be the rest of its cells."""

    def split(self, text: str, most_left: int) -> tuple[list[Row], str]:
        """The rows in `text`, and the text of an unfinished last row if that is shorter than `most_left`."""
        rows: list[Row] = []
        start, last_line = 0, None
        while (start := self._take_ordinary_rows(text, start, rows)) < len(text):
            cells, end = _cells(text, start, self.header.separator)
            if not cells and end == len(text) and end - start < most_left:
                break
            lines = _lines(text[start:end])
            if not cells or self._swallows_rows(lines):
                last_line = last_line or self.lines_done + _count_lines(text, start, len(text))
                self._count_rereading(len(lines), last_line)
                row, lines = self._with_bad_quote(lines), lines[:1]
            else:
                row = self._checked(cells, lines)
            if row is not None:
                rows.append(row)
            start += sum(map(len, lines))
            self.lines_done += len(lines)
        return rows, text[start:]

    @cached_property
    def _ordinary_row(self) -> re.Pattern[str]:
        """A row that needs no repair: it has the header's cells, no padding, and line ends only in its puzzle."""
        column, separator = self.header.text_column or 0, self.header.separator
        unquoted = rf'(?![" \ufeff])[^{separator}\r\n]*+'
        cell = rf'(?:"[^"\r\n]*+(?:""[^"\r\n]*+)*+"|{unquoted})'
        puzzle = cell if self.header.text_column is None else f'(?:"{IN_QUOTES}"|{unquoted})'
        is_filled = rf'(?="\s*+[^"]|[^\s"{separator}])'
        after = max(len(self.header.names) - column - 1, 0)
        return re.compile(
            rf"(?:{cell}[{separator}]){{{column}}}{is_filled}{puzzle}(?:[{separator}]{cell}){{{after}}}(?:\r\n?|\n)"
        )

    def _take_ordinary_rows(self, text: str, start: int, rows: list[Row]) -> int:
        """Add the ordinary rows from offset `start` on to `rows`, and return the offset after them."""
        end = start
        while self.header.names and not self.in_bad_row and (row := self._ordinary_row.match(text, end)):
            rows.append(row[0])
            end = row.end()
        self.lines_done += _count_lines(text, start, end)
        return end

    def _swallows_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes, such as ditto marks, have made one cell of the rows between them."""
        column, width = self.header.text_column, len(self.header.names)
        if len(lines) == 1 or width == 1:
            return False
        rows = [_literal(line, self.header.separator) for line in lines]
        if column is None:
            return all(len(row) == width for row in rows) and '"' in rows[0] and '"' in rows[-1]
        return any(len(row) == width and self._has_puzzle(row) for row in rows[1:])

    def _with_bad_quote(self, lines: list[str]) -> Row | None:
        """Read a row that has a bad quote, or reject it. None if these lines are the rest of a row already rejected."""
        literal, is_escaped = _literal(lines[0], self.header.separator), ESCAPED_QUOTE in lines[-1]
        if len(literal) == len(self.header.names) and self._has_puzzle(literal) and not is_escaped:
            self.in_bad_row = False
            return self._row(literal)  # a whole row, in which the quote is an ordinary character
        if self.in_bad_row and not self._has_puzzle(_cells("".join(lines), 0, self.header.separator, strict=False)[0]):
            self.in_bad_row = False
            return None
        self.in_bad_row, line = True, self.lines_done + 1
        advice = BACKSLASH_ADVICE if is_escaped else 'A quote inside a quoted cell is written as ""'
        return BadInput(f"expected a closing quote for a cell of the row on line {line}. {advice}", "csv", line)

    def _checked(self, cells: list[str], lines: list[str]) -> Row | None:
        """Reject a row that has too many or too few cells. None for an empty row, or the rest of a rejected one."""
        width = len(self.header.names)
        if not any(map(str.strip, cells)):
            return None
        if self.in_bad_row and len(cells) != width and not self._has_puzzle(cells):
            self.in_bad_row = '"' not in lines[0]
            return None
        self.in_bad_row = False
        if len(cells) >= width and not any(cells[width:]):
            return self._row(cells[:width])
        advice = f". {BACKSLASH_ADVICE}" if ESCAPED_QUOTE in "".join(lines) else ""
        return BadInput(f"expected {width} cells, found {len(cells)}{advice}", "csv", self.lines_done + 1)

    def _row(self, cells: list[str]) -> str:
        return self.header.separator.join(['"' + cell.replace('"', '""') + '"' for cell in cells]) + "\n"

    def _has_puzzle(self, cells: list[str]) -> bool:
        column = self.header.text_column
        return column is not None and column < len(cells) and is_puzzle(self.kinds, cells[column].encode())

    def _count_rereading(self, count: int, last_line: int) -> None:
        """Refuse a file with so many bad quotes that reading it would take quadratic time."""
        self.lines_reread += count
        if self.lines_reread > MOST_REREADINGS * last_line:
            message = "expected quotes in pairs, found so many unclosed ones that the rows cannot be told apart"
            raise BadInput(message, "csv", self.lines_done + 1)
