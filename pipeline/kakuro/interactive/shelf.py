"""A `shelve.Shelf` of plain data only, on SQLite, which is atomic and the same in every Python."""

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


class _Rows(MutableMapping[bytes, bytes]):
    def __init__(self, database: sqlite3.Connection) -> None:
        self.run = database.execute

    def __getitem__(self, key: bytes) -> bytes:
        for (value,) in self.run("SELECT CAST(value AS BLOB) FROM shelf WHERE key = ?", (key,)).fetchall():
            return value
        raise KeyError(key)

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self.run("REPLACE INTO shelf VALUES (?, ?)", (key, value))

    def __delitem__(self, key: bytes) -> None:
        if not self.run("DELETE FROM shelf WHERE key = ?", (key,)).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return (key for (key,) in self.run("SELECT key FROM shelf ORDER BY key").fetchall())

    def __len__(self) -> int:
        return self.run("SELECT count(*) FROM shelf").fetchone()[0]


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and a save may hold only plain data")


class _PlainShelf(Shelf[Any]):
    dict: _Rows

    def __getitem__(self, key: str) -> Any:
        return _PlainUnpickler(io.BytesIO(self.dict[key.encode()])).load()


@contextmanager
def open_shelf(write: bool = False) -> Iterator[Shelf[Any]]:
    """The shelf for one transaction: all of it is stored or none, and writers take turns."""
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
            with _PlainShelf(_Rows(database), PICKLE_PROTOCOL) as shelf:
                yield shelf
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise PuzzlemillError(f"cannot use the saved games in {path}: {error}") from None
