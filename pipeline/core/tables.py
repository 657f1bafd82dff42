"""From a kind's DataFrames to checked Arrow tables, and back to the DataFrames that users get."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.core.schema import Column, Table


def checked(frame: pd.DataFrame, schema: Table) -> pa.Table:
    """`frame` in the types of `schema`. A missing column, a lossy cast or a forbidden null raises."""
    arrays = [_array(frame[column.name], column) for column in schema.columns]
    fields = [pa.field(c.name, array.type, c.nullable) for c, array in zip(schema.columns, arrays, strict=True)]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _array(values: "pd.Series[Any]", column: Column) -> pa.Array:
    wanted = pa.type_for_alias(column.type)
    held = values.array
    if isinstance(held, pd.Categorical) and wanted == pa.string():
        # Categories stay codes all the way into the parquet file, which stores them that way too.
        codes = pa.array(held.codes, mask=held.codes < 0 if held.codes.min(initial=0) < 0 else None)
        categories = pa.chunked_array([pa.array(held.categories.array)]).cast(wanted).combine_chunks()
        array = pa.DictionaryArray.from_arrays(codes, categories, safe=False)
    else:
        array = pa.array(values.to_numpy() if isinstance(values.dtype, np.dtype) else held, from_pandas=True)
        array = array.cast(wanted)
    if array.null_count and not column.nullable:
        raise ValueError(f"column {column.name} may not hold nulls")
    return array


def to_frame(table: pa.Table) -> pd.DataFrame:
    """`table` as a DataFrame, with integers that may be null kept as integers."""
    frame = table.to_pandas()
    for field in table.schema:
        if field.nullable and pa.types.is_integer(field.type):
            dtype = pd.api.types.pandas_dtype(str(field.type).title().replace("Ui", "UI"))
            frame[field.name] = table[field.name].to_pandas(types_mapper={field.type: dtype}.get)
    return frame
