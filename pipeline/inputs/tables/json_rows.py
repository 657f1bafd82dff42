"""JSON tables: JSON Lines, or one array of objects."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.inputs.file_types import JSON_TABLE
from pipeline.inputs.tables.cells import BLOCK_BYTES, ROWS_AT_ONCE, Chunk, strings, whole_content

MOST_FIELDS = 1000
ARRAY = re.compile(rb"(?:%b)?\s*\[\s*(?:\{|\]\s*$)" % BOM_UTF8)
OBJECT = re.compile(rb"(?:%b)?\s*(?:\{|$)" % BOM_UTF8)
TEXTS = re.compile(rb'(?:%b)?\s*\[\s*"' % BOM_UTF8)
Record = dict[str, Any] | BadInput


def is_table(head: bytes) -> bool:
    """Whether a .json file holds objects, judged by its first bytes. Other JSON is read as text, such as one grid."""
    if TEXTS.match(head):
        raise BadInput(f"expected JSON that holds {JSON_TABLE}; found an array of texts", "json")
    return bool(ARRAY.match(head) or OBJECT.match(head))


def json_chunks(head: bytes, stream: IO[bytes], line_bytes: int) -> Iterator[Chunk]:
    """The rows of a stream that starts with `head`, with every value as text."""
    return (chunk_of(block, strings) for block in json_records(head, stream, line_bytes))


def json_records(head: bytes, stream: IO[bytes], line_bytes: int) -> Iterator[list[Record]]:
    """Yield lists of parsed objects, with an error in place of each bad one. `head` is a copy of the stream's start."""
    return _array_records(stream) if ARRAY.match(head) else _line_records(stream, line_bytes)


def chunk_of(records: list[Record], to_array: Callable[[list[Any]], pa.Array]) -> Chunk:
    faults = {i: record for i, record in enumerate(records) if isinstance(record, BadInput)}
    rows = [{} if isinstance(record, BadInput) else record for record in records]
    names = dict.fromkeys(chain.from_iterable(rows))
    if len(names) > MOST_FIELDS:
        raise BadInput(f"expected {JSON_TABLE}; found over {MOST_FIELDS:,} different fields", "json")
    columns = {name.encode(errors="replace").decode(): to_array([row.get(name) for row in rows]) for name in names}
    return Chunk(pa.table(columns or {"": pa.nulls(len(rows), pa.string())}), faults)


def _array_records(stream: IO[bytes]) -> Iterator[list[Record]]:
    text = whole_content(stream, "a JSON array", "write it as JSON Lines").decode("utf-8-sig", "replace")
    try:
        values = iter(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"expected a whole JSON array: {error}", "json", getattr(error, "lineno", 1)) from None
    del text
    other = BadInput("expected an object in the array, found another value", "json")
    while block := list(islice(values, ROWS_AT_ONCE)):
        yield [value if isinstance(value, dict) else other for value in block]


def _line_records(stream: IO[bytes], line_bytes: int) -> Iterator[list[Record]]:
    """Parse JSON Lines. pyarrow is not used: it fails a whole block for one bad line or one field of mixed types."""
    block: list[Record] = []
    size = 0
    for number, line in _filled_lines(stream, line_bytes):
        block.append(_record(line, number))
        if (size := size + len(line)) >= BLOCK_BYTES:
            yield block
            block, size = [], 0
    yield block


def _filled_lines(stream: IO[bytes], line_bytes: int) -> Iterable[tuple[int, bytes]]:
    is_first = True
    for number, line in enumerate(iter(partial(stream.readline, line_bytes), b""), 1):
        if len(line) == line_bytes:
            raise BadInput(f"expected lines of at most {line_bytes:,} bytes, each one object", "too_large", number)
        if line := line.removeprefix(BOM_UTF8).rstrip():
            if is_first and line.endswith((b"{", b"[", b",")):
                raise BadInput(f"expected {JSON_TABLE}; found one value over several lines", "json", number)
            is_first = False
            yield number, line


def _record(line: bytes, number: int) -> Record:
    try:
        record = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        why = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else str(error)
    else:
        if isinstance(record, dict):
            return record
        why = "found an array" if isinstance(record, list) else "found another value"
    return BadInput(f"expected one JSON object a line: {why}", "json", number)
