"""`puzzlemill kakuro repair`."""

from typing import Annotated, Any

import typer

from pipeline.cli.flags import (
    DEFAULT_CONFIG,
    ConfigFlag,
    OverwriteFlag,
    PuzzlesArgument,
    TextColumnFlag,
    given,
    with_flags_of,
)
from pipeline.cli.kakuro.flags import FormatFlag, source_of
from pipeline.kakuro.options import Options


@with_flags_of([("", Options)])
def repair(
    names: PuzzlesArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, a proposal a line.")] = False,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write all the puzzles, the faulty ones mended.")
    ] = None,
    choose: Annotated[int, typer.Option(metavar="N", min=1, help="The proposal that --out takes.")] = 1,
    keep_clues: Annotated[
        bool, typer.Option("--keep-clues", help="Settle an ambiguous puzzle with givens alone.")
    ] = False,
    to: FormatFlag = "tokens",
    force: OverwriteFlag = False,
    config: ConfigFlag = DEFAULT_CONFIG,
    text_column: TextColumnFlag = None,
    **options: Any,
) -> None:
    """Propose the smallest changes that leave exactly one solution."""
    from pipeline.kakuro.repair.command import Output, repair_all

    output = None if out is None else Output(out, to, choose, force)
    repair_all(source_of(names, config, text_column), Options(**given(options)).budget, keep_clues, as_json, output)
