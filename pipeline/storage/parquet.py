"""How a table of one batch is written."""

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.core.schema import Table

GROUP_ROWS = 1 << 19


def as_parquet(table: pa.Table, schema: Table) -> pa.Buffer:
    # Plain numbers under lz4, with no statistics, write faster than pyarrow's defaults. Without the Arrow
    # schema in the file, categories read back as ordinary strings.
    sink = pa.BufferOutputStream()
    coded = [column.name for column in table.schema if pa.types.is_dictionary(column.type)]
    packed = [column.name for column in schema.columns if column.type == "int8" and not column.compress]
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression={column.name: "lz4" if column.compress else "none" for column in schema.columns},
        use_dictionary=coded + packed,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
        write_batch_size=1 << 14,
        data_page_size=1 << 17,  # a page is still in the cache when its checksum is taken
        max_rows_per_page=1 << 18,
    ) as writer:
        is_cut = len(table) > GROUP_ROWS and schema.per_puzzle and "puzzle" in coded and not table["puzzle"].null_count
        for start in range(0, len(table) or 1, GROUP_ROWS):
            group = table.slice(start, GROUP_ROWS)
            writer.write_table(_with_own_ids(group) if is_cut else group)
    return sink.getvalue()


def _with_own_ids(group: pa.Table) -> pa.Table:
    """The dictionary of `puzzle` cut down to these sorted rows. Each row group stores its own."""
    [ids] = group["puzzle"].chunks
    codes = ids.indices.to_numpy()
    own = pa.DictionaryArray.from_arrays(codes - codes[0], ids.dictionary[codes[0] : int(codes[-1]) + 1], safe=False)
    return group.set_column(group.schema.get_field_index("puzzle"), group.field("puzzle"), own)
