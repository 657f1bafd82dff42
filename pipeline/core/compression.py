"""Compressed streams, all from the standard library; before Python 3.14, zstd comes from its official backport."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ERRORS", "READERS", "WRITERS", "zstd"]

READ_BYTES = 1 << 16


class _AllStreams(io.RawIOBase):
    """Decompresses every stream of a file, and skips the null bytes that may pad one.

    `lzma.open` and `bz2.open` take padding, or damage at the start of a later stream, for the end of the file.
    """

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor, self._decompressor = file, new_decompressor, new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._next_stream()):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._file.read(READ_BYTES)):
                raise EOFError("the file ends inside a compressed stream")
            data = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next_stream(self) -> bytes:
        """The first bytes of the next stream, or none at the end of the file."""
        packed: bytes = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (block := self._file.read(READ_BYTES)):
            packed = block.lstrip(b"\0")
        return packed


READERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": lambda file: io.BufferedReader(_AllStreams(file, bz2.BZ2Decompressor)),
    "xz": lambda file: io.BufferedReader(_AllStreams(file, lzma.LZMADecompressor)),
    "zstd": zstd.open,
}
WRITERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # No name and no time in the header, so that the same content gives the same bytes.
    "gzip": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),
    "bzip2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    "xz": lambda file: lzma.open(file, "wb", preset=1),  # noqa: SIM115
    "zstd": lambda file: zstd.open(file, "wb", options={zstd.CompressionParameter.checksum_flag: 1}),
}
ERRORS = OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError
"""What the readers raise for damaged data."""
