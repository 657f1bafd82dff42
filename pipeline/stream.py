"""Open files in, batches out, and a bounded number of them in work at once."""

import gzip
import os
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import IO, TypeVar, cast

from pipeline.errors import BadInput, UsageError
from pipeline.kind import Kind
from pipeline.paths import is_compressed, source_name
from pipeline.text import Piece, pieces

T = TypeVar("T")
R = TypeVar("R")
Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def unpacked(name: str, stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if is_compressed(name) else stream


def as_bad_input(error: Exception) -> BadInput:
    """The reject for an error met in reading a file. A failing disk is not the file's fault, and is raised."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, gzip.BadGzipFile | EOFError | zlib.error):
        return BadInput(f"expected a whole gzip file: {error}", "gzip")
    if isinstance(error, PermissionError | IsADirectoryError):
        return BadInput(f"cannot read the file: {error.strerror or error}", "unreadable")
    raise error


def file_pieces(kind: Kind, name: str, opener: Opener) -> Iterator[Piece]:
    """The pieces of one file. If it turns out to be bad as a whole, the last piece says so."""
    try:
        with opener() as stream:
            length = None if is_compressed(name) else stream.seek(0, os.SEEK_END)
            stream.seek(0)
            yield from pieces(kind, source_name(name), unpacked(name, stream), length)
    except (BadInput, OSError, EOFError, zlib.error) as error:
        yield Piece(source_name(name), b"", fault=as_bad_input(error))


def packed(kind: Kind, stream: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files together, up to a batch; each piece of a large file alone."""
    pack: list[Piece] = []
    size = 0
    for piece in stream:
        alone = piece.starts is not None
        if pack and (alone or size + len(piece.data) > kind.batch_bytes * 1.25):
            yield pack
            pack, size = [], 0
        if alone:
            yield [piece]
        else:
            pack.append(piece)
            size += len(piece.data)
    if pack:
        yield pack


class Results(list[R]):
    """What came of each batch, in order, less those of a large file that turned out to be bad as a whole."""

    def __init__(self) -> None:
        self._sources: list[str] = []

    def add(self, first: Piece, result: R) -> None:
        while first.spoils_file and self._sources[-1:] == [first.source]:
            self._sources.pop()
            self.pop()
        self._sources.append(first.source)
        self.append(result)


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
