"""Threads, with a bounded number of items in work at once."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

from pipeline.core.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

SLICES_A_THREAD = 8
_thread = threading.local()
"""In a thread of `thread_pool`: its `pool`, and the pool's `size`."""


@cache
def all_cores() -> int:
    """The cores that this process may use, within its CPU affinity and its container's CPU quota."""
    from loky import cpu_count

    return cpu_count()


@contextmanager
def thread_pool(size: int) -> Iterator[ThreadPoolExecutor]:
    pool: ThreadPoolExecutor = ThreadPoolExecutor(size, initializer=lambda: vars(_thread).update(pool=pool, size=size))
    try:
        yield pool
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        # After Ctrl-C, do not wait here for a long search to end.
        pool.shutdown(wait=False, cancel_futures=True)


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise UsageError(f"expected at least 1 job, found {jobs}")
    return jobs or all_cores()


def in_parallel(work: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """`map` on threads."""
    with thread_pool(size := worker_count(threads)) as pool:
        yield from in_order(lambda item: pool.submit(work, item), items, lambda: size)


def in_order(start: Callable[[T], Future[R]], items: Iterable[T], workers: Callable[[], int]) -> Iterator[R]:
    """The result for each item. Unlike `Executor.map`, it takes items only as fast as the workers finish them."""
    waiting: deque[Future[R]] = deque()
    for item in items:
        waiting.append(start(item))
        del item  # before the next is made
        count = workers()
        while waiting and (waiting[0].done() or len(waiting) > 2 * count):
            yield waiting.popleft().result()
        # An item may be a whole batch of text, so only one is held ready.
        if len(unfinished := [future for future in waiting if not future.done()]) > count:
            wait(unfinished, return_when=FIRST_COMPLETED)
    while waiting:
        yield waiting.popleft().result()


def in_slices(work: Callable[[slice], object], count: int) -> None:
    """Cut `range(count)` into slices, and call `work` for each on this thread or an idle one of its pool.

    This shares out a batch in which a few hard puzzles take most of the time. `work` must write to shared arrays
    through a single kernel, because an interpreted kernel may put its arrays back as they were.
    """
    threads = getattr(_thread, "size", 1)
    step = max(1, count // (SLICES_A_THREAD * threads) if threads > 1 else count)
    starts = iter(range(0, count, step))

    def take_slices() -> None:
        for start in starts:
            work(slice(start, min(start + step, count)))

    helpers = []
    with suppress(RuntimeError):  # the pool is shutting down
        helpers += [_thread.pool.submit(take_slices) for _ in range(min(threads, count) - 1)]
    take_slices()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
