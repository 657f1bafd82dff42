"""Arguments that several Kakuro commands share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from pipeline.core.escaping import printable_lines

FORMATS = "tokens, list, board or url"
SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="FILE|NAME", help="A file (FILE#2 is its second puzzle, - is standard input) or a saved game."
    ),
]
FormatFlag = Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"One of {FORMATS}.")]
OutFlag = Annotated[str, typer.Option("--out", metavar="FILE", help="Where to write; - is standard output.")]


def show(texts: Iterable[str]) -> None:
    for text in texts:
        print(printable_lines(text))
