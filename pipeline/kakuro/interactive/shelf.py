"""The `shelve.Shelf` that holds the saved games.

It is backed by an SQLite table, not by `dbm`. SQLite has transactions, and every Python build reads the same file.
"""

import io
import os
import pickle
import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import closing, contextmanager
from pathlib import Path
from shelve import Shelf
from typing import Any, NoReturn

from pipeline.core.errors import PuzzlemillError

PICKLE_PROTOCOL = 4
WAIT_SECONDS = 30


def shelf_path() -> Path:
    from platformdirs import user_data_path

    home = os.environ.get("PUZZLEMILL_HOME")
    return (Path(home).expanduser() if home else user_data_path("puzzlemill")) / "kakuro.sqlite"


class _Table(MutableMapping[bytes, bytes]):
    """The SQLite table, as the mapping that a `Shelf` wraps."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def __getitem__(self, key: bytes) -> bytes:
        for (value,) in self._execute("SELECT CAST(value AS BLOB) FROM shelf WHERE key = ?", (key,)).fetchall():
            return value
        raise KeyError(key)

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self._execute("REPLACE INTO shelf VALUES (?, ?)", (key, value))

    def __delitem__(self, key: bytes) -> None:
        if not self._execute("DELETE FROM shelf WHERE key = ?", (key,)).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return (key for (key,) in self._execute("SELECT key FROM shelf ORDER BY key").fetchall())

    def __len__(self) -> int:
        return self._execute("SELECT count(*) FROM shelf").fetchone()[0]


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and a save may hold only plain data")


class _PlainShelf(Shelf[Any]):
    """A shelf that loads only plain data, so that opening a saved game cannot run code."""

    def __init__(self, table: _Table) -> None:
        super().__init__(table, PICKLE_PROTOCOL)
        self._table = table

    def __getitem__(self, key: str) -> Any:
        return _PlainUnpickler(io.BytesIO(self._table[key.encode()])).load()


@contextmanager
def open_shelf(write: bool = False) -> Iterator[Shelf[Any]]:
    """Open the shelf for one transaction. Either all changes are stored or none is, and writers wait for each other."""
    path = shelf_path()
    if path.parent.exists() and not path.parent.is_dir():
        raise PuzzlemillError(f"{path.parent} is a file; set PUZZLEMILL_HOME to a folder for the saved games")
    try:
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PuzzlemillError(f"cannot make {path.parent} ({error.strerror}); set PUZZLEMILL_HOME") from None
    try:
        place = path if write or path.exists() else ":memory:"
        with closing(sqlite3.connect(place, timeout=WAIT_SECONDS, isolation_level=None)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS shelf (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with _PlainShelf(_Table(database)) as shelf:
                yield shelf
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise PuzzlemillError(f"cannot use the saved games in {path}: {error}") from None
