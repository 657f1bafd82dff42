"""Writing a table of a part as a parquet file."""

from collections.abc import Container

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.core.schema import Table
from pipeline.core.tables import with_ordered_categories
from pipeline.storage.folders import Folder
from pipeline.storage.manifest import EXAMPLES, Part, Row, file_checksum

EXAMPLE_CHARACTERS = 200


def add_table(drafts: Folder, part: Part, schema: Table, table: pa.Table, published: Container[str] = ()) -> None:
    """Record a table in `part`, and write its file as a draft unless one of that checksum is `published`."""
    name, data = schema.name, memoryview(as_parquet(table, schema))
    part.rows[name], part.sizes[name], part.checksums[name] = len(table), len(data), file_checksum(data)
    part.memory[name] = sum(_decoded_bytes(chunk) for column in table.columns for chunk in column.chunks)
    if part.checksums[name] not in published:
        drafts.put(part.draft(name), data)


def _decoded_bytes(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type):
        return values.nbytes
    return len(values) * (4 + values.dictionary.nbytes // max(len(values.dictionary), 1))


def add_examples(part: Part, name: str, table: pa.Table) -> None:
    """Record the counts and the first rows that a summary shows of this table, if any."""
    if name == "answers":
        part.statuses = {row["values"]: row["counts"] for row in pc.value_counts(table["status"]).to_pylist()}
        for status in part.statuses:
            part.examples[status] = _examples(
                table.take(pc.indices_nonzero(pc.equal(table["status"], status))[:EXAMPLES])
            )
    elif name in ("rejects", "mismatches") and len(table):
        part.examples[name] = _examples(table[:EXAMPLES])


def _examples(rows: pa.Table) -> list[Row]:
    def shortened(value: object) -> object:
        is_long = isinstance(value, str) and len(value) > EXAMPLE_CHARACTERS
        return f"{str(value)[:EXAMPLE_CHARACTERS]}..." if is_long else value

    return [{column: shortened(value) for column, value in row.items()} for row in rows.to_pylist()]


def as_parquet(table: pa.Table, schema: Table) -> pa.Buffer:
    """Plain numbers under lz4, with no statistics, write faster than pyarrow's defaults."""
    # Only the Arrow schema tells a reader that categories are ordered. Without it, dictionaries read back as text.
    has_categories = any(column.categories for column in schema.columns)
    if has_categories:
        table = with_ordered_categories(table.cast(schema.arrow), schema)
    sink = pa.BufferOutputStream()
    coded = [column.name for column in table.schema if pa.types.is_dictionary(column.type)]
    packed = [column.name for column in schema.columns if column.dictionary]
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression={column.name: "lz4" if column.compress else "none" for column in schema.columns},
        use_dictionary=coded + packed,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=has_categories,
        write_batch_size=1 << 14,
        data_page_size=1 << 17,  # a page is still in the cache when its checksum is taken
        max_rows_per_page=1 << 18,
    ) as writer:
        writer.write_table(table, max(len(table), 1))  # one row group, since each repeats the dictionary of ids
    return sink.getvalue()
