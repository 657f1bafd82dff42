"""Forked worker processes, for work that holds the GIL."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pipeline.core.errors import PuzzlemillError
from pipeline.core.parallel import in_order

T = TypeVar("T")
R = TypeVar("R")

_work: Callable[[Any], Any]
"""In a worker: what it does with each item."""


def can_fork() -> bool:
    """macOS's own libraries do not survive a fork, and some containers have no semaphores for a pool."""
    return sys.platform == "linux" and os.access("/dev/shm", os.W_OK)


def in_processes(work: Callable[[T], R], items: Iterable[T], count: int) -> Iterator[R]:
    """As `in_parallel`. The workers inherit `work` and every import; items and results are pickled."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        pool.submit(os.getpid)  # forks now, before there is an item's memory to inherit
        yield from in_order(partial(pool.submit, _call), items, count)
    except BrokenProcessPool:
        raise PuzzlemillError("a worker process was killed; if memory ran out, use fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends the pool
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would wait for work for ever, and hold the run's lock."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _call(item: Any) -> Any:
    return _work(item)
