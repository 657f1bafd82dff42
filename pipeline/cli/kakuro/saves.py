"""`puzzlemill kakuro saves`."""

from typing import Annotated

import typer

from pipeline.cli.flags import OverwriteFlag, group
from pipeline.cli.kakuro.flags import FormatFlag, OutFlag, show

app = group("List, export and delete saved games.")


@app.callback(invoke_without_command=True, no_args_is_help=False)
def _alone(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        list_saves()


@app.command("list")
def list_saves() -> None:
    """List the saved games. This is the default."""
    from pipeline.kakuro.interactive.saves import listing

    show(listing())


@app.command()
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


@app.command()
def delete(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Delete saved games."""
    from pipeline.kakuro.interactive.saves import delete

    delete(names)
