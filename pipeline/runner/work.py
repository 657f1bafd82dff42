"""The task that turns sources or a batch into parts. It is the same in a thread, in a process and on Dask."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import xxhash

from pipeline.core.errors import BadInput, PuzzlemillError
from pipeline.core.kind import Kind
from pipeline.core.parallel import in_parallel
from pipeline.inputs.batch import Batch, surviving
from pipeline.inputs.files import Input, batches
from pipeline.inputs.stream import as_bad_input
from pipeline.runner.executors import OTHER_VERSION
from pipeline.runner.plan import code_version
from pipeline.runner.tables import made_tables
from pipeline.storage.folders import Folder
from pipeline.storage.manifest import MANIFEST_FORMAT, Part, dumped, loaded_part, parsed_record
from pipeline.storage.parquet import add_examples, add_table
from pipeline.storage.sources import Source


@dataclass(frozen=True)
class Task:
    """One call on a worker."""

    kind: Kind
    setup: dict[str, Any]
    recipe: dict[str, str]
    text_column: str | None
    raw: Folder
    drafts: Folder
    force: bool
    tables: frozenset[str]
    """The tables to write for a new batch."""
    missing: frozenset[str]
    """The tables to write for a batch that is published already."""
    published: frozenset[str] = frozenset()
    """The keys of the published parts that these sources may give again."""
    sources: tuple[Source, ...] = ()
    batch: Batch | None = None
    """Without it, the worker reads `sources`. If it has a span but no text, the worker reads that span."""

    def key(self, batch: Batch) -> str:
        return xxhash.xxh3_128_hexdigest(f"{self.recipe} {batch.checksum()}".encode())

    def read_sources(self) -> Iterator[Batch]:
        fetch, at_once = partial(_input, self), self.raw.reads_at_once
        return batches(
            self.kind, in_parallel(fetch, self.sources, at_once) if at_once > 1 else map(fetch, self.sources)
        )


def _input(task: Task, source: Source) -> Input:
    """Turn a source into an input. A small file is read at once, and a large one only as its batches are needed."""
    try:
        if source.irregular:
            raise BadInput(f"expected a file, found {source.irregular}", "not_a_file")
        is_large = source.size >= task.kind.batch_bytes
        content = partial(task.raw.opened, source) if is_large else task.raw.content(source)
    except (BadInput, PermissionError) as error:
        return Input.at_fault(source.name, as_bad_input(error))
    return Input(source.name, content, text_column=task.text_column)


def build_parts(task: Task) -> str:
    """Build the task's batches and write their tables as drafts. Returns the result of `write_receipt`."""
    if code_version(task.kind) != task.recipe["the code"]:
        raise PuzzlemillError(OTHER_VERSION)
    seconds: Counter[str] = Counter()
    started = time.perf_counter()

    def finished(step: str) -> None:
        nonlocal started
        earlier, started = started, time.perf_counter()
        seconds[step] += started - earlier  # type: ignore[assignment]

    def build(batch: Batch) -> tuple[Part, bool]:
        part = Part(task.key(batch), batch.sources[0], batch.position, unreadable=batch.unreadable)
        if batch.archive:
            part.members = [source.removeprefix(f"{batch.archive}/") for source in batch.sources]
        tables = task.missing if part.key in task.published else task.tables
        if not tables:
            return part, False
        record = xxhash.xxh3_128_hexdigest(f"{part.key} {sorted(tables)}".encode()) + ".json"
        if not task.force and (draft := _finished_draft(task.drafts, record)):
            return draft, False
        # The statuses are counted even if `answers` is not written.
        wanted = tables if part.key in task.published else tables | {"answers"}
        for schema, table in made_tables(task.kind, batch, task.setup, wanted, finished):
            add_examples(part, schema.name, table)
            if schema.name in tables and schema not in task.kind.schemas:
                part.schemas[schema.name] = schema
            if schema.name in tables and len(table):
                add_table(task.drafts, part, schema, table)
            finished("write")
        task.drafts.put(record, dumped({"parts": [part]}))
        return part, True

    built = surviving((batch.without_text(), build(batch)) for batch in _batches(task))
    return write_receipt(
        task.drafts, [part for part, _ in built], [part.key for part, is_new in built if is_new], seconds
    )


def _batches(task: Task) -> Iterable[Batch]:
    if task.batch is None:
        return task.read_sources()
    if task.batch.data or task.batch.span is None:
        return [task.batch]
    offset, size = task.batch.span
    with task.raw.opened(task.sources[0]) as stream:
        stream.seek(offset)
        text = stream.read(size)
    return [task.batch.with_text(text)]


def _finished_draft(drafts: Folder, record: str) -> Part | None:
    """The part that a run left when it was stopped, if all its files are whole."""
    values = parsed_record(drafts.get(record), drafts.path(record), MANIFEST_FORMAT)
    part = loaded_part(values["parts"][0]) if values else None
    return part if part and all(part.is_intact(table, drafts.get(part.draft(table))) for table in part.sizes) else None


def write_receipt(drafts: Folder, parts: list[Part], built: list[str], seconds: dict[str, Any]) -> str:
    """Write a receipt, a small file that lists a task's parts, and return its name.

    A worker returns only this name, because the list can be too large for the pipe of a process pool.
    """
    name = f"{os.urandom(16).hex()}.receipt"
    drafts.put(name, dumped({"parts": parts, "built": built, "seconds": seconds}))
    return name


def read_receipt(drafts: Folder, name: str, built: set[str], seconds: Counter[str]) -> list[Part]:
    """Return the parts that a receipt lists. Add the keys of the new ones to `built`, and the times to `seconds`."""
    values = parsed_record(drafts.get(name), drafts.path(name), MANIFEST_FORMAT)
    if values is None:
        raise PuzzlemillError(f"a worker does not share the folder {drafts.root} with this client")
    built.update(values["built"])
    seconds.update(values["seconds"])
    return list(map(loaded_part, values["parts"]))
