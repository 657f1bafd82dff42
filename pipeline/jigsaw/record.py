"""Jigsaws as the pipeline sees them."""

import re

from pipeline.core.kind import Generator, Kind, Lazy
from pipeline.jigsaw.limits import PUZZLE_BYTES
from pipeline.jigsaw.options import GeneratorOptions, Options
from pipeline.jigsaw.schemas import SCHEMAS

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
    prepare=Lazy("pipeline.jigsaw.patterns:prepare"),
    split=Lazy("pipeline.jigsaw.reader:split"),
    read=Lazy("pipeline.jigsaw.reader:read"),
    stages="pipeline.jigsaw.stages",
    pictures=Lazy("pipeline.jigsaw.pictures:pictures"),
    drawing=Lazy("pipeline.jigsaw.drawing:drawing"),
    generator=Generator(GeneratorOptions, Lazy("pipeline.jigsaw.generator:make"), lambda options: options.chunk),
    samples=("jigsaw/example.txt",),
)
