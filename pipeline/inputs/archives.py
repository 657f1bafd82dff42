"""Compressed files and archives, read as streams. Nothing is written to disk."""

import io
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import IO, Any, cast

from pipeline.core import compression
from pipeline.core.errors import BadInput, PuzzlemillError
from pipeline.core.paths import MARKER_FILES, source_name
from pipeline.inputs.text import refuse_oversize

BUFFER_BYTES = 1 << 16
STORE_BUFFER_BYTES = 1 << 20
SMALL_BYTES = 10**9
RATIO = 1100
"""A file that unpacks to more than `SMALL_BYTES` may expand by at most this factor. gzip and zip reach 1,032."""
SUSPECT_BYTES = 16 << 20
"""If a file has expanded by more than `RATIO` after this many bytes, its full size is checked before reading on."""
DIRECTORY_BYTES = 256 << 20
"""The limit on a zip's list of members. zipfile reads it at once, into up to ten times as much memory."""
MOST_TAR_MEMBERS = 4_000_000
"""A limit is needed because tarfile keeps the header of every member in memory."""
UTF8_FLAG, UNICODE_PATH_FIELD = 0x800, 0x7075
DAMAGE = (
    *compression.ERRORS,
    zipfile.BadZipFile,
    tarfile.TarError,
    struct.error,
    ValueError,
    OverflowError,
    NotImplementedError,
)
IGNORED = re.compile(rf"/(?:\.|__MACOSX(?:/|\Z)|(?:{MARKER_FILES})\Z)")
REST = "..."
"""The member name under which the rest of a damaged tar is rejected."""


Member = tuple[str, int, Callable[[], IO[bytes]]]
"""A member's name, its size, and a function that opens it. The function works only until the next member is read."""


class _Reader(io.RawIOBase):
    """A base for streams that track their own position, since zipfile asks for it several times a member."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._position = stream, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position


class _Stored(_Reader):
    """Raises `PuzzlemillError` if the disk or the network fails. A library would report an `OSError` as damage."""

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
    """A decompressed stream that enforces the size limits. It seeks only forward, and repeats its first error."""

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
        """Check the size of the whole file by decompressing it and discarding the data."""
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
    """A stream that gives `head` and then `rest`. Seeking back instead would decompress the file again."""
    return cast(IO[bytes], io.BufferedReader(_Rejoined(head, rest)))


def buffered(stream: IO[bytes]) -> IO[bytes]:
    """Buffer a file for a library that makes many small reads. A disk failure in it raises `PuzzlemillError`."""
    if isinstance(stream, io.BytesIO):
        return stream
    return cast(IO[bytes], io.BufferedReader(_Stored(stream), STORE_BUFFER_BYTES))


def decompressed(method: str | None, stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_Decompressed(method, stream), BUFFER_BYTES)) if method else stream


@contextmanager
def damaged(format_name: str) -> Iterator[None]:
    """Raise `BadInput` in place of the exceptions that libraries raise for damaged data."""
    try:
        yield
    except PuzzlemillError:
        raise
    except DAMAGE as error:
        raise BadInput(f"expected a whole {format_name} file: {error}", format_name) from None


def member_fault(error: Exception) -> BadInput:
    """Convert an exception from reading a member to `BadInput`. A failure of the disk is raised again."""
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
    """List an archive's files in stored order, without hidden ones. A repeated name gets ~2, ~3 and so on."""
    seen: dict[str, int] = {}
    with damaged(format_name):
        for name, size, opener in (_zip_members if format_name == "zip" else _tar_members)(stream, packed_size):
            if name is not REST:
                steps = [step for step in name.split("/") if step not in ("", ".", "..")]
                name = "/".join(steps)
                if IGNORED.search(f"/{name}"):
                    continue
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

    def bounded_read(size: int = -1) -> bytes:
        if size > DIRECTORY_BYTES:
            limit = f"at most {DIRECTORY_BYTES >> 20} MB"
            raise BadInput(f"expected a zip whose list of members is {limit}; split it", "too_large")
        return stream.read(size)

    file: Any = SimpleNamespace(read=bounded_read, seek=stream.seek, tell=stream.tell, seekable=stream.seekable)
    with zipfile.ZipFile(file) as archive:
        file.read, entries = stream.read, archive.infolist()  # the limit is only for the list of members
        refuse_expansion(sum(entry.file_size for entry in entries), packed_size)  # zipfile enforces each size
        for entry in entries:
            # Some Windows programs separate folders with a backslash.
            if not (name := _zip_name(entry).replace("\\", "/")).endswith("/"):
                yield name, entry.file_size, partial(opened, entry)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """A member's name, the same in every Python version. zipfile reads the Unicode Path field only from 3.12 on."""
    name = entry.orig_filename
    if name.isascii() or entry.flag_bits & UTF8_FLAG:
        stored = name.encode()
    else:
        stored = name.encode("cp437")
        with suppress(UnicodeDecodeError):  # many programs write UTF-8 and do not set the flag
            name = stored.decode()
    extra = entry.extra
    while len(extra) >= 4:
        tag, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if tag == UNICODE_PATH_FIELD and field.startswith(struct.pack("<BL", 1, zlib.crc32(stored))):
            name = field[5:].decode(errors="replace") or name
    return name


def _tar_members(stream: IO[bytes], packed_size: int) -> Iterator[Member]:
    size = 0
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        try:
            for count, entry in enumerate(iter(archive.next, None), 1):
                if count > MOST_TAR_MEMBERS:
                    raise BadInput(f"expected a tar of at most {MOST_TAR_MEMBERS:,} members; split it", "too_large")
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
