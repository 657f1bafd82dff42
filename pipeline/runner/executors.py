"""Where batches are built: in this process, in worker processes, or on a Dask cluster."""

import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.parallel import in_order, thread_pool, worker_count

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger("puzzlemill")
BATCHES_A_PROCESS = 12
"""A process repays its start-up only if it gets about this many batches. Fewer are quicker in threads."""
CONNECT_SECONDS = 15
OTHER_VERSION = "a worker lacks puzzlemill, or has another version of it, numpy, pandas or pyarrow than this client"


class Workers(ExitStack):
    """The executors of one run. Each starts when it is first needed, and all stop when the `with` block ends."""

    def __init__(self, jobs: int | None, scheduler: str | None) -> None:
        super().__init__()
        self.jobs, self.scheduler = jobs, scheduler
        self.see_sources = True
        """False once a Dask worker has turned out to lack the client's source files."""
        self._pool: Executor | None = None
        self._processes = 0

    def map(self, function: Callable[[T], R], tasks: Iterable[T], batches: int) -> Iterator[R]:
        """The result of each task, in order. `batches` estimates the work, and decides between threads and processes.

        Results must be small. A process that dies while it writes more than a pipe holds would hang the pool.
        """
        if self.scheduler:
            yield from self._on_cluster(function, tasks)
        elif pool := self.process_pool(batches):
            try:
                yield from in_order(lambda task: pool.submit(function, task), tasks, lambda: self._processes)
            except BrokenExecutor:
                raise PuzzlemillError("a worker process was killed; if memory ran out, use fewer --jobs") from None
        else:
            with thread_pool(count := worker_count(self.jobs)) as threads:
                yield from in_order(lambda task: threads.submit(function, task), tasks, lambda: count)

    def process_pool(self, batches: int) -> Executor | None:
        """Return a process pool, or None if it is not worth starting one for this many batches.

        Call this early, so that the workers start while this process is still importing modules.
        """
        count = 0 if self.scheduler else min(worker_count(self.jobs), batches // BATCHES_A_PROCESS)
        if count > max(self._processes, 1):
            # Some containers allow no semaphores or few open files, and a daemon process may have no children.
            with suppress(OSError, NotImplementedError, AssertionError):
                self._pool, self._processes = self.enter_context(_processes(count)), count
        return self._pool if count > 1 else None

    def _on_cluster(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        import cloudpickle

        # The scheduler unpickles what is submitted. It gets bytes and a local function, so it needs no puzzlemill.
        def call(pickled: bytes) -> Any:
            try:
                work, task = pickle.loads(pickled)
            except (ImportError, AttributeError, TypeError):
                return None
            return work(task)

        def submit(task: T) -> Future[R]:
            return executor.submit(call, cloudpickle.dumps((function, task)))

        executor = self._client.get_executor(pure=False)
        from distributed import KilledWorker

        try:
            for result in in_order(submit, tasks, lambda: max(sum(self._client.nthreads().values()), 1)):
                if result is None:
                    raise PuzzlemillError(OTHER_VERSION)
                yield result
        except (KilledWorker, CancelledError) as error:
            raise PuzzlemillError(f"the cluster gave up on a batch: {error}") from None

    @cached_property
    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--scheduler needs the extra dask: install puzzlemill with [dask]") from None
        try:
            client = self.enter_context(Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
        except ValueError as error:
            expected = "expected a scheduler's address such as tcp://host:8786"
            raise UsageError(f"{expected}, found {self.scheduler}: {error}") from None
        except OSError:
            raise PuzzlemillError(f"no Dask scheduler answers at {self.scheduler}") from None
        if not client.nthreads():
            log.warning("waiting for a worker to join %s", self.scheduler)
        return client


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    """loky starts fresh interpreters and does not import the main script, so it works from any script or notebook."""
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    # Arrow's own allocator cannot reuse the memory that numpy frees, which costs each worker some 50 MB.
    allocator = {"ARROW_DEFAULT_MEMORY_POOL": os.environ.get("ARROW_DEFAULT_MEMORY_POOL", "system")}
    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=allocator)
    try:
        # Ctrl-C is for this process, which then stops the pool. Workers inherit the mask, which covers their start.
        resource_tracker.ensure_running()  # loky would start it below, and on Python 3.11 that clears the mask
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(os.getpid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown(wait=False)  # the workers exit while this process publishes


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGKILL)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a worker that loky starts in place of another inherits no mask
    sys.stdout = sys.stderr  # what a stage prints is not part of the command's result
    threading.Thread(target=end_with_parent, daemon=True).start()
    import_module("pandas")
