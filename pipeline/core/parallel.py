"""Threads, with a bounded number of items in work at once."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from pipeline.core.errors import UsageError
from pipeline.core.small_input import is_small

T = TypeVar("T")
R = TypeVar("R")

SLICES_A_THREAD = 8
_thread = threading.local()
"""In a thread of `in_parallel`: its `pool`."""


class _Pool(ThreadPoolExecutor):
    def __init__(self, size: int) -> None:
        super().__init__(size, initializer=lambda: setattr(_thread, "pool", self))
        self.size = size
        self.unfinished: set[Future[Any]] = set()

    def start(self, work: Callable[..., R], *args: Any) -> Future[R]:
        self.unfinished.add(future := self.submit(work, *args))
        future.add_done_callback(self.unfinished.discard)
        return future


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _threads(count: int) -> Iterator[_Pool]:
    pool = _Pool(count)
    try:
        yield pool
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        # After Ctrl-C, do not wait for a long search to end.
        pool.shutdown(wait=False, cancel_futures=True)


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise UsageError(f"expected at least 1 job, found {jobs}")
    return jobs or all_cores()


def in_parallel(work: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """`map` on threads."""
    with _threads(worker_count(threads)) as pool:
        yield from in_order(partial(pool.start, work), items, pool.size)


def in_order(start: Callable[[T], Future[R]], items: Iterable[T], workers: int) -> Iterator[R]:
    """The result for each item. Unlike `Executor.map`, it takes items only as fast as they are used up."""
    waiting: deque[Future[R]] = deque()
    for item in items:
        waiting.append(start(item))
        del item  # before the next is made
        while waiting and (waiting[0].done() or len(waiting) > 2 * workers):
            yield waiting.popleft().result()
        # An item may be a whole batch of text, so only one is held ready.
        if len(unfinished := [future for future in waiting if not future.done()]) > workers:
            wait(unfinished, return_when=FIRST_COMPLETED)
    while waiting:
        yield waiting.popleft().result()


def in_slices(work: Callable[[slice], object], count: int) -> None:
    """Call `work` on slices that together are `range(count)`, on this thread and on any idle ones of its pool.

    Batches are cut by size, but a few hard puzzles can outweigh all the others. `work` writes its own results.
    """
    # An interpreted kernel that is stopped puts its arrays back as they were, so no other thread may share them.
    threads = _thread.pool.size if hasattr(_thread, "pool") and not is_small.get() else 1
    step = max(1, count // (SLICES_A_THREAD * threads) if threads > 1 else count)
    starts = iter(range(0, count, step))

    def take_slices() -> None:
        for start in starts:
            work(slice(start, min(start + step, count)))

    helpers = []
    with suppress(RuntimeError):  # the pool is shutting down
        helpers += [_thread.pool.start(take_slices) for _ in range(min(threads, count) - 1)]
    take_slices()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


@contextmanager
def idle_threads() -> Iterator[Callable[[Callable[[], object]], None]]:
    """A function that hands a job to an idle thread of this thread's pool, or else does it. All are done on exit."""
    pool: _Pool | None = getattr(_thread, "pool", None)
    handed: list[tuple[Callable[[], object], Future[object]]] = []

    def offer(job: Callable[[], object]) -> None:
        if pool and len(pool.unfinished) < pool.size:
            with suppress(RuntimeError):  # the pool is shutting down
                handed.append((job, pool.start(job)))
                return
        job()

    yield offer
    for job, future in handed:
        # A batch may have taken the idle thread first, and to wait behind it could be to wait for ever.
        job() if future.cancel() else future.result()
