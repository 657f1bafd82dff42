"""Tables with one puzzle a row. They are read a few rows at a time, and gathered into batches."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import STRETCH, Kind
from pipeline.core.paths import formats_of, partition_keys
from pipeline.inputs.batch import Batch, compressed
from pipeline.inputs.file_types import JSON_TABLE
from pipeline.inputs.tables.cells import TEXT, TEXT_TYPES, Chunk, as_text, first_cells, is_puzzle
from pipeline.inputs.text import RETURN, Offsets, joined_cells, refuse_oversize

UNNAMED = "", "__index_level_0__", "Unnamed: 0"  # what pandas calls an index that has no name
TEXT_COLUMN_OPTION = "--text-column, or text_column in a config"


def table_batches(kind: Kind, source: str, chunks: Iterable[Chunk], text_column: str | None) -> Iterator[Batch]:
    """The batches of a table. A row's number is both its position and its line."""
    if (found := with_text_column([kind], source, chunks, text_column)) is None:
        yield replace(Batch.empty(kind), sources=(source,), columns=pa.table({}))
        return
    column, chunks = found
    position, total, partition = 1, 0, partition_keys(source)
    for table, faults in _gathered(chunks, kind.batch_bytes):
        data, bounds = _plain_cells(kind, table, column, faults)
        others = {name: as_text(table[name]) for name in table.column_names if name not in (column, *UNNAMED)}
        taken = {name.strip().lower() for name in others}
        others |= {key: pa.repeat(value, len(table)) for key, value in partition.items() if key.lower() not in taken}
        columns = pa.table({name: values for name, values in others.items() if values is not None})
        rows, lengths = range(position, position + len(table)), np.diff(bounds).tolist()
        yield _one_puzzle_a_row(Batch(kind, (source,), data, lengths, len(data), rows, rows, faults, columns=columns))
        position, total = position + len(table), total + len(data)
        refuse_oversize(total, position)


def _one_puzzle_a_row(batch: Batch) -> Batch:
    """Set the batch's `known_starts`. A cell with several puzzles is rejected, because a row has only one id."""
    counts = np.diff(np.searchsorted(batch.starts, batch.bounds))
    if not (crowded := counts > 1).any():
        return replace(batch, known_starts=compressed(batch.starts))
    faults = {
        row: BadInput(f"expected one puzzle in the cell, found {counts[row]:,}; give each a row", "several_puzzles")
        for row in np.flatnonzero(crowded).tolist()
    }
    data, lengths = batch.array[np.repeat(~crowded, batch.lengths)].tobytes(), np.where(crowded, 0, batch.lengths)
    return _one_puzzle_a_row(replace(batch, data=data, lengths=lengths.tolist(), faults={**batch.faults, **faults}))


def with_text_column(
    kinds: Sequence[Kind], source: str, chunks: Iterable[Chunk], named: str | None
) -> tuple[str, Iterator[Chunk]] | None:
    """Find the column of puzzles from the first rows. Returns its name and all the chunks, including the first.

    Returns None for a file with no rows. That is not an error, since data sets often have empty parts.
    """
    chunks = (chunk for chunk in chunks if len(chunk.table))
    format_name = formats_of(source)[1]
    if (first := next(chunks, None)) is None:
        if format_name:
            return None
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
        message = f"expected one column of puzzles, found {_listed(found)}; choose one with {TEXT_COLUMN_OPTION}"
    elif format_name == "json":
        raise BadInput(f"expected {JSON_TABLE}; found no puzzle in the fields {_listed(names)}", "json")
    else:
        message = f"expected a column of puzzles as text among {_listed(names)}; name it with {TEXT_COLUMN_OPTION}"
    raise BadInput(message, "text_column")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


def _gathered(chunks: Iterable[Chunk], batch_bytes: int) -> Iterator[Chunk]:
    """Concatenate consecutive chunks until they have the size of a batch."""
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
    """The cells concatenated, with LF line ends. A cell that is too large is left out and added to `faults`."""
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
