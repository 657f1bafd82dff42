"""`puzzlemill KIND book`."""

import logging
from collections.abc import Callable
from pathlib import Path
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
from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.messages import counted

log = logging.getLogger("puzzlemill")

PAPER_HELP = "a4, a5, letter and the like, or width x height such as 6x9in or 150x220mm."


def command(kind: Kind) -> Callable[..., None]:
    @with_flags_of([("", kind.options)])
    def book(
        names: PuzzlesArgument,
        out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the PDF.")] = Path("book.pdf"),
        title: Annotated[str | None, typer.Option(help="On the title page, and at the head of each page.")] = None,
        author: Annotated[str, typer.Option(help="On the title page.")] = "",
        paper: Annotated[str, typer.Option(metavar="SIZE", help=PAPER_HELP)] = "a4",
        gutter: Annotated[str, typer.Option(metavar="LENGTH", help="More margin at the spine, such as 8mm.")] = "0mm",
        per_page: Annotated[
            int | None, typer.Option(metavar="1..6", help="Puzzles a page. Default: as many as leave room to write in.")
        ] = None,
        keep_order: Annotated[bool, typer.Option("--keep-order", help="Do not sort the puzzles by level.")] = False,
        force: OverwriteFlag = False,
        config: ConfigFlag = DEFAULT_CONFIG,
        text_column: TextColumnFlag = None,
        **options: Any,
    ) -> None:
        """Make a PDF of puzzles to print, with the rules in front and the answers at the back."""
        from pipeline.views.book.contents import write_book
        from pipeline.views.book.design import Design

        design = Design(title, author, paper, gutter, per_page, keep_order)
        made = write_book(kind.name, names, out, design, given(options), force, config=config, text_column=text_column)
        log.info("wrote %s: %s on %s", out, counted(made.puzzles, "puzzle"), counted(made.pages, "page"))
        if made.left_out:
            raise typer.Exit(BadInput.exit_status)

    return book
