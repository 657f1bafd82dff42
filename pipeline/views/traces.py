"""A trace is one puzzle's rows in every table of its kind: read from the output, or made again from its source."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, takewhile
from typing import Any

import pyarrow as pa

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError
from pipeline.core.kind import Kind
from pipeline.core.paths import source_name
from pipeline.core.schema import Table
from pipeline.inputs.batch import Batch
from pipeline.inputs.stream import file_pieces
from pipeline.inputs.text import Piece
from pipeline.runner.folders import folder_at
from pipeline.runner.output import Output
from pipeline.runner.plan import plan_of
from pipeline.runner.sources import Source, SourceChanged, matches, opened
from pipeline.runner.stores import open_store
from pipeline.runner.tables import made_tables
from pipeline.views.stored import among, rows_of


@dataclass(frozen=True)
class Trace:
    puzzle: str
    kind: Kind
    tables: dict[str, pa.Table]
    added: tuple[Table, ...] = ()
    """The schemas of those tables that are not the kind's own."""

    @property
    def schemas(self) -> list[Table]:
        return [schema for schema in (*self.kind.schemas, *self.added) if schema.name in self.tables]


class NotTraceable(PuzzlemillError):
    """The output lacks tables, and the source can no longer be trusted to give them."""


def position_of(puzzle: str) -> int:
    return int(puzzle.rpartition("#")[2])


def stored_traces(config: Config, output: Output, puzzles: Sequence[str]) -> Iterator[Trace]:
    """The traces of puzzles that are not rejects. Neighbours from one part cost one read."""
    added = [schema for name, schema in output.manifest.schemas.items() if name in output.graph]
    optional = [schema.name for schema in output.kind.schemas if schema.on_request]
    names = [name for name in (*optional, *(schema.name for schema in added)) if name in output.manifest.tables]
    for _, neighbours in groupby(_own_traces(config, output, puzzles), lambda trace: id(output.part_of(trace.puzzle))):
        traces = list(neighbours)
        rows = {name: rows_of(output, name, [trace.puzzle for trace in traces]) for name in names}
        for trace in traces:
            tables = trace.tables | {name: among(table, [trace.puzzle]) for name, table in rows.items()}
            yield Trace(trace.puzzle, trace.kind, tables, tuple(added))


def _own_traces(config: Config, output: Output, puzzles: Sequence[str]) -> Iterator[Trace]:
    """With the tables that the kind makes by default, stored or not."""
    kind = output.kind
    if lacking := [name for name in kind.default_tables if name not in output.manifest.tables]:
        yield from _solved_again(config, output, puzzles, lacking)
        return
    for _, neighbours in groupby(puzzles, lambda puzzle: id(output.part_of(puzzle))):
        ids = list(neighbours)
        yield from _apart(kind, {name: rows_of(output, name, ids) for name in kind.default_tables}, ids)


def solved_traces(kind: Kind, setup: Any, pieces: Iterable[Piece], puzzles: Sequence[str]) -> Iterator[Trace]:
    """The traces of those `puzzles` of one file that `pieces` hold. Each piece is solved whole, as a run would."""
    for piece in pieces:
        end = piece.position + len(piece.starts) if piece.starts is not None else float("inf")
        if ids := [puzzle for puzzle in puzzles if piece.position <= position_of(puzzle) < end]:
            made = made_tables(kind, Batch.of(kind, [piece]), setup, set(kind.default_tables))
            yield from _apart(kind, {schema.name: among(table, ids).cast(schema.arrow) for schema, table in made}, ids)


def unchanged_source(config: Config, output: Output, puzzle: str) -> Source | None:
    """The file of `puzzle`, if it is as the run found it."""
    wanted = puzzle.rpartition("#")[0]
    stamps = (pair for job in output.manifest.jobs for pair in job.stamps.items())
    name, stamp = next((name, stamp) for name, stamp in stamps if source_name(name) == wanted)
    found = matches(folder_at(config.raw), glob.escape(name))
    return next((source for source in found if (source.name, source.stamp) == (name, stamp)), None)


def _apart(kind: Kind, tables: dict[str, pa.Table], puzzles: Sequence[str]) -> Iterator[Trace]:
    for puzzle in puzzles:
        own = {name: among(table, [puzzle]) for name, table in tables.items()}
        if len(own["answers"]) or len(own["rejects"]):
            yield Trace(puzzle, kind, own)


def _solved_again(config: Config, output: Output, puzzles: Sequence[str], lacking: list[str]) -> Iterator[Trace]:
    def refusal(cause: str) -> NotTraceable:
        return NotTraceable(
            f"{output.collection} was written without {', '.join(lacking)}, and {cause}; "
            f"run: puzzlemill run {output.collection}"
        )

    collection = config.collection(output.collection)
    try:
        plan = plan_of(config, collection, open_store(config.processed))
    except PuzzlemillError:
        raise refusal("its sources are out of reach. Bring them back") from None
    if changes := [what for what, checksum in plan.recipe.items() if output.manifest.recipe.get(what) != checksum]:
        raise refusal(f"{changes[0]} changed since")
    kind = collection.kind
    setup = kind.setup(collection.options, plan.files)
    for name, neighbours in groupby(puzzles, lambda puzzle: puzzle.rpartition("#")[0]):
        ids = list(neighbours)
        try:
            if (source := unchanged_source(config, output, ids[0])) is None:
                raise SourceChanged(name)
            last = max(map(position_of, ids))
            pieces = file_pieces(kind, source.name, partial(opened, plan.raw, source))
            traces = list(solved_traces(kind, setup, takewhile(lambda piece: piece.position <= last, pieces), ids))  # noqa: B023
            if unchanged_source(config, output, ids[0]) is None:
                raise SourceChanged(name)
        except SourceChanged:
            raise refusal(f"{name} changed since") from None
        yield from traces
