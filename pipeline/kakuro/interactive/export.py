"""Writing puzzles to a file."""

import logging
import os
from collections.abc import Iterable

from pipeline.core.errors import outside_failures
from pipeline.kakuro.formats.grid import Grid
from pipeline.kakuro.formats.writers import collection
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.sources import Source

log = logging.getLogger("puzzlemill")


def export(puzzles: Iterable[tuple[str, Grid]], format_name: str, path: str, overwrite: bool) -> None:
    """Write all of these puzzles (id, grid), or nothing. "-" is standard output."""
    _write(list(collection(puzzles, format_name)), path, overwrite)


def convert(source: Source, format_name: str, path: str, overwrite: bool) -> None:
    texts = list(collection(source.grids(), format_name))
    # Writing over a file, perhaps the input itself, must not lose the puzzles that could not be read.
    if not texts or os.path.isfile(path):
        source.finish()
    _write(texts, path, overwrite)
    source.finish()


def export_save(name: str, with_entries: bool, format_name: str, path: str, overwrite: bool) -> None:
    game = saves.load(name).game
    export([(name, game.state() if with_entries else game.grid)], format_name, path, overwrite)
    if not with_entries and game.state() != game.grid:
        log.info("This is the puzzle alone; --entries adds your digits.")


def _write(texts: list[str], path: str, overwrite: bool) -> None:
    from pipeline.core.output_file import create

    with outside_failures(), create(os.path.expanduser(path), overwrite) as stream:
        stream.writelines(map(str.encode, texts))
        stream.flush()
