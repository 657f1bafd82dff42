"""Rows as JSON Lines in UTF-8."""

import json
import re

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.escaping import UNPRINTABLE
from pipeline.views.terminal.columns import escaped

NOT_FINITE = r"-?(?:nan|inf(?:inity)?)"
STRING_OR_NOT_FINITE = re.compile(rf'("(?:[^"\\]|\\.)*")|{NOT_FINITE}', re.IGNORECASE)
ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)


def json_lines(rows: pa.Table) -> bytes:
    return strict_lines(pa.array(map(ENCODER.encode, rows.to_pylist()), pa.large_string()))


def strict_lines(objects: pa.Array) -> bytes:
    """A line for each JSON object. NaN and infinities become null, and what a terminal would obey is escaped."""
    lines = escaped(objects, lambda line: UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], line)).to_pylist()
    may_need_null = pc.match_substring_regex(objects, rf"[:,\[]{NOT_FINITE}", ignore_case=True)
    for at in pc.indices_nonzero(may_need_null).to_pylist():
        lines[at] = STRING_OR_NOT_FINITE.sub(lambda match: match[1] or "null", lines[at])
    return "\n".join([*lines, ""]).encode()
