"""Tables of puzzles, with one puzzle's text in a cell: parquet, JSON Lines and CSV, read a few rows at a time."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.inputs.text import RETURN, Offsets, Piece, plain, refuse_oversize

if TYPE_CHECKING:
    import pandas as pd

TEXT = "text"
"""The column that `export` writes the puzzles to, which is preferred where several hold puzzles."""
PARQUET_ROWS = 256
BLOCK_BYTES = 1 << 20
SAMPLE_ROWS = 50
SAMPLE_BYTES = 1 << 14
UNNAMED = "", "__index_level_0__", "Unnamed: 0"  # what pandas calls an index that has no name


class Chunk(NamedTuple):
    """Some rows of a table."""

    table: pa.Table
    faults: dict[int, BadInput]
    """The rows that could not be parsed, by their index here. They are all null."""


class Rows(NamedTuple):
    """What a piece of a table has beside its text."""

    bounds: Offsets
    """Row i is data[bounds[i] : bounds[i + 1]]."""
    numbers: Offsets
    """Each row's number in the table, which is its position and its line."""
    columns: pa.Table
    """The table's other columns, as text."""
    faults: dict[int, BadInput]

    def only(self, row: int) -> "Rows":
        faults = {0: self.faults[row]} if row in self.faults else {}
        bounds = self.bounds[row : row + 2] - self.bounds[row]
        return Rows(
            bounds,
            self.numbers[row : row + 1],
            self.columns.take([row]) if self.columns.columns else self.columns,
            faults,
        )

    def joined(self, others: "list[Rows]") -> "Rows":
        """Single rows, end to end."""
        every = [self, *others]
        return Rows(
            np.cumsum([0, *(row.bounds[1] for row in every)]),
            np.concatenate([row.numbers for row in every]),
            pa.concat_tables((row.columns for row in every), promote_options="default"),
            {i: row.faults[0] for i, row in enumerate(every) if row.faults},
        )

    def content(self) -> Iterator[bytes | memoryview]:
        """All of this as bytes, for a checksum."""
        yield from (self.bounds.tobytes(), repr((self.columns.column_names, self.faults)).encode())
        for column in self.columns.columns:
            data, bounds = _joined(column.fill_null(""))
            yield from (data, bounds.tobytes())


def table_pieces(kind: Kind, source: str, chunks: Iterable[Chunk], text_column: str | None) -> Iterator[Piece]:
    """A table in pieces of about one batch."""
    column, chunks = with_text_column([kind], chunks, text_column)
    position, total = 1, 0
    for table, faults in _gathered(chunks, kind.batch_bytes):
        data, bounds = _plain_cells(kind, table, column, faults)
        others = {name: _as_text(table[name]) for name in table.column_names if name not in (column, *UNNAMED)}
        columns = pa.table({name: values for name, values in others.items() if values is not None})
        rows = Rows(bounds, position + np.arange(len(table)), columns, faults)
        yield Piece(source, data, position, position, size=len(data), rows=rows)
        position, total = position + len(table), total + len(data)
        refuse_oversize(total, position)


def with_text_column(kinds: Sequence[Kind], chunks: Iterable[Chunk], named: str | None) -> tuple[str, Iterator[Chunk]]:
    """The name of the column of puzzles, as the first rows tell it, and all the chunks."""
    chunks = (chunk for chunk in chunks if len(chunk.table))
    if (first := next(chunks, None)) is None:
        raise BadInput("expected a puzzle, found a table with no rows", "no_puzzle")
    names = first.table.column_names
    if named is not None:
        found = [name for name in names if name == named] or [n for n in names if n.strip().lower() == named.lower()]
    else:
        found = [n for n in names if any(is_puzzle(kinds, cell) for cell in first_cells(first.table[n]))]
        found = [TEXT] if TEXT in found else found
    if len(found) == 1:
        return found[0], chain([first], chunks)
    if len(first.faults) == len(first.table):
        raise first.faults[min(first.faults)]
    if named is not None:
        message = f"expected the column {named!r}, found only {_listed(names)}"
    elif found:
        message = f"expected one column of puzzles, found {_listed(found)}; choose one as the text column"
    else:
        message = f"expected a column of puzzles among {_listed(names)}; if there is one, name it as the text column"
    raise BadInput(message, "text_column")


