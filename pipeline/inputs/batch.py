"""A batch: the text of many puzzles, and who each of them is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.schema import REJECTS
from pipeline.core.small_input import working_on
from pipeline.core.tables import TEXT
from pipeline.inputs.columns import with_columns
from pipeline.inputs.pack import Pack
from pipeline.inputs.tables import Rows
from pipeline.inputs.text import RECOGNITION_BYTES, Bytes, Offsets, Piece, Text, lines_before

EXCERPT_BYTES = 100  # on each side of a fault
LineCounter = Callable[[bytes, Offsets], Offsets]
"""As `lines_before`, for a reader that knows a quicker way."""


class Fault(NamedTuple):
    """Why a puzzle is rejected, and where in its batch's text."""

    offset: int
    code: str
    message: str


@dataclass(frozen=True)
class Batch:
    """Puzzle i is data[starts[i] : ends[i]]. A reader speaks of puzzles by that index and of places by offset."""

    starts: Offsets
    ends: Offsets
    pack: Pack
    bounds: Offsets
    """Text i is data[bounds[i] : bounds[i + 1]]. A text is a piece, or a cell where the one piece is of a table."""
    kind: Kind

    @classmethod
    def of(cls, kind: Kind, pieces: Pack | Sequence[Piece]) -> Batch:
        pack = pieces if isinstance(pieces, Pack) else Pack.of(pieces)
        data, rows = pack.text, pack.rows
        bounds = np.cumsum([0, *pack.lengths]) if rows is None else rows.bounds
        with working_on(len(data)):
            starts = _starts(kind, pack, bounds)
        if rows is not None and (counts := np.diff(np.searchsorted(starts, bounds))).max() > 1:
            return cls.of(kind, [_without_crowded_rows(pack.piece(0)._replace(data=data), rows, counts)])
        text_ends = bounds[np.searchsorted(bounds, starts, "right")]
        return cls(starts, np.minimum(np.append(starts[1:], len(data)), text_ends), pack, bounds, kind)

    @classmethod
    def of_text(cls, kind: Kind, text: bytes, source: str = "") -> Batch:
        return cls.of(kind, [Piece(source, text)])

    @property
    def sources(self) -> list[str]:
        return self.pack.sources

    def read(self) -> dict[str, Any]:
        """The tables that the stages start from, with a table's other columns in `title` and `metadata`.

        It can be called once: the text is let go, since the stages need the room.
        """
        with working_on(len(self.data)):
            tables = self.kind.read(self)
        self.pack.text = b""
        if self.pack.rows is None or not self.pack.rows.columns.num_columns:
            return tables
        return tables | with_columns(tables["puzzles"], tables["metadata"], self.pack.rows.columns.take(self._text_of))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def data(self) -> bytes:
        return self.pack.text

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    def identity(self, index: Offsets) -> dict[str, Any]:
        """The columns puzzle, source and position of the puzzles `index`."""
        source, position = self._places
        return {"puzzle": self.ids(index), "source": pd.array(source.take(index), TEXT), "position": position[index]}

    def ids(self, index: ArrayLike) -> Any:
        """The `puzzle` column of a table whose rows belong to the puzzles `index`: a categorical with these codes.

        For a kind that is `numbered`, the codes alone.
        """
        if self.kind.numbered:
            return np.asarray(index, np.min_scalar_type(-len(self)))
        return pd.Categorical.from_codes(np.asarray(index), dtype=self.id_type, validate=False)

    @cached_property
    def id_texts(self) -> pa.Array:
        source, position = self._places
        return pc.binary_join_element_wise(source, pa.array(position).cast(pa.string()), "#")

    @cached_property
    def id_type(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(pd.array(self.id_texts, TEXT)))

    @cached_property
    def _places(self) -> tuple[pa.Array, NDArray[np.int32]]:
        """Each puzzle's source, and its position there."""
        position = self._of_texts("position")[self._text_of]
        position += np.arange(len(self)) - np.searchsorted(self.starts, self.bounds)[self._text_of]
        sources = pa.array(self.pack.sources, pa.string())
        text_of = self._text_of if self.pack.rows is None else np.zeros_like(self._text_of)
        return sources.take(text_of), position.astype(np.int32)

    def lines(self, index: Offsets, offsets: Offsets, count: LineCounter = lines_before) -> Offsets:
        """The line numbers, in their files, of an offset into each of the puzzles `index`. In a table, the rows."""
        text = self._text_of[index]
        if self.pack.rows is not None or (offsets == self.bounds[text]).all():
            return self._of_texts("line")[text]
        lines, above = np.split(count(self.data, np.append(offsets, self.bounds[text])), 2)
        return lines - above + self._of_texts("line")[text]

    def rejects(self, faults: Mapping[int, Fault]) -> pd.DataFrame:
        """The table `rejects`: the puzzles with these indexes and faults, and the files that hold no puzzle."""
        rows = self._empty_texts()
        if faults:
            index = np.fromiter(faults, np.int64)
            index = index[~self._repeats_in_other_text(index)]
            kept, who = [faults[i] for i in index.tolist()], self.identity(index)
            lines = self.lines(index, np.array([fault.offset for fault in kept], np.int64))
            places = zip(who["source"], who["position"].tolist(), lines.tolist(), strict=True)
            rows += [
                (*place, code, message, *self._excerpt(int(offset)))
                for place, (offset, code, message) in zip(places, kept, strict=True)
            ]
        rows.sort(key=lambda row: row[:2])
        return _reject_table(rows) if rows else _no_rejects().copy(deep=False)

    @cached_property
    def _text_of(self) -> Offsets:
        return np.searchsorted(self.bounds, self.starts, "right") - 1

    def _text(self, i: int) -> bytes:
        return self.data[self.bounds[i] : self.bounds[i + 1]]

    def _of_texts(self, field: str) -> Offsets:
        """The first line or position of each text."""
        if self.pack.rows:
            return self.pack.rows.numbers
        firsts = np.ones(len(self.pack.sources), np.int64)
        firsts[list(self.pack.details)] = [getattr(piece, field) for piece in self.pack.details.values()]
        return firsts

    def _repeats_in_other_text(self, bad: Offsets) -> NDArray[np.bool_]:
        """Which of the puzzles `bad` follow the first of a file in which nothing looks like this kind of puzzle."""
        texts = self._text_of[bad]
        counts = np.bincount(self._text_of)
        all_bad = np.flatnonzero((counts > 1) & (np.bincount(texts, minlength=len(counts)) == counts)).tolist()
        whole = [(i, self._text(i)) for i in all_bad if self.pack.piece(i).starts is None]
        other = [i for i, data in whole if not self.kind.recognise(data[:RECOGNITION_BYTES])]
        return np.isin(texts, other) & (bad > np.searchsorted(self._text_of, texts))

    def _empty_texts(self) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for i in np.flatnonzero(np.bincount(self._text_of, minlength=len(self.bounds) - 1) == 0).tolist():
            has_text = bool(self._text(i).strip())
            if self.pack.rows:
                piece, fault, empty = self.pack.piece(0), self.pack.rows.faults.get(i), "cell"
                position = line = int(self.pack.rows.numbers[i])
            else:
                piece, empty = self.pack.piece(i), "file"
                fault = piece.fault
                position, line = piece.position, fault.line if fault else 1
            found = "only other text" if has_text else f"an empty {empty}"
            code, message = (fault.code, str(fault)) if fault else ("no_puzzle", f"expected a puzzle, found {found}")
            rows.append((piece.source, position, line, code, message, None, None))
        return rows

    def _excerpt(self, offset: int) -> tuple[str, int]:
        left = self.data[max(0, offset - EXCERPT_BYTES) : offset].rpartition(b"\n")[2].decode(errors="replace")
        right = self.data[offset : offset + EXCERPT_BYTES].partition(b"\n")[0].decode(errors="replace")
        return left + right, len(left) + 1


