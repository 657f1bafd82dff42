"""`puzzlemill grade`."""

import logging
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, ConfigFlag, OverwriteFlag, TextColumnFlag, given, with_flags_of
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.paths import formats_of
from pipeline.core.registry import KINDS

log = logging.getLogger("puzzlemill")
SHOWN = 5


@with_flags_of((f"{kind.name}: ", kind.options) for kind in KINDS.values())
def grade(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of replies: parquet, JSON Lines or CSV.")],
    collection: Annotated[
        str | None, typer.Argument(metavar="[COLLECTION]", help="Needed if the rows name their puzzles.")
    ] = None,
    answer_column: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The column of replies. If it is named after a column of answers, such as roughness, "
            "the replies are compared with that column.",
        ),
    ] = "answer",
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Give accuracy by this column too. May be repeated.")
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the graded rows as .parquet, .jsonl or .csv.")
    ] = None,
    force: OverwriteFlag = False,
    kind: Annotated[str | None, typer.Option(help=f"One of {', '.join(KINDS)}. Default: by content.")] = None,
    text_column: TextColumnFlag = None,
    config: ConfigFlag = DEFAULT_CONFIG,
    **options: Any,
) -> None:
    """Grade proposed answers, such as a model's replies, and print the accuracy."""
    from pipeline.checks.matching import IDENTIFYING, read_table
    from pipeline.core.output_file import create, refuse_sources
    from pipeline.runner.grade import Replies
    from pipeline.views.grades import FORMATS, summary, write_graded

    form = formats_of(out)[1] if out else None
    if out is not None and (form not in FORMATS or ".tsv" in out.lower()):
        raise UsageError(f"{out}: expected a name that ends in .parquet, .jsonl or .csv")
    if not file.exists() or file.is_dir():
        raise UsageError(f"{file}: no such file")
    refuse_sources(out or "", [str(file)])
    table = read_table(str(file), file.read_bytes(), [answer_column, text_column or "text", *IDENTIFYING])
    replies = Replies(str(file), table, answer_column)
    with create(out, force) if out else nullcontext() as stream:
        graded = replies.graded(config, collection, kind, text_column, given(options))
        text = summary(replies, graded, by or ())
        if stream and form:
            write_graded(replies, graded, form, stream)
    print(text)
    if out:
        log.info("wrote %s to %s", counted(len(graded), "row"), out)
    if len(ungraded := graded.loc[graded["grade"].isna(), "why"]):
        for row, why in zip(ungraded.index[:SHOWN], ungraded, strict=False):
            print(printable(f"{file}: row {row + 1:,}: {why}"), file=sys.stderr)
        print(f"{counted(len(ungraded), 'row')} could not be graded and did not count", file=sys.stderr)
        raise typer.Exit(BadInput.exit_status)
