"""Reading a whole table that need not hold puzzles, such as a file of expected answers."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.core.paths import formats_of, is_archive
from pipeline.inputs import archives
from pipeline.inputs.file_types import refuse_other_types
from pipeline.inputs.tables import csv_rows, frames, json_rows
from pipeline.inputs.tables.cells import Chunk, typed_array

ROW_BYTES = 1 << 28


def read_whole_table(name: str, content: bytes, known_columns: Iterable[str] = ()) -> pa.Table:
    """The table in a parquet, JSON or CSV file, which may be compressed. CSV cells are text; other types are kept.

    `known_columns` help to find a CSV header below title lines. Raises `BadInput` for damage or for any bad row.
    """
    if is_archive(name):
        raise BadInput("expected a table, found an archive; unpack it", "archive")
    compression, format_name = formats_of(name)
    with archives.damaged(format_name or "csv"):
        if compression:
            content = archives.decompressed(compression, io.BytesIO(content)).read()
        tables = []
        for table, faults in _chunks(format_name, content, {column.lower() for column in known_columns}):
            for fault in faults.values():
                raise fault
            tables.append(table)
    return pa.concat_tables(tables)


def _chunks(format_name: str | None, content: bytes, known_columns: set[str]) -> Iterator[Chunk]:
    head, stream = content[: csv_rows.HEAD_BYTES], io.BytesIO(content)
    if format_name == "parquet":
        return frames.parquet_chunks(stream, ROW_BYTES)
    if format_name in ("json", "jsonl"):
        records = list(chain.from_iterable(json_rows.json_records(head, stream, ROW_BYTES)))
        return iter([json_rows.chunk_of(records, typed_array)])
    refuse_other_types(head, "a table in parquet, JSON Lines or CSV")
    return csv_rows.csv_chunks(stream, csv_rows.any_header(head, known_columns), ROW_BYTES)
