"""The commands that read stored tables: `status`, `diff`, `show`, `sql`, `explain`, `report` and `export`."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline.cli.flags import (
    DEFAULT_CONFIG,
    WHEN,
    WHICH_PUZZLES,
    ConfigFlag,
    OverwriteFlag,
    RunFlag,
    TextColumnFlag,
    config_at,
    given,
    with_flags_of,
)
from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.core.registry import KINDS

log = logging.getLogger("puzzlemill")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Collections = Annotated[list[str] | None, typer.Argument(metavar="[COLLECTION]...", help="Default: all.")]
FormatFlag = Annotated[Format, typer.Option("--format", case_sensitive=False, help="json is JSON Lines.")]
LimitFlag = Annotated[
    int | None,
    typer.Option(min=0, max=10**18, metavar="N", help="At most N rows. Default: all, or a screenful on a terminal."),
]


def status(
    collections: Collections = None,
    config: ConfigFlag = DEFAULT_CONFIG,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Count puzzles by status, and say what is out of date."""
    from pipeline.views.terminal.status import print_status

    print_status(config_at(config), collections or [], as_json)


def diff(
    collection: Annotated[
        str | None, typer.Argument(metavar="[COLLECTION]", help="Default: the collections that changed most recently.")
    ] = None,
    form: FormatFlag = Format.TABLE,
    run: Annotated[str | None, typer.Option("--run", metavar="WHEN", help=f"What this run changed: {WHEN}.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Compare that run with the current tables, or with --run.")
    ] = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """List the puzzles that were added, removed or changed.

    By default, it shows the last run that changed any.
    """
    from pipeline.views.terminal.diff import print_diff

    print_diff(config_at(config, run), collection, since, form)


def show(
    collection: Annotated[str, typer.Argument(metavar="COLLECTION")],
    table: Annotated[str | None, typer.Argument(metavar="[TABLE]", help="Default: describe every table.")] = None,
    puzzle: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this puzzle. Without #N, the file's first.")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition, such as \"status <> 'solved'\".")
    ] = None,
    columns: Annotated[str, typer.Option(metavar="A,B", help="Only these columns.", show_default=False)] = "",
    limit: LimitFlag = None,
    form: FormatFlag = Format.TABLE,
    run: RunFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Describe a collection's tables, or print the rows of one."""
    from pipeline.views.terminal.show import print_table, print_tables

    if table is not None:
        names = columns.replace(",", " ").split()
        print_table(config_at(config, run), collection, table, puzzle, where, names, form, limit)
    elif puzzle or where or columns or limit is not None:
        raise UsageError(
            f"name a table to choose rows or columns from; for the list, run: puzzlemill show {collection}"
        )
    else:
        print_tables(config_at(config, run), collection, form)


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Name a table as kakuro.answers, and the log as runs.")],
    limit: LimitFlag = None,
    form: FormatFlag = Format.TABLE,
    memory: Annotated[
        int | None, typer.Option(min=100, max=10**9, metavar="MB", help="Spill to disk past this. Default: 1000.")
    ] = None,
    run: RunFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Query all the tables with DuckDB."""
    from pipeline.views.query import query_rows
    from pipeline.views.terminal.rows import print_rows

    with query_rows(config_at(config, run), query, memory) as rows:
        print_rows(rows, form, limit)


@with_flags_of((f"{kind.name}, for a file: ", kind.options) for kind in KINDS.values())
def explain(
    puzzle: Annotated[str, typer.Argument(metavar="PUZZLE", help=f"The first puzzle of {WHICH_PUZZLES}.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the drawing as SVG instead.")] = None,
    force: OverwriteFlag = False,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="The collection, if several hold it.")] = None,
    run: RunFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
    kind: Annotated[
        str | None, typer.Option(help=f"For a file: one of {', '.join(KINDS)}. Default: by content.")
    ] = None,
    text_column: TextColumnFlag = None,
    **options: Any,
) -> None:
    """Follow one puzzle through the stages, and draw it."""
    from pipeline.config import ConfigPath
    from pipeline.views.lookup import explanation_of

    if out is not None and out.suffix.lower() not in (".svg", ""):
        raise UsageError(f"{out}: the drawing is SVG; name a file that ends in .svg")
    explanation = explanation_of(puzzle, ConfigPath(config, run=run), collection, kind, given(options), text_column)
    if out is None:
        explanation.show()
    else:
        explanation.save(out, force=force)


def report(
    collections: Collections = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write; an earlier report is replaced.")] = Path(
        "report.html"
    ),
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file even if it is not a report.")] = False,
    run: RunFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Write one HTML file with counts, rejects, answers and drawings."""
    from pipeline.views.report import write_report

    write_report(config_at(config, run), collections or [], out, force)


def export(
    collection: Annotated[str, typer.Argument(metavar="COLLECTION")],
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition on answers and metadata, such as \"level = 'hard'\".")
    ] = None,
    order_by: Annotated[
        str | None, typer.Option(metavar="SQL", help='Such as "author, title DESC". Default: as in answers.')
    ] = None,
    limit: Annotated[int | None, typer.Option(min=0, max=10**18, metavar="N", help="At most N puzzles.")] = None,
    distinct: Annotated[bool, typer.Option("--distinct", help="Leave out duplicates.")] = False,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="Text, or a data set if it ends in .parquet or .jsonl.")
    ] = "-",
    force: OverwriteFlag = False,
    run: RunFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Write chosen puzzles, with their titles and metadata."""
    from pipeline import api

    count = api.export(
        collection, out, config, where=where, order_by=order_by, limit=limit, distinct=distinct, force=force, run=run
    )
    if out != "-" or not count:
        log.info("wrote %s%s", counted(count, "puzzle"), f" to {out}" * (out != "-"))