def first_cells(column: pa.ChunkedArray) -> list[bytes]:
    cells = _as_bytes(column.drop_null().slice(0, SAMPLE_ROWS))
    return [] if cells is None else [cell[:SAMPLE_BYTES] for cell in cells.to_pylist()]


def is_puzzle(kinds: Sequence[Kind], cell: bytes) -> bool:
    """Whether a cell looks like a whole puzzle, and not like a square or a row of one."""
    text = plain(cell.strip())
    if text.count(b"\n") > 1:
        return any(kind.recognise(text) for kind in kinds)
    return any(kind.is_one_line_puzzle(text) for kind in kinds)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


def _gathered(chunks: Iterable[Chunk], batch_bytes: int) -> Iterator[Chunk]:
    """Neighbouring chunks joined, up to the size of a batch."""
    tables: list[pa.Table] = []
    faults: dict[int, BadInput] = {}
    rows = size = 0
    for chunk in chunks:
        if tables and size + chunk.table.nbytes > batch_bytes * 1.25:
            yield Chunk(pa.concat_tables(tables, promote_options="default"), faults)
            tables, faults, rows, size = [], {}, 0, 0
        tables.append(chunk.table)
        faults |= {rows + row: fault for row, fault in chunk.faults.items()}
        rows, size = rows + len(chunk.table), size + chunk.table.nbytes + len(chunk.table)
    yield Chunk(pa.concat_tables(tables, promote_options="default"), faults)


def _plain_cells(kind: Kind, table: pa.Table, column: str, faults: dict[int, BadInput]) -> tuple[bytes, Offsets]:
    """The cells end to end, each with plain line ends. One that is too large is left out, and added to `faults`."""
    cells = _as_bytes(table[column] if column in table.column_names else pa.chunked_array([pa.nulls(len(table))]))
    if cells is None:
        raise BadInput(f"expected text in the column {column!r}, found {table[column].type}", "text_column")
    large = pc.greater(pc.binary_length(cells), kind.puzzle_bytes)
    if pc.any(large).as_py():
        fault = BadInput(f"expected a puzzle of at most {kind.puzzle_bytes:,} bytes", "too_large")
        faults |= dict.fromkeys(pc.indices_nonzero(large).to_pylist(), fault)
        cells = pc.if_else(large, None, cells)
    cells = cells.fill_null(b"")
    if not pc.all(pc.ends_with(cells, "\n")).as_py():
        cells = pc.binary_join_element_wise(cells, *(pa.scalar(end, cells.type) for end in (b"\n", b"")))
    data, bounds = _joined(cells)
    if RETURN in data or BOM_UTF8[0] in data:
        for old, new in (BOM_UTF8, b""), (b"\r\n", b"\n"), (b"\r", b"\n"):
            cells = pc.replace_substring(cells, old, new)
        data, bounds = _joined(cells)
    return data, bounds


def _joined(cells: pa.ChunkedArray) -> tuple[bytes, Offsets]:
    """Values with no null among them end to end, and the offsets between them."""
    parts = []
    for chunk in cells.cast(pa.large_binary()).chunks:
        _, offsets, values = chunk.buffers()
        first, last = np.frombuffer(offsets, np.int64)[[chunk.offset, chunk.offset + len(chunk)]]
        parts.append(memoryview(values or b"")[first:last])
    return b"".join(parts), np.append(0, np.cumsum(pc.binary_length(cells).to_numpy(), dtype=np.int64))


def _as_bytes(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    held = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return column.cast(held).cast(pa.large_binary()) if "string" in str(held)[:12] or _is_bytes(held) else None


def _is_bytes(held: pa.DataType) -> bool:
    return pa.types.is_null(held) or pa.types.is_binary(held) or pa.types.is_large_binary(held)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """A column as metadata holds it. None for bytes, such as pictures."""
    if "binary" in str(column.type):
        return None
    if not pa.types.is_nested(column.type):
        try:
            return column.cast(pa.string())
        except pa.ArrowNotImplementedError:
            pass
    return pa.chunked_array([map(_json_text, column.to_pylist())], pa.string())


def _json_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False, default=str)


