"""How a table of one batch is written."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.core.schema import Table

GROUP_ROWS = 1 << 19


def as_parquet(table: pa.Table, schema: Table) -> pa.Buffer:
    """Plain numbers under lz4, with no statistics, write faster than pyarrow's defaults."""
    # Only the Arrow schema tells a reader that categories are ordered. Without it, dictionaries read back as text.
    has_categories = any(column.categories for column in schema.columns)
    if has_categories:
        table = _with_ordered_categories(table.cast(schema.arrow), schema)
    sink = pa.BufferOutputStream()
    coded = [column.name for column in table.schema if pa.types.is_dictionary(column.type)]
    packed = [column.name for column in schema.columns if column.type.startswith("int") and not column.compress]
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
        is_cut = len(table) > GROUP_ROWS and schema.per_puzzle and "puzzle" in coded and not table["puzzle"].null_count
        for start in range(0, len(table) or 1, GROUP_ROWS):
            group = table.slice(start, GROUP_ROWS)
            writer.write_table(_with_own_ids(group) if is_cut else group)
    return sink.getvalue()


def _with_ordered_categories(table: pa.Table, schema: Table) -> pa.Table:
    """Each file lists all of a column's categories, so that they keep their order when files are read together."""
    for at, column in enumerate(schema.columns):
        if column.categories:
            categories = pa.array(column.categories, pa.string())
            codes = pc.index_in(table[at].combine_chunks(), categories)
            if codes.null_count > table[at].null_count:
                raise ValueError(f"column {column.name} may hold only {', '.join(column.categories)}")
            values = pa.DictionaryArray.from_arrays(codes, categories, ordered=True)
            table = table.set_column(at, table.field(at).with_type(values.type), values)
    return table


def _with_own_ids(group: pa.Table) -> pa.Table:
    """The dictionary of `puzzle` cut down to these sorted rows. Each row group stores its own."""
    [ids] = group["puzzle"].chunks
    codes = ids.indices.to_numpy()
    own = pa.DictionaryArray.from_arrays(codes - codes[0], ids.dictionary[codes[0] : int(codes[-1]) + 1], safe=False)
    return group.set_column(group.schema.get_field_index("puzzle"), group.field("puzzle"), own)
