"""Building a collection's parts on a Dask cluster. Workers read the sources and write the parts themselves."""

import logging
import pickle
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import xxhash

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.paths import is_plain_text
from pipeline.inputs.pack import Pack, Results
from pipeline.inputs.text import Piece, plain
from pipeline.runner.local import build_locally
from pipeline.runner.plan import code_version
from pipeline.runner.work import Built, Task, build, group_pieces
from pipeline.storage.folders import Folder
from pipeline.storage.sources import Source, SourceChanged

log = logging.getLogger("puzzlemill")
CONNECT_SECONDS = 15
READ_BYTES = 1 << 22
OTHER_VERSION = "a worker lacks puzzlemill, or has another version of it, numpy, pandas or pyarrow than this client"


class _Step(NamedTuple):
    """One call on a worker: a group of sources, or a piece of a large one."""

    place: tuple[int, int]
    """The number of the group, and of the piece in it."""
    sources: list[Source]
    piece: Piece | None = None
    lengths: bytes = b""
    """Those of the piece's puzzles, compressed."""
    checksums: list[str] | None = None
    """Those of the client's sources, once a worker has turned out to have copies."""


class _Reply(NamedTuple):
    built: list[Built]
    next_steps: list[_Step]
    differing: str | None = None
    """A source that the worker could not tell to be the client's. It did nothing."""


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
    """The parts of each group. A large text file is first split by one worker, and then built by all."""
    from distributed import KilledWorker, as_completed

    # The scheduler unpickles whatever is submitted. So that it needs no puzzlemill, it gets bytes, and a local
    # function, which is pickled by value.
    def call(*pickled: bytes) -> Any:
        try:
            (work, task), step = map(pickle.loads, pickled)
        except (ImportError, AttributeError, TypeError):
            return None
        return work(task, step)

    def submit(step: _Step) -> None:
        future = client.submit(call, shared, pickle.dumps(step), pure=False)
        steps[future.key] = step
        waiting.add(future)

    shared = client.submit(bytes, pickle.dumps((_work, task)), pure=False)  # sent once, not with every batch
    waiting = as_completed(with_results=True, loop=client.loop)
    steps: dict[str, _Step] = {}
    built: dict[tuple[int, int], list[Built]] = {}
    for index, group in enumerate(groups):
        submit(_Step((index, 0), group))
    try:
        for future, reply in waiting:
            if isinstance(reply, CancelledError):
                raise reply
            if reply is None:
                raise PuzzlemillError(OTHER_VERSION)
            step = steps.pop(future.key)
            if reply.differing is not None:
                submit(_with_checksums(task.raw, step, reply.differing))
            for later in reply.next_steps:
                submit(later)
            if reply.built:
                if not built:
                    _check_drafts_are_shared(task, reply.built[0])
                built[step.place] = reply.built
                advance(step.piece.size if step.piece else sum(source.size for source in step.sources))
    except (KilledWorker, CancelledError) as error:
        raise PuzzlemillError(f"the cluster gave up on a batch: {error}") from None
    parts: list[list[Built]] = [[] for _ in groups]
    for place in sorted(built):
        parts[place[0]] += built[place]
    return parts


def _with_checksums(raw: Folder, step: _Step, differing: str) -> _Step:
    """A worker found other stamps: it has copies of the sources, or they have changed since they were found."""
    for source in step.sources:
        if raw.found_here(source).stamp != source.stamp:
            raise SourceChanged(source.name)
    if step.checksums:
        raise PuzzlemillError(f"a worker's copy of {differing} differs from this client's")
    return step._replace(checksums=[_checksum(raw, source) for source in step.sources])


def _check_drafts_are_shared(task: Task, built: Built) -> None:
    if built.part.key not in task.published and task.drafts.get(built.part.draft("json")) is None:
        raise PuzzlemillError(f"a worker does not share the folder {task.drafts.root} with this client")


def _work(task: Task, step: _Step) -> _Reply:
    if code_version(task.kind) != task.recipe["the code"]:
        raise PuzzlemillError(OTHER_VERSION)
    sources = [task.raw.found_here(source) for source in step.sources]
    for at, (here, there) in enumerate(zip(sources, step.sources, strict=True)):
        if here.stamp != there.stamp and not (step.checksums and _checksum(task.raw, here) == step.checksums[at]):
            if not task.raw.exists():
                raise PuzzlemillError(f"a worker cannot see {task.raw.root}; workers need the same paths as the client")
            return _Reply([], [], differing=here.name)
    first = sources[0]
    if step.piece:
        return _Reply([build(task, Pack.of([_reread(task.raw, first, step.piece, step.lengths)]))], [])
    if first.size >= task.kind.batch_bytes and is_plain_text(first.name):
        return _Reply([], _split(task, step, first))
    return _Reply(build_locally(task, [sources], lambda size: None, jobs=1)[0], [])


@lru_cache(maxsize=64)
def _checksum(raw: Folder, source: Source) -> str:
    if source.irregular:
        return source.irregular
    checksum = xxhash.xxh3_128()
    try:
        with raw.opened(source) as stream:
            while data := stream.read(READ_BYTES):
                checksum.update(data)
    except PermissionError:
        return "unreadable"
    return checksum.hexdigest()


def _split(task: Task, step: _Step, source: Source) -> list[_Step]:
    """A step for each piece of a large file."""
    steps: Results[_Step] = Results()
    for number, piece in enumerate(group_pieces(task, [source])):
        lengths = b"" if piece.starts is None else np.diff(piece.starts, prepend=0).tobytes()
        place = step.place[0], number
        steps.add(piece, step._replace(place=place, piece=piece.outline, lengths=zlib.compress(lengths)))
    return list(steps)


def _reread(raw: Folder, source: Source, piece: Piece, lengths: bytes) -> Piece:
    if piece.fault:
        return piece
    with raw.opened(source) as stream:
        stream.seek(piece.offset)
        text = stream.read(piece.size)
    return piece._replace(data=plain(text), starts=np.frombuffer(zlib.decompress(lengths), np.int64).cumsum())
