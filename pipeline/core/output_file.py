"""A single file that a user asks for, written whole or not at all."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, cast

from pipeline.core.errors import UsageError
from pipeline.core.paths import is_compressed


@contextmanager
def create(path: str | PathLike[str], overwrite: bool = False) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all, compressed if its name says so. "-" is standard output."""
    with _created(Path(path), overwrite) as file:
        if not is_compressed(os.fspath(path)):
            yield file
            return
        # No name and no time in the header, so that the same content gives the same bytes.
        with gzip.GzipFile("", "wb", 1, file, mtime=0) as packed_file:
            yield cast(IO[bytes], packed_file)


@contextmanager
def _created(path: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    if str(path) in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
        return
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file")
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        with path.open("wb") as stream:
            yield stream
        return
    taken = UsageError(f"{path} exists; pass --force to overwrite it")
    if not overwrite and os.path.lexists(path):
        raise taken
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            yield stream
        if not overwrite and path.exists():
            raise taken
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
