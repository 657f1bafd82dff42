"""From what a user names to puzzles: a saved game, a file, or one puzzle of a file (FILE#2)."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.core.errors import BadInput, PuzzlemillError, UsageError
from pipeline.core.messages import counted, rejected
from pipeline.core.paths import is_compressed
from pipeline.kakuro.formats.grid import Grid, cells_of, grids, rows_of
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.saves import Save

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("puzzlemill")


class Source:
    """Where a file with no suffix and a saved game share a name, the game is meant; ./daily is the file."""

    def __init__(self, argument: str, advice: str = "") -> None:
        self.path = argument
        self.position = self.rejected = 0
        self.several = False
        self.save: Save | None = None
        is_file = argument == "-" or os.path.exists(argument)
        numbered = None if is_file else re.fullmatch(r"(.+)#(-?[0-9]{1,18})", argument)
        if not (is_file and (Path(argument).suffix or argument == "-")) and argument in saves.names():
            self.save = saves.load(argument)
        elif numbered and (numbered[1] == "-" or os.path.exists(numbered[1])):
            self.path, self.position = numbered[1], int(numbered[2])
            if self.position < 1:
                raise UsageError(f"{argument}: positions start at 1, so the first puzzle is {self.path}#1")
        elif not is_file:
            known = ", ".join(saves.names()) or "none"
            raise UsageError(f"{argument}: no such file or saved game. Saved games: {known}. {advice}".rstrip())

    @property
    def stem(self) -> str:
        """The name that a game of this file is saved under."""
        stem = Path(self.path[:-3] if is_compressed(self.path) else self.path).stem
        return f"{stem}-{self.position}" if self.position > 1 else stem

    def tables(self) -> Iterator["pd.DataFrame"]:
        """The table `cells`, a batch at a time. Bad puzzles are told and counted in `rejected`."""
        if self.save:
            yield cells_of(self.save.game.grid, self.save.name)
            return
        from pipeline.inputs.files import batches
        from pipeline.kakuro.reader import read
        from pipeline.kakuro.record import KIND

        for batch in batches(KIND, [self.path]):
            if self.position and len(batch) and not batch.puzzles["position"].eq(self.position).any():
                continue
            cells, rejects = map(read(batch).__getitem__, ("cells", "rejects"))
            self.several |= len(batch) > 1
            if self.position and len(batch):
                cells, rejects = (t[t["puzzle"].str.endswith(f"#{self.position}")] for t in (cells, rejects))
            for fault in rows_of(rejects, "source", "line", "message"):
                log.error("%s", rejected(*fault))
            self.rejected += len(rejects)
            yield cells
            if self.position:
                return
        if self.position:
            raise UsageError(f"{self.path} holds fewer than {counted(self.position, 'puzzle')}")

    def grids(self, with_entries: bool = False) -> Iterator[tuple[str, Grid]]:
        """The id and the grid of each puzzle."""
        if self.save:
            yield self.save.name, self.save.game.state() if with_entries else self.save.game.grid
        else:
            for cells in self.tables():
                yield from grids(cells)

    def games(self) -> Iterator[tuple[str, Game]]:
        """The saved game, or each puzzle of a file with its digits taken for a player's."""
        if self.save:
            return iter([(self.save.name, self.save.game)])
        with suppress(PuzzlemillError):
            if self.stem in saves.names():
                log.info("This is the file as it stands. For your saved game, name %r.", self.stem)
        return ((puzzle, Game.written_in(grid)) for puzzle, grid in self.grids())

    def opened(self, name: str | None = None, overwrite: bool = False) -> Save:
        """The game to work on, saved from now on."""
        if self.save and name in (None, self.save.name):
            return self.save
        if self.path == "-" and not name:
            raise UsageError("a puzzle from standard input needs --name")
        chosen, self.position = self.position, self.position or 1
        found = [grid for _, grid in self.grids()]
        self.finish()
        if self.several and not chosen:
            log.info("%s holds several puzzles; this is the first. Open another as %s#2.", self.path, self.path)
        return saves.create(name or self.stem, Game.of(found[0]), overwrite, resume=True)

    def finish(self) -> None:
        if self.rejected:
            raise BadInput(f"{counted(self.rejected, 'puzzle')} in {self.path} could not be read")
