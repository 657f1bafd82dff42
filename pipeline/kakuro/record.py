"""The `Kind` record of Kakuro, which tells the runner and the views where its parts are."""

from pipeline.core.kind import Generator, Kind, Lazy, Writer
from pipeline.kakuro.charts import CHARTS
from pipeline.kakuro.options import GeneratorOptions, Options
from pipeline.kakuro.schemas import SCHEMAS

ONE_LINE = rb"""(?ix)
      (\?\S{0,200} | pzprv3[.\d]*SLASH) kakuro\w{0,5} SLASH \S{0,40}? \d+ SLASH \d  # puzz.link, or a folded pzprv3 file
    | kakuro\.html\?
    | \[\ *\[\ *0 [^][]*+ \]\ *,\ *\[  # a list of lists
""".replace(b"SLASH", b"(/|%2F)")

KIND = Kind(
    name="kakuro",
    schemas=SCHEMAS,
    options=Options,
    recognise=Lazy("pipeline.kakuro.formats.recognition:recognise"),
    batch_bytes=2 << 20,  # about 3,500 puzzles; the fixed cost of a batch is then a fifth of its time
    puzzle_bytes=8 << 20,
    split=Lazy("pipeline.kakuro.reader:split"),
    read=Lazy("pipeline.kakuro.reader:read"),
    stages="pipeline.kakuro.stages",
    pictures=Lazy("pipeline.kakuro.writer:pictures"),
    drawings=Lazy("pipeline.kakuro.drawing:drawings"),
    charts=CHARTS,
    generator=Generator(
        GeneratorOptions,
        Lazy("pipeline.kakuro.generator:make"),
        GeneratorOptions.chunk,
        prepare=Lazy("pipeline.kakuro.generator:prepare"),
        skips_repeats=True,
    ),
    one_line=ONE_LINE,
    saved_games=Lazy("pipeline.kakuro.interactive.sources:saved_games"),
    writer=Writer("cells", Lazy("pipeline.kakuro.writer:texts")),
    grading="pipeline.kakuro.grading",
    book="pipeline.kakuro.book",
    warm_up="pipeline.kakuro.warm_up",
)
