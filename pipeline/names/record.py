"""Hidden names as the pipeline sees them."""

import re

from pipeline.kind import Kind, Lazy, Maker
from pipeline.names.options import GeneratorOptions, Options
from pipeline.names.schemas import SCHEMAS

# Two lines on end that are long runs of digits, or single digits with separators, and nothing else.
ROW = rb'[ \t,;]*(?:[0-9]{20,32}|(?:"?[0-9]"?[ \t,;]{1,4}){19,31}"?[0-9]"?)[ \t,;]*\n'
ROWS = re.compile(rb"^" + ROW + rb"\s*" + ROW, re.MULTILINE)


def recognise(head: bytes) -> bool:
    return ROWS.search(head) is not None


KIND = Kind(
    name="names",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=8 << 20,
    puzzle_bytes=16 << 20,
    prepare=Lazy("pipeline.names.wiring:prepare"),
    split=Lazy("pipeline.names.reader:split"),
    tables=Lazy("pipeline.names.wiring:tables"),
    drawing=Lazy("pipeline.names.drawing:drawing"),
    maker=Maker(GeneratorOptions, Lazy("pipeline.names.generator:make"), chunk=lambda options: 4096),
)
