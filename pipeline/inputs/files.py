"""Inputs, and `batches`, which reads them for `run`, `solve` and the views.

Nothing heavy is imported until puzzles are read, so that a move in a saved game starts at once.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

from pipeline.core.errors import BadInput, UsageError
from pipeline.core.kind import FILE_OVERHEAD, STRETCH, Kind
from pipeline.core.paths import source_name

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.inputs.batch import Batch
    from pipeline.inputs.stream import Opener

STDIN = "-"
SPOOL_BYTES = 64 << 20


@dataclass(frozen=True)
class Input:
    """A file, a stream, a text or a table, or some of its puzzles. It can be read twice, even if it is a pipe."""

    name: str
    content: Opener | bytes | pa.Table
    """A function that opens the file, all the bytes of a small file, or a table."""
    members: frozenset[str] | None = None
    """Only these sources in an archive."""
    chosen: tuple[tuple[str, int], ...] = ()
    """Only these puzzles, by source and position, in this order."""
    kind: Kind | None = None
    """Its kind, if that is known without reading it."""
    text_column: str | None = None
    saved: bool = False
    """Whether its name is that of a saved game."""
    collections: tuple[str, ...] = ()
    """If it was named by an id: the collections that have it."""

    @classmethod
    def of_file(cls, path: str | PathLike[str]) -> Input:
        """A named file, or "-" for standard input."""
        name = os.fspath(path)
        if name == STDIN:
            return cls.of_stream(name, sys.stdin.buffer)
        if os.path.isfile(name):
            return cls(name, partial(open, name, "rb"))
        if not os.path.exists(name):
            raise UsageError(f"{name}: no such file")
        return cls(name, _spooled(partial(open, name, "rb")))

    @classmethod
    def of_stream(cls, name: str, stream: IO[Any]) -> Input:
        return cls(name, _spooled(partial(nullcontext, stream)))

    @classmethod
    def of_text(cls, name: str, text: str, kind: Kind) -> Input:
        return cls(name, text.encode(errors="replace"), kind=kind)

    @classmethod
    def at_fault(cls, name: str, fault: BadInput) -> Input:
        def refuse() -> IO[bytes]:
            raise fault

        return cls(name, refuse)

    @property
    def source(self) -> str:
        """Its name, or that of the one member that is meant."""
        return min(self.members) if self.members and len(self.members) == 1 else source_name(self.name)

    def only(self, chosen: Iterable[tuple[str, int]]) -> Input:
        chosen = tuple(dict.fromkeys(chosen))
        return replace(self, chosen=chosen, members=frozenset(source for source, _ in chosen))


def _spooled(open_stream: Any) -> Opener:
    @cache
    def spool() -> IO[bytes]:
        copy = SpooledTemporaryFile(SPOOL_BYTES)  # noqa: SIM115 (it lives as long as its input)
        with open_stream() as stream:
            if isinstance(stream.read(0), bytes):
                shutil.copyfileobj(stream, copy)
            else:
                for text in iter(partial(stream.read, 1 << 20), ""):
                    copy.write(text.encode(errors="replace"))
        return copy

    def reopened() -> AbstractContextManager[IO[bytes]]:
        spool().seek(0)
        return nullcontext(spool())

    return reopened


def batches(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> Iterator[Batch]:
    """The batches of some inputs or files, read lazily. A file that cannot be read is among its batch's rejects.

    Damage late in a file withdraws its earlier batches, so pass the results through `batch.surviving`.
    """
    from pipeline.inputs.batch import Batch

    small: list[Batch] = []
    weight = 0

    def take_small() -> Batch:
        nonlocal small, weight
        joined, small, weight = Batch.concat(small), [], 0
        return joined

    for batch in _batches_of_one_source(kind, inputs):
        is_split = batch.known_starts is not None
        stands_alone = batch.columns is not None or (is_split and batch.size > 0)  # a table, or a large file
        if small and (
            stands_alone
            or weight + len(batch.data) > kind.batch_bytes * STRETCH
            or (batch.archive, is_split) != (small[0].archive, small[0].known_starts is not None)
        ):
            yield take_small()
        if stands_alone:
            yield batch
        else:
            small.append(batch)
            weight += len(batch.data) + (FILE_OVERHEAD if batch.archive else 0)
        del batch  # before the next text is read
    if small:
        yield take_small()


def surviving_batches(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> list[Batch]:
    """As `batches`, but all read into memory first, so that none is withdrawn later."""
    from pipeline.inputs.batch import surviving

    return surviving((batch, batch) for batch in batches(kind, inputs))


def _batches_of_one_source(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> Iterator[Batch]:
    from pipeline.inputs.selection import selected
    from pipeline.inputs.stream import file_batches

    for each in inputs:
        given = each if isinstance(each, Input) else Input.of_file(each)
        found = file_batches(kind, given.name, given.content, given.text_column, given.members)
        yield from selected(found, given.chosen) if given.chosen else found
