"""`puzzlemill solve`."""

from typing import Annotated, Any

import typer

from pipeline.cli.flags import given, with_flags_of
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.registry import KINDS


@with_flags_of((f"{kind.name}: ", kind.options) for kind in KINDS.values())
def solve(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Puzzle files; - is standard input.")],
    kind: Annotated[str | None, typer.Option(help=f"One of {', '.join(KINDS)}. Default: by content.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answers as JSON Lines.")] = False,
    picture: Annotated[bool, typer.Option("--picture", help="Draw each answer as text too.")] = False,
    stages: Annotated[
        str | None, typer.Option(metavar="FILE", help="Execute your stages too; print their tables.")
    ] = None,
    **options: Any,
) -> None:
    """Answer the puzzles in some files, with no config and no output folder."""
    from pipeline.runner.solve import solved
    from pipeline.views.answers import print_solved

    if as_json and picture:
        raise UsageError("--json and --picture do not go together")
    results = solved(files, kind, given(options), wanted=None if picture else {"answers", "rejects"}, stages=stages)
    for record, tables in results:
        print_solved(record, tables, as_json, picture)
    if any(len(tables["rejects"]) for _, tables in results):
        raise typer.Exit(BadInput.exit_status)
