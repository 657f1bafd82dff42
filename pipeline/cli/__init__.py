"""The `puzzlemill` command: arguments in, calls out."""

import ctypes
import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from pipeline.core.errors import PuzzlemillError, outside_failures
from pipeline.core.escaping import printable_lines

YOUNG_OBJECTS = 1_000_000
SWITCH_SECONDS = 0.0002
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar takes over standard error while it shows.
        with suppress(OSError):
            print(printable_lines(record.getMessage()), file=sys.stderr)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise SystemExit(128 + number)


def _status() -> int:
    from pipeline.cli.app import app

    log = logging.getLogger("puzzlemill")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        try:
            with outside_failures():
                app(prog_name="puzzlemill")
        finally:
            with outside_failures():
                sys.stdout.flush()
    except SystemExit as done:
        return done.code if isinstance(done.code, int) else 0
    except BrokenPipeError:
        pass
    except PuzzlemillError as error:
        log.error("puzzlemill: %s", error)
        return error.exit_status
    except MemoryError:
        log.error("puzzlemill: out of memory")
        return 1
    return 0


def _keep_freed_memory() -> None:
    """Each batch needs the memory that the last one freed. glibc would give it back, and fault every page in again."""
    with suppress(AttributeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 256 << 20)
        mallopt(M_ARENA_MAX, 1)


def main() -> NoReturn:
    # Collecting garbage during the imports, and taking the interpreter apart at the end, weigh on a
    # short command. Neither gains anything: every file is closed by the time `_status` returns.
    gc.set_threshold(YOUNG_OBJECTS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool holds on to more memory
    _keep_freed_memory()
    sys.setswitchinterval(SWITCH_SECONDS)  # pandas gives the GIL up often, and would wait long to get it back
    signal.signal(signal.SIGTERM, _interrupt)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os._exit(_status())
