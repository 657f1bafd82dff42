"""Compressed files and archives, read as streams. Nothing is written to disk."""

import io
import re
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from posixpath import basename
from types import SimpleNamespace
from typing import IO, Any, cast

from pipeline.core import compression
from pipeline.core.errors import BadInput, PuzzlemillError
from pipeline.core.paths import DATA_SET_MARKERS, source_name
from pipeline.inputs.text import refuse_oversize

BUFFER_BYTES = 1 << 16
STORE_BUFFER_BYTES = 1 << 20
SMALL_BYTES = 10**9
RATIO = 1100
"""Past `SMALL_BYTES`, how many times its own size a file may unpack to. gzip and zip reach 1,032 at most."""
SUSPECT_BYTES = 16 << 20
"""A file that has expanded by more than `RATIO` at this point is measured before any more of it is solved."""
DIRECTORY_BYTES = 256 << 20
"""zipfile reads a zip's list of members at once, and holds it in up to ten times as much memory."""
DAMAGE = (
    *compression.ERRORS,
    zipfile.BadZipFile,
    tarfile.TarError,
    struct.error,
    ValueError,
    OverflowError,
    NotImplementedError,
)
UNUSUAL = re.compile(r"/[./_]")
REST = "..."
"""The name of whatever follows the damage in a tar."""


Member = tuple[str, int, Callable[[], IO[bytes]]]
"""A name, a size, and a function that opens it until the next member is asked for."""


class _Reader(io.RawIOBase):
    """Keeps its own position, since zipfile asks for it several times a member."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._position = stream, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position


class _Stored(_Reader):
    """Libraries raise `OSError` for damaged data, so a failure of the disk or the network has to look different."""

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except OSError as error:
            raise PuzzlemillError(str(error)) from error
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = self._stream.seek(offset, whence)
        return self._position


class _Decompressed(_Reader):
    """Goes only forward, counts its bytes against the limits, and after a fault stays at fault."""

    def __init__(self, method: str, packed: IO[bytes]) -> None:
        super().__init__(compression.READERS[method](packed))
        self._method, self._packed = method, packed
        self._fault: BadInput | None = None
        self._is_measured = False

    def readinto(self, buffer: Any) -> int:
        if self._fault:
            raise self._fault
        try:
            with damaged(self._method):
                count = self._stream.readinto1(memoryview(buffer)[:STORE_BUFFER_BYTES])
                self._position += count
                if not self._is_measured and self._position > max(SUSPECT_BYTES, RATIO * self._packed.tell()):
                    self._measure()
            refuse_oversize(self._position)
        except BadInput as fault:
            self._fault = fault
            raise
        return count

    def _measure(self) -> None:
        """Unpack the whole file once, keeping nothing."""
        resume, size = self._packed.tell(), 0
        self._packed.seek(0)
        with compression.READERS[self._method](self._packed) as again:
            while count := len(again.read(STORE_BUFFER_BYTES)):
                refuse_expansion(size := size + count, self._packed.tell())
        self._packed.seek(resume)
        self._is_measured = True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET or offset < self._position:
            raise BadInput("expected a file that can be read from start to end; unpack it", "archive")
        while offset > self._position and self.read(min(offset - self._position, STORE_BUFFER_BYTES)):
            pass
        return self._position


class _Rejoined(_Reader):
    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        super().__init__(rest)
        self._head = io.BytesIO(head)

    def readinto(self, buffer: Any) -> int:
        count = self._head.readinto(buffer) or self._stream.readinto(buffer)
        self._position += count
        return count


def rejoined(head: bytes, rest: IO[bytes]) -> IO[bytes]:
    """A stream as it was before its `head` was read. To seek back in a compressed one would start it over."""
    return cast(IO[bytes], io.BufferedReader(_Rejoined(head, rest)))


def buffered(stream: IO[bytes]) -> IO[bytes]:
    """A file, ready for a library to read: in few requests, and with its own failures told from damage."""
    if isinstance(stream, io.BytesIO):
        return stream
    return cast(IO[bytes], io.BufferedReader(_Stored(stream), STORE_BUFFER_BYTES))


def decompressed(method: str | None, stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_Decompressed(method, stream), BUFFER_BYTES)) if method else stream


@contextmanager
def damaged(format_name: str) -> Iterator[None]:
    """Turn a library's complaint into the reject of a damaged file."""
    try:
        yield
    except PuzzlemillError:
        raise
    except DAMAGE as error:
        raise BadInput(f"expected a whole {format_name} file: {error}", format_name) from None


