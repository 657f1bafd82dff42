"""Finding the files of a collection, and reading them just as they were when they were found."""

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import translate
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, NamedTuple

import xxhash

from pipeline.batch.folders import Bucket, Disk, Folder
from pipeline.errors import PuzzlemillError

MAGIC = re.compile(r"[*?[]")


class Source(NamedTuple):
    name: str
    size: int
    stamp: int
    """Changes whenever the content may have. The inode's change time is in it, which no program can set back."""
    changed: float = 0
    oddity: str | None = None
    """What it is, if it is not a file."""


class SourceChanged(PuzzlemillError):
    """A file is no longer the one that was planned for. The argument is its name."""


def folder_exists(raw: Folder) -> bool:
    return os.path.isdir(raw.root) if isinstance(raw, Disk) else bool(raw.fs.isdir(raw.root))


def matches(raw: Folder, glob: str) -> list[Source]:
    """The sources that `glob` finds. As in a shell, `*` passes over hidden files, and `**` spans folders."""
    parts = glob.split("/")
    if parts[-1] == "**":
        parts.append("*")
    if isinstance(raw, Disk):
        # `glob.glob` would take a folder that cannot be read for an empty one, and its rows would vanish.
        return list(_walk(raw, "", parts, "**" in parts))
    fixed = list(takewhile(lambda part: not MAGIC.search(part), parts[:-1]))
    depth = None if "**" in parts else len(parts) - len(fixed)
    objects = raw.fs.find(raw.path("/".join(fixed)), maxdepth=depth, detail=True)
    found = ((raw.name(key), entry) for key, entry in objects.items() if not key.endswith("/"))
    return [Source(name, entry["size"], _object_stamp(entry)) for name, entry in found if _fits(name.split("/"), parts)]


@cache
def _pattern(part: str) -> re.Pattern[str]:
    """What one step of a glob matches: its own text too, as a name may hold brackets."""
    return re.compile(rf"{re.escape(part)}\Z|" + ("" if part.startswith(".") else r"(?!\.)") + translate(part))


def _fits(steps: list[str], parts: list[str]) -> bool:
    if not steps or not parts:
        return not steps and not parts
    matched = _pattern(parts[0]).match(steps[0]) is not None
    if parts[0] == "**":
        return _fits(steps, parts[1:]) or (matched and _fits(steps[1:], parts))
    return matched and _fits(steps[1:], parts[1:])


def _walk(raw: Disk, folder: str, parts: list[str], deep: bool) -> Iterator[Source]:
    part, *rest = parts
    if rest and not MAGIC.search(part):
        yield from _walk(raw, f"{folder}{part}/", rest, deep)
        return
    try:
        with os.scandir(raw.path(folder)) as listing:
            fits = _pattern(part).match
            entries = [entry for entry in listing if fits(entry.name)]
    except (FileNotFoundError, NotADirectoryError):
        return
    except PermissionError:
        raise PuzzlemillError(f"cannot read the folder {raw.path(folder)}; the output is left as it is") from None
    if part == "**":
        yield from _walk(raw, folder, rest, deep)
    for entry in entries:
        if part == "**":
            if entry.is_dir() and not (entry.is_symlink() and _leads_back(raw, folder, entry.path)):
                yield from _walk(raw, f"{folder}{entry.name}/", parts, deep)
        elif rest:
            yield from _walk(raw, f"{folder}{entry.name}/", rest, deep)
        elif not (deep and entry.is_dir()):
            yield _source(folder + entry.name, entry)


def _leads_back(raw: Disk, folder: str, link: str) -> bool:
    """Whether a link leads to a folder that the walk is inside of, which would never end."""
    way = Path(folder)
    return any(Path(raw.root, step).resolve().is_relative_to(Path(link).resolve()) for step in (way, *way.parents))


def _source(name: str, entry: os.DirEntry[str]) -> Source:
    try:
        status = entry.stat()
    except OSError as error:
        return Source(name, 0, 0, oddity="a broken link" if entry.is_symlink() else f"an error: {error.strerror}")
    if stat.S_ISREG(status.st_mode):
        return Source(name, status.st_size, _stamp(status), status.st_ctime)
    if stat.S_ISDIR(status.st_mode):
        return Source(name, 0, 1, oddity="a folder; a glob with ** takes the files inside folders")
    return Source(name, 0, 2, oddity="a pipe or a device")


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _object_stamp(entry: dict[str, Any]) -> int:
    return xxhash.xxh3_64_intdigest(f"{entry['size']} {entry['ETag']}".encode())


def settle(sources: Iterable[Source]) -> None:
    """Wait until any further write to these files will show in their stamps: two in one tick get the same time."""
    newest = max((source.changed for source in sources), default=0)
    tick = 0.02 if newest % 1 else 2  # some file systems count whole seconds, or pairs of them
    time.sleep(min(tick, max(0, newest + tick - time.time())))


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
