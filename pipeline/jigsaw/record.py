"""The `Kind` record that registers jigsaws with the pipeline."""

from pipeline.core.kind import Chart, Generator, Kind, Lazy, Writer
from pipeline.jigsaw.grammar import recognise
from pipeline.jigsaw.options import PUZZLE_BYTES, SEPARATOR, GeneratorOptions, Options
from pipeline.jigsaw.schemas import SCHEMAS

KIND = Kind(
    name="jigsaw",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=60 << 20,
    puzzle_bytes=PUZZLE_BYTES,
    prepare=Lazy("pipeline.jigsaw.patterns:prepare"),
    split=Lazy("pipeline.jigsaw.reader:split"),
    read=Lazy("pipeline.jigsaw.reader:read"),
    stages="pipeline.jigsaw.stages",
    pictures=Lazy("pipeline.jigsaw.pictures:pictures"),
    drawings=Lazy("pipeline.jigsaw.drawing:drawings"),
    charts=(Chart("Sizes", ("rows", "cols")), Chart("Monsters", ("monsters",)), Chart("Roughness", ("roughness",))),
    generator=Generator(
        GeneratorOptions, Lazy("pipeline.jigsaw.generator:make"), lambda options: options.chunk, SEPARATOR
    ),
    writer=Writer("tiles", Lazy("pipeline.jigsaw.pictures:texts"), ending="---\n"),
    grading="pipeline.jigsaw.grading",
    book="pipeline.jigsaw.book",
    warm_up="pipeline.jigsaw.warm_up",
)
