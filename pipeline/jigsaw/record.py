"""Jigsaws as the pipeline sees them."""

import re

from pipeline.jigsaw.limits import PUZZLE_BYTES
from pipeline.jigsaw.options import GeneratorOptions, Options
from pipeline.jigsaw.schemas import SCHEMAS
from pipeline.kind import Kind, Lazy, Maker

TILE = re.compile(rb"^[ \t]*tile[ \t]*(?:#[ \t]*)?[0-9]+[ \t:]*\n\s*[#.]", re.MULTILINE | re.IGNORECASE)


def recognise(head: bytes) -> bool:
    return TILE.search(head) is not None


KIND = Kind(
    name="jigsaw",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=30 << 20,
    puzzle_bytes=PUZZLE_BYTES,
    prepare=Lazy("pipeline.jigsaw.wiring:prepare"),
    split=Lazy("pipeline.jigsaw.reader:split"),
    tables=Lazy("pipeline.jigsaw.wiring:tables"),
    pictures=Lazy("pipeline.jigsaw.pictures:pictures"),
    drawing=Lazy("pipeline.jigsaw.drawing:drawing"),
    maker=Maker(GeneratorOptions, Lazy("pipeline.jigsaw.generator:make"), lambda options: options.chunk),
    samples=("jigsaw/example.txt",),
)
