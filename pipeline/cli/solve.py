"""`puzzlemill solve`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from pipeline.cli.flags import (
    DEFAULT_CONFIG,
    ConfigFlag,
    FailOnFlag,
    PuzzlesArgument,
    TextColumnFlag,
    given,
    with_flags_of,
)
from pipeline.core.errors import UsageError
from pipeline.core.fail_on import EVENTS, MISMATCH, conditions, exit_status
from pipeline.core.registry import KINDS


@with_flags_of((f"{kind.name}: ", kind.options) for kind in KINDS.values())
def solve(
    puzzles: PuzzlesArgument,
    kind: Annotated[str | None, typer.Option(help=f"One of {', '.join(KINDS)}. Default: by content.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answers as JSON Lines.")] = False,
    picture: Annotated[bool, typer.Option("--picture", help="Draw each answer as text too.")] = False,
    stages: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Execute your stages too; print their tables.")
    ] = None,
    fail_on: FailOnFlag = None,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
    **options: Any,
) -> None:
    """Solve puzzles, with no config or output folder."""
    from pipeline.runner.solve import solved
    from pipeline.views.terminal.answers import print_failures, print_solved

    if as_json and picture:
        raise UsageError("--json and --picture do not go together")
    for condition in set(failing := conditions(fail_on or ())) & {MISMATCH, *EVENTS}:
        raise UsageError(f"failing on {condition} needs a collection; use puzzlemill run")
    wanted = None if picture else {"answers", "rejects"}
    with redirect_stdout(sys.stderr):  # what a user's stage prints is no part of the result
        results = solved(puzzles, kind, given(options), wanted, stages, config=config, text_column=text_column)
    for record, tables in results:
        print_solved(record, tables, as_json, picture)
    failed = [print_failures(tables, failing) for _, tables in results]
    raise typer.Exit(exit_status(any(failed), any(len(tables["rejects"]) for _, tables in results)))
