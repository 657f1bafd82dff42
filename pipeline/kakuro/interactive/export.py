"""Writing puzzles to a file: as text, as a page to play on, or as blank grids."""

import logging
import os
from dataclasses import replace

from pipeline.core.errors import outside_failures, unknown
from pipeline.core.output_file import create_text, refuse_sources
from pipeline.kakuro.formats.grid import Grid, Puzzle
from pipeline.kakuro.formats.writers import ALIASES, WRITERS, collection, format_named
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.sources import Source

log = logging.getLogger("puzzlemill")


def convert(source: Source, format_name: str, path: str, overwrite: bool) -> None:
    path = os.path.expanduser(path)
    if draw := DRAWN.get(format_name.lower()):
        refuse_sources(path, [each.source for each in source.inputs])
        puzzles = list(source.puzzles())
        texts = [draw(puzzles)] if puzzles else []
    elif format_name.lower() in (*WRITERS, *ALIASES):
        texts = [as_text(puzzle, format_name) for puzzle in source.puzzles()]
    else:
        raise unknown("format", format_name, [*WRITERS, *DRAWN])
    # The file may be the input itself, and overwriting it would lose the puzzles that could not be read.
    if not texts or os.path.isfile(path):
        source.finish()
    _write(texts, path, overwrite)
    source.finish()


def export(name: str, grid: Grid, format_name: str, path: str, overwrite: bool) -> None:
    """Write one grid to `path`, or to standard output for "-"."""
    _write(list(collection([(name, grid)], format_name)), os.path.expanduser(path), overwrite)


def export_save(name: str, with_entries: bool, format_name: str, path: str, overwrite: bool) -> None:
    game = saves.load(name).game
    export(name, game.state() if with_entries else game.grid, format_name, path, overwrite)
    if not with_entries and game.state() != game.grid:
        log.info("This is the puzzle alone; --entries adds your digits.")


def as_text(puzzle: Puzzle, format_name: str) -> str:
    """A puzzle as text, under its title and metadata. The one-line formats, which other programs read, omit those."""
    [text] = collection([(puzzle.id, puzzle.grid)], format_name)
    if (puzzle.title is None and not puzzle.metadata) or format_named(format_name) in ("list", "url"):
        return text
    from pipeline.inputs.headings import heading

    return heading(puzzle.title, puzzle.metadata) + text


def _write(texts: list[str], path: str, overwrite: bool) -> None:
    with outside_failures(), create_text(path, overwrite) as stream:
        stream.writelines(map(str.encode, texts))
        stream.flush()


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
