"""`puzzlemill export`."""

import logging
from typing import Annotated

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, ConfigFlag, OverwriteFlag, RunFlag
from pipeline.core.messages import counted

log = logging.getLogger("puzzlemill")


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
