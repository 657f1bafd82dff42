"""`Input` describes something to read, and `batches` reads it. `run`, `solve` and the views all use these.

pandas and pyarrow are imported only when puzzles are read, so that a move in a saved game starts at once.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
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
    """A file, a stream, a text or a table to read puzzles from. It can be read twice, even if it is a pipe."""

    name: str
    content: Opener | bytes | pa.Table
    """A function that opens the file, all the bytes of a small file, or a table."""
    members: frozenset[str] | None = None
    """If set, only these members of an archive are read."""
    chosen: tuple[tuple[str, int], ...] = ()
    """If not empty, only these puzzles are read, in this order. Each is (source, position)."""
    kind: Kind | None = None
    """Its kind, if that is known without reading it."""
    text_column: str | None = None
    saved: bool = False
    """Whether its name is that of a saved game."""
    collections: tuple[str, ...] = ()
    """The collections that have this puzzle, if the user gave its id."""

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
        """An input that gives only this reject."""

        def refuse() -> IO[bytes]:
            raise fault

        return cls(name, refuse)

    @property
    def source(self) -> str:
        """The name for the column `source`: the member's if only one is read, and otherwise the file's."""
        return min(self.members) if self.members and len(self.members) == 1 else source_name(self.name)

    def only(self, chosen: Iterable[tuple[str, int]]) -> Input:
        chosen = tuple(dict.fromkeys(chosen))
        return replace(self, chosen=chosen, members=frozenset(source for source, _ in chosen))


def _spooled(open_stream: Any) -> Opener:
    """Copy a stream to a temporary file when it is first opened, so that it can be read again."""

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
    """Read inputs lazily, joining small files into one batch. A file that cannot be read becomes a reject.

    Damage near the end of a file rejects all of it, so pass the results through `batch.surviving`.
    """
    from pipeline.inputs.batch import Batch

    number, weight, origin = 0, 0, None

    def group(batch: Batch) -> int | None:
        """The groupby key: batches with the same number are joined. None for a table or a large file's section."""
        nonlocal number, weight, origin
        is_split = batch.known_starts is not None
        if batch.columns is not None or (is_split and batch.size > 0):
            origin = None
            return None
        if origin != (batch.archive, is_split) or weight + len(batch.data) > kind.batch_bytes * STRETCH:
            number, weight, origin = number + 1, 0, (batch.archive, is_split)
        weight += len(batch.data) + (FILE_OVERHEAD if batch.archive else 0)
        return number

    for key, neighbours in groupby(_batches_of_one_source(kind, inputs), group):
        if key is None:
            yield from neighbours
        else:
            yield Batch.concat(neighbours)


def surviving_batches(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> list[Batch]:
    """Read all the batches into a list, without those of files that turn out to be damaged."""
    from pipeline.inputs.batch import surviving

    return surviving((batch, batch) for batch in batches(kind, inputs))


def _batches_of_one_source(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> Iterator[Batch]:
    from pipeline.inputs.selection import selected
    from pipeline.inputs.stream import file_batches

    for each in inputs:
        given = each if isinstance(each, Input) else Input.of_file(each)
        found = file_batches(kind, given.name, given.content, given.text_column, given.members)
        yield from selected(found, given.chosen) if given.chosen else found
