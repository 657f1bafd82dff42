"""Threads, with a bounded number of items in work at once."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from pipeline.core.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        # After Ctrl-C, do not wait for a long search to end.
        pool.shutdown(wait=False, cancel_futures=True)


def in_parallel(work: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """`map` on threads. Unlike `Executor.map`, it takes items only as fast as they are used up."""
    if threads is not None and threads < 1:
        raise UsageError(f"expected at least 1 job, found {threads}")
    threads = threads or all_cores()
    waiting: deque[Future[R]] = deque()
    with _threads(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            while waiting and (waiting[0].done() or len(waiting) > 2 * threads):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
