"""The puzzles that a command was given, as tables, grids or games."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from xxhash import xxh32_hexdigest

from pipeline.core.errors import BadInput, PuzzlemillError, UsageError
from pipeline.core.messages import counted, rejected
from pipeline.core.paths import is_compressed
from pipeline.inputs.files import STDIN, Input, batches, surviving_batches
from pipeline.kakuro.formats.grid import Puzzle, cells_of, grids, rows_of
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.saves import Save
from pipeline.kakuro.record import KIND

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("puzzlemill")


def saved_games() -> dict[str, Callable[[], str]]:
    """For each saved game's name, a function that returns its puzzle as text, without the player's digits."""
    return {name: partial(_saved_text, name) for name in saves.names()}


def _saved_text(name: str) -> str:
    return tokens(saves.load(name).game.grid)


class Source:
    """Reads the puzzles of some inputs. A puzzle that cannot be read is logged, and counted in `rejected`."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        self.inputs = inputs
        self.rejected = 0

    def tables(self) -> Iterator["pd.DataFrame"]:
        """The table `cells`, a batch at a time."""
        for part in self._parts():
            yield cells_of(part.game.grid, part.name) if isinstance(part, Save) else part["cells"]

    def puzzles(self, with_entries: bool = False) -> Iterator[Puzzle]:
        for part in self._parts():
            if isinstance(part, Save):
                yield Puzzle(part.name, part.game.state() if with_entries else part.game.grid, None, {})
            else:
                yield from _puzzles_in(part)

    def games(self) -> Iterator[tuple[str, Game]]:
        """Each puzzle as a game. The digits in a file count as the player's, not as givens."""
        with suppress(PuzzlemillError):
            if len(self.inputs) == 1 and not self.inputs[0].saved and (name := _stem(self.inputs[0])) in saves.names():
                log.info("This is the file as it stands. For your saved game, name %r.", name)
        for part in self._parts():
            if isinstance(part, Save):
                yield part.name, part.game
            else:
                yield from ((puzzle, Game.written_in(grid)) for puzzle, grid in grids(part["cells"]))

    def opened(self, name: str | None = None, overwrite: bool = False) -> Save:
        """Open the first puzzle as a saved game, which is created if it is new."""
        first = self.inputs[0]
        if first.saved and name in (None, first.name):
            return saves.load(first.name)
        if first.name == STDIN and not name:
            raise UsageError("a puzzle from standard input needs --name")
        if not (first.chosen or first.saved):
            batch = next(batches(KIND, [first]))
            source = batch.sources[0]
            first = first.only([(source, 1)])
            if len(batch) > 1 or len(self.inputs) > 1:
                another = f"{source}#2" if f"{source}#2" in batch.id_texts.to_pylist() else "by its file's path"
                log.info("Of several puzzles, this is the first, %s#1. Open another as %s.", source, another)
        chosen = Source([first])
        found = list(chosen.puzzles())
        chosen.finish()
        return saves.create(name or _stem(first), Game.of(found[0].grid), overwrite, resume=True)

    def finish(self) -> None:
        if self.rejected:
            where = f" in {self.inputs[0].source}" if len(self.inputs) == 1 else ""
            raise BadInput(f"{counted(self.rejected, 'puzzle')}{where} could not be read")

    def _parts(self) -> Iterator["Save | dict[str, pd.DataFrame]"]:
        """In the order of the inputs: each saved game, and the tables of each batch of the other inputs."""
        for saved, inputs in groupby(self.inputs, lambda each: each.saved):
            if saved:
                yield from (saves.load(each.name) for each in inputs)
                continue
            for batch in surviving_batches(KIND, inputs):
                tables = batch.read({"needs_clues": False})  # a grid with no clues yet is a draft
                for fault in rows_of(tables["rejects"], "source", "line", "message"):
                    log.error("%s", rejected(*fault))
                self.rejected += len(tables["rejects"])
                yield tables


def _puzzles_in(tables: "dict[str, pd.DataFrame]") -> Iterator[Puzzle]:
    titles = dict(rows_of(tables["puzzles"].dropna(subset="title"), "puzzle", "title"))
    metadata: dict[str, dict[str, str]] = {}
    for puzzle, key, value in rows_of(tables["metadata"], "puzzle", "key", "value"):
        metadata.setdefault(puzzle, {})[key] = value
    for puzzle, grid in grids(tables["cells"]):
        yield Puzzle(puzzle, grid, titles.get(puzzle), metadata.get(puzzle, {}))


def _stem(given: Input) -> str:
    """The name that a game of this input is saved under."""
    if KIND.is_one_line_puzzle(written := given.source.encode()):
        return f"link-{xxh32_hexdigest(written)[:6]}"
    path = PurePosixPath(given.source)
    stem = PurePosixPath(path.stem).stem if is_compressed(path.name) else path.stem
    position = given.chosen[0][1] if given.chosen else 1
    return f"{stem}-{position}" if position > 1 else stem
