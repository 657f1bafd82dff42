"""Records of plain data by name, in SQLite, which is atomic and the same in every Python."""

import io
import os
import pickle
import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from pipeline.core.errors import PuzzlemillError

PICKLE_PROTOCOL = 4
WAIT_SECONDS = 30


def database_path() -> Path:
    from platformdirs import user_data_path

    home = os.environ.get("PUZZLEMILL_HOME")
    return (Path(home).expanduser() if home else user_data_path("puzzlemill")) / "kakuro.sqlite"


class Records(MutableMapping[str, Any]):
    """The table keeps the name `shelf`, which users' databases have."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def __getitem__(self, name: str) -> Any:
        for (value,) in self._execute("SELECT CAST(value AS BLOB) FROM shelf WHERE key = ?", _key(name)).fetchall():
            return _PlainUnpickler(io.BytesIO(value)).load()
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        """Without loading the record, which may be damaged."""
        return bool(self._execute("SELECT 1 FROM shelf WHERE key = ?", _key(str(name))).fetchall())

    def __setitem__(self, name: str, record: Any) -> None:
        self._execute("REPLACE INTO shelf VALUES (?, ?)", (*_key(name), pickle.dumps(record, PICKLE_PROTOCOL)))

    def __delitem__(self, name: str) -> None:
        if not self._execute("DELETE FROM shelf WHERE key = ?", _key(name)).rowcount:
            raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (key.decode() for (key,) in self._execute("SELECT key FROM shelf ORDER BY key").fetchall())

    def __len__(self) -> int:
        return self._execute("SELECT count(*) FROM shelf").fetchone()[0]


def _key(name: str) -> tuple[bytes]:
    return (name.encode(errors="surrogateescape"),)


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and a save may hold only plain data")


@contextmanager
def transaction(write: bool = False) -> Iterator[Records]:
    """All changes to the records are stored or none, and writers take turns."""
    path = database_path()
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
            yield Records(database)
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise PuzzlemillError(f"cannot use the saved games in {path}: {error}") from None
