"""A metadata key as a column: its name and its type. The `metadata` table stores every value as text."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

NUMBER = r"(?i)^\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)\s*$"
INTEGER = r"^\s*[-+]?\d+\s*$"
WITH_COMMA = r"^\s*[-+]?\d[\d.]*,[\d,.]*\d\s*$"
"""A number whose comma may mark decimals or thousands."""
LEADING_ZERO = r"^\s*[-+]?0\d"
MISSING = r"(?i)^\s*(|#?n/a|na|<na>|nan|null|none)\s*$"
TYPES = pa.null(), pa.int64(), pa.float64(), pa.string()
"""Each type can hold the values of those before it."""


def column_of(key: str, taken: Collection[str]) -> str:
    """The column name for a metadata key, in a table that already has the columns `taken`."""
    return f"metadata_{key}" if key.lower().replace("metadata_", "") in taken else key


def value_type(values: pa.ChunkedArray) -> pa.DataType:
    """The first of `TYPES` that holds every value. Markers such as n/a are ignored. Codes such as 007 are text."""
    distinct = pc.unique(values).drop_null()
    present = distinct.filter(pc.invert(pc.match_substring_regex(distinct, MISSING)))
    if not len(present):
        return pa.null()
    if _count(present, NUMBER) < len(present) or _count(present, LEADING_ZERO):
        return pa.string()
    if _count(present, INTEGER) < len(present):
        return pa.float64()
    try:
        return typed(present, pa.int64()).type
    except pa.ArrowInvalid:  # a long id would lose digits as a float
        return pa.string()


def typed(values: pa.ChunkedArray, type: pa.DataType | None = None) -> pa.ChunkedArray:
    """The values of one key as int64 or float64, with null for markers such as n/a, or else unchanged as text."""
    type = value_type(values) if type is None else type
    if type not in (pa.int64(), pa.float64()):
        return values
    numbers = pc.ascii_ltrim(pc.ascii_trim_whitespace(values), "+")
    return pc.if_else(pc.match_substring_regex(values, MISSING), None, numbers).cast(type)


def is_mixed(column: pa.ChunkedArray) -> bool:
    """Whether a column from `typed` is text that includes numbers. As text it would put 10 before 9."""
    return column.type == pa.string() and _count(pc.unique(column), f"{NUMBER}|{WITH_COMMA}") > 0


def _count(values: pa.Array, pattern: str) -> int:
    return int(pc.match_substring_regex(values, pattern).true_count)
