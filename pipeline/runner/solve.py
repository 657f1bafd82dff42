"""Solving in memory, with no output folder."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import asdict, fields
from itertools import groupby
from os import PathLike
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa

from pipeline.core.errors import BadInput, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options, option_files
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import CONFIG
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import REJECTS, Table, answers_table
from pipeline.core.tables import to_frame, with_ordered_categories
from pipeline.inputs.batch import Batch, surviving
from pipeline.inputs.files import Input, batches
from pipeline.inputs.recognition import by_kind
from pipeline.runner.resolve import Resolver
from pipeline.runner.tables import common_schema, made_tables
from pipeline.runner.user_stages.definitions import GivenStage, UserStage, check_stages, read_stages
from pipeline.storage.folders import folder_at

if TYPE_CHECKING:
    from pipeline.config import Collection, Config

Tables = dict[str, pa.Table]
Group = tuple[dict[str, Any], list[Input]]
"""A setup, and the inputs that are solved with it."""


def solved(
    puzzles: Iterable[Any],
    kind: str | None,
    options: Mapping[str, Any],
    wanted: Set[str] | None = None,
    stages: Iterable[GivenStage] | None = None,
    *,
    config: str | PathLike[str] = CONFIG,
    text_column: str | None = None,
) -> list[tuple[Kind | None, Tables]]:
    """Solve `puzzles` in memory, and return the tables for each kind found among them.

    The rejects for files of no known kind come under the kind None. Each kind takes the `options` that it knows. A
    puzzle that is named by its id also gets its collection's options. `wanted` chooses among the kind's tables, and
    `stages` adds the user's.
    """
    kinds = [kind_named(kind)] if kind else list(KINDS.values())
    given = _options_by_kind(kinds, options)
    own_stages = read_stages(stages or ())
    known = dict.fromkeys(name for record in kinds for name in record.table_names)
    for name in (wanted or set()) - {*known, *own_stages}:
        raise unknown("table", name, known)

    resolver = Resolver(kinds, config, text_column)
    inputs: dict[str, list[Input]] = {kind: []} if kind else {}
    of_no_kind = []
    for named in resolver.inputs(puzzles):
        for found, each in [(kinds[0], named)] if kind else by_kind(named, kinds):
            if isinstance(found, BadInput):
                of_no_kind.append(Batch.of_fault(kinds[0], each.source, found))
            else:
                inputs.setdefault(found.name, []).append(each)

    results: list[tuple[Kind | None, Tables]] = []
    for name, own in inputs.items():
        record = KINDS[name]
        groups = list(_groups(record, own, given[name], resolver))
        for table in (wanted or set()) & groups[0][0].keys() & set(record.table_names):
            if not all(setup[table].equals(groups[0][0][table]) for setup, _ in groups):
                raise UsageError(f"these puzzles are from collections with different {table}; take one at a time")
        results.append((record, _tables(record, groups, wanted or set(record.default_tables), own_stages)))
    if of_no_kind or not results:
        rejects = Batch.concat(of_no_kind or [Batch.empty(kinds[0])]).rejects({})
        rejects = pa.Table.from_pandas(rejects, REJECTS.arrow).replace_schema_metadata()
        results.append((None, {"answers": answers_table().arrow.empty_table(), "rejects": rejects}))
    return results


def _options_by_kind(kinds: list[Kind], options: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Split `options` by the kinds that know them, and check them before any puzzle is read."""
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
    """Call `kind.setup` with the `given` options, and with those of the collection `owner` as defaults.

    A file in a given option is relative to the working folder. One in the collection's options is relative to raw.
    """
    options = checked_options(kind.options, {**(asdict(owner.options) if owner else {}), **given})

    def open_file(name: str) -> IO[bytes]:
        return folder_at(config.raw if config and name not in map(str, given.values()) else os.curdir).open(name)

    return kind.setup(options, option_files(options, open_file))


def _tables(kind: Kind, groups: list[Group], wanted: Set[str], stages: Mapping[str, UserStage]) -> Tables:
    """The wanted tables of the kind, and those of the user's stages."""
    check_stages(stages, kind)
    needed = {need for stage in stages.values() for need in stage.needs}
    names = [name for name in kind.nameable_tables if (name in wanted and name in kind.table_names) or name in needed]

    def work(item: tuple[dict[str, Any], Batch]) -> tuple[Batch, dict[str, tuple[Table, pa.Table]]]:
        setup, batch = item
        made = made_tables(kind, batch, setup, set(names))
        return batch.without_text(), {schema.name: (schema, table.cast(schema.arrow)) for schema, table in made}

    items = (
        (setup, batch)
        for setup, inputs in groups
        for batch in (batches(kind, inputs) if inputs else [Batch.empty(kind)])
    )
    results, setup = surviving(in_parallel(work, items)), groups[0][0]
    schemas, tables = {}, {}
    for name in names:
        parts = [made[name] for made in results][: 1 if name in setup else None]
        found = [(schema, len(table), f"batch {number}") for number, (schema, table) in enumerate(parts, 1)]
        schemas[name] = common_schema(name, found) or kind.schema(name)
        tables[name] = pa.concat_tables(table for schema, table in parts if schema == schemas[name])
    if stages:
        from pipeline.runner.user_stages.calls import call_stage
        from pipeline.runner.user_stages.code import UserCode

        with (code := UserCode.of(stages.values())).executed():
            for name, stage in stages.items():
                arguments = {need: setup[need] for need in stage.needs if need in setup}
                arguments |= {need: to_frame(tables[need], schemas[need]) for need in stage.needs if need in tables}
                schemas[name], table = call_stage(stage, code.function(stage), arguments)
                tables[name] = with_ordered_categories(table, schemas[name])
    return {name: table for name, table in tables.items() if name in wanted or name in stages}
