"""The commands that only read puzzles."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, ConfigFlag, OverwriteFlag, PuzzlesArgument, TextColumnFlag
from pipeline.cli.kakuro.flags import FORMATS, OutFlag, show, source_of

DIGITS_HELP = "Only combinations {} these digits, such as 1 or 1,7."
CONVERT_HELP = (
    f"{FORMATS}; html for a page to play on; svg for the blank grid. "
    "Default: tokens, unless --out ends in .html or .svg."
)


def print_boards(
    puzzles: PuzzlesArgument,
    solved: Annotated[bool, typer.Option("--solved", help="Fill in the solution.")] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Print the board."""
    from pipeline.kakuro.interactive import reports

    show(reports.boards(source_of(puzzles, config, text_column), solved))


def rules(
    puzzles: PuzzlesArgument,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Tell where a puzzle breaks the nine rules of a well-made Kakuro."""
    from pipeline.kakuro.interactive import reports

    show(reports.rules(source_of(puzzles, config, text_column)))


def combos(
    total: Annotated[int, typer.Argument(metavar="SUM", min=1)],
    length: Annotated[int, typer.Argument(metavar="LENGTH", min=1)],
    needed: Annotated[
        list[str] | None, typer.Option("--with", metavar="DIGITS", help=DIGITS_HELP.format("with"))
    ] = None,
    barred: Annotated[
        list[str] | None, typer.Option("--without", metavar="DIGITS", help=DIGITS_HELP.format("without"))
    ] = None,
) -> None:
    """List the sets of different digits that make a sum."""
    from pipeline.kakuro.interactive import reports

    show(reports.combination_list(total, length, needed or [], barred or []))


def convert(
    puzzles: PuzzlesArgument,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=CONVERT_HELP)] = None,
    out: OutFlag = "-",
    force: OverwriteFlag = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Write puzzles in another format."""
    from pipeline.kakuro.convert import DRAWN, convert

    suffix = Path(out).suffix.lower().removeprefix(".")
    convert(source_of(puzzles, config, text_column), to or (suffix if suffix in DRAWN else "tokens"), out, force)