def _reject_table(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame([(f"{row[0]}#{row[1]}", *row) for row in rows], columns=REJECTS.names, dtype=object)


@cache
def _no_rejects() -> pd.DataFrame:
    return _reject_table([])


def _starts(kind: Kind, pack: Pack, bounds: Offsets) -> Offsets:
    """A piece that was cut out of its file keeps the starts that it had there."""
    known = {i: piece.starts + bounds[i] for i, piece in pack.details.items() if piece.starts is not None}
    if not pack.text or len(known) == len(pack.sources):
        return np.concatenate([np.empty(0, np.int64), *known.values()])
    starts = kind.split(Text(pack.text, bounds[np.diff(bounds, prepend=-1) > 0]))
    if not known:
        return starts
    others = starts[~np.isin(np.searchsorted(bounds, starts, "right") - 1, list(known))]
    return np.sort(np.concatenate([others, *known.values()]))


def _without_crowded_rows(piece: Piece, rows: Rows, counts: Offsets) -> Piece:
    """A row is one position, so a cell with several puzzles is at fault."""
    crowded, lengths = counts > 1, np.diff(rows.bounds)
    data = np.frombuffer(piece.data, np.uint8)[np.repeat(~crowded, lengths)].tobytes()
    faults = {
        row: BadInput(f"expected one puzzle in the cell, found {counts[row]:,}; give each a row", "several_puzzles")
        for row in np.flatnonzero(crowded).tolist()
    }
    bounds = np.append(0, np.cumsum(lengths * ~crowded))
    return piece._replace(data=data, rows=rows._replace(bounds=bounds, faults=rows.faults | faults))
