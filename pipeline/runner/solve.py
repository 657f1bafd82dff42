"""Solving named files in memory, with no config and no output folder."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import fields
from os import PathLike, fspath
from typing import Any

import pyarrow as pa

from pipeline.core.errors import BadInput, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options, option_files
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import source_name
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import REJECTS, answers_table
from pipeline.inputs.batch import Batch
from pipeline.inputs.files import Input, packs
from pipeline.inputs.stream import Results
from pipeline.inputs.text import Piece
from pipeline.runner.tables import made_tables

Tables = dict[str, pa.Table]


def solved(
    paths: Iterable[str | PathLike[str]],
    kind: str | None,
    options: Mapping[str, Any],
    wanted: Set[str] | None = None,
) -> list[tuple[Kind | None, Tables]]:
    """The tables of each kind found among `paths`, and under None the rejects of files of no kind.

    Each kind takes the `options` that it knows. `wanted` limits the tables.
    """
    kinds = [kind_named(kind)] if kind else list(KINDS.values())
    known = {record.name: [field.name for field in fields(record.options)] for record in kinds}
    every_option = dict.fromkeys(name for names in known.values() for name in names)
    for name in options.keys() - every_option.keys():
        raise unknown("option", name, every_option)
    chosen = {
        name: checked_options(KINDS[name].options, {key: options[key] for key in keys if key in options})
        for name, keys in known.items()
    }

    inputs: dict[str, list[Input]] = {kind: []} if kind else {}
    strays = []
    for file in [Input(path) for path in dict.fromkeys(fspath(path) for path in paths)]:
        try:
            inputs.setdefault(kind or file.kind(kinds).name, []).append(file)
        except BadInput as fault:
            strays.append(Piece(source_name(file.name), b"", fault=fault))

    results: list[tuple[Kind | None, Tables]] = []
    for name, files in inputs.items():
        record = KINDS[name]
        setup = record.setup(chosen[name], option_files(chosen[name], lambda path: open(path, "rb")))  # noqa: SIM115
        results.append((record, _tables(record, files, setup, wanted or set(record.default_tables))))
    if strays or not results:
        rejects = Batch.of(kinds[0], strays).rejects([], [], [], [])
        tables = {"rejects": pa.Table.from_pandas(rejects, REJECTS.arrow).replace_schema_metadata()}
        results.append((None, {"answers": answers_table().arrow.empty_table(), **tables}))
    return results


def _tables(kind: Kind, files: list[Input], setup: Any, wanted: Set[str]) -> Tables:
    def work(pack: list[Piece]) -> tuple[Piece, Tables]:
        made = made_tables(kind, Batch.of(kind, pack), setup, wanted)
        first = pack[0].outline if pack else Piece("", b"")
        return first, {schema.name: table.cast(schema.arrow) for schema, table in made}

    results: Results[Tables] = Results()
    for first, tables in in_parallel(work, packs(kind, files) if files else [[]]):
        results.add(first, tables)
    return {
        schema.name: pa.concat_tables(tables[schema.name] for tables in results[: None if schema.per_puzzle else 1])
        for schema in kind.schemas
        if schema.name in wanted
    }