def arrow_of(frame: "pd.DataFrame | pd.Series[Any]") -> pa.Table:
    """A user's table. An index that has a name is a column too, and a Series is the text column whatever its name."""
    frame = frame.to_frame(TEXT) if frame.ndim == 1 else frame  # type: ignore[operator]
    columns = [(name, frame.index.get_level_values(i)) for i, name in enumerate(frame.index.names) if name is not None]
    arrays = []
    for _, values in (columns := [*columns, *frame.items()]):
        try:
            arrays.append(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError, UnicodeError):
            arrays.append(_strings(values.astype(object).where(values.notna(), None).tolist()))
    return pa.table(arrays, _distinct(str(name) for name, _ in columns))


def sliced(table: pa.Table) -> Iterator[Chunk]:
    """The chunks of a table that is in memory."""
    return (Chunk(table.slice(start, PARQUET_ROWS), {}) for start in range(0, len(table), PARQUET_ROWS))


def parquet_chunks(stream: IO[bytes]) -> Iterator[Chunk]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True)
    names = _distinct(file.schema_arrow.names)
    for rows in file.iter_batches(PARQUET_ROWS, use_threads=False):
        yield Chunk(pa.Table.from_arrays(rows.columns, names), {})


def _distinct(names: Iterable[str]) -> list[str]:
    """The names, with .1, .2 and so on after one that comes again, as pandas has it."""
    chosen: dict[str, None] = {}
    for name in names:
        chosen[next(new for new in chain([name], (f"{name}.{n}" for n in count(1))) if new not in chosen)] = None
    return list(chosen)


def json_chunks(stream: IO[bytes], line_bytes: int) -> Iterator[Chunk]:
    """pyarrow would give up a whole block for one bad line, or for a field that is a number here and text there."""
    records: list[dict[str, Any]] = []
    faults: dict[int, BadInput] = {}
    size = 0
    for line in iter(partial(stream.readline, line_bytes), b""):
        if len(line) == line_bytes:
            raise BadInput(f"expected lines of at most {line_bytes:,} bytes, each one JSON object", "too_large")
        try:
            record = json.loads(line.decode("utf-8-sig" if line[0] == BOM_UTF8[0] else "utf-8", "replace"))
            if not isinstance(record, dict):
                raise ValueError("found another value")
        except (ValueError, RecursionError) as error:
            if not line.removeprefix(BOM_UTF8).strip():
                continue
            why = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            record, faults[len(records)] = {}, BadInput(f"expected one JSON object a line: {why}", "json")
        records.append(record)
        if (size := size + len(line)) >= BLOCK_BYTES:
            yield _of_records(records, faults)
            records, faults, size = [], {}, 0
    yield _of_records(records, faults)


def _of_records(records: list[dict[str, Any]], faults: dict[int, BadInput]) -> Chunk:
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > 1000:
        raise BadInput("expected objects with the same fields, found over 1,000 different ones", "json")
    columns = {"": pa.nulls(len(records), pa.string())} if faults else {}
    for name in names:
        values = [record.get(name) for record in records]
        columns[name.encode(errors="replace").decode()] = _strings(values)
    return Chunk(pa.table(columns), faults)


def _strings(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):  # numbers, lists, or half of a surrogate pair
        return pa.array([text and text.encode(errors="replace") for text in map(_json_text, values)], pa.string())


class CsvLayout(NamedTuple):
    delimiter: str
    names: list[str]
    start: int
    """The offset of the first row of puzzles."""


def csv_layout(kinds: Sequence[Kind], head: bytes, text_column: str | None) -> CsvLayout | None:
    """How a CSV file that starts with `head` is a table of puzzles. None if it is none, as when it is one grid."""
    if not (text_column or b'"' in head or any(kind.is_one_line_puzzle(head) for kind in kinds)):
        return None
    found = (layout for delimiter in ",;\t|" if (layout := _layout(kinds, head, delimiter, text_column)))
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
            return CsvLayout(delimiter, _distinct(names), text.tell())
        if (column := next((i for i, cell in enumerate(cells) if is_puzzle(kinds, cell)), None)) is not None:
            break
        above.append((names, text.tell()))
    else:
        return None
    has_lines = len(cells[column].strip().splitlines()) > 1
    # A title above the header has one cell.
    for header, end in above:
        if len(header) > column and header[column] and (sum(map(bool, header)) > 1 or len(cells) == 1 or column):
            return CsvLayout(delimiter, _distinct(header), end) if has_lines or len(header) > 1 else None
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
