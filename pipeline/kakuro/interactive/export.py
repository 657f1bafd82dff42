"""Writing puzzles to a file."""

import logging
import os
from collections.abc import Iterable

from pipeline.core.errors import outside_failures
from pipeline.kakuro.formats.grid import Grid
from pipeline.kakuro.formats.writers import collection, format_named
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.sources import Puzzle

log = logging.getLogger("puzzlemill")


def export(puzzles: Iterable[tuple[str, Grid]], format_name: str, path: str, overwrite: bool) -> None:
    """Write the (id, grid) pairs to `path`, or to standard output for "-". If one fails, nothing is written."""
    write_texts(list(collection(puzzles, format_name)), path, overwrite)


def as_text(puzzle: Puzzle, format_name: str) -> str:
    """A puzzle as text, under its title and metadata. The one-line formats, which other programs read, omit those."""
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


def write_texts(texts: list[str], path: str, overwrite: bool) -> None:
    from pipeline.core.output_file import create_text

    with outside_failures(), create_text(os.path.expanduser(path), overwrite) as stream:
        stream.writelines(map(str.encode, texts))
        stream.flush()
