"""The `Kind` record of Kakuro, which tells the runner and the views where its parts are."""

import re

from pipeline.core.kind import Chart, Generator, Kind, Lazy, Writer
from pipeline.kakuro.messages import BREACHES
from pipeline.kakuro.options import GeneratorOptions, Options
from pipeline.kakuro.schemas import SCHEMAS

ONE_LINE = rb"""(?ix)
      (\?\S{0,200} | pzprv3[.\d]*SLASH) kakuro\w{0,5} SLASH \S{0,40}? \d+ SLASH \d  # puzz.link, or a folded pzprv3 file
    | kakuro\.html\?
    | \[\ *\[\ *0 [^][]*+ \]\ *,\ *\[  # a list of lists
""".replace(b"SLASH", b"(/|%2F)")

# A corner shares no character with a gap, and gaps are possessive, so that no text makes the search slow.
SIGNS = rb"""(?imx)
      \d\ ?\\ | \\\ ?\d                                # a clue with a backslash
    | \?\S{0,200}kakuro | kakuro\.html\? | ^\ *kakuro/ | pzprv3
    | ^\ *puzzle\ +kakuro | ^[\ "]*horizontal[\ ",;\t]*+\n[\ "]*+[-\#x] | ^[\ "]*+\*[,;\ \t*"]*+C\d
    | \[\s*+\[\s*+0
    | ^\ *\d+\s+\d+\s+\d+\ +\d+\ +-?\d+\ +-?\d+\s*$    # Kanpen
    | ^[\ \t|"]*+ (?P<corner>[^\w\s,;|"]{1,5}|x+|nd|-1|0([,:/]0)?) GAP
      ( (?P=corner) (GAP (?P=corner))++ (GAP)? \r?$    # a black top row
      | ((?P=corner) GAP)*+ (\d\d?[-,:/]|0?[-,:/]\d|(?<=\ ,)\d) )  # a top row with a clue
    | ^\ *\+-----\+-----\+
    | ^\#\ +\#\s+\#\ +[.1-9]
""".replace(b"GAP", rb'[\ \t,;|"]++')
SAMPLE_BYTES = 1 << 14


def recognise(head: bytes) -> bool:
    """Guess from the start of a file whether it holds Kakuro."""
    return re.search(SIGNS, head[:SAMPLE_BYTES]) is not None


KIND = Kind(
    name="kakuro",
    schemas=SCHEMAS,
    options=Options,
    recognise=recognise,
    batch_bytes=4 << 20,  # about 7,000 puzzles; the fixed cost of a batch is then a tenth of its time
    puzzle_bytes=8 << 20,
    split=Lazy("pipeline.kakuro.reader:split"),
    read=Lazy("pipeline.kakuro.reader:read"),
    stages="pipeline.kakuro.stages",
    pictures=Lazy("pipeline.kakuro.formats.writers:pictures"),
    drawings=Lazy("pipeline.kakuro.drawing:drawings"),
    charts=(
        Chart("Levels", ("level",)),
        Chart("Ratings", ("rating",)),
        Chart("Sizes", ("rows", "cols")),
        Chart("Broken rules", ("rule",), "violations", BREACHES),
    ),
    generator=Generator(
        GeneratorOptions,
        Lazy("pipeline.kakuro.generator:make"),
        GeneratorOptions.chunk,
        prepare=Lazy("pipeline.kakuro.generator:prepare"),
        skips_repeats=True,
    ),
    one_line=ONE_LINE,
    saved_games=Lazy("pipeline.kakuro.interactive.sources:saved_games"),
    writer=Writer("cells", Lazy("pipeline.kakuro.formats.writers:texts")),
    grading="pipeline.kakuro.grading",
    book="pipeline.kakuro.book",
    warm_up="pipeline.kakuro.warm_up",
)
