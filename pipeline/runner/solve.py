"""Solving named files in memory, with no config and no output folder."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import fields
from os import PathLike, fspath
from typing import Any, NamedTuple

import pyarrow as pa

from pipeline.core.errors import BadInput, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options, option_files
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import source_name
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import REJECTS, Table, answers_table
from pipeline.inputs.batch import Batch
from pipeline.inputs.files import Input, packs
from pipeline.inputs.stream import Results
from pipeline.inputs.text import Piece
from pipeline.runner.stage_file import StageFile
from pipeline.runner.tables import common_schema, made_tables, shared_tables

Tables = dict[str, pa.Table]


class Made(NamedTuple):
    """One table of one batch."""

    schema: Table
    table: pa.Table
    first_puzzle: str


def solved(
    paths: Iterable[str | PathLike[str]],
    kind: str | None,
    options: Mapping[str, Any],
    wanted: Set[str] | None = None,
    stages: str | PathLike[str] | None = None,
) -> list[tuple[Kind | None, Tables]]:
    """The tables of each kind found among `paths`, and under None the rejects of files of no kind.

    Each kind takes the `options` that it knows. `wanted` limits its tables, and the file `stages` adds to them.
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

    stage_file = None if stages is None else StageFile.read(stages)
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
        results.append((record, _tables(record, files, setup, wanted or set(record.default_tables), stage_file)))
    if strays or not results:
        rejects = Batch.of(kinds[0], strays).rejects([], [], [], [])
        tables = {"rejects": pa.Table.from_pandas(rejects, REJECTS.arrow).replace_schema_metadata()}
        results.append((None, {"answers": answers_table().arrow.empty_table(), **tables}))
    return results


def _tables(kind: Kind, files: list[Input], setup: Any, wanted: Set[str], stage_file: StageFile | None) -> Tables:
    names = [name for name in kind.table_names if name in wanted]
    if stage_file:
        stage_file.check(kind)
        names += stage_file.definitions

    def work(pack: list[Piece]) -> tuple[Piece, dict[str, Made]]:
        made = made_tables(kind, Batch.of(kind, pack), setup, set(names), stage_file)
        first = pack[0].outline if pack else Piece("", b"")
        puzzle = f"{first.source}#{first.position}"
        return first, {schema.name: Made(schema, table.cast(schema.arrow), puzzle) for schema, table in made}

    results: Results[dict[str, Made]] = Results()
    for first, made in in_parallel(work, packs(kind, files) if files else [[]]):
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
