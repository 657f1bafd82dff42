"""A delta stores a table as slices of other tables, plus the rows that those lack.

It is a parquet file of the lacking rows. Its metadata lists the slices, which count the rows of the other tables and
then its own, end to end. A delta depends only on the rows, so any version of pyarrow can apply it.
"""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

SLICES = "puzzlemill.slices"
Bytes = bytes | memoryview


def decoded(file: Bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(file), read_dictionary=["puzzle"]).read(use_threads=False)


def encoded(table: pa.Table, metadata: dict[str, str] | None = None) -> bytes:
    """A parquet file in which `puzzle` is plain text, and ordered categories keep their order."""
    at = table.schema.get_field_index("puzzle")
    table = table.set_column(at, table.field(at).with_type(pa.string()), table[at].cast(pa.string()))
    sink = pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata(metadata), sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def delta_of(table: pa.Table, bases: Sequence[pa.Table]) -> bytes | None:
    """The delta that gives `table` from `bases`. None if they have other columns, or fewer than half of its rows."""
    if not all(base.schema == table.schema for base in bases) or any(field.type.num_fields for field in table.schema):
        return None
    base = pa.concat_tables(bases).combine_chunks()
    rows = _rows_in(base, table.combine_chunks())
    is_own = rows < 0
    if 2 * is_own.sum() > len(table):
        return None
    rows[is_own] = len(base) + np.arange(is_own.sum())
    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    slices = np.column_stack([rows[starts], np.diff(starts, append=len(rows))]).tolist()
    return encoded(table.filter(is_own), {SLICES: json.dumps(slices, separators=(",", ":"))})


def applied(delta: Bytes, bases: Sequence[pa.Table]) -> pa.Table:
    own = decoded(delta)
    rows = pa.concat_tables([*bases, own]).combine_chunks()
    starts, lengths = np.array(json.loads(own.schema.metadata[SLICES.encode()])).T
    return rows.take(np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum()))


def _rows_in(base: pa.Table, table: pa.Table) -> NDArray[np.int64]:
    """For each row of `table`, an equal row of `base` or -1. A puzzle's k-th rows in the two are compared."""
    ids, base_ids = table["puzzle"].chunk(0), base["puzzle"].chunk(0)
    base_codes = base_ids.indices.to_numpy()
    codes = pc.index_in(ids.dictionary, base_ids.dictionary).fill_null(-1).to_numpy()[ids.indices.to_numpy()]
    base_starts, starts = (np.flatnonzero(np.diff(each, prepend=-2)) for each in (base_codes, codes))
    start_of_code = np.zeros(len(base_ids.dictionary), np.int64)
    start_of_code[base_codes[base_starts]] = base_starts
    shifts = np.repeat(start_of_code[codes[starts]] - starts, np.diff(starts, append=len(codes)))
    rows = np.minimum(np.arange(len(table)) + shifts, len(base) - 1)
    is_equal = base_codes[rows] == codes
    for name in set(table.column_names) - {"puzzle"}:
        ours, theirs = table[name], base[name].take(rows)
        is_equal &= (
            pc.or_kleene(pc.equal(ours, theirs), pc.and_(ours.is_null(), theirs.is_null())).fill_null(False).to_numpy()
        )
    return np.where(is_equal, rows, -1)
