"""The commands for entering and playing a puzzle."""

from typing import Annotated

import typer

from pipeline.cli.kakuro.flags import FORMATS, SourceArgument, show

PlainFlag = Annotated[bool, typer.Option("--plain", help="Take line commands, as when input is not a terminal.")]
NameFlag = Annotated[str | None, typer.Option("--name", help="Save it under this name. Default: the file's stem.")]


def edit(
    source: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A new name, a saved game, or a file to import.")],
    size: Annotated[
        str | None, typer.Option(metavar="RxC", help="Start a new grid; the top row and left column count.")
    ] = None,
    mirror: Annotated[bool, typer.Option(help="Keep the pattern symmetric.")] = True,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the puzzle there on leaving.")] = None,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=f"Write it as {FORMATS}.")] = None,
    name: NameFlag = None,
    plain: PlainFlag = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a saved game or a file of that name.")] = False,
) -> None:
    """Enter a puzzle, with the nine rules checked as you go."""
    from pipeline.kakuro.interactive import session

    session.edit(source, size=size, name=name, mirror=mirror, plain=plain, out=out, to=to, overwrite=force)


def play(
    source: SourceArgument,
    name: NameFlag = None,
    plain: PlainFlag = False,
    force: Annotated[
        bool, typer.Option("--force", help="Start the file's puzzle afresh, replacing its saved game.")
    ] = False,
) -> None:
    """Play a puzzle, or go on with it. Every move is saved."""
    from pipeline.kakuro.interactive import session

    session.play(source, name=name, plain=plain, overwrite=force)


def put(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    row: Annotated[str, typer.Argument(metavar="ROW")],
    column: Annotated[str, typer.Argument(metavar="COL")],
    digits: Annotated[list[str], typer.Argument(metavar="DIGIT...", help="For that cell and those to its right.")],
) -> None:
    """Write digits into a saved game; 0 clears a cell."""
    from pipeline.kakuro.interactive import session

    show(session.put(name, row, column, digits))


def check(source: SourceArgument) -> None:
    """Tell whether a game is done, unfinished or wrong, and where."""
    from pipeline.kakuro.interactive import reports

    show(reports.checks(source))


def hint(
    source: SourceArgument, every: Annotated[bool, typer.Option("--all", help="Print every step to the end.")] = False
) -> None:
    """Give the easiest next step and its reason."""
    from pipeline.kakuro.interactive import reports

    show(reports.hints(source, every))
