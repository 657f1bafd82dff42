"""A batch: the text of many puzzles, and who each of them is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.schema import REJECTS
from pipeline.inputs.text import NEWLINE, Bytes, Offsets, Piece, Text

EXCERPT_BYTES = 100  # on each side of a fault


@dataclass(frozen=True)
class Batch:
    """Puzzle i is data[starts[i] : ends[i]]. A reader speaks of puzzles by that index and of places by offset."""

    data: bytes
    starts: Offsets
    ends: Offsets
    pieces: Sequence[Piece]
    bounds: Offsets
    """Piece i is data[bounds[i] : bounds[i + 1]]."""

    @classmethod
    def of(cls, kind: Kind, pieces: Sequence[Piece]) -> Batch:
        data = b"".join([piece.data for piece in pieces])
        bounds = np.cumsum([0, *(len(piece.data) for piece in pieces)])
        starts = pieces[0].starts if len(pieces) == 1 else None
        if starts is None:
            starts = kind.split(Text(data, np.unique(bounds))) if data else np.empty(0, np.int64)
        piece_ends = bounds[np.searchsorted(bounds, starts, "right")]
        return cls(data, starts, np.minimum(np.append(starts[1:], len(data)), piece_ends), pieces, bounds)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def puzzles(self) -> pd.DataFrame:
        """One row a puzzle: (puzzle, source, position). `puzzle` is categorical and its codes are the indexes."""
        position = np.array([piece.position for piece in self.pieces], np.int64)[self._piece_of]
        position += np.arange(len(self)) - np.searchsorted(self.starts, self.bounds)[self._piece_of]
        source = pa.array([piece.source for piece in self.pieces], pa.string()).take(self._piece_of)
        ids = pc.binary_join_element_wise(source, pa.array(position).cast(pa.string()), "#")
        return pd.DataFrame(
            {
                "puzzle": pd.Categorical.from_codes(np.arange(len(self)), pd.Index(pd.array(ids, dtype="str"))),
                "source": pd.array(source, dtype="str"),
                "position": position.astype(np.int32),
            }
        )

    def ids(self, index: ArrayLike) -> pd.Categorical:
        """The `puzzle` column of a table whose rows belong to the puzzles `index`."""
        dtype: Any = self.puzzles["puzzle"].dtype
        return pd.Categorical.from_codes(np.asarray(index), dtype=dtype, validate=False)

    def lines(self, index: Offsets, offsets: Offsets) -> Offsets:
        """The line numbers, in their files, of an offset into each of the puzzles `index`."""
        piece = self._piece_of[index]
        newlines = np.flatnonzero(self.array == NEWLINE)
        lines = np.searchsorted(newlines, offsets) - np.searchsorted(newlines, self.bounds[piece])
        return lines + np.array([piece.line for piece in self.pieces], np.int64)[piece]

    def rejects(
        self, index: ArrayLike, offsets: ArrayLike, codes: Sequence[str], messages: Sequence[str]
    ) -> pd.DataFrame:
        """The table `rejects`: the puzzles `index`, each at fault at an offset, and the files that hold no puzzle."""
        index, offsets = np.asarray(index, np.int64), np.asarray(offsets, np.int64)
        rows = list(self._empty_files())
        if len(index):
            who = self.puzzles.take(index)
            lines = self.lines(index, offsets)
            faults = zip(who["source"], who["position"], lines.tolist(), codes, messages, offsets.tolist(), strict=True)
            rows += [(*fault, *self._excerpt(offset)) for *fault, offset in faults]
        rows.sort(key=lambda row: row[:2])
        return pd.DataFrame([(f"{row[0]}#{row[1]}", *row) for row in rows], columns=REJECTS.names, dtype=object)

    @cached_property
    def _piece_of(self) -> Offsets:
        return np.searchsorted(self.bounds, self.starts, "right") - 1

    def _empty_files(self) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for i in np.flatnonzero(np.bincount(self._piece_of, minlength=len(self.pieces)) == 0).tolist():
            piece = self.pieces[i]
            found = "only other text" if piece.data.strip() else "an empty file"
            fault = piece.fault or BadInput(f"expected a puzzle, found {found}", "no_puzzle")
            rows.append((piece.source, piece.position, fault.line, fault.code, str(fault), None, None))
        return rows

    def _excerpt(self, offset: int) -> tuple[str, int]:
        left = self.data[max(0, offset - EXCERPT_BYTES) : offset].rpartition(b"\n")[2].decode(errors="replace")
        right = self.data[offset : offset + EXCERPT_BYTES].partition(b"\n")[0].decode(errors="replace")
        return left + right, len(left) + 1
