"""Kakuro as the pipeline sees it."""

from pipeline.kakuro.options import GeneratorOptions, Options
from pipeline.kakuro.schemas import SCHEMAS
from pipeline.kind import Kind, Lazy, Maker

KIND = Kind(
    name="kakuro",
    schemas=SCHEMAS,
    options=Options,
    recognise=Lazy("pipeline.kakuro.formats.recognition:recognise"),
    batch_bytes=2 << 20,
    puzzle_bytes=8 << 20,
    prepare=Lazy("pipeline.kakuro.wiring:prepare"),
    split=Lazy("pipeline.kakuro.reader:split"),
    tables=Lazy("pipeline.kakuro.wiring:tables"),
    pictures=Lazy("pipeline.kakuro.wiring:pictures"),
    drawing=Lazy("pipeline.kakuro.drawing:drawing"),
    maker=Maker(GeneratorOptions, Lazy("pipeline.kakuro.generator:make"), GeneratorOptions.chunk),
    samples=("kakuro/example.txt", "kakuro/large.txt", "kakuro/levels.txt", "kakuro/small.txt"),
)
