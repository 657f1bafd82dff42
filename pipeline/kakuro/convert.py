"""`kakuro convert`: puzzles in another text format, as a page to play on, or as blank grids."""

import os
from dataclasses import replace

from pipeline.core.errors import unknown
from pipeline.kakuro.formats.writers import ALIASES, WRITERS
from pipeline.kakuro.interactive.export import as_text, write_texts
from pipeline.kakuro.interactive.sources import Puzzle, Source


def convert(source: Source, format_name: str, path: str, overwrite: bool) -> None:
    if draw := DRAWN.get(format_name.lower()):
        puzzles = list(source.puzzles())
        texts = [draw(puzzles)] if puzzles else []
    elif format_name.lower() in (*WRITERS, *ALIASES):
        texts = [as_text(puzzle, format_name) for puzzle in source.puzzles()]
    else:
        raise unknown("format", format_name, [*WRITERS, *DRAWN])
    # The file may be the input itself, and overwriting it would lose the puzzles that could not be read.
    if not texts or os.path.isfile(path):
        source.finish()
    write_texts(texts, path, overwrite)
    source.finish()


def _page(puzzles: list[Puzzle]) -> str:
    from pipeline.kakuro.page import page_of

    return page_of(puzzles)


def _blank_grids(puzzles: list[Puzzle]) -> str:
    from pipeline.drawing.svg import panels_svg
    from pipeline.kakuro.drawing import grid_panel

    if len(puzzles) == 1:
        return panels_svg([grid_panel(puzzles[0].grid)], puzzles[0].title or "Kakuro")
    panels = [
        replace(grid_panel(puzzle.grid), caption=puzzle.title or f"Kakuro {number}")
        for number, puzzle in enumerate(puzzles, 1)
    ]
    return panels_svg(panels, f"{len(panels):,} Kakuro")


DRAWN = {"html": _page, "svg": _blank_grids}
"""The formats that puzzlemill writes but cannot read."""
