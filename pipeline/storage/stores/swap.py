"""Exchanging two folders in one step. Python has no call for it."""

import ctypes
import errno
import os
import sys
from pathlib import Path

CURRENT_FOLDER = -100  # AT_FDCWD on Linux
EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def exchange(one: Path, other: Path) -> bool:
    """Let two paths change places. False where that cannot be done, as on NFS or in a lower layer of overlayfs."""
    libc = ctypes.CDLL(None, use_errno=True) if sys.platform != "win32" else None
    if libc and hasattr(libc, "renameat2"):
        failed = libc.renameat2(CURRENT_FOLDER, bytes(one), CURRENT_FOLDER, bytes(other), EXCHANGE)
    elif libc and hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(bytes(one), bytes(other), EXCHANGE)
    else:
        return False
    if failed and (number := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV):
        raise OSError(number, os.strerror(number), str(other))
    return not failed
