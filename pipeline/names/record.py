"""The `Kind` record that registers hidden names with the pipeline."""

import re

from pipeline.core.kind import Generator, Kind, Lazy, Writer
from pipeline.names.alphabet import SEPARATORS, SIDE, SURE_DIGITS
from pipeline.names.options import GeneratorOptions, Options
from pipeline.names.schemas import SCHEMAS

# Look for three consecutive lines of about 26 digits. A number of two digits rules a line out, as it may be a sum.
SUM = re.compile(rb"\b[0-9]{2}\b")
ROWS = re.compile(rb"^(?:[0-9]{%d,%d}\n+){3}" % (SURE_DIGITS, 2 * SIDE - SURE_DIGITS), re.MULTILINE)


def recognise(head: bytes) -> bool:
    return ROWS.search(SUM.sub(b"?", head).translate(None, SEPARATORS)) is not None


KIND = Kind(
    name="names",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=8 << 20,
    puzzle_bytes=1 << 20,
    prepare=Lazy("pipeline.names.elements:prepare"),
    split=Lazy("pipeline.names.reader:split"),
    read=Lazy("pipeline.names.reader:read"),
    stages="pipeline.names.stages",
    drawings=Lazy("pipeline.names.drawing:drawings"),
    generator=Generator(
        GeneratorOptions,
        Lazy("pipeline.names.generator:make"),
        chunk=lambda options: 4096,
        prepare=Lazy("pipeline.names.generator:prepare"),
    ),
    writer=Writer("circles", Lazy("pipeline.names.reader:texts")),
    grading="pipeline.names.grading",
    book="pipeline.names.book",
)
