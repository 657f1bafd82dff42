"""JSON Lines."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.inputs.tables.cells import BLOCK_BYTES, Chunk, strings

MOST_FIELDS = 1000


def json_chunks(stream: IO[bytes], line_bytes: int) -> Iterator[Chunk]:
    """pyarrow would give up a whole block for one bad line, or for a field that is a number here and text there."""
    records: list[dict[str, Any]] = []
    faults: dict[int, BadInput] = {}
    size = 0
    for line in iter(partial(stream.readline, line_bytes), b""):
        if len(line) == line_bytes:
            raise BadInput(f"expected lines of at most {line_bytes:,} bytes, each one JSON object", "too_large")
        try:
            record = json.loads(line.decode("utf-8-sig" if line[0] == BOM_UTF8[0] else "utf-8", "replace"))
            if not isinstance(record, dict):
                raise ValueError("found another value")
        except (ValueError, RecursionError) as error:
            if not line.removeprefix(BOM_UTF8).strip():
                continue
            why = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            if line.lstrip(BOM_UTF8 + b" ").startswith(b"["):
                why = "found an array"
            record, faults[len(records)] = {}, BadInput(f"expected one JSON object a line: {why}", "json")
        records.append(record)
        if (size := size + len(line)) >= BLOCK_BYTES:
            yield _of_records(records, faults)
            records, faults, size = [], {}, 0
    yield _of_records(records, faults)


def _of_records(records: list[dict[str, Any]], faults: dict[int, BadInput]) -> Chunk:
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > MOST_FIELDS:
        raise BadInput(f"expected objects with the same fields, found over {MOST_FIELDS:,} different ones", "json")
    columns = {"": pa.nulls(len(records), pa.string())} if faults else {}
    for name in names:
        values = [record.get(name) for record in records]
        columns[name.encode(errors="replace").decode()] = strings(values)
    return Chunk(pa.table(columns), faults)
