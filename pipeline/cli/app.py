"""The list of commands."""

from typing import Annotated

import typer

from pipeline import __version__
from pipeline.cli import export, generate, kakuro, look, project, solve
from pipeline.cli.flags import group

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
    solve.solve,
    look.status,
    look.diff,
    look.show,
    look.sql,
    look.explain,
    look.report,
    export.export,
):
    app.command()(command)
app.add_typer(generate.app, name="generate")
app.add_typer(kakuro.app, name="kakuro")
