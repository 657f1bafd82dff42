"""Saved games. Each move reloads the game and stores it again, so two terminals can work on one game."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from shelve import Shelf
from typing import Any, TypeVar

from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.kakuro.formats.grid import MAX_CLUE, MAX_SIDE, Cell
from pipeline.kakuro.interactive.game import Entry, Game, Layer
from pipeline.kakuro.interactive.shelf import open_shelf

T = TypeVar("T")
log = logging.getLogger("puzzlemill")
VERSION = 2
LONGEST_NAME = 255


@dataclass
class Save:
    name: str
    game: Game
    token: str
    """A random id, which distinguishes this game from a later one with the same name."""
    changed: float

    def refreshed(self) -> Game:
        """The game with what other terminals have done to it."""
        with open_shelf() as shelf:
            self._refresh(shelf)
        return self.game

    @contextmanager
    def changing(self) -> Iterator[Game]:
        """The game as it is stored now, to be changed and stored again. A deleted game is stored anew."""
        with open_shelf(write=True) as shelf:
            self._refresh(shelf)
            yield self.game
            self.changed = time.time()
            shelf[self.name] = _record(self)

    def _refresh(self, shelf: Shelf[Any]) -> None:
        if self.name in shelf:
            stored = _loaded(shelf, self.name)
            if stored.token != self.token:
                raise PuzzlemillError(f"another puzzle has taken the name {self.name!r}; open it again")
            self.game = stored.game


def names() -> list[str]:
    with open_shelf() as shelf:
        return list(shelf)


def load(name: str) -> Save:
    with open_shelf() as shelf:
        _require(shelf, name)
        return _loaded(shelf, name)


def create(name: str, game: Game, overwrite: bool = False, resume: bool = False) -> Save:
    """Store a new game. With `resume`, a game of the same puzzle under that name is opened in its place."""
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME or name == "-":
        raise UsageError(f"expected a name of 1 to {LONGEST_NAME} printable characters, found {name!r}")
    with open_shelf(write=True) as shelf:
        if name in shelf and not overwrite:
            if resume and (stored := _loaded(shelf, name)).game.grid == game.grid:
                return stored
            other = "choose another with --name" if resume else "choose another"
            raise UsageError(f"the name {name!r} is in use; open that game by its name alone, {other}, or pass --force")
        save = Save(name, game, os.urandom(8).hex(), time.time())
        shelf[name] = _record(save)
    return save


def delete(chosen: list[str]) -> None:
    """Delete these games. If one name is unknown, none is deleted."""
    with open_shelf(write=True) as shelf:
        for name in dict.fromkeys(chosen):
            _require(shelf, name)
            del shelf[name]


def listing() -> Iterator[str]:
    """A line for each save. A game that cannot be read is listed with its error."""
    every = names()
    if not every:
        log.info("No saved games. `kakuro edit` and `kakuro play` make them.")
    width = max(map(len, every), default=0)
    for name in every:
        try:
            save = load(name)
        except PuzzlemillError as error:
            yield f"{name:<{width}}  {error}"
        else:
            size, when = "{}x{}".format(*save.game.size), time.strftime("%Y-%m-%d %H:%M", time.localtime(save.changed))
            yield f"{name:<{width}}  {size:>7}  {when}  {save.game.progress()}"


def _require(shelf: Shelf[Any], name: str) -> None:
    if not name.isprintable() or name not in shelf:  # `shelve` cannot encode every unprintable name
        raise unknown("saved game", name, shelf)


def _record(save: Save) -> dict[str, Any]:
    return {
        "version": VERSION,
        "token": save.token,
        "changed": save.changed,
        "cells": _converted(vars(save.game.cells), cache(tuple)),
        "entries": vars(save.game.entries),
        "checkpoints": save.game.checkpoints,
    }


def _loaded(shelf: Shelf[Any], name: str) -> Save:
    try:
        record = shelf[name]
        if record["version"] == 1:
            record |= {"version": 2, "checkpoints": []}
        if record["version"] != VERSION:
            raise ValueError("it was saved by a later release of puzzlemill")
        cells, entries = _converted(record["cells"], _cell), _converted(record["entries"], _entry)
        checkpoints = [{(r, c): _entry(entry) for (r, c), entry in each.items()} for each in record["checkpoints"]]
        game = Game(Layer(**cells), Layer(**entries), checkpoints)
        _check_shape(game)
        time.localtime(record["changed"])
        return Save(name, game, record["token"], float(record["changed"]))
    except Exception as error:  # a damaged pickle may raise anything
        raise PuzzlemillError(f"the saved game {name!r} cannot be read: {error}") from None


def _converted(layer: dict[str, Any], convert: Callable[[Any], T]) -> dict[str, Any]:
    steps = {
        key: [[(r, c, convert(value)) for r, c, value in step] for step in layer[key]] for key in ("done", "undone")
    }
    return {"rows": [list(map(convert, row)) for row in layer["rows"]], **steps}


@cache
def _cell(values: Any) -> Cell:
    white, digit, down, across = map(int, values)
    if not (0 <= digit <= 9 * bool(white) and 0 <= min(down, across) <= max(down, across) <= MAX_CLUE * (not white)):
        raise ValueError("a cell is damaged")
    return Cell(bool(white), digit, down, across)


@cache
def _entry(values: Any) -> Entry:
    digit, marks = values
    if digit not in range(10) or not isinstance(marks, str) or marks.strip("123456789"):
        raise ValueError("an entry is damaged")
    return int(digit), marks


def _check_shape(game: Game) -> None:
    rows, cols = game.size
    whole = 2 <= min(rows, cols) <= max(rows, cols) <= MAX_SIDE
    whole &= not any(cell.white for cell in [*game.grid[0], *(row[0] for row in game.grid)])
    for layer in game.cells, game.entries:
        whole &= [len(row) for row in layer.rows] == [cols] * rows
        steps = layer.done + layer.undone
        whole &= all(steps) and all(0 <= r < rows and 0 <= c < cols for step in steps for r, c, _ in step)
    whole &= all(0 <= r < rows and 0 <= c < cols for checkpoint in game.checkpoints for r, c in checkpoint)
    if not whole:
        raise ValueError("its grid is damaged")
