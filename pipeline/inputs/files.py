"""What a user hands over in a call: a file or some of its puzzles, a stream, a text or a DataFrame.

Nothing heavy is imported until puzzles are read, so that a move in a saved game starts at once.
"""

from __future__ import annotations

import io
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
from pipeline.core.kind import Kind
from pipeline.core.paths import source_name

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.inputs.batch import Batch
    from pipeline.inputs.pack import Pack
    from pipeline.inputs.stream import Opener
    from pipeline.inputs.text import Piece

STDIN = "-"
SPOOL_BYTES = 64 << 20


@dataclass(frozen=True)
class Input:
    """It can be read more than once, even if it is a pipe."""

    name: str
    content: Opener | pa.Table
    members: frozenset[str] | None = None
    """Only these sources in an archive."""
    chosen: tuple[tuple[str, int], ...] = ()
    """Only these puzzles, by source and position, in this order."""
    kind: Kind | None = None
    """Its kind, if that is known without a look at it."""
    text_column: str | None = None
    saved: bool = False
    """Its name is that of a saved game."""
    collections: tuple[str, ...] = ()
    """Where it was named by an id: the collections that have it."""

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
        return cls(name, partial(io.BytesIO, text.encode(errors="replace")), kind=kind)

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

    def pieces(self, kind: Kind) -> Iterator[Piece]:
        from pipeline.inputs.selection import selected

        return selected(kind, self._all_pieces(kind), self.chosen) if self.chosen else self._all_pieces(kind)

    def _all_pieces(self, kind: Kind) -> Iterator[Piece]:
        from pipeline.inputs.stream import file_pieces
        from pipeline.inputs.text import Piece

        if callable(self.content):
            yield from file_pieces(kind, self.name, self.content, self.text_column, self.members)
            return
        from pipeline.inputs.tables import table_pieces
        from pipeline.inputs.tables.frames import sliced

        try:
            yield from table_pieces(kind, self.name, sliced(self.content), self.text_column)
        except BadInput as fault:
            yield Piece(self.name, b"", fault=fault)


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


def packs(kind: Kind, inputs: Iterable[Input]) -> Iterator[Pack]:
    from pipeline.inputs.pack import packed

    return packed(kind, (piece for each in inputs for piece in each.pieces(kind)))


def batches(kind: Kind, inputs: Iterable[Input | str | PathLike[str]]) -> Iterator[Batch]:
    """The puzzles in some inputs or files. A file that cannot be read shows up in its batch's rejects."""
    from pipeline.inputs.batch import Batch
    from pipeline.inputs.pack import Results

    kept: Results[Pack] = Results()
    for pack in packs(kind, [each if isinstance(each, Input) else Input.of_file(each) for each in inputs]):
        kept.add(pack.piece(0), pack)
    return (Batch.of(kind, pack) for pack in kept)
