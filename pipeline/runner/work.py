"""One batch from sources to parquet parts. The same code runs in a thread, in a process and on a cluster's worker."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.parallel import idle_threads, in_parallel
from pipeline.core.paths import source_name
from pipeline.core.registry import KINDS
from pipeline.core.schema import Table
from pipeline.inputs.batch import Batch
from pipeline.inputs.pack import Pack
from pipeline.inputs.stream import as_bad_input, file_pieces, small_file_pieces
from pipeline.inputs.text import Piece, refuse_oversize
from pipeline.runner.stage_file import StageFile
from pipeline.runner.tables import common_schema, made_tables, schema_without_puzzles, shared_tables
from pipeline.storage.folders import Folder
from pipeline.storage.manifest import Part, Row, dumped, loaded_part
from pipeline.storage.parquet import as_parquet
from pipeline.storage.sources import Source

EXAMPLES = 5
EXAMPLE_CHARACTERS = 200


@dataclass(frozen=True)
class Task:
    """All that a worker needs to know of a collection."""

    kind_name: str
    setup: Any
    tables: tuple[str, ...]
    recipe: dict[str, str]
    raw: Folder
    drafts: Folder
    force: bool
    published: dict[str, Part]
    stage_file: StageFile | None
    text_column: str | None

    @property
    def kind(self) -> Kind:
        return KINDS[self.kind_name]


@dataclass
class Built:
    part: Part
    reused: bool = False
    seconds: dict[str, float] = field(default_factory=dict)


def group_pieces(task: Task, group: list[Source]) -> Iterator[Piece]:
    read = partial(_source_pieces, task.kind, task.raw, task.text_column)
    found = in_parallel(read, group, task.raw.reads_at_once) if task.raw.reads_at_once > 1 else map(read, group)
    return chain.from_iterable(found)


def _source_pieces(kind: Kind, raw: Folder, text_column: str | None, source: Source) -> Iterable[Piece]:
    """A small file is fetched at once; a large one only as its pieces are asked for."""
    name, size, _, _, irregular = source
    try:
        if irregular:
            raise BadInput(f"expected a file, found {irregular}", "not_a_file")
        if size >= kind.batch_bytes:
            refuse_oversize(size)
            return file_pieces(kind, name, partial(raw.opened, source), text_column)
        return small_file_pieces(kind, name, raw.content(source), text_column)
    except (BadInput, PermissionError) as error:
        return [Piece(source_name(name), b"", fault=as_bad_input(error))]


def build(task: Task, pack: Pack) -> Built:
    """The part for these pieces: a published one, one left by a run that died, or a new one."""
    started = time.perf_counter()
    part = Part(_key(task, pack), pack.sources[0], pack.piece(0).position)
    if not task.force and (finished := task.published.get(part.key) or _finished_draft(task.drafts, part.key)):
        return Built(finished, reused=True)
    part.unreadable = [p.source for p in pack.details.values() if p.fault and p.fault.code == "unreadable"]
    if folder := pack.archive and f"{pack.archive}/":
        part.members = [source.removeprefix(folder) for source in pack.sources]
    seconds: defaultdict[str, float] = defaultdict(float)

    def lap(stage: str) -> None:
        nonlocal started
        earlier, started = started, time.perf_counter()
        seconds[stage] += started - earlier

    # The statuses are counted even where `answers` is not written.
    wanted = {*task.tables, "answers"} - shared_tables(task.kind, task.stage_file)
    made = made_tables(task.kind, Batch.of(task.kind, pack), task.setup, wanted, task.stage_file, lap)
    with idle_threads() as offer:
        for schema, table in made:
            summarise(part, schema.name, table)
            if schema not in task.kind.schemas:
                part.schemas[schema.name] = schema
            if schema.name in task.tables and len(table):
                offer(partial(write_table, task, part, schema, table))
            lap("write")
    lap("write")
    task.drafts.put(part.draft("json"), dumped(part))  # last: it says that the part is whole
    return Built(part, seconds=dict(seconds))


def build_base(task: Task, parts: list[Part]) -> Part:
    """The tables that none of `parts` has: those that follow from the options, and an empty file for the others."""
    kind, stage_file = task.kind, task.stage_file
    base, shared = Part(_key(task, Pack())), shared_tables(kind, stage_file)
    for name in set(task.tables) - set(kind.table_names):
        found = [(p.schemas[name], p.rows.get(name, 0), f"{p.source}#{p.position}") for p in parts if name in p.schemas]
        if found and stage_file:
            base.schemas[name] = common_schema(stage_file, found)
        elif stage_file and name not in shared:
            base.schemas[name] = schema_without_puzzles(kind, task.setup, stage_file, name)
    schemas = {schema.name: schema for schema in kind.schemas} | base.schemas
    for name in task.tables:
        if name not in shared and not any(name in part.sizes for part in parts):
            write_table(task, base, schemas[name], schemas[name].arrow.empty_table())
    for schema, table in made_tables(kind, Batch.of(kind, []), task.setup, shared & set(task.tables), stage_file):
        write_table(task, base, schema, table)
        if schema not in kind.schemas:
            base.schemas[schema.name] = schema
    return base


def write_table(task: Task, part: Part, schema: Table, table: pa.Table) -> None:
    data = memoryview(as_parquet(table, schema))
    task.drafts.put(part.draft(schema.name), data)
    part.record(schema.name, len(table), data)


def _key(task: Task, pack: Pack) -> str:
    places = [(i, piece.line, piece.position, str(piece.fault)) for i, piece in pack.details.items()]
    checksum = xxhash.xxh3_128("\0".join([str((task.recipe, places, pack.lengths)), *pack.sources]).encode())
    checksum.update(pack.text)
    for piece in pack.details.values():
        for cells in piece.rows.content() if piece.rows else ():
            checksum.update(cells)
    return checksum.hexdigest()


def _finished_draft(drafts: Folder, key: str) -> Part | None:
    record = Part(key).draft("json")
    part = loaded_part(drafts.get(record), drafts.path(record))
    return part if part and all(part.is_intact(table, drafts.get(part.draft(table))) for table in part.sizes) else None


def summarise(part: Part, name: str, table: pa.Table) -> None:
    if name == "answers":
        part.statuses = {row["values"]: row["counts"] for row in pc.value_counts(table["status"]).to_pylist()}
        for status in part.statuses:
            first = pc.indices_nonzero(pc.equal(table["status"], status))[:EXAMPLES]
            part.examples[status] = _examples(table.take(first))
    if name in ("rejects", "mismatches") and len(table):
        part.examples[name] = _examples(table.slice(0, EXAMPLES))


def _examples(rows: pa.Table) -> list[Row]:
    return [{column: _shortened(value) for column, value in row.items()} for row in rows.to_pylist()]


def _shortened(value: object) -> object:
    return f"{value[:EXAMPLE_CHARACTERS]}..." if isinstance(value, str) and len(value) > EXAMPLE_CHARACTERS else value
