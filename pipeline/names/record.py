"""Hidden names as the pipeline sees them."""

import re

from pipeline.core.kind import Generator, Kind, Lazy, Writer
from pipeline.names.alphabet import SEPARATORS, SIDE, SURE_DIGITS
from pipeline.names.options import GeneratorOptions, Options
from pipeline.names.schemas import SCHEMAS

# Three lines on end with nothing but a row's worth of digits, and no number of two digits, as a sum would be.
SUM = re.compile(rb"\b[0-9]{2}\b")
ROWS = re.compile(rb"^(?:[0-9]{%d,%d}\n+){3}" % (SURE_DIGITS, 2 * SIDE - SURE_DIGITS), re.MULTILINE)


def recognise(head: bytes) -> bool:
    return ROWS.search(SUM.sub(b"?", head).translate(None, SEPARATORS)) is not None


KIND = Kind(
    name="names",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=10 << 20,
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
    writer=Writer("circles", Lazy("pipeline.names.writer:texts")),
    grading="pipeline.names.grading",
    book="pipeline.names.book",
)
