"""Progress on standard error: a bar on a terminal, a plain line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("puzzlemill")
SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield the function that counts work as done. Nothing shows unless the log's level is INFO."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    done, last_line = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %d%%", title, min(100, 100 * done // max(total, 1)))
            last_line = time.monotonic()

    yield advance
