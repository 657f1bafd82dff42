"""Traces. A *trace* is one puzzle's rows in every table. It is read from the output, or computed from the source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import pyarrow as pa

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError
from pipeline.core.kind import Kind
from pipeline.core.schema import RESULT_TABLES, Table
from pipeline.inputs.files import Input, surviving_batches
from pipeline.runner.plan import plan_of
from pipeline.runner.tables import made_tables
from pipeline.storage.folders import folder_at
from pipeline.storage.output import Output
from pipeline.storage.sources import Source, SourceChanged
from pipeline.storage.stores import open_store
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
    """Some tables are not stored, and cannot be computed again because the source, options or code have changed."""


def position_of(puzzle: str) -> int:
    return int(puzzle.rpartition("#")[2])


def stored_traces(config: Config, output: Output, puzzles: Sequence[str]) -> Iterator[Trace]:
    """The traces of puzzles that are not rejects."""
    for tables in stored_tables(config, output, puzzles):
        yield from _apart(output.kind, tables, tuple(output.manifest.schemas.values()))


def stored_tables(config: Config, output: Output, puzzles: Sequence[str]) -> Iterator[dict[str, pa.Table]]:
    """Yield the rows of `puzzles` in every stored stage and default table. Tables that are not stored are computed.

    Consecutive puzzles of one part are read at once, and yielded together.
    """
    kind, stored = output.kind, output.manifest.tables
    names = [name for name in stored if name in kind.table_names or name in output.graph]
    if lacking := [name for name in kind.default_tables if name not in stored and not output.predates(name)]:
        for tables in _solved_again(config, output, puzzles, lacking):
            solved = tables["answers"]["puzzle"].to_pylist()
            if by_part := [list(ids) for _, ids in groupby(solved, lambda puzzle: id(output.part_of(puzzle)))]:
                others = (name for name in names if name not in tables)
                yield tables | {
                    name: pa.concat_tables(rows_of(output, name, ids) for ids in by_part) for name in others
                }
        return
    for _, neighbours in groupby(puzzles, lambda puzzle: id(output.part_of(puzzle))):
        ids = list(neighbours)
        yield {name: rows_of(output, name, ids) for name in names}


def solved_traces(kind: Kind, setup: Any, given: Input) -> Iterator[Trace]:
    """The traces of an input's puzzles, solved now."""
    for tables in _solved_tables(kind, setup, given):
        yield from _apart(kind, tables)


def _solved_tables(kind: Kind, setup: Any, given: Input) -> Iterator[dict[str, pa.Table]]:
    for batch in surviving_batches(kind, [given]):
        made = made_tables(kind, batch, setup, set(kind.default_tables))
        yield {schema.name: table.cast(schema.arrow) for schema, table in made}


def unchanged_source(config: Config, output: Output, puzzle: str) -> Source | None:
    """The source file of `puzzle`, or None if it has changed since the run."""
    file = output.file_of(puzzle.rpartition("#")[0])
    return output.unchanged_source(folder_at(config.raw), file) if file else None


def _apart(kind: Kind, tables: dict[str, pa.Table], added: tuple[Table, ...] = ()) -> Iterator[Trace]:
    with_ids = [schema.name for schema in (*kind.schemas, *added) if schema.per_puzzle and schema.name in tables]
    for puzzle in (puzzle for name in RESULT_TABLES for puzzle in tables[name]["puzzle"].to_pylist()):
        yield Trace(puzzle, kind, tables | {name: among(tables[name], [puzzle]) for name in with_ids}, added)


def _solved_again(
    config: Config, output: Output, puzzles: Sequence[str], lacking: list[str]
) -> Iterator[dict[str, pa.Table]]:
    def refusal(cause: str) -> NotTraceable:
        return NotTraceable(
            f"{output.collection} was written without {', '.join(lacking)}, and {cause}; "
            f"run: puzzlemill run {output.collection}"
        )

    collection = config.collection(output.collection)
    try:
        plan = plan_of(config, replace(collection, stages=(), tables=()), open_store(config.processed))
    except PuzzlemillError:
        raise refusal("its source files cannot be found. Restore them") from None
    if changes := [what for what, checksum in plan.recipe.items() if output.manifest.recipe.get(what) != checksum]:
        raise refusal(f"{changes[0]} changed since")
    kind = collection.kind
    setup = kind.setup(collection.options, plan.files)
    for name, neighbours in groupby(puzzles, lambda puzzle: output.file_of(puzzle.rpartition("#")[0]) or ""):
        chosen = [(puzzle.rpartition("#")[0], position_of(puzzle)) for puzzle in neighbours]
        try:
            if (source := output.unchanged_source(plan.raw, name)) is None:
                raise SourceChanged(name)
            given = Input(name, partial(plan.raw.opened, source), text_column=collection.text_column)
            found = list(_solved_tables(kind, setup, given.only(chosen)))
        except SourceChanged:
            raise refusal(f"{name} changed since") from None
        yield from found
