"""What all formats of table share: chunks of rows, and cells as text."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.inputs.text import plain

TEXT = "text"
"""The column that `export` writes the puzzles to, which is preferred where several hold puzzles."""
BLOCK_BYTES = 1 << 20
SAMPLE_ROWS = 50
SAMPLE_BYTES = 1 << 14
TEXT_TYPES = pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.null()


class Chunk(NamedTuple):
    """Some rows of a table."""

    table: pa.Table
    faults: dict[int, BadInput]
    """The rows that could not be parsed, by their index here. They are all null."""


def first_cells(column: pa.ChunkedArray) -> list[bytes]:
    if column.type not in TEXT_TYPES:
        return []
    return [cell[:SAMPLE_BYTES] for cell in column.cast(pa.large_binary()).drop_null()[:SAMPLE_ROWS].to_pylist()]


def is_puzzle(kinds: Sequence[Kind], cell: bytes) -> bool:
    """Whether a cell looks like a whole puzzle, and not like a square or a row of one."""
    text = plain(cell.strip())
    if text.count(b"\n") > 1:
        return any(kind.recognise(text) for kind in kinds)
    return any(kind.is_one_line_puzzle(text) for kind in kinds)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """A column as metadata holds it. None for bytes, such as pictures."""
    if "binary" in str(column.type):
        return None
    if pa.types.is_timestamp(column.type) and not column.type.tz:  # as pandas holds dates
        return pc.replace_substring_regex(column.cast(pa.string()), r"( 00:00:00)?\.0+$| 00:00:00$", "")
    if pa.types.is_duration(column.type) or isinstance(column.type, pa.ExtensionType):
        # Arrow would give the bare count that is stored, for a time span or one of pandas' periods.
        mapper = {column.type: column.type.to_pandas_dtype()}.get if isinstance(column.type, pa.ExtensionType) else None
        return pa.chunked_array([pa.array(column.to_pandas(types_mapper=mapper).astype("str"), pa.string())])
    if not pa.types.is_nested(column.type):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return pa.chunked_array([map(_json_text, column.to_pylist())], pa.string())


def strings(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):  # numbers, lists, or half of a surrogate pair
        return pa.array([text and text.encode(errors="replace") for text in map(_json_text, values)], pa.string())


def _json_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False, default=str)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with .1, .2 and so on after one that comes again, as pandas has it."""
    chosen: dict[str, None] = {}
    for name in names:
        chosen[next(new for new in chain([name], (f"{name}.{n}" for n in count(1))) if new not in chosen)] = None
    return list(chosen)
