"""The `puzzlemill` command: arguments in, calls out."""

import logging
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from pipeline.core.errors import Interrupted, PuzzlemillError, interruptible, outside_failures
from pipeline.core.escaping import printable_lines


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar takes over standard error while it shows.
        with suppress(OSError):
            print(printable_lines(record.getMessage()), file=sys.stderr)


def _interrupt(number: int, frame: object) -> NoReturn:
    """Stop once the batches in work have ended. A second signal ends the process at once."""
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, signal.SIG_DFL)
    Interrupted.received = Interrupted(128 + number)
    raise Interrupted.received


def _status() -> int:
    with interruptible():
        from pipeline.cli.app import app

    log = logging.getLogger("puzzlemill")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        try:
            with interruptible(), outside_failures():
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


def main() -> NoReturn:
    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = _status()
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
