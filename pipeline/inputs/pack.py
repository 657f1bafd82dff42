"""Pieces gathered into batches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from pipeline.core.kind import FILE_OVERHEAD, STRETCH, Kind
from pipeline.inputs.joining import text_buffer
from pipeline.inputs.text import Piece

if TYPE_CHECKING:
    from pipeline.inputs.tables import Rows

R = TypeVar("R")


@dataclass
class Pack:
    """The pieces of one batch. They are kept as columns, since a collection may be a million small files."""

    archive: str = ""
    text: bytes = b""
    """Their data, end to end."""
    sources: list[str] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    details: dict[int, Piece] = field(default_factory=dict)
    """By index and without data, the pieces that are anything but a whole, sound file."""
    size: int = 0
    """The bytes that they had in their files."""

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> Pack:
        pack = cls(pieces[0].archive if pieces else "", b"".join([piece.data for piece in pieces]))
        for piece in pieces:
            pack.note(piece)
        return pack

    def note(self, piece: Piece) -> None:
        """Add all of a piece but its data."""
        self.size += piece.size
        if piece.members:
            self.sources += piece.members
            self.lengths += piece.members.values()
            return
        if piece.starts is not None or piece.rows or piece.fault or piece.line > 1 or piece.position > 1:
            self.details[len(self.sources)] = piece._replace(data=b"")
        self.sources.append(piece.source)
        self.lengths.append(len(piece.data))

    @property
    def rows(self) -> Rows | None:
        """Set where its one piece is of a table."""
        return self.details[0].rows if 0 in self.details else None

    def piece(self, index: int) -> Piece:
        """One of them, without its data."""
        return self.details.get(index) or Piece(self.sources[index], b"", archive=self.archive)


def packed(kind: Kind, pieces: Iterable[Piece]) -> Iterator[Pack]:
    """Small files together, up to a batch; each piece of a large file or a table alone. Archives do not mix."""
    most = int(kind.batch_bytes * STRETCH)
    remaining = iter(pieces)
    piece = next(remaining, None)
    while piece:
        if piece.fills_batch:
            pack, piece = Pack.of([piece]), None
        else:
            pack, piece = _filled(piece, remaining, most)
        yield pack
        del pack  # before the next text is read
        piece = piece or next(remaining, None)


def _filled(first: Piece, others: Iterator[Piece], most: int) -> tuple[Pack, Piece | None]:
    """A pack of small pieces, and the piece that did not fit. Each is copied while it is in the cache."""
    pack, stream = Pack(first.archive), text_buffer(most)
    overhead = FILE_OVERHEAD if first.archive else 0
    pack.note(first)
    stream.write(first.data)
    left = None
    for piece in others:
        weight = stream.tell() + overhead * len(pack.sources) + len(piece.data)
        if weight > most or piece.archive != pack.archive or piece.fills_batch:
            left = piece
            break
        pack.note(piece)
        stream.write(piece.data)
    stream.truncate()
    pack.text = stream.getvalue()
    return pack, left


class Results(list[R]):
    """What came of each batch, in order, less those of a large file or an archive that turned out to be bad."""

    def __init__(self) -> None:
        self._origins: list[tuple[str, str]] = []

    def add(self, first: Piece, result: R) -> None:
        while first.spoils_file and self._origins and first.source in self._origins[-1]:
            self._origins.pop()
            self.pop()
        self._origins.append((first.source, first.archive))
        self.append(result)
