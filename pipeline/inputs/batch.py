"""A batch: the text of many puzzles, with the source and position of each."""

from __future__ import annotations

import inspect
import io
import logging
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from itertools import accumulate, chain, takewhile
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import ArrayLike, NDArray

from pipeline.core.errors import BadInput
from pipeline.core.escaping import printable
from pipeline.core.kind import Kind, Lazy
from pipeline.core.schema import REJECTS
from pipeline.core.tables import TEXT
from pipeline.inputs.columns import with_columns
from pipeline.inputs.text import (
    CONTINUATION_BYTES,
    RECOGNITION_BYTES,
    Bytes,
    Offsets,
    Text,
    joined_cells,
    lines_before,
    plain,
)

log = logging.getLogger("puzzlemill")
R = TypeVar("R")
EXCERPT_BYTES = 100  # on each side of a fault


class Fault(NamedTuple):
    """The reason why a puzzle is rejected, and the offset of the error in `Batch.data`."""

    offset: int
    code: str
    message: str


@dataclass  # not frozen, which would triple the time to make one for each of a million small files
class Batch:
    """Puzzles that are read and solved together. Puzzle i is data[starts[i] : ends[i]].

    `data` is one or more texts, concatenated. A *text* is a small file, a section of a large file, or a table's cell. A
    reader refers to a puzzle by its index i, and to a place by its offset in `data`.
    """

    kind: Kind = field(repr=False)
    sources: Sequence[str]
    """The file or member that each text comes from. A batch from a table has only one entry."""
    data: bytes = field(repr=False)
    lengths: Sequence[int] = field(repr=False)
    """The length of each text."""
    size: int = 0
    """The total size of the texts in their files, before line ends were normalised."""
    first_lines: Sequence[int] = (1,)
    """The line number at which each text starts in its file. For a table's cell, the row number."""
    first_positions: Sequence[int] = (1,)
    """For each text, the number of its first puzzle in the file, from 1."""
    faults: Mapping[int, BadInput] = field(default_factory=dict)
    """The error for each text that could not be read, by the text's index. Such a text has length 0."""
    known_starts: bytes | None = field(default=None, repr=False)
    """The result of `compressed(starts)`, if the puzzles have been found already."""
    columns: pa.Table | None = None
    """For a batch from a table: its other columns, as text."""
    archive: str = ""
    """The archive that the sources are members of."""
    span: tuple[int, int] | None = None
    """For a section of a large, uncompressed text file: its offset and size in that file."""
    above: Mapping[int, bytes] = field(default_factory=dict, repr=False)
    """For a section of a file: the puzzle just above it, whose last lines may be the section's first heading."""

    @classmethod
    def of_text(cls, kind: Kind, text: bytes, source: str = "", archive: str = "") -> Batch:
        """A batch of one whole file. Line ends become LF, and byte order marks are removed."""
        data = plain(text)
        return cls(kind, (source,), data, (len(data),), len(text), archive=archive)

    @classmethod
    def of_fault(cls, kind: Kind, source: str, fault: BadInput, position: int = 1) -> Batch:
        """A batch that gives one reject, for a file that cannot be read from puzzle number `position` on."""
        return cls(kind, (source,), b"", (0,), first_positions=(position,), faults={0: fault})

    @classmethod
    def empty(cls, kind: Kind) -> Batch:
        return cls(kind, (), b"", (), first_lines=(), first_positions=())

    @classmethod
    def concat(cls, batches: Iterable[Batch]) -> Batch:
        """Concatenate batches. They must all be whole files, all single puzzles, or all rows of one table."""
        data, size = io.BytesIO(), 0
        sources: list[str] = []
        lengths: list[int] = []
        lines: list[int] = []
        positions: list[int] = []
        faults: dict[int, BadInput] = {}
        above: dict[int, bytes] = {}
        starts, tables = [], []
        # One pass, so that each small file is freed as soon as it is copied.
        for batch in batches:
            if batch.faults or batch.above:
                faults |= {len(lengths) + i: fault for i, fault in batch.faults.items()}
                above |= {len(lengths) + i: text for i, text in batch.above.items()}
            if batch.known_starts is not None:
                starts.append(batch.starts + data.tell())
            if batch.columns is not None:
                tables.append(batch.columns)
            data.write(batch.data)
            size += batch.size
            sources += batch.sources
            lengths += batch.lengths
            lines += batch.first_lines
            positions += batch.first_positions
        return cls(
            batch.kind,
            batch.sources if tables else sources,
            data.getvalue(),
            lengths,
            size,
            lines,
            positions,
            faults,
            known_starts=compressed(np.concatenate(starts)) if starts else None,
            columns=pa.concat_tables(tables, promote_options="default") if tables else None,
            archive=batch.archive,
            above=above,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out cached properties. A registered kind is pickled by name, since its record may hold lambdas."""
        from pipeline.core.registry import KINDS  # late, because loading a kind may import this module

        kind = self.kind.name if KINDS.get(self.kind.name) is self.kind else self.kind
        return _unpickled, (kind, *(getattr(self, each.name) for each in fields(self)[1:]))

    @property
    def position(self) -> int:
        """The position of the first puzzle in its source."""
        return self.first_positions[0] if self.first_positions else 1

    @property
    def unreadable(self) -> list[str]:
        """The sources that could not be opened, usually for lack of permission."""
        return [self._source_of(i) for i, fault in self.faults.items() if fault.code == "unreadable"]

    @property
    def rejects_source(self) -> bool:
        """Whether the first file or archive is rejected as a whole. Its earlier batches must then be discarded."""
        return 0 in self.faults and self.position == 1 and self.columns is None

    def checksum(self) -> str:
        """A checksum of the text and its origin. If it is unchanged, the batch's stored tables can be reused."""
        faults = [(i, fault.code, fault.line, str(fault)) for i, fault in self.faults.items()]
        names = None if self.columns is None else self.columns.column_names
        checksum = xxhash.xxh3_128(ascii((len(self.lengths), self.archive, list(self.sources), faults, names)).encode())
        checksum.update(np.array([self.lengths, self.first_lines, self.first_positions], np.int64).tobytes())
        checksum.update(self.data)
        checksum.update(ascii(self.above).encode())
        checksum.update(b"" if self.known_starts is None else self.starts.tobytes())
        for column in () if self.columns is None else self.columns.columns:
            cells, bounds = joined_cells(column.fill_null(""))
            checksum.update(bounds.tobytes() + cells)
        return checksum.hexdigest()

    def without_text(self) -> Batch:
        """A copy without the text, to save memory. If the batch has a `span`, `with_text` can restore it."""
        if self.columns is None:
            return replace(self, data=b"")
        return Batch(
            self.kind, self.sources, b"", (0,), self.size, first_positions=(self.position,), archive=self.archive
        )

    def with_text(self, raw: bytes) -> Batch:
        """Undo `without_text`. `raw` is the bytes of the file at `span`."""
        return replace(self, data=plain(raw))

    def read(self, setup: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Call the kind's reader, and return the tables that the stages start from.

        The reader gets the batch, and each entry of `setup` for which it has a parameter.
        """
        reader = resolve_name(self.kind.read.target) if isinstance(self.kind.read, Lazy) else self.kind.read
        _, *needs = inspect.signature(reader).parameters
        tables: dict[str, Any] = reader(self, **{name: setup[name] for name in needs if setup and name in setup})
        # `identities` has added the columns already, but a reader may do without it.
        tables = self.with_columns(tables) if self.columns is not None and tables["metadata"].empty else tables
        if self.columns is not None or not self.data.isascii():
            _warn_of_replaced_bytes(tables)
        return tables

    def with_columns(self, tables: dict[str, Any]) -> dict[str, Any]:
        """If the batch is from a table, add that table's other columns to `puzzles` and `metadata`."""
        if self.columns is None or not self.columns.num_columns:
            return tables
        return tables | with_columns(tables["puzzles"], tables["metadata"], self.columns.take(self._text_of))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def bounds(self) -> Offsets:
        """Text i is data[bounds[i] : bounds[i + 1]]."""
        return np.fromiter(accumulate(chain([0], self.lengths)), np.int64)

    @cached_property
    def starts(self) -> Offsets:
        if self.known_starts is not None:
            return np.frombuffer(zlib.decompress(self.known_starts), np.int64).cumsum()
        if not self.data:
            return np.empty(0, np.int64)
        return np.asarray(self.kind.split(Text(self.data, np.unique(self.bounds))), np.int64)

    @cached_property
    def ends(self) -> Offsets:
        return np.minimum(np.append(self.starts[1:], len(self.data)), self.bounds[self._text_of + 1])

    def identity(self, index: Offsets) -> dict[str, Any]:
        """The columns `puzzle`, `source` and `position` for the puzzles with these indexes."""
        source, position = self._places
        return {"puzzle": self.ids(index), "source": pd.array(source.take(index), TEXT), "position": position[index]}

    def ids(self, index: ArrayLike) -> Any:
        """A categorical column of ids, with a row for each of these indexes of puzzles."""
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
        position = np.array(self.first_positions, np.int64)[self._text_of]
        position += np.arange(len(self)) - np.searchsorted(self.starts, self.bounds)[self._text_of]
        sources = pa.array(self.sources, pa.string())
        source_of = self._text_of if self.columns is None else np.zeros_like(self._text_of)
        return sources.take(source_of), position.astype(np.int32)

    def lines(self, index: Offsets, offsets: Offsets) -> Offsets:
        """The line number of each offset, where offsets[i] lies in puzzle index[i]. In a table, the row number."""
        text = self._text_of[index]
        first_lines = np.array(self.first_lines, np.int64)[text]
        if self.columns is not None or (offsets == self.bounds[text]).all():
            return first_lines
        lines, above = np.split(lines_before(self.data, np.append(offsets, self.bounds[text])), 2)
        return lines - above + first_lines

    def rejects(self, faults: Mapping[int, Fault], advice: str = "") -> pd.DataFrame:
        """Build the table `rejects` from `faults`, by puzzle index. Each text that has no puzzle gets a row too.

        `advice` says what a puzzle looks like. It is added to the message for a text that has none.
        """
        rows = self._texts_without_puzzles(advice)
        if faults:
            index = np.fromiter(faults, np.int64)
            index = index[~self._repeated_rejects(index)]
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
        """The index of the text that holds each puzzle."""
        return np.searchsorted(self.bounds, self.starts, "right") - 1

    def _text(self, i: int) -> bytes:
        return self.data[self.bounds[i] : self.bounds[i + 1]]

    def _source_of(self, text: int) -> str:
        return self.sources[text if self.columns is None else 0]

    def _repeated_rejects(self, bad: Offsets) -> NDArray[np.bool_]:
        """Find the rejects to drop, so that a whole file or cell with no puzzle of this kind is reported only once."""
        if self.known_starts is not None:
            return np.zeros(len(bad), np.bool_)
        texts = self._text_of[bad]
        counts = np.bincount(self._text_of)
        all_bad = np.flatnonzero((counts > 1) & (np.bincount(texts, minlength=len(counts)) == counts)).tolist()
        other = [i for i in all_bad if not self.kind.recognise(self._text(i)[:RECOGNITION_BYTES])]
        return np.isin(texts, other) & (bad > np.searchsorted(self._text_of, texts))

    def _texts_without_puzzles(self, advice: str) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for i in np.flatnonzero(np.bincount(self._text_of, minlength=len(self.lengths)) == 0).tolist():
            empty = "an empty file" if self.columns is None else "an empty cell"
            found = f"only other text{advice and '. '}{advice}" if self._text(i).strip() else empty
            fault = self.faults.get(i) or BadInput(f"expected a puzzle, found {found}", "no_puzzle")
            line = fault.line if self.columns is None else self.first_lines[i]
            rows.append((self._source_of(i), self.first_positions[i], line, fault.code, str(fault), None, None))
        return rows

    def _excerpt(self, offset: int) -> tuple[str, int]:
        """The part of a line that surrounds an offset, and the offset's column in that part, from 1."""
        begin, end = max(0, offset - EXCERPT_BYTES), offset + EXCERPT_BYTES
        end += len(bytes(takewhile(CONTINUATION_BYTES.__contains__, self.data[end : end + 3])))
        left = self.data[begin:offset].lstrip(CONTINUATION_BYTES).rpartition(b"\n")[2].decode(errors="replace")
        right = self.data[offset:end].partition(b"\n")[0].decode(errors="replace")
        return left + right, len(left) + 1


def compressed(starts: Offsets) -> bytes:
    """Compress the offsets of puzzles, so that a run can keep those of a whole large file in memory."""
    return zlib.compress(np.diff(starts, prepend=0).astype(np.int64).tobytes(), 1)


def surviving(pairs: Iterable[tuple[Batch, R]]) -> list[R]:
    """Drop the results of batches whose file was later rejected as a whole, and return the others.

    `pairs` holds each batch and its result, in reading order. The batches need not have their text.
    """
    kept: list[tuple[set[str], R]] = []
    for batch, result in pairs:
        while batch.rejects_source and kept and batch.sources[0] in kept[-1][0]:
            kept.pop()
        kept.append(({*batch.sources[:1], batch.archive}, result))
    return [result for _, result in kept]


def _warn_of_replaced_bytes(tables: Mapping[str, pd.DataFrame]) -> None:
    """Name the first puzzle whose title or metadata was not UTF-8. Its answer does not depend on them."""
    for table, column in ("puzzles", "title"), ("metadata", "value"):
        if column in tables.get(table, ()):
            rows = tables[table]
            for puzzle in rows.loc[rows[column].astype(TEXT).str.contains("\ufffd"), "puzzle"]:
                log.warning("%s: the title or metadata is not UTF-8; save the file as UTF-8", printable(puzzle))
                return


def _unpickled(kind: Kind | str, *values: Any) -> Batch:
    from pipeline.core.registry import KINDS

    return Batch(KINDS[kind] if isinstance(kind, str) else kind, *values)


def _reject_table(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame([(f"{row[0]}#{row[1]}", *row) for row in rows], columns=REJECTS.names, dtype=object)


@cache
def _no_rejects() -> pd.DataFrame:
    return _reject_table([])
