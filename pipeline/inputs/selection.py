"""Cutting single puzzles out of their sources, so that only those are solved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from pipeline.core.errors import UsageError
from pipeline.inputs.batch import Batch, compressed
from pipeline.inputs.text import lines_before


def selected(batches: Iterable[Batch], chosen: Sequence[tuple[str, int]]) -> Iterator[Batch]:
    """Yield the puzzles `chosen`, which are (source, position), in that order. Each of `batches` has one source.

    If a source is rejected as a whole, its reject is yielded in place of its puzzles.
    """
    wanted: dict[str, list[int]] = {}
    for source, position in chosen:
        wanted.setdefault(source, []).append(position)
    found: dict[tuple[str, int], Batch] = {}
    counts: dict[str, int] = {}
    rejected: dict[str, Batch] = {}
    for batch in batches:  # to the end, since late damage makes a whole file one reject
        [source] = batch.sources
        if batch.rejects_source:
            rejected[source] = batch
            if source not in wanted:
                yield batch
                return
        elif source in wanted:
            # A text with no puzzle is one reject, which has a position too.
            counts[source] = batch.position + max(len(batch), len(batch.lengths)) - 1
            if held := [at for at in wanted[source] if batch.position <= at <= counts[source]]:
                cut = _puzzles if batch.columns is None else _rows
                singles = cut(batch, [at - batch.position for at in held])
                found |= {(source, single.position): single for single in singles}
    for source, position in chosen:
        if source not in rejected and (source, position) not in found:
            raise UsageError(f"{source} has no puzzle {position}: it has {counts.get(source, 0):,}")
    yield from rejected.values()
    for _, neighbours in groupby((pair for pair in chosen if pair[0] not in rejected), lambda pair: pair[0]):
        singles = [found[pair] for pair in neighbours]
        yield from singles if singles[0].columns is None else [Batch.concat(singles)]


def _puzzles(batch: Batch, indexes: list[int]) -> list[Batch]:
    """A batch for each of these puzzles of a text file."""
    if not len(batch):
        return [batch]
    bounds = np.r_[0, batch.starts[1:], len(batch.data)]
    lines = batch.first_lines[0] + lines_before(batch.data, bounds[indexes])
    return [
        replace(
            _single(batch, i, bounds[i], bounds[i + 1], line),
            above={0: batch.data[batch.starts[i - 1] : bounds[i]]} if i else batch.above,
        )
        for i, line in zip(indexes, lines.tolist(), strict=True)
    ]


def _rows(batch: Batch, indexes: list[int]) -> list[Batch]:
    """A batch for each of these rows of a table."""
    assert batch.columns is not None
    return [
        replace(
            _single(batch, i, batch.bounds[i], batch.bounds[i + 1], batch.first_lines[i]),
            faults={0: batch.faults[i]} if i in batch.faults else {},
            columns=batch.columns.take([i]) if batch.columns.num_columns else batch.columns,
        )
        for i in indexes
    ]


def _single(batch: Batch, index: int, begin: int, end: int, line: int) -> Batch:
    starts = batch.starts[slice(*np.searchsorted(batch.starts, [begin, end]))] - begin
    data, position = batch.data[begin:end], batch.position + index
    return Batch(batch.kind, batch.sources, data, (len(data),), 0, (line,), (position,), {}, compressed(starts))
