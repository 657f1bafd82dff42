"""Single puzzles cut out of their sources, so that no other is solved."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from pipeline.core.errors import UsageError
from pipeline.core.kind import Kind
from pipeline.inputs.text import Piece, Text, lines_before


def selected(kind: Kind, pieces: Iterable[Piece], chosen: Sequence[tuple[str, int]]) -> Iterator[Piece]:
    """The puzzles `chosen` by source and position, in that order. A source that is bad as a whole gives its reject."""
    wanted: dict[str, list[int]] = {}
    for source, position in chosen:
        wanted.setdefault(source, []).append(position)
    found: dict[tuple[str, int], Piece] = {}
    counts: dict[str, int] = {}
    spoiled: dict[str, Piece] = {}
    for piece in pieces:  # to the end, as a late fault can make all of a file one reject
        if piece.spoils_file:
            spoiled[piece.source] = piece
            if piece.source not in wanted:
                yield piece
                return
        elif piece.source in wanted:
            piece = _with_starts(kind, piece)
            counts[piece.source] = piece.position + _count(piece) - 1
            if held := [at for at in wanted[piece.source] if piece.position <= at <= counts[piece.source]]:
                found |= {(piece.source, at): cut for at, cut in zip(held, _cuts(piece, held), strict=True)}
    for source, position in chosen:
        if source not in spoiled and (source, position) not in found:
            raise UsageError(f"{source} has no puzzle {position}: it has {counts.get(source, 0):,}")
    yield from spoiled.values()
    for source, neighbours in groupby((pair for pair in chosen if pair[0] not in spoiled), lambda pair: pair[0]):
        cuts = [found[source, position] for _, position in neighbours]
        if rows := [cut.rows for cut in cuts if cut.rows]:
            cuts = [cuts[0]._replace(data=b"".join(cut.data for cut in cuts), rows=rows[0].joined(rows[1:]))]
        yield from cuts


def _with_starts(kind: Kind, piece: Piece) -> Piece:
    if piece.fault or piece.rows or piece.starts is not None:
        return piece
    return piece._replace(starts=kind.split(Text(piece.data, np.array([0, len(piece.data)]))))


def _count(piece: Piece) -> int:
    """A piece with no puzzle is one reject, which has a position too."""
    return len(piece.rows.numbers) if piece.rows else max(1, 0 if piece.starts is None else len(piece.starts))


def _cuts(piece: Piece, positions: list[int]) -> Iterator[Piece]:
    indexes = [position - piece.position for position in positions]
    if rows := piece.rows:
        for position, i in zip(positions, indexes, strict=True):
            data = piece.data[rows.bounds[i] : rows.bounds[i + 1]]
            yield piece._replace(data=data, position=position, rows=rows.only(i))
    elif piece.starts is None or not len(piece.starts):
        yield piece
    else:
        bounds = np.r_[0, piece.starts[1:], len(piece.data)]
        lines = piece.line + lines_before(piece.data, bounds[indexes])
        for position, i, line in zip(positions, indexes, lines.tolist(), strict=True):
            data, starts = piece.data[bounds[i] : bounds[i + 1]], piece.starts[i : i + 1] - bounds[i]
            yield Piece(piece.source, data, line, position, starts)
