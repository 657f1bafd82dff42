"""Opening a game to edit or play it, on the full screen or by line commands."""

import logging
import os
import shlex
import sys

from pipeline.core.errors import UsageError
from pipeline.kakuro.formats.writers import format_named
from pipeline.kakuro.interactive import draft, saves
from pipeline.kakuro.interactive.export import export
from pipeline.kakuro.interactive.line_commands import Editing, Playing
from pipeline.kakuro.interactive.sources import Source

log = logging.getLogger("puzzlemill")


def edit(
    source: Source | str,
    *,
    size: str | None,
    name: str | None,
    mirror: bool,
    plain: bool,
    out: str | None,
    to: str | None,
    overwrite: bool,
) -> None:
    """Edit a puzzle, or where `source` is a name, a new grid of `size`."""
    # Check the output options now, so that a mistake in them does not show only after the puzzle is typed in.
    format_name = format_named(to or "tokens")
    if out and os.path.isfile(os.path.expanduser(out)) and not overwrite:
        raise UsageError(f"{out} exists; pass --force to overwrite it")
    if isinstance(source, str):
        save = saves.create(name or source, draft.blank(size or ""), overwrite)
    else:
        save = source.opened(name, overwrite and not out)  # with --out, --force applies only to that file
    if _has_screen(plain):
        from pipeline.kakuro.interactive.screens.editor import Editor

        Editor(save, mirror).run_to_end()
        log.info("Saved. Play it with: puzzlemill kakuro play %s", shlex.quote(save.name))
    else:
        Editing(save, mirror).run()
    if out or to:
        export(save.name, save.refreshed().grid, format_name, out or "-", overwrite)


def play(source: Source, *, name: str | None, plain: bool, overwrite: bool) -> None:
    save = source.opened(name, overwrite)
    if _has_screen(plain):
        from pipeline.kakuro.interactive.screens.player import Player

        Player(save).run_to_end()
        log.info("Saved, %s. Go on with: puzzlemill kakuro play %s", save.game.progress(), shlex.quote(save.name))
    else:
        Playing(save).run()


def _has_screen(plain: bool) -> bool:
    return not plain and sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
