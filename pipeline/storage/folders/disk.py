"""A folder of a file system."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pipeline.core.errors import PuzzlemillError
from pipeline.core.output_file import atomic_write
from pipeline.storage.folders.base import Folder
from pipeline.storage.sources import WILDCARD, Source, SourceChanged, glob_parts, part_pattern

if TYPE_CHECKING:
    import pyarrow as pa

FOLDER = "a folder; a glob with ** takes the files inside folders"


class Disk(Folder):
    reads_at_once = 1
    is_local = True

    def path(self, name: str) -> str:
        return name if name.startswith("/") else super().path(name)

    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def files(self, folder: str) -> dict[str, Source]:
        found: dict[str, Source] = {}
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.path(folder)) as entries:
            for entry in entries:
                name = f"{folder}/{entry.name}"
                found |= self.files(name) if entry.is_dir(follow_symlinks=False) else {name: _source(name, entry.path)}
        return found

    def open(self, name: str) -> IO[bytes]:
        return open(self.path(name), "rb")

    def get(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError, NotADirectoryError), self.open(name) as stream:
            return stream.read()
        return None

    def pin(self, name: str) -> Callable[[], pa.Buffer]:
        """Map the file into memory. The mapping stays valid if the file is deleted, and needs no file descriptor."""
        import pyarrow as pa

        with pa.memory_map(self.path(name)) as file:
            mapped = file.read_buffer()
        return lambda: mapped

    def put(self, name: str, data: bytes | memoryview) -> None:
        with atomic_write(self.path(name)) as stream:
            stream.write(data)

    def append(self, name: str, data: bytes) -> None:
        with atomic_write(self.path(name)) as stream:
            stream.write((self.get(name) or b"") + data)
            stream.flush()
            os.fsync(stream.fileno())

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                os.unlink(self.path(name))

    def matches(self, glob: str) -> list[Source]:
        # `glob.glob` would take a folder that cannot be read for an empty one, and its rows would vanish.
        parts = glob_parts(glob)
        return list(self._walk("", parts, "**" in parts))

    def _walk(self, folder: str, parts: list[str], deep: bool) -> Iterator[Source]:
        part, *rest = parts
        if rest and not WILDCARD.search(part):
            yield from self._walk(f"{folder}{part}/", rest, deep)
            return
        base = self.path(folder)
        try:
            # In order, so that every later pass over a hundred thousand sources walks through memory in order too.
            names = sorted(filter(part_pattern(part, not rest).match, os.listdir(base)))
        except (FileNotFoundError, NotADirectoryError):
            return
        except PermissionError:
            raise PuzzlemillError(f"cannot read the folder {base}; the output is left as it is") from None
        if part == "**":
            yield from self._walk(folder, rest, deep)
            for name in names:
                if os.path.isdir(base + name) and not self._is_cycle(folder, base + name):
                    yield from self._walk(f"{folder}{name}/", parts, deep)
        elif rest:
            for name in names:
                yield from self._walk(f"{folder}{name}/", rest, deep)
        else:
            found = [_source(folder + name, base + name) for name in names]
            yield from [source for source in found if source.irregular != FOLDER] if deep else found

    def _is_cycle(self, folder: str, path: str) -> bool:
        """Whether a path leads to a folder that the walk is inside of, which would never end."""
        way, target = Path(folder), Path(path).resolve()
        return any(Path(self.root, step).resolve().is_relative_to(target) for step in (way, *way.parents))

    @contextmanager
    def opened(self, source: Source) -> Iterator[IO[bytes]]:
        try:
            stream = self.open(source.name)
        except FileNotFoundError:
            raise SourceChanged(source.name) from None
        with stream:
            try:
                yield stream
            except Exception:  # a change may be the cause of the error, but must not take the place of Ctrl-C
                _require_unchanged(stream.fileno(), source)
                raise
            _require_unchanged(stream.fileno(), source)

    def content(self, source: Source) -> bytes:
        """Read the file with as few system calls as possible, since there may be a hundred thousand."""
        try:
            descriptor = os.open(f"{self.root}/{source.name}", os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            raise SourceChanged(source.name) from None
        try:
            data = os.read(descriptor, source.size + 1)
            if len(data) != source.size:
                raise SourceChanged(source.name)
            _require_unchanged(descriptor, source)
            return data
        finally:
            os.close(descriptor)

    def is_readable(self, name: str) -> bool:
        return os.access(self.path(name), os.R_OK)


def flush(path: str | Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot flush a folder
            raise
    finally:
        os.close(descriptor)


def _source(name: str, path: str) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        return Source(name, 0, 0, irregular="a broken link" if os.path.islink(path) else f"an error: {error.strerror}")
    if stat.S_ISREG(status.st_mode):
        return Source(name, status.st_size, _stamp(status), status.st_ctime)
    if stat.S_ISDIR(status.st_mode):
        return Source(name, 0, 1, irregular=FOLDER)
    return Source(name, 0, 2, irregular="a pipe or a device")


def _require_unchanged(descriptor: int, source: Source) -> None:
    if _stamp(os.fstat(descriptor)) != source.stamp:
        raise SourceChanged(source.name)


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
