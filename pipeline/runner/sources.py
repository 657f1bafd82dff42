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

from pipeline.core.errors import PuzzlemillError
from pipeline.runner.folders import Bucket, Disk, Folder

FOLDER = "a folder; a glob with ** takes the files inside folders"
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
    base = raw.path(folder)
    try:
        # In order, so that every later pass over a hundred thousand sources walks through memory in order too.
        names = sorted(filter(_pattern(part).match, os.listdir(base)))
    except (FileNotFoundError, NotADirectoryError):
        return
    except PermissionError:
        raise PuzzlemillError(f"cannot read the folder {base}; the output is left as it is") from None
    if part == "**":
        yield from _walk(raw, folder, rest, deep)
        for name in names:
            if os.path.isdir(base + name) and not _leads_back(raw, folder, base + name):
                yield from _walk(raw, f"{folder}{name}/", parts, deep)
    elif rest:
        for name in names:
            yield from _walk(raw, f"{folder}{name}/", rest, deep)
    else:
        found = [_source(folder + name, base + name) for name in names]
        yield from [source for source in found if source.oddity != FOLDER] if deep else found


def _leads_back(raw: Disk, folder: str, path: str) -> bool:
    """Whether a path leads to a folder that the walk is inside of, which would never end."""
    way = Path(folder)
    return any(Path(raw.root, step).resolve().is_relative_to(Path(path).resolve()) for step in (way, *way.parents))


def _source(name: str, path: str) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        return Source(name, 0, 0, oddity="a broken link" if os.path.islink(path) else f"an error: {error.strerror}")
    if stat.S_ISREG(status.st_mode):
        return Source(name, status.st_size, _stamp(status), status.st_ctime)
    if stat.S_ISDIR(status.st_mode):
        return Source(name, 0, 1, oddity=FOLDER)
    return Source(name, 0, 2, oddity="a pipe or a device")


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _object_stamp(entry: dict[str, Any]) -> int:
    return xxhash.xxh3_64_intdigest(f"{entry['size']} {entry['ETag']}".encode())


def wait(sources: Iterable[Source]) -> None:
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
