"""Compressed streams, all from the standard library; before Python 3.14, zstd comes from its official backport."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

READERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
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
