"""Arguments that several Kakuro commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, WHICH_PUZZLES
from pipeline.core.escaping import printable_lines

if TYPE_CHECKING:
    from pipeline.kakuro.interactive.sources import Source

FORMATS = "tokens, list, board or url"
PuzzleArgument = Annotated[str, typer.Argument(metavar="PUZZLE", help=f"The first puzzle of {WHICH_PUZZLES}.")]
FormatFlag = Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"One of {FORMATS}.")]
OutFlag = Annotated[str, typer.Option("--out", metavar="FILE", help="Where to write; - is standard output.")]


def source_of(names: Iterable[str], config: Path = DEFAULT_CONFIG, text_column: str | None = None) -> "Source":
    from pipeline.kakuro.interactive.sources import Source
    from pipeline.kakuro.record import KIND
    from pipeline.runner.resolve import Resolver

    return Source(Resolver([KIND], config, text_column, games_first=True).inputs(names))


def show(texts: Iterable[str]) -> None:
    for text in texts:
        print(printable_lines(text))
