"""The list of commands."""

from typing import Annotated

import typer

from pipeline import __version__
from pipeline.cli import book, generate, grade, kakuro, look, project, solve
from pipeline.cli.flags import group
from pipeline.core.registry import KINDS

app = group("Puzzle files in; proven answers and every intermediate table out.")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"puzzlemill {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Holds the flags that come before a command."""


for command in (
    project.init,
    project.run,
    project.restore,
    solve.solve,
    look.status,
    look.diff,
    look.show,
    look.sql,
    look.explain,
    look.report,
    look.export,
    grade.grade,
):
    app.command()(command)
app.command("compile")(project.compile_kernels)
app.add_typer(generate.app, name="generate")
for kind in KINDS.values():
    if kind.book:
        commands = kakuro.app if kind.name == "kakuro" else group(f"Make a PDF book of {kind.name} puzzles.")
        commands.command()(book.command(kind))
        app.add_typer(commands, name=kind.name)