def member_fault(error: Exception) -> BadInput:
    """The reject for one of `DAMAGE` that was met in reading a member."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, PuzzlemillError):
        raise error
    return BadInput(f"expected a whole member of the archive: {str(error) or 'it is cut short'}", "member")


def refuse_expansion(size: int, packed_size: int) -> None:
    if size > max(SMALL_BYTES, RATIO * packed_size):
        limit = f"{SMALL_BYTES // 10**9} GB or {RATIO:,} times its size"
        raise BadInput(f"expected a file that unpacks to at most {limit}; if it is sound, unpack it", "too_large")
    refuse_oversize(size)


def members(format_name: str, prefix: str, stream: IO[bytes], packed_size: int) -> Iterator[Member]:
    """The files of an archive in its own order, less hidden ones. A name that comes again gets ~2, ~3 and so on."""
    seen: dict[str, int] = {}
    with damaged(format_name):
        for name, size, opener in (_zip_members if format_name == "zip" else _tar_members)(stream, packed_size):
            if name is not REST and UNUSUAL.search(f"/{name}"):
                steps = [step for step in name.split("/") if step not in ("", ".", "..")]
                if any(step[0] == "." or step == "__MACOSX" for step in steps) or basename(name) in DATA_SET_MARKERS:
                    continue
                name = "/".join(steps)
            name = source_name(name)
            while count := seen.get(name):
                seen[name], name = count + 1, f"{name}~{count + 1}"
            seen[name] = 1
            yield prefix + name, size, opener
    if not seen:
        raise BadInput("expected a puzzle, found an archive with no files", "no_puzzle")


def _zip_members(stream: IO[bytes], packed_size: int) -> Iterator[Member]:
    def opened(entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise BadInput("expected a file that can be read, found an encrypted one; unpack the archive", "zip")
        # For any other method, zipfile sets no bound on the memory that one read takes.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("expected zip's usual compression, deflate; unpack the archive, or pack it again", "zip")
        return archive.open(entry)

    def read_directory(size: int = -1) -> bytes:
        if size > DIRECTORY_BYTES:
            limit = f"at most {DIRECTORY_BYTES >> 20} MB"
            raise BadInput(f"expected a zip whose list of members is {limit}; split it, or use tar", "too_large")
        return stream.read(size)

    file: Any = SimpleNamespace(read=read_directory, seek=stream.seek, tell=stream.tell, seekable=stream.seekable)
    with zipfile.ZipFile(file) as archive:
        file.read, entries = stream.read, archive.infolist()
        refuse_expansion(sum(map(attrgetter("file_size"), entries)), packed_size)  # zipfile holds each to its size
        # Each entry is let go once it is read, which makes room for what the run keeps of it.
        archive.NameToInfo.clear()
        entries.reverse()
        while entries:
            if (entry := entries.pop()).filename[-1:] != "/":
                yield entry.filename, entry.file_size, partial(opened, entry)


def _tar_members(stream: IO[bytes], packed_size: int) -> Iterator[Member]:
    size = 0
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        try:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                refuse_expansion(size := size + max(entry.size, 0), packed_size)
                if entry.isreg():
                    yield entry.name, entry.size, partial(archive.extractfile, entry)  # type: ignore[misc]
                elif not entry.isdir():
                    yield _refused(entry.name, BadInput("expected a file, found a link or a device", "not_a_file"))
        except tarfile.TarError:
            pass
    # tarfile takes a damaged header for the end, where only zeros should follow. This also reaches the checksum.
    ending = [not block.strip(b"\0") for block in iter(partial(stream.read, STORE_BUFFER_BYTES), b"")]
    if not (ending and all(ending)):
        yield _refused(REST, BadInput("expected more members or the archive's end; the rest is lost", "tar"))


def _refused(name: str, fault: BadInput) -> Member:
    def refuse() -> IO[bytes]:
        raise fault

    return name, 0, refuse
