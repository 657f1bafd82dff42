"""Writing puzzles to a file."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace

from pipeline.core.errors import outside_failures, unknown
from pipeline.kakuro.formats.grid import Grid
from pipeline.kakuro.formats.writers import ALIASES, WRITERS, collection, format_named
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.sources import Puzzle, Source

log = logging.getLogger("puzzlemill")


def export(puzzles: Iterable[tuple[str, Grid]], format_name: str, path: str, overwrite: bool) -> None:
    """Write all of these puzzles (id, grid), or nothing. "-" is standard output."""
    _write(list(collection(puzzles, format_name)), path, overwrite)


def convert(source: Source, format_name: str, path: str, overwrite: bool) -> None:
    if format_name.lower() in DRAWN:
        texts = DRAWN[format_name.lower()](source)
    elif format_name.lower() in (*WRITERS, *ALIASES):
        texts = [as_text(puzzle, format_name) for puzzle in source.puzzles()]
    else:
        raise unknown("format", format_name, [*WRITERS, *DRAWN])
    # Writing over a file, perhaps the input itself, must not lose the puzzles that could not be read.
    if not texts or os.path.isfile(path):
        source.finish()
    _write(texts, path, overwrite)
    source.finish()


def as_text(puzzle: Puzzle, format_name: str) -> str:
    """With its title and metadata, but for the formats of one line, which are for other programs."""
    [text] = collection([(puzzle.id, puzzle.grid)], format_name)
    if (puzzle.title is None and not puzzle.metadata) or format_named(format_name) in ("list", "url"):
        return text
    from pipeline.inputs.headings import heading

    return heading(puzzle.title, puzzle.metadata) + text


def export_save(name: str, with_entries: bool, format_name: str, path: str, overwrite: bool) -> None:
    game = saves.load(name).game
    export([(name, game.state() if with_entries else game.grid)], format_name, path, overwrite)
    if not with_entries and game.state() != game.grid:
        log.info("This is the puzzle alone; --entries adds your digits.")


def _page(source: Source) -> list[str]:
    from pipeline.kakuro.page import page_of

    puzzles = list(source.puzzles())
    return [page_of(puzzles)] if puzzles else []


def _blank_grids(source: Source) -> list[str]:
    from pipeline.drawing.svg import panels_svg
    from pipeline.kakuro.drawing import grid_panel

    puzzles = list(source.puzzles())
    titles = [puzzle.title or f"Kakuro {number}" for number, puzzle in enumerate(puzzles, 1)]
    panels = [grid_panel(puzzle.grid) for puzzle in puzzles]
    if len(panels) == 1:
        return [panels_svg(panels, puzzles[0].title or "Kakuro")]
    captioned = [replace(panel, caption=title) for panel, title in zip(panels, titles, strict=True)]
    return [panels_svg(captioned, f"{len(panels):,} Kakuro")] if panels else []


DRAWN = {"html": _page, "svg": _blank_grids}
"""The formats that are not read back."""


def _write(texts: list[str], path: str, overwrite: bool) -> None:
    from pipeline.core.output_file import create_text

    with outside_failures(), create_text(os.path.expanduser(path), overwrite) as stream:
        stream.writelines(map(str.encode, texts))
        stream.flush()
