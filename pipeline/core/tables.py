"""From a kind's DataFrames to checked Arrow tables, and back to the DataFrames that users get."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.core.schema import PUZZLE, Column, Table

TEXT = pd.StringDtype(na_value=np.nan)
"""The type `str`, without the search for that name."""


def frame_of(columns: dict[str, Any]) -> pd.DataFrame:
    """Make a DataFrame without copying the columns. Its labels are objects, which pandas looks up faster."""
    frame = pd.DataFrame(dict(enumerate(columns.values())), copy=False)
    return frame.set_axis(pd.Index(list(columns), dtype="object"), axis="columns")


def checked(frame: pd.DataFrame, schema: Table) -> pa.Table:
    """Convert `frame` to the types of `schema`, sorted by puzzle.

    A missing column, a cast that loses data, or a null in a column that allows none raises an exception.
    """
    if not len(frame) and set(schema.names) <= set(frame.columns.tolist()):
        return schema.arrow.empty_table()
    arrays = {column.name: _array(frame[column.name], column) for column in schema.columns}
    fields = [pa.field(c.name, arrays[c.name].type, c.nullable) for c in schema.columns]
    table = pa.Table.from_arrays(list(arrays.values()), schema=pa.schema(fields))
    if schema.per_puzzle and isinstance(puzzles := arrays["puzzle"], pa.DictionaryArray):
        return _sorted_by(table, (puzzles.indices.fill_null(-1) if puzzles.null_count else puzzles.indices).to_numpy())
    return table


def _sorted_by(table: pa.Table, keys: NDArray[np.integer]) -> pa.Table:
    """Sort `table` stably by `keys`. It sorts whole stretches of equal keys, which is quicker than sorting rows."""
    if (keys[:-1] <= keys[1:]).all():
        return table
    bounds = np.flatnonzero(np.concatenate([[True], keys[:-1] != keys[1:], [True]])).astype(np.int32)
    runs = keys.take(bounds[:-1]).argsort(kind="stable")
    lengths = np.diff(bounds).take(runs)
    order = (bounds[1:].take(runs) - lengths.cumsum(dtype=np.int32)).repeat(lengths)
    order += np.arange(len(keys), dtype=np.int32)
    return pc.take(table, order, boundscheck=False)


def _array(values: "pd.Series[Any]", column: Column) -> pa.Array:
    wanted = column.arrow_type
    held = values.array
    # Categories stay codes all the way into the parquet file, which stores them that way too.
    if isinstance(held, pd.Categorical) and wanted == pa.string():
        codes = pa.array(held.codes, mask=held.codes < 0 if held.codes.min(initial=0) < 0 else None)
        categories = pa.chunked_array([pa.array(held.categories.astype(TEXT).array)]).cast(wanted).combine_chunks()
        array = pa.DictionaryArray.from_arrays(codes, categories, safe=False)
    else:
        array = pa.array(values.to_numpy() if isinstance(values.dtype, np.dtype) else held, from_pandas=True)
        is_wanted = array.type == wanted or (array.type, wanted) == (pa.large_string(), pa.string())  # equal in parquet
        array = array if is_wanted else array.cast(wanted)
    if array.null_count and not column.nullable:
        raise ValueError(f"column {column.name} may not hold nulls")
    return array


def inferred_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    """The columns of a table that declares none. Raises `ValueError` for one that cannot be stored."""
    names = list(frame.columns)
    if not names or not all(isinstance(name, str) and name for name in names):
        raise ValueError(f"expected columns that are named by text, found {names}")
    if len({name.lower() for name in names}) < len(names):
        raise ValueError(f"expected each column's name once, found {names}")
    categories = {name: _ordered_categories(frame[name]) for name in names}
    plain = frame.assign(**{name: "" for name in names if categories[name]})
    return tuple(
        Column(field.name, _type_name(field.name, field.type), "", nullable=True, categories=categories[field.name])
        for field in pa.Schema.from_pandas(plain, preserve_index=False)
    )


def _ordered_categories(values: "pd.Series[Any]") -> tuple[str, ...] | None:
    """A categorical's values as text, if plain text would lose their order. Numbers and dates stay as they are."""
    if not isinstance(values.dtype, pd.CategoricalDtype) or values.name == PUZZLE.name:
        return None
    categories = values.dtype.categories
    is_text = categories.inferred_type == "string"
    if categories.dtype.kind in "iufbM":
        return None
    if is_text and categories.is_monotonic_increasing and not values.dtype.ordered:
        return None
    if not (texts := categories.astype(TEXT)).is_unique:
        raise ValueError(f"column {values.name}: two of its categories are the same as text; rename one")
    return tuple(texts) or None


def _type_name(column: str, found: pa.DataType) -> str:
    """The name of a type that comes back from parquet as it went in."""
    if pa.types.is_dictionary(found):
        return _type_name(column, found.value_type)
    if pa.types.is_list(found) or pa.types.is_large_list(found):
        return f"list<{_type_name(column, found.value_type)}>"
    if found in (pa.null(), pa.string(), pa.large_string()):
        return "string"
    if pa.types.is_timestamp(found) and found.tz is None:
        return "timestamp[us]"
    if pa.types.is_integer(found) or found in (pa.bool_(), pa.float32(), pa.float64(), pa.date32()):
        return str(found)
    raise ValueError(f"column {column}: expected numbers, text, dates or lists of them, found {found}; use astype")


def to_frame(table: pa.Table, *schemas: Table) -> pd.DataFrame:
    """`table` as a DataFrame, with integers that may be null kept as integers, and the categories of `schemas`."""
    frame = table.to_pandas()
    for field in table.schema:
        if field.nullable and pa.types.is_integer(field.type):
            dtype = pd.api.types.pandas_dtype(str(field.type).title().replace("Ui", "UI"))
            frame[field.name] = table[field.name].to_pandas(types_mapper={field.type: dtype}.get)
    for column in (column for schema in schemas for column in schema.columns):
        if column.categories and column.name in frame:
            frame[column.name] = frame[column.name].astype(pd.CategoricalDtype(list(column.categories), ordered=True))
    return frame


def with_ordered_categories(table: pa.Table, schema: Table) -> pa.Table:
    """`table` with ordered dictionaries. Each lists all its categories, so that several files keep the order."""
    for column in schema.columns:
        if column.categories:
            at = table.schema.get_field_index(column.name)
            categories = pa.array(column.categories, pa.string())
            codes = pc.index_in(table[at].combine_chunks(), categories)
            if codes.null_count > table[at].null_count:
                raise ValueError(f"column {column.name} may hold only {', '.join(column.categories)}")
            values = pa.DictionaryArray.from_arrays(codes, categories, ordered=True)
            table = table.set_column(at, table.field(at).with_type(values.type), values)
    return table
