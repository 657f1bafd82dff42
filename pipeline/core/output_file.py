"""Files that are written whole or not at all."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from pipeline.core.compression import WRITERS
from pipeline.core.errors import UsageError
from pipeline.core.paths import files_holding, formats_of

DRAFT_SUFFIX = ".draft"


@contextmanager
def atomic_write(path: str | PathLike[str]) -> Iterator[IO[bytes]]:
    """Write to a hidden file beside `path`, which replaces `path` only if the block ends without an error."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        with draft.open("xb") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def create(path: str | PathLike[str], overwrite: bool = False) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all, compressed if its name says so. "-" is standard output."""
    if os.fspath(path).endswith(os.sep):
        raise UsageError(f"{os.fspath(path)} is a folder; name a file")
    with _created(Path(path), overwrite) as file:
        compression, _ = formats_of(os.fspath(path))
        with WRITERS[compression](file) if compression else nullcontext(file) as stream:
            yield stream


def create_text(path: str | PathLike[str], overwrite: bool = False) -> AbstractContextManager[IO[bytes]]:
    """As `create`, for puzzles as text. A name under which they would not read back is refused."""
    if (form := formats_of(os.fspath(path))[1]) not in (None, "csv"):
        raise UsageError(f"{os.fspath(path)} would be read as {form}; expected a name for text, such as puzzles.txt")
    return create(path, overwrite)


def refuse_sources(path: str | PathLike[str], sources: Iterable[str]) -> None:
    """Refuse to overwrite one of the input files, even with --force."""
    if os.path.isfile(path):
        for file in {file for source in sources for file in files_holding(source)}:
            if os.path.isfile(file) and os.path.samefile(path, file):
                raise UsageError(f"{os.fspath(path)} is one of the puzzle files; write to another file")


def create_in_folder(folder: Path, names: Sequence[str], contents: Iterable[bytes], overwrite: bool = False) -> None:
    """Write a file for each name. None appears until all are made, and other files in the folder stay."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder")
    folder.mkdir(parents=True, exist_ok=True)

    def refuse_taken() -> None:
        if not overwrite and (taken := set(os.listdir(folder)).intersection(names)):
            raise _taken(folder / min(taken))

    refuse_taken()
    with TemporaryDirectory(DRAFT_SUFFIX, ".", folder) as drafts:
        for name, content in zip(names, contents, strict=True):
            Path(drafts, name).write_bytes(content)
        refuse_taken()
        for name in names:
            Path(drafts, name).replace(folder / name)


def _taken(path: Path) -> UsageError:
    return UsageError(f"{path} exists; pass --force to overwrite it")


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
    taken = _taken(path)
    if not overwrite and os.path.lexists(path):
        raise taken
    with atomic_write(path.resolve()) as stream:
        yield stream
        if not overwrite and path.exists():
            raise taken
