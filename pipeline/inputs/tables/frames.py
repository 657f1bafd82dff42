"""Tables with typed columns: parquet files and DataFrames."""

from collections.abc import Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from pipeline.inputs.tables.cells import BLOCK_BYTES, TEXT, Chunk, distinct_names, strings

ROWS_AT_ONCE = 256


def arrow_of(frame: "pd.DataFrame | pd.Series[Any]") -> pa.Table:
    """A user's table. An index that has a name is a column too, and a Series is the text column whatever its name."""
    frame = frame.to_frame(TEXT) if frame.ndim == 1 else frame  # type: ignore[operator]
    columns = [(name, frame.index.get_level_values(i)) for i, name in enumerate(frame.index.names) if name is not None]
    arrays = []
    for _, values in (columns := [*columns, *frame.items()]):
        try:
            arrays.append(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError, UnicodeError):
            arrays.append(strings(values.astype(object).where(values.notna(), None).tolist()))
    return pa.table(arrays, distinct_names(str(name) for name, _ in columns))


def sliced(table: pa.Table) -> Iterator[Chunk]:
    """The chunks of a table that is in memory."""
    return (
        _chunk(table.slice(start, ROWS_AT_ONCE).columns, table.column_names)
        for start in range(0, len(table), ROWS_AT_ONCE)
    )


def parquet_chunks(stream: IO[bytes]) -> Iterator[Chunk]:
    import pyarrow.parquet as pq

    pa.array(pd.PeriodIndex([], freq="D"))  # registers pandas' own types, which would else be read as bare numbers
    file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True)
    names = distinct_names(file.schema_arrow.names)
    for rows in file.iter_batches(ROWS_AT_ONCE, use_threads=False):
        rows.validate(full=True)
        yield _chunk(rows.columns, names)


def _chunk(columns: list[Any], names: list[str]) -> Chunk:
    """Categories are spelled out, so that a chunk's size is that of its text."""
    spelled = [
        values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values for values in columns
    ]
    return Chunk(pa.table(spelled, names), {})
