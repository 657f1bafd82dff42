"""Building a collection's parts on a Dask cluster. Only names, offsets and receipts pass through the client."""

import logging
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.paths import is_compressed
from pipeline.inputs.stream import Results
from pipeline.inputs.text import Piece, plain
from pipeline.runner.plan import code_version
from pipeline.runner.sources import Source, SourceChanged, folder_exists, opened
from pipeline.runner.threads import build_in_threads
from pipeline.runner.work import Built, Task, build, group_pieces

log = logging.getLogger("puzzlemill")
CONNECT_SECONDS = 15


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs the extra dask: install puzzlemill with [dask]") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"expected a scheduler's address such as tcp://host:8786, found {address}: {error}") from None
    except OSError:
        raise PuzzlemillError(f"no Dask scheduler answers at {address}") from None
    with client:
        if not client.nthreads():
            log.warning("waiting for a worker to join %s", address)
        yield client


def build_on_cluster(
    client: Any, task: Task, groups: list[list[Source]], advance: Callable[[int], None]
) -> list[list[Built]]:
    """The parts of each group. A large file is first surveyed by one worker, and then built by all."""
    from distributed import KilledWorker, as_completed

    shared = client.submit(replace, task, pure=False)  # sent once, not with every batch
    slots: list[list[Any]] = [[] for _ in groups]
    sizes: dict[str, int] = {}
    surveys: dict[str, int] = {}
    waiting = as_completed(with_results=True, loop=client.loop)
    for index, group in enumerate(groups):
        # A gzip stream cannot be entered in the middle.
        large = group[0].size >= task.kind.batch_bytes and not is_compressed(group[0].name)
        future = client.submit(_survey if large else _build_group, shared, _Whole(group), pure=False)
        if large:
            surveys[future.key] = index
        else:
            slots[index], sizes[future.key] = [future.key], sum(source.size for source in group)
        waiting.add(future)

    built: dict[str, list[Built]] = {}
    try:
        for future, result in waiting:
            if isinstance(result, CancelledError):
                raise result
            if future.key not in surveys:
                built[future.key] = result
                advance(sizes[future.key])
                continue
            index = surveys[future.key]
            for piece, lengths in result:
                later = client.submit(_build_piece, shared, _Whole((groups[index][0], piece, lengths)), pure=False)
                slots[index].append(later.key)
                sizes[later.key] = piece.size
                waiting.add(later)
    except (KilledWorker, CancelledError) as error:
        raise PuzzlemillError(f"the cluster gave up on a batch: {error}") from None
    return [[part for key in keys for part in built[key]] for keys in slots]


class _Whole:
    """Keeps Dask from searching every item of a list for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _check_worker(task: Task) -> None:
    if code_version(task.kind) != task.recipe["the code"]:
        raise PuzzlemillError("a worker runs another version of puzzlemill, numpy, pandas or pyarrow than this client")
    if not folder_exists(task.raw):
        raise PuzzlemillError(f"a worker cannot see {task.raw.root}; workers need the same paths as the client")


def _build_group(task: Task, group: _Whole) -> list[Built]:
    _check_worker(task)
    return build_in_threads(task, [group.value], lambda size: None, threads=1)[0]


def _survey(task: Task, group: _Whole) -> list[tuple[Piece, bytes]]:
    """Where the pieces of a large file lie, each with the packed lengths of its puzzles."""
    _check_worker(task)
    outlines: Results[tuple[Piece, bytes]] = Results()
    for piece in group_pieces(task, group.value):
        lengths = b"" if piece.starts is None else np.diff(piece.starts, prepend=0).tobytes()
        outlines.add(piece, (piece.outline, zlib.compress(lengths)))
    return list(outlines)


def _build_piece(task: Task, place: _Whole) -> list[Built]:
    _check_worker(task)
    source, piece, lengths = place.value
    if not piece.fault:
        with opened(task.raw, source) as stream:
            stream.seek(piece.offset)
            raw = stream.read(piece.size)
        if len(raw) != piece.size:
            raise SourceChanged(source.name)
        piece = piece._replace(data=plain(raw), starts=np.frombuffer(zlib.decompress(lengths), np.int64).cumsum())
    return [build(task, [piece])]
