"""Joining a batch's text, in huge pages where that is quicker."""

import ctypes
import io
import mmap
from collections.abc import Sequence

FRESH_BYTES = 32 << 20
"""glibc maps new memory for anything larger. Its page faults then take three times as long as the copy."""


def joined(parts: Sequence[bytes | memoryview]) -> bytes:
    """As `b"".join(parts)`."""
    size = sum(map(len, parts))
    if size < FRESH_BYTES or not hasattr(mmap, "MADV_HUGEPAGE") or (len(parts) == 1 and isinstance(parts[0], bytes)):
        return b"".join(parts)
    stream = io.BytesIO(bytes(size))  # CPython neither touches this memory yet nor copies it for `getvalue`
    start = ctypes.addressof(ctypes.c_char.from_buffer(stream.getbuffer())) & -mmap.PAGESIZE
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)
    stream.writelines(parts)
    return stream.getvalue()
