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

CHOOSE_HELP = "The proposal that --out takes, for one puzzle or for all others; 0 is none. Repeatable. Default: 1."


@with_flags_of([("", Options)])
def repair(
    names: PuzzlesArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, a proposal a line.")] = False,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write all the puzzles, the faulty ones repaired.")
    ] = None,
    choose: Annotated[list[str] | None, typer.Option(metavar="[PUZZLE=]N", help=CHOOSE_HELP)] = None,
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
    from pipeline.kakuro.repair.command import Output, choices_in, repair_all

    output = None if out is None else Output(out, to, choices_in(choose or []), force)
    repair_all(source_of(names, config, text_column), Options(**given(options)).budget, keep_clues, as_json, output)
