"""`puzzlemill kakuro book`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline.cli.flags import OverwriteFlag, given, with_flags_of
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.schema import SOLVED
from pipeline.kakuro.options import Options

log = logging.getLogger("puzzlemill")


@with_flags_of([("", Options)])
def book(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Puzzle files; - is standard input.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the PDF.")] = Path("book.pdf"),
    paper: Annotated[str, typer.Option(metavar="a4|letter", help="The size of a page.")] = "a4",
    per_page: Annotated[
        int | None, typer.Option(metavar="1..6", help="Puzzles a page. Default: as many as leave room to write in.")
    ] = None,
    title: Annotated[str, typer.Option(help="Printed at the head of each page.")] = "Kakuro",
    force: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Make a PDF of puzzles to print, with the answers at the back."""
    from pipeline.core.messages import counted
    from pipeline.core.output_file import create
    from pipeline.core.tables import to_frame
    from pipeline.kakuro.book import Design, entries_of, write_book
    from pipeline.runner.solve import solved
    from pipeline.views.answer_text import answer_line, reject_line

    if out.is_file() and any(Path(file).is_file() and out.samefile(file) for file in files):
        raise UsageError(f"{out} is one of the puzzle files; name another file for the book")
    design = Design(title, paper, per_page)
    with create(out, force) as stream:
        [(_, tables)] = solved(files, "kakuro", given(options), wanted={"cells", "answers", "rejects"})
        left_out = [answer_line(row) for row in tables["answers"].to_pylist() if row["status"] != SOLVED]
        left_out += map(reject_line, tables["rejects"].to_pylist())
        for line in left_out:
            log.warning("left out: %s", line)
        entries = entries_of(to_frame(tables["cells"]), to_frame(tables["answers"]))
        pages = write_book(entries, stream, design)
    log.info("wrote %s: %s on %s", out, counted(len(entries), "puzzle"), counted(pages, "page"))
    if left_out:
        raise typer.Exit(BadInput.exit_status)
