"""`puzzlemill kakuro`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline.cli.flags import (
    DEFAULT_CONFIG,
    WHICH_PUZZLES,
    ConfigFlag,
    OverwriteFlag,
    PuzzlesArgument,
    TextColumnFlag,
    given,
    group,
    with_flags_of,
)
from pipeline.core.errors import UsageError
from pipeline.core.escaping import printable_lines
from pipeline.kakuro.options import Options

if TYPE_CHECKING:
    from pipeline.kakuro.interactive.sources import Source

FORMATS = "tokens, list, board or url"
PuzzleArgument = Annotated[str, typer.Argument(metavar="PUZZLE", help=f"The first puzzle of {WHICH_PUZZLES}.")]
FormatFlag = Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"One of {FORMATS}.")]
OutFlag = Annotated[str, typer.Option("--out", metavar="FILE", help="Where to write; - is standard output.")]
PlainFlag = Annotated[bool, typer.Option("--plain", help="Take line commands, as when input is not a terminal.")]
NameFlag = Annotated[str | None, typer.Option("--name", help="Save it under this name. Default: the file's stem.")]
DIGITS_HELP = "Only combinations {} these digits, such as 1 or 1,7."
CONVERT_HELP = (
    f"{FORMATS}; html for a page to play on; svg for the blank grid. "
    "Default: tokens, unless --out ends in .html or .svg."
)
CHOOSE_HELP = "The proposal that --out takes, for one puzzle or for all others; 0 is none. Repeatable. Default: 1."
TAKES_NUMBERS = {"ignore_unknown_options": True}  # so that -1 is a bad number and not an unknown option

app = group("Print, convert, enter, play, check and repair Kakuro.")
saves_app = group("List, export and delete saved games.")
app.add_typer(saves_app, name="saves")


@app.command("print")
def print_boards(
    puzzles: PuzzlesArgument,
    solved: Annotated[bool, typer.Option("--solved", help="Fill in the solution.")] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Print the board."""
    from pipeline.kakuro.interactive import reports

    _show(reports.boards(_source(puzzles, config, text_column), solved))


@app.command()
def rules(puzzles: PuzzlesArgument, text_column: TextColumnFlag = None, config: ConfigFlag = DEFAULT_CONFIG) -> None:
    """Tell where a puzzle breaks the nine rules of a well-made Kakuro."""
    from pipeline.kakuro.interactive import reports

    _show(reports.rules(_source(puzzles, config, text_column)))


@app.command(context_settings=TAKES_NUMBERS)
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

    _show(reports.combination_list(total, length, needed or [], barred or []))


@app.command()
def convert(
    puzzles: PuzzlesArgument,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=CONVERT_HELP)] = None,
    out: OutFlag = "-",
    force: OverwriteFlag = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Write puzzles in another format."""
    from pipeline.kakuro.interactive.export import DRAWN, convert

    suffix = Path(out).suffix.lower().removeprefix(".")
    convert(_source(puzzles, config, text_column), to or (suffix if suffix in DRAWN else "tokens"), out, force)


@app.command()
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
        source = puzzle if size else _source([puzzle], config, text_column)
    except NotFound as error:
        raise NotFound(f"{error} A new puzzle needs --size, such as --size 10x10.") from None
    session.edit(source, size=size, name=name, mirror=mirror, plain=plain, out=out, to=to, overwrite=force)


@app.command()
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

    session.play(_source([puzzle], config, text_column), name=name, plain=plain, overwrite=force)


@app.command(context_settings=TAKES_NUMBERS)
def put(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    row: Annotated[str, typer.Argument(metavar="ROW")],
    column: Annotated[str, typer.Argument(metavar="COL")],
    digits: Annotated[list[str], typer.Argument(metavar="DIGIT...", help="For that cell and those to its right.")],
) -> None:
    """Write digits into a saved game; 0 clears a cell."""
    from pipeline.kakuro.interactive.line_commands import Playing

    if reply := Playing(_source([name]).opened()).do_put(row, column, *digits):
        _show([reply])


@app.command()
def check(
    puzzles: PuzzlesArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, one for each puzzle.")] = False,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Tell whether a game is done, unfinished or wrong, and where."""
    from pipeline.kakuro.interactive import reports

    source = _source(puzzles, config, text_column)
    if not as_json:
        _show(reports.checks(source))
        return
    import pyarrow as pa

    from pipeline.views.json_lines import json_lines

    for record in reports.check_records(source):
        sys.stdout.buffer.write(json_lines(pa.Table.from_pylist([record])))


@app.command()
def hint(
    puzzles: PuzzlesArgument,
    every: Annotated[bool, typer.Option("--all", help="Print every hint to the end.")] = False,
    step: Annotated[
        int | None, typer.Option(min=1, max=3, help="Stop early: 1 where to look, 2 also why, 3 also the digit.")
    ] = None,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Give the easiest next digit and its reason."""
    from pipeline.kakuro.interactive import reports

    if every and step:
        raise UsageError("--all prints whole hints, so it does not go with --step")
    _show(reports.hints(_source(puzzles, config, text_column), every, step))


@app.command()
@with_flags_of([("", Options)])
def repair(
    names: PuzzlesArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, one for each proposal.")] = False,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write all the puzzles, the faulty ones repaired.")
    ] = None,
    choose: Annotated[list[str] | None, typer.Option(metavar="[PUZZLE=]N", help=CHOOSE_HELP)] = None,
    keep_clues: Annotated[
        bool, typer.Option("--keep-clues", help="Make an ambiguous puzzle unique by adding given digits only.")
    ] = False,
    to: FormatFlag = "tokens",
    force: OverwriteFlag = False,
    config: ConfigFlag = DEFAULT_CONFIG,
    text_column: TextColumnFlag = None,
    **options: Any,
) -> None:
    """Propose the smallest changes that leave exactly one solution."""
    from pipeline.kakuro.interactive.repairing import Output, choices_in, repair_all

    output = None if out is None else Output(out, to, choices_in(choose or []), force)
    repair_all(_source(names, config, text_column), Options(**given(options)).budget, keep_clues, as_json, output)


@saves_app.callback(invoke_without_command=True, no_args_is_help=False)
def _alone(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        list_saves()


@saves_app.command("list")
def list_saves() -> None:
    """List the saved games. This is the default."""
    from pipeline.kakuro.interactive.saves import listing

    _show(listing())


@saves_app.command()
def export(
    name: str,
    to: FormatFlag = "tokens",
    out: OutFlag = "-",
    entries: Annotated[bool, typer.Option("--entries", help="Write your digits too, as givens.")] = False,
    force: OverwriteFlag = False,
) -> None:
    """Write a saved puzzle as text."""
    from pipeline.kakuro.interactive.export import export_save

    export_save(name, entries, to, out, force)


@saves_app.command()
def delete(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Delete saved games."""
    from pipeline.kakuro.interactive.saves import delete

    delete(names)


def _source(names: Iterable[str], config: Path = DEFAULT_CONFIG, text_column: str | None = None) -> "Source":
    from pipeline.kakuro.interactive.sources import Source
    from pipeline.kakuro.record import KIND
    from pipeline.runner.resolve import Resolver

    return Source(Resolver([KIND], config, text_column, games_first=True).inputs(names))


def _show(texts: Iterable[str]) -> None:
    for text in texts:
        print(printable_lines(text))
