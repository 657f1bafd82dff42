"""What all table formats share: chunks of rows, and converting cells to text."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import IO, Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.inputs.text import plain

TEXT = "text"
"""The name that `export` gives the column of puzzles. It is preferred if several columns hold puzzles."""
BLOCK_BYTES = 1 << 20
ROWS_AT_ONCE = 256
WHOLE_BYTES = 256 << 20
"""The largest file that is read into memory at once."""
SAMPLE_ROWS = 50
SAMPLE_BYTES = 1 << 14
TEXT_TYPES = pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.null()
BYTES_TYPES = pa.binary(), pa.large_binary(), pa.binary_view()
NESTED_RECORDS = re.compile(rb'\[?\{"')


class Chunk(NamedTuple):
    """Some rows of a table."""

    table: pa.Table
    faults: dict[int, BadInput]
    """The error for each row that could not be parsed, by its index in `table`. The row's cells are null."""


def whole_content(stream: IO[bytes], what: str, advice: str) -> bytes:
    """Read a whole file, for a format that cannot be streamed. Raises `BadInput` past `WHOLE_BYTES`."""
    if len(data := stream.read(WHOLE_BYTES + 1)) > WHOLE_BYTES:
        raise BadInput(f"expected {what} of at most {WHOLE_BYTES >> 20} MB; {advice}", "too_large")
    return data


def first_cells(column: pa.ChunkedArray) -> list[bytes]:
    """The first values of a text column, for recognising puzzles. Empty for a column of another type."""
    if column.type not in TEXT_TYPES:
        return []
    return [cell[:SAMPLE_BYTES] for cell in column.cast(pa.large_binary()).drop_null()[:SAMPLE_ROWS].to_pylist()]


def is_puzzle(kinds: Sequence[Kind], cell: bytes) -> bool:
    """Whether a cell looks like a whole puzzle, and not like one of its cells or rows."""
    text = plain(cell.strip())
    if NESTED_RECORDS.match(text):
        return False
    if text.count(b"\n") > 1:
        return any(kind.recognise(text) for kind in kinds)
    return any(kind.is_one_line_puzzle(text) for kind in kinds)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Convert a column to text for `metadata`, with no loss of digits. None for a column of bytes, such as pictures."""
    held = column.type
    if _holds_bytes(held):
        return None
    if pa.types.is_timestamp(held) and not held.tz:  # as pandas holds dates
        return pc.replace_substring_regex(column.cast(pa.string()), r"( 00:00:00)?\.0+$| 00:00:00$", "")
    if pa.types.is_duration(held) or isinstance(held, pa.ExtensionType):
        # Arrow would give the bare count that is stored, for a time span or one of pandas' periods.
        mapper = {held: held.to_pandas_dtype()}.get if isinstance(held, pa.ExtensionType) else None
        return pa.chunked_array([pa.array(column.to_pandas(types_mapper=mapper).astype("str"), pa.string())])
    if pa.types.is_floating(held):
        return pc.if_else(column.is_null(nan_is_null=True), None, column.cast(pa.string()))
    if not (pa.types.is_nested(held) or isinstance(held, pa.BaseExtensionType)):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return pa.chunked_array([strings(column.to_pylist())])


def _holds_bytes(held: pa.DataType) -> bool:
    if held in BYTES_TYPES or pa.types.is_fixed_size_binary(held):
        return True
    return any(_holds_bytes(held.field(i).type) for i in range(held.num_fields))


def typed_array(values: Any) -> pa.Array:
    """Convert a list or a pandas column to Arrow. Values of mixed types become text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        objects = pd.Series(values, dtype=object)
        return strings(objects.where(objects.notna(), None).tolist())


def strings(values: list[Any]) -> pa.Array:
    """Python values as text. Lists and dicts become JSON."""
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):  # numbers, lists, or half of a surrogate pair
        return pa.array([text and text.encode(errors="replace") for text in map(_text_of, values)], pa.string())


def _text_of(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Add .1, .2 and so on to repeated column names, as pandas does."""
    chosen: dict[str, None] = {}
    for name in names:
        chosen[next(new for new in chain([name], (f"{name}.{n}" for n in count(1))) if new not in chosen)] = None
    return list(chosen)
