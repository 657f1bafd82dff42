"""Tables with typed columns: parquet files and DataFrames."""

from collections.abc import Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from pipeline.inputs.tables.cells import BLOCK_BYTES, ROWS_AT_ONCE, TEXT, Chunk, distinct_names, typed_array


def arrow_of(frame: "pd.DataFrame | pd.Series[Any]") -> pa.Table:
    """Convert a user's table to Arrow. A named index becomes a column, and a Series becomes the column `text`."""
    frame = frame.to_frame(TEXT) if frame.ndim == 1 else frame  # type: ignore[operator]
    index = [(name, frame.index.get_level_values(i)) for i, name in enumerate(frame.index.names) if name is not None]
    columns = [*index, *frame.items()]
    return pa.table([typed_array(values) for _, values in columns], distinct_names(str(name) for name, _ in columns))


def sliced(table: pa.Table) -> Iterator[Chunk]:
    """The chunks of a table that is in memory."""
    return (
        _chunk(table.slice(start, ROWS_AT_ONCE).columns, table.column_names)
        for start in range(0, len(table), ROWS_AT_ONCE)
    )


def parquet_chunks(stream: IO[bytes], rows_at_once: int) -> Iterator[Chunk]:
    """The chunks of a parquet file. A file with no rows gives one empty chunk, so that its columns are known."""
    import pyarrow.parquet as pq

    pa.array(pd.PeriodIndex([], freq="D"))  # registers pandas' own types, which would else be read as bare numbers
    file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True)
    count, done = file.metadata.num_rows, 0
    indexes = _range_indexes(file.schema_arrow, count)
    names = distinct_names([*indexes, *file.schema_arrow.names])
    parts = file.iter_batches(min(rows_at_once, count), use_threads=False) if count else [file.read()]
    for rows in parts:
        rows.validate(full=True)
        index_columns = [pa.array(index[done : done + len(rows)], pa.int64()) for index in indexes.values()]
        yield _chunk([*index_columns, *rows.columns], names)
        done += len(rows)


def _range_indexes(schema: pa.Schema, rows: int) -> dict[str, range]:
    """The named RangeIndexes of a file. pandas stores them in the file's metadata, and not as columns."""
    try:
        stored = [index for index in schema.pandas_metadata["index_columns"] if isinstance(index, dict)]
        ranges = {index["name"]: range(index["start"], index["stop"], index["step"]) for index in stored}
    except (KeyError, TypeError, ValueError):  # pandas did not write the file
        return {}
    # The parts of a data set inherit the metadata of the whole, which does not describe their rows.
    return {str(name): index for name, index in ranges.items() if name is not None and len(index) == rows}


def _chunk(columns: list[Any], names: list[str]) -> Chunk:
    """Dictionary columns are decoded, so that a chunk's size is that of its text."""
    decoded = [
        values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values for values in columns
    ]
    return Chunk(pa.table(decoded, names), {})
