"""Finding the files of a collection, and reading them just as they were when they were found."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import translate
from typing import IO, Any, NamedTuple

import xxhash

from pipeline.batch.folders import Bucket, Disk, Folder
from pipeline.errors import PuzzlemillError


class Source(NamedTuple):
    name: str
    size: int
    stamp: int
    """Changes whenever the content may have. The inode's change time is in it, which no program can set back."""
    oddity: str | None = None
    """What it is, if it is not a file."""


class SourceChanged(PuzzlemillError):
    """A file is no longer the one that was planned for. The argument is its name."""


def folder_exists(raw: Folder) -> bool:
    return os.path.isdir(raw.root) if isinstance(raw, Disk) else bool(raw.fs.isdir(raw.root))


def matches(raw: Folder, glob: str) -> list[Source]:
    """The sources that `glob` finds. As in a shell, `*` passes over hidden files, and `**` spans folders."""
    if isinstance(raw, Bucket):
        found = ((raw.name(key), entry) for key, entry in raw.fs.glob(raw.path(glob), detail=True).items())
        hidden = glob.startswith(".") or "/." in glob
        return [
            Source(name, entry["size"], _object_stamp(entry))
            for name, entry in found
            if entry["type"] == "file" and not name.endswith("/") and (hidden or "/." not in f"/{name}")
        ]
    parts = glob.split("/")
    # `glob.glob` would take a folder that cannot be read for an empty one, and its rows would vanish.
    return list(_walk(raw, "", [*parts, "*"] if parts[-1] == "**" else parts, "**" in parts))


def _walk(raw: Disk, folder: str, parts: list[str], deep: bool) -> Iterator[Source]:
    part, *rest = parts
    if rest and not any(magic in part for magic in "*?["):
        yield from _walk(raw, f"{folder}{part}/", rest, deep)
        return
    try:
        with os.scandir(raw.path(folder)) as listing:
            fits = re.compile(("" if part.startswith(".") else r"(?!\.)") + translate(part)).match
            entries = [entry for entry in listing if fits(entry.name) or entry.name == part]
    except (FileNotFoundError, NotADirectoryError):
        return
    except PermissionError:
        raise PuzzlemillError(f"cannot read the folder {raw.path(folder)}; the output is left as it is") from None
    if part == "**":
        yield from _walk(raw, folder, rest, deep)
    for entry in entries:
        if part == "**":
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(raw, f"{folder}{entry.name}/", parts, deep)
        elif rest:
            yield from _walk(raw, f"{folder}{entry.name}/", rest, deep)
        elif not (deep and entry.is_dir()):
            yield _source(folder + entry.name, entry)


def _source(name: str, entry: os.DirEntry[str]) -> Source:
    try:
        status = entry.stat()
    except OSError as error:
        return Source(name, 0, 0, "a broken link" if entry.is_symlink() else f"an error: {error.strerror}")
    if stat.S_ISREG(status.st_mode):
        return Source(name, status.st_size, _stamp(status))
    if stat.S_ISDIR(status.st_mode):
        return Source(name, 0, 1, "a folder; a glob with ** takes the files inside folders")
    return Source(name, 0, 2, "a pipe or a device")


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _object_stamp(entry: dict[str, Any]) -> int:
    return xxhash.xxh3_64_intdigest(f"{entry['size']} {entry['ETag']}".encode())


def clock_tick(raw: Folder) -> float:
    """The seconds within which two writes to a file may get the same time."""
    if isinstance(raw, Bucket) or not folder_exists(raw):
        return 0
    return 2 if os.stat(raw.root).st_ctime_ns % 10**7 == 0 else 0.02


@contextmanager
def opened(raw: Folder, source: Source) -> Iterator[IO[bytes]]:
    """The file as a stream. Raises `SourceChanged` at the end if it was written to since it was found."""
    try:
        stream: Any = raw.open(source.name)
    except FileNotFoundError:
        raise SourceChanged(source.name) from None
    with stream:
        try:
            yield stream
        finally:
            if isinstance(raw, Disk):
                stamp = _stamp(os.fstat(stream.fileno()))
            else:
                stamp = _object_stamp(raw.fs.info(raw.path(source.name))) if raw.size(source.name) is not None else 0
            if stamp != source.stamp:
                raise SourceChanged(source.name)


def content(raw: Folder, source: Source) -> bytes:
    """A small file whole. On disk it takes four system calls, as there may be a hundred thousand files."""
    if isinstance(raw, Bucket):
        with opened(raw, source) as stream:
            return stream.read()
    try:
        descriptor = os.open(f"{raw.root}/{source.name}", os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        raise SourceChanged(source.name) from None
    try:
        data = os.read(descriptor, source.size + 1)
        if len(data) != source.size or _stamp(os.fstat(descriptor)) != source.stamp:
            raise SourceChanged(source.name)
        return data
    finally:
        os.close(descriptor)
