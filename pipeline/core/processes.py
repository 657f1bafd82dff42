"""Forked worker processes, for work that holds the GIL."""

import mmap
import multiprocessing
import os
import pickle
import resource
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

DESCRIPTORS_A_WORKER = 8
"""It takes three; the others are left for the run."""
STOPS = signal.SIGINT, signal.SIGTERM

_work: Callable[[Any], Any]
"""In a worker: what it does with each item."""


def most_processes() -> int:
    """How many workers this system allows. macOS has no files in memory, and some containers no semaphores."""
    limits_files = resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY
    if limits_files or not hasattr(os, "memfd_create") or not os.access("/dev/shm", os.W_OK):
        return 0
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] // DESCRIPTORS_A_WORKER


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
            _fork(pool)
            yield from in_order(start, items, count)
        except BrokenProcessPool:
            raise PuzzlemillError("a worker process was killed; if memory ran out, use fewer --jobs") from None


def _fork(pool: ProcessPoolExecutor) -> None:
    """Now, before there is an item's memory to inherit. Python would drop a Ctrl-C that came during a fork."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
    try:
        pool.submit(os.getpid)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends the pool
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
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
