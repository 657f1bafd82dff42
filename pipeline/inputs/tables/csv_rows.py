"""CSV: whether a file is a table of puzzles, and its rows."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import CSV_SEPARATORS
from pipeline.inputs.tables.cells import BLOCK_BYTES, SAMPLE_ROWS, Chunk, distinct_names, is_puzzle


class CsvLayout(NamedTuple):
    delimiter: str
    names: list[str]
    start: int
    """The offset of the first row of puzzles."""


def csv_layout(kinds: Sequence[Kind], head: bytes, text_column: str | None) -> CsvLayout | None:
    """How a CSV file that starts with `head` is a table of puzzles. None if it is none, as when it is one grid."""
    found = (layout for delimiter in CSV_SEPARATORS if (layout := _layout(kinds, head, delimiter, text_column)))
    return max(found, key=lambda layout: len(layout.names), default=None)


def _layout(kinds: Sequence[Kind], head: bytes, delimiter: str, text_column: str | None) -> CsvLayout | None:
    # In Latin-1 a character is a byte, so that the reader's place is an offset.
    text = io.StringIO(head.decode("latin-1"), newline="")
    start = text.seek(len(BOM_UTF8) * head.startswith(BOM_UTF8))
    above: list[tuple[list[str], int]] = []
    for _, row in zip(range(SAMPLE_ROWS), csv.reader(text, delimiter=delimiter), strict=False):
        cells = [cell.encode("latin-1") for cell in row]
        names = [cell.decode(errors="replace").strip() for cell in cells]
        if text_column and text_column.lower() in map(str.lower, names):
            return CsvLayout(delimiter, distinct_names(names), text.tell())
        if (column := next((i for i, cell in enumerate(cells) if is_puzzle(kinds, cell)), None)) is not None:
            break
        above.append((names, text.tell()))
    else:
        return None
    has_lines = len(cells[column].strip().splitlines()) > 1
    # A title above the header has one cell.
    for header, end in above:
        if len(header) > column and header[column] and (sum(map(bool, header)) > 1 or len(cells) == 1 or column):
            return CsvLayout(delimiter, distinct_names(header), end) if has_lines or len(header) > 1 else None
    return CsvLayout(delimiter, [f"column{i + 1}" for i in range(len(cells))], start) if has_lines else None


def csv_chunks(head: bytes, stream: IO[bytes], layout: CsvLayout, row_bytes: int) -> Iterator[Chunk]:
    """The rows in `head` and then in `stream`, which is read only when rows are asked for.

    pyarrow's own streaming reader would run ahead in a thread, on a stream that an archive's next member shares.
    """
    gap = re.escape(layout.delimiter).encode()
    quoted, stray_quote = rb'(?<![^%b\r\n])"(?:[^"]++|"")*+"' % gap, rb'(?<=[^%b\r\n])"' % gap
    whole_rows = re.compile(rb'(?:(?:[^"\r\n]++|%b|%b)*+[\r\n])*' % (quoted, stray_quote))
    text = head
    while block := stream.read(max(BLOCK_BYTES, len(text))):
        text += block
        end = whole_rows.match(text).end()  # type: ignore[union-attr]
        yield _csv_rows(memoryview(text)[:end], layout)
        if len(text := text[end:]) > row_bytes:
            raise BadInput(f"expected rows of at most {row_bytes:,} bytes; is a quote left open?", "too_large")
    yield _csv_rows(memoryview(text + b"\n"), layout)


def _csv_rows(text: memoryview, layout: CsvLayout) -> Chunk:
    """Rows with nothing in them do not count."""
    import pyarrow.csv as pacsv

    ragged: list[Any] = []

    def set_aside(row: Any) -> str:
        ragged.append(row)
        return "skip"

    if not len(text):
        return Chunk(pa.table({}), {})
    table = pacsv.read_csv(
        pa.BufferReader(_valid_text(text)),
        pacsv.ReadOptions(use_threads=False, block_size=3 * len(text) + 1, column_names=layout.names),
        pacsv.ParseOptions(delimiter=layout.delimiter, newlines_in_values=True, invalid_row_handler=set_aside),
        pacsv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.string()), check_utf8=False),
    )
    is_ragged = np.zeros(len(table) + len(ragged), bool)
    is_ragged[[row.number - 1 for row in ragged]] = True
    counts = np.zeros_like(is_ragged)
    counts[~is_ragged] = np.any([pc.binary_length(column).to_numpy() > 0 for column in table.columns], axis=0)
    ragged = [row for row in ragged if row.text.strip(f"{layout.delimiter} \t")]
    counts[[row.number - 1 for row in ragged]] = True
    if counts.all() and not ragged:
        return Chunk(table, {})
    places = np.cumsum(counts) - 1
    faults = {
        int(places[row.number - 1]): BadInput(
            f"expected {row.expected_columns} cells, found {row.actual_columns}", "csv"
        )
        for row in ragged
    }
    return Chunk(table.take(pa.array((np.cumsum(~is_ragged) - 1)[counts], mask=is_ragged[counts])), faults)


def _valid_text(text: memoryview) -> bytes | memoryview:
    """A byte that is not UTF-8, say in an author's name, costs no puzzle its answer."""
    return text if np.frombuffer(text, np.uint8).max() < 0x80 else str(text, errors="replace").encode()
