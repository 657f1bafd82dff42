"""Rows as JSON Lines in UTF-8, written a column at a time."""

import json
import re
from collections.abc import Container
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.escaping import UNPRINTABLE
from pipeline.views.terminal.columns import escaped

NOT_FINITE = r"-?(?:nan|inf(?:inity)?)"
STRING_OR_NOT_FINITE = re.compile(rf'("(?:[^"\\]|\\.)*")|{NOT_FINITE}', re.IGNORECASE)
_dumps = partial(json.dumps, ensure_ascii=False, separators=(",", ":"), default=str)


def json_lines(rows: pa.Table | pa.RecordBatch, encoded: Container[int] = ()) -> bytes:
    """A line for each row. The columns numbered in `encoded` hold JSON already. NaN and infinities become null."""
    lines = []
    for batch in pa.table(rows).to_batches():
        pieces = []
        for at, (name, column) in enumerate(zip(batch.column_names, batch.columns, strict=True)):
            values = _finite(column.cast(pa.string())) if at in encoded else _values(column)
            pieces += [f"{',' if at else '{'}{_dumps(name)}:", values.fill_null("null")]
        lines += escaped(pc.binary_join_element_wise(*pieces, "}", ""), _json_escapes).to_pylist()
    return "\n".join([*lines, ""]).encode()


def _values(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string())
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return _finite(pa.array(map(_dumps, column.to_pylist()), pa.string()))
    # Control characters are escaped later, with the rest of the line.
    texts = pc.replace_substring(pc.replace_substring(column.cast(pa.string()), "\\", "\\\\"), '"', '\\"')
    return pc.binary_join_element_wise('"', texts, '"', "")


def _finite(values: pa.Array) -> pa.Array:
    """Python and DuckDB write NaN and Infinity, which JSON lacks."""
    if not pc.match_substring_regex(values, NOT_FINITE, ignore_case=True).true_count:
        return values
    texts = (text and STRING_OR_NOT_FINITE.sub(lambda match: match[1] or "null", text) for text in values.to_pylist())
    return pa.array(texts, pa.string())


def _json_escapes(line: str) -> str:
    """`line` with escapes for control characters, and for all else that a terminal would obey."""
    return UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], line).replace("\t", "\\t")
