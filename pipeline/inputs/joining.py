"""Joining a batch's text, in huge pages where that is quicker."""

import ctypes
import io
import mmap
from collections.abc import Sequence

FRESH_BYTES = 32 << 20
"""glibc maps new memory for anything larger. Its page faults then take longer than the copy."""


def text_buffer(size: int) -> io.BytesIO:
    """A stream to write about `size` bytes to. Truncate it before taking its value."""
    if size < FRESH_BYTES or not hasattr(mmap, "MADV_HUGEPAGE"):
        return io.BytesIO()
    stream = io.BytesIO(bytes(size))  # CPython neither touches this memory yet nor copies it for `getvalue`
    start = ctypes.addressof(ctypes.c_char.from_buffer(stream.getbuffer())) & -mmap.PAGESIZE
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)
    return stream


def joined(parts: Sequence[bytes | memoryview]) -> bytes:
    """As `b"".join(parts)`."""
    if (size := sum(map(len, parts))) < FRESH_BYTES:
        return b"".join(parts)
    stream = text_buffer(size)
    stream.writelines(parts)
    return stream.getvalue()
