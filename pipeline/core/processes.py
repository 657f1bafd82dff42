"""Forked worker processes, for work that holds the GIL."""

import mmap
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Any, TypeVar

from pipeline.core.errors import PuzzlemillError
from pipeline.core.parallel import in_order

T = TypeVar("T")
R = TypeVar("R")

_work: Callable[[Any], Any]
"""In a worker: what it does with each item."""


def can_fork() -> bool:
    """Not on macOS, which has no files in memory, nor in a container that has no semaphores for a pool."""
    return hasattr(os, "memfd_create") and os.access("/dev/shm", os.W_OK)


def in_processes(work: Callable[[T], R], items: Iterable[T], count: int) -> Iterator[R]:
    """As `in_parallel`. The workers inherit `work` and every import; items and results are pickled.

    An item goes through a file in memory, which takes two copies where the pool's pipe takes five.
    """

    def start(item: T) -> Future[R]:
        descriptor = unused.get()
        with open(descriptor, "wb", closefd=False) as file:
            file.seek(0)
            pickle.dump(item, file, pickle.HIGHEST_PROTOCOL)
        future = pool.submit(_call, descriptor)
        future.add_done_callback(lambda _: unused.put(descriptor))
        return future

    unused: SimpleQueue[int] = SimpleQueue()
    with ExitStack() as stack:
        for _ in range(count + 1):
            unused.put(descriptor := os.memfd_create("puzzlemill"))
            stack.callback(os.close, descriptor)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (work,))
        stack.callback(pool.shutdown, cancel_futures=True)
        try:
            pool.submit(os.getpid)  # forks now, before there is an item's memory to inherit
            yield from in_order(start, items, count)
        except BrokenProcessPool:
            raise PuzzlemillError("a worker process was killed; if memory ran out, use fewer --jobs") from None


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


def _call(descriptor: int) -> Any:
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as pickled:
        item = pickle.loads(pickled)
    return _work(item)
