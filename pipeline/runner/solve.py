"""Solving in memory, with no output folder."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import asdict, fields
from itertools import groupby
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from pipeline.core.errors import BadInput, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options, option_files
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import CONFIG
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import REJECTS, Table, answers_table
from pipeline.inputs.batch import Batch
from pipeline.inputs.files import Input, packs
from pipeline.inputs.pack import Pack, Results
from pipeline.inputs.recognition import by_kind
from pipeline.inputs.text import Piece
from pipeline.runner.resolve import Resolver
from pipeline.runner.stage_file import StageFile
from pipeline.runner.tables import common_schema, made_tables, shared_tables
from pipeline.storage.folders import folder_at

if TYPE_CHECKING:
    from pipeline.config import Collection, Config

Tables = dict[str, pa.Table]
Group = tuple[dict[str, Any], list[Input]]
"""A setup, and the inputs that are solved with it."""


class Made(NamedTuple):
    """One table of one batch."""

    schema: Table
    table: pa.Table
    first_puzzle: str


def solved(
    puzzles: Iterable[Any],
    kind: str | None,
    options: Mapping[str, Any],
    wanted: Set[str] | None = None,
    stages: str | PathLike[str] | None = None,
    *,
    config: str | PathLike[str] = CONFIG,
    text_column: str | None = None,
) -> list[tuple[Kind | None, Tables]]:
    """The tables of each kind found among `puzzles`, and under None the rejects of files of no kind.

    `puzzles` are whatever the resolver takes. Each kind takes the `options` that it knows, and for an id these go
    before its collection's. `wanted` limits a kind's tables, and the file `stages` adds to them.
    """
    kinds = [kind_named(kind)] if kind else list(KINDS.values())
    given = _options_by_kind(kinds, options)
    stage_file = None if stages is None else StageFile.read(stages)
    known = dict.fromkeys(name for record in kinds for name in record.table_names)
    for name in (wanted or set()) - {*known, *(stage_file.definitions if stage_file else ())}:
        raise unknown("table", name, known)

    resolver = Resolver(kinds, config, text_column)
    inputs: dict[str, list[Input]] = {kind: []} if kind else {}
    of_no_kind = []
    for named in resolver.inputs(puzzles):
        for found, each in [(kinds[0], named)] if kind else by_kind(named, kinds):
            if isinstance(found, BadInput):
                of_no_kind.append(Piece(each.source, b"", fault=found))
            else:
                inputs.setdefault(found.name, []).append(each)

    results: list[tuple[Kind | None, Tables]] = []
    for name, own in inputs.items():
        record = KINDS[name]
        groups = list(_groups(record, own, given[name], resolver))
        for table in (wanted or set()) & groups[0][0].keys() & set(record.table_names):
            if not all(setup[table].equals(groups[0][0][table]) for setup, _ in groups):
                raise UsageError(f"these puzzles are from collections with different {table}; take one at a time")
        results.append((record, _tables(record, groups, wanted or set(record.default_tables), stage_file)))
    if of_no_kind or not results:
        rejects = Batch.of(kinds[0], of_no_kind).rejects({})
        rejects = pa.Table.from_pandas(rejects, REJECTS.arrow).replace_schema_metadata()
        results.append((None, {"answers": answers_table().arrow.empty_table(), "rejects": rejects}))
    return results


def _options_by_kind(kinds: list[Kind], options: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Those that each kind knows, checked before any puzzle is read."""
    known = {kind.name: [field.name for field in fields(kind.options)] for kind in kinds}
    every_option = dict.fromkeys(name for names in known.values() for name in names)
    for name in options.keys() - every_option.keys():
        raise unknown("option", name, every_option)
    given = {name: {key: options[key] for key in keys if key in options} for name, keys in known.items()}
    for kind in kinds:
        checked_options(kind.options, given[kind.name])
    return given


def _groups(kind: Kind, inputs: list[Input], given: Mapping[str, Any], resolver: Resolver) -> Iterator[Group]:
    for names, neighbours in groupby(inputs, lambda each: each.collections) if inputs else [((), inputs)]:
        owners = (resolver.config.collection(name) for name in names)
        owner = next((owner for owner in owners if owner.kind is kind), None)
        yield setup_of(kind, given, resolver.config if owner else None, owner), list(neighbours)


def setup_of(
    kind: Kind, given: Mapping[str, Any], config: "Config | None" = None, owner: "Collection | None" = None
) -> dict[str, Any]:
    """From the `given` options over those of `owner`. A given file is in the working folder, the owner's in raw."""
    options = checked_options(kind.options, {**(asdict(owner.options) if owner else {}), **given})

    def open_file(name: str) -> IO[bytes]:
        return folder_at(config.raw if config and name not in map(str, given.values()) else os.curdir).open(name)

    return kind.setup(options, option_files(options, open_file))


def _tables(kind: Kind, groups: list[Group], wanted: Set[str], stage_file: StageFile | None) -> Tables:
    names = [name for name in kind.table_names if name in wanted]
    if stage_file:
        stage_file.check(kind)
        names += stage_file.definitions

    def work(item: tuple[Any, Pack]) -> tuple[Piece, dict[str, Made]]:
        setup, pack = item
        made = made_tables(kind, Batch.of(kind, pack), setup, set(names), stage_file)
        first = pack.piece(0).outline if pack.sources else Piece("", b"")
        puzzle = f"{first.source}#{first.position}"
        return first, {schema.name: Made(schema, table.cast(schema.arrow), puzzle) for schema, table in made}

    results: Results[dict[str, Made]] = Results()
    batches = ((setup, pack) for setup, inputs in groups for pack in (packs(kind, inputs) if inputs else [Pack()]))
    for first, made in in_parallel(work, batches):
        results.add(first, made)
    tables, shared = {}, shared_tables(kind, stage_file)
    for name in names:
        parts = [made[name] for made in results if name in made][: 1 if name in shared else None]
        if parts and stage_file and name in stage_file.definitions:
            schema = common_schema(stage_file, [(part.schema, len(part.table), part.first_puzzle) for part in parts])
            parts = [part for part in parts if part.schema == schema]
        if parts:
            tables[name] = pa.concat_tables(part.table for part in parts)
    return tables
