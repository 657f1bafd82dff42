"""The commands for entering and playing a puzzle."""

import sys
from typing import Annotated

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, ConfigFlag, PuzzlesArgument, TextColumnFlag
from pipeline.cli.kakuro.flags import FORMATS, PuzzleArgument, show, source_of
from pipeline.core.errors import UsageError

PlainFlag = Annotated[bool, typer.Option("--plain", help="Take line commands, as when input is not a terminal.")]
NameFlag = Annotated[str | None, typer.Option("--name", help="Save it under this name. Default: the file's stem.")]


def edit(
    puzzle: Annotated[str, typer.Argument(metavar="PUZZLE", help="A new name, a saved game, or a puzzle to import.")],
    size: Annotated[
        str | None, typer.Option(metavar="RxC", help="Start a new grid; the top row and left column count.")
    ] = None,
    mirror: Annotated[bool, typer.Option(help="Keep the pattern symmetric.")] = True,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the puzzle there on leaving.")] = None,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=f"Write it as {FORMATS}.")] = None,
    name: NameFlag = None,
    plain: PlainFlag = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a saved game or a file of that name.")] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Enter a puzzle, with the nine rules checked as you go."""
    from pipeline.kakuro.interactive import session
    from pipeline.runner.resolve import NotFound

    try:
        source = puzzle if size else source_of([puzzle], config, text_column)
    except NotFound as error:
        raise NotFound(f"{error} A new puzzle needs --size, such as --size 10x10.") from None
    session.edit(source, size=size, name=name, mirror=mirror, plain=plain, out=out, to=to, overwrite=force)


def play(
    puzzle: PuzzleArgument,
    name: NameFlag = None,
    plain: PlainFlag = False,
    force: Annotated[
        bool, typer.Option("--force", help="Start the file's puzzle afresh, replacing its saved game.")
    ] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Play a puzzle, or go on with it. Every move is saved."""
    from pipeline.kakuro.interactive import session

    session.play(source_of([puzzle], config, text_column), name=name, plain=plain, overwrite=force)


def put(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    row: Annotated[str, typer.Argument(metavar="ROW")],
    column: Annotated[str, typer.Argument(metavar="COL")],
    digits: Annotated[list[str], typer.Argument(metavar="DIGIT...", help="For that cell and those to its right.")],
) -> None:
    """Write digits into a saved game; 0 clears a cell."""
    from pipeline.kakuro.interactive import session

    show(session.put(source_of([name]), row, column, digits))


def check(
    puzzles: PuzzlesArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, one for each puzzle.")] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Tell whether a game is done, unfinished or wrong, and where."""
    from pipeline.kakuro.interactive import reports

    source = source_of(puzzles, config, text_column)
    if not as_json:
        show(reports.checks(source))
        return
    import pyarrow as pa

    from pipeline.views.json_lines import json_lines

    for record in reports.check_records(source):
        sys.stdout.buffer.write(json_lines(pa.Table.from_pylist([record])))


def hint(
    puzzles: PuzzlesArgument,
    every: Annotated[bool, typer.Option("--all", help="Print every hint to the end.")] = False,
    step: Annotated[
        int | None, typer.Option(min=1, max=3, help="Tell only so much: 1 where to look, 2 also why, 3 also the digit.")
    ] = None,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Give the easiest next digit and its reason."""
    from pipeline.kakuro.interactive import reports

    if every and step:
        raise UsageError("--all prints whole hints, so it does not go with --step")
    show(reports.hints(source_of(puzzles, config, text_column), every, step))
