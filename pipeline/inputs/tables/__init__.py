"""Tables of puzzles, with one puzzle's text in a cell, read a few rows at a time and gathered into pieces."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import STRETCH, Kind
from pipeline.core.paths import partition_keys
from pipeline.inputs.tables.cells import TEXT, TEXT_TYPES, Chunk, as_text, first_cells, is_puzzle, joined_cells
from pipeline.inputs.text import RETURN, Offsets, Piece, refuse_oversize

UNNAMED = "", "__index_level_0__", "Unnamed: 0"  # what pandas calls an index that has no name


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
            data, bounds = joined_cells(column.fill_null(""))
            yield from (data, bounds.tobytes())


def table_pieces(kind: Kind, source: str, chunks: Iterable[Chunk], text_column: str | None) -> Iterator[Piece]:
    """A table in pieces of about one batch."""
    column, chunks = with_text_column([kind], chunks, text_column)
    position, total, partition = 1, 0, partition_keys(source)
    for table, faults in _gathered(chunks, kind.batch_bytes):
        data, bounds = _plain_cells(kind, table, column, faults)
        others = {name: as_text(table[name]) for name in table.column_names if name not in (column, *UNNAMED)}
        taken = {name.strip().lower() for name in others}
        others |= {key: pa.repeat(value, len(table)) for key, value in partition.items() if key.lower() not in taken}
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
        if (held := first.table[found[0]].type) not in TEXT_TYPES:
            raise BadInput(f"expected text in the column {found[0]!r}, found {held}", "text_column")
        return found[0], chain([first], chunks)
    if len(first.faults) == len(first.table):
        raise first.faults[min(first.faults)]
    if named is not None:
        message = f"expected the column {named!r}, found only {_listed(names)}"
    elif found:
        message = f"expected one column of puzzles, found {_listed(found)}; choose one as the text column"
    else:
        message = (
            f"expected a column of puzzles as text among {_listed(names)}; if there is one, name it as the text column"
        )
    raise BadInput(message, "text_column")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


def _gathered(chunks: Iterable[Chunk], batch_bytes: int) -> Iterator[Chunk]:
    """Neighbouring chunks joined, up to the size of a batch."""
    tables: list[pa.Table] = []
    faults: dict[int, BadInput] = {}
    rows = size = 0
    for chunk in chunks:
        if tables and size + chunk.table.nbytes > batch_bytes * STRETCH:
            yield Chunk(pa.concat_tables(tables, promote_options="default"), faults)
            tables, faults, rows, size = [], {}, 0, 0
        tables.append(chunk.table)
        faults |= {rows + row: fault for row, fault in chunk.faults.items()}
        rows, size = rows + len(chunk.table), size + chunk.table.nbytes + len(chunk.table)
    yield Chunk(pa.concat_tables(tables, promote_options="default"), faults)


def _plain_cells(kind: Kind, table: pa.Table, column: str, faults: dict[int, BadInput]) -> tuple[bytes, Offsets]:
    """The cells end to end, each with plain line ends. One that is too large is left out, and added to `faults`."""
    cells = table[column] if column in table.column_names else pa.chunked_array([pa.nulls(len(table))])
    cells = cells.cast(pa.large_binary())
    large = pc.greater(pc.binary_length(cells), kind.puzzle_bytes)
    if pc.any(large).as_py():
        fault = BadInput(f"expected a puzzle of at most {kind.puzzle_bytes:,} bytes", "too_large")
        faults |= dict.fromkeys(pc.indices_nonzero(large).to_pylist(), fault)
        cells = pc.if_else(large, None, cells)
    cells = cells.fill_null(b"")
    if not pc.all(pc.ends_with(cells, "\n")).as_py():
        cells = pc.binary_join_element_wise(cells, *(pa.scalar(end, cells.type) for end in (b"\n", b"")))
    data, bounds = joined_cells(cells)
    if RETURN in data or BOM_UTF8[0] in data:
        for old, new in (BOM_UTF8, b""), (b"\r\n", b"\n"), (b"\r", b"\n"):
            cells = pc.replace_substring(cells, old, new)
        data, bounds = joined_cells(cells)
    return data, bounds
