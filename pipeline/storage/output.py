"""Reading what a run has published."""

from __future__ import annotations

import glob
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.paths import files_holding, source_name
from pipeline.core.registry import kind_named
from pipeline.core.schema import Table
from pipeline.storage.folders import Folder
from pipeline.storage.integrity import mark_suspect
from pipeline.storage.manifest import FORMAT_1_TABLES, Job, Manifest, Part
from pipeline.storage.sources import Source
from pipeline.storage.stores import open_store
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

T = TypeVar("T")


class DamagedOutput(PuzzlemillError):
    """A published file is gone, or is not as it was written."""


@dataclass(frozen=True)
class Output:
    """The tables of one collection as one finished run left them."""

    collection: str
    manifest: Manifest
    store: Store

    @cached_property
    def folder(self) -> Folder:
        return self.store.live(self.collection, self.manifest)

    @property
    def kind(self) -> Kind:
        return kind_named(self.manifest.kind)

    @property
    def graph(self) -> dict[str, list[str]]:
        """What each table, stored or not, is made from. One that is absent comes from the reader."""
        return self.manifest.graph

    def predates(self, table: str) -> bool:
        """Whether it was stored by a release that had no such table."""
        return self.manifest.format == 1 and table not in FORMAT_1_TABLES

    def schema(self, table: str) -> Table:
        if table in self.manifest.schemas:
            return self.manifest.schemas[table]
        if table not in self.kind.table_names:
            raise unknown("table", table, self.manifest.tables)
        if table not in self.manifest.tables:
            is_old = self.predates(table) and table in self.kind.default_tables
            cause = "it was stored by an earlier version;" if is_old else "add it to `tables` in the config, then"
            raise UsageError(f"{self.collection} has no table {table}: {cause} run: puzzlemill run {self.collection}")
        return self.kind.schema(table)

    def part_of(self, puzzle: str) -> Part | None:
        """The part that would hold the puzzle `source#position`, told from the manifest alone."""
        source, _, position = puzzle.rpartition("#")
        if (file := self.file_of(source)) is None or not (position.isascii() and position.isdigit()):
            return None
        parts, number = self._jobs[source_name(file)][1].parts, int(position[:19])
        if source != source_name(file) or parts[0].members:
            parts = self._parts_by_member.get(source, [])  # a member that has several parts is first in each
            index = bisect_right(parts, number, key=lambda part: part.position)
        else:  # in the order of the files' own names, which escapes would change
            index = bisect_right(parts, (file, number), key=lambda part: (self._jobs[part.source][0], part.position))
        return parts[max(index - 1, 0)] if parts else None

    def has_source(self, source: str) -> bool:
        """Whether this is a file of the collection, or a member of one."""
        return source in self._jobs or source in self._parts_by_member

    def file_of(self, source: str) -> str | None:
        """The file in the raw folder that is `source`, or the archive that it would be a member of."""
        return next((self._jobs[name][0] for name in files_holding(source) if name in self._jobs), None)

    def first_member(self, file: str) -> str | None:
        """The first source in a file of the raw folder, if that is an archive."""
        part = self._jobs[source_name(file)][1].parts[0]
        return part.source if part.members else None

    def unchanged_source(self, raw: Folder, file: str) -> Source | None:
        """A file in the raw folder, if it is as the run found it."""
        stamp = self._jobs[source_name(file)][1].stamps[file]
        return next((s for s in raw.matches(glob.escape(file)) if (s.name, s.stamp) == (file, stamp)), None)

    @cached_property
    def _jobs(self) -> dict[str, tuple[str, Job]]:
        """Each file and its job, by the file's name as a source."""
        return {source_name(file): (file, job) for job in self.manifest.jobs for file in job.stamps}

    @cached_property
    def _parts_by_member(self) -> dict[str, list[Part]]:
        parts: dict[str, list[Part]] = {}
        for job in self.manifest.jobs:
            archive = source_name(next(iter(job.stamps)))
            for part in job.parts:
                for member in part.members:
                    parts.setdefault(f"{archive}/{member}", []).append(part)
        return parts

    @cached_property
    def _owners(self) -> dict[str, tuple[str, Part]]:
        tables = self.manifest.tables
        return {name: (table, part) for table in tables for name, part in self.manifest.files(table).items()}

    def pin(self, name: str) -> Callable[[], pa.Buffer]:
        """A function that gives one of `manifest.files(table)`, checked, even if a run has replaced it by then."""
        table, part = self._owners[name]
        try:
            read = self.folder.pin(name)
        except FileNotFoundError:
            raise self._damaged(name, "is missing") from None

        def checked() -> pa.Buffer:
            try:
                data = read()
            except FileNotFoundError:
                raise self._damaged(name, "is missing") from None
            if not part.is_intact(table, memoryview(data)):
                mark_suspect(self.store, self.collection)
                raise self._damaged(name)
            return data

        return checked

    def _damaged(self, name: str, fault: str = "has changed since it was written") -> DamagedOutput:
        return DamagedOutput(f"{self.folder.path(name)} {fault}; run: puzzlemill run {self.collection}")

    @contextmanager
    def opened(self, name: str, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        """The `coded` columns stay dictionaries, which is far cheaper."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        data = self.pin(name)()
        try:
            yield pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(coded))
        except (pa.ArrowInvalid, OSError):  # a file of format 1 has no checksum
            raise self._damaged(name) from None

    def read_file(self, name: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()) -> pa.Table:
        """Those of `columns` that a file has, with categories as text."""
        import pyarrow as pa

        with self.opened(name, coded) as file:
            rows = file.read(columns, use_threads=columns is None or len(columns) > 2)  # fewer do not repay threads
        plain = [
            f.with_type(pa.string()) if pa.types.is_dictionary(f.type) and f.name not in coded else f
            for f in rows.schema
        ]
        return rows.cast(pa.schema(plain))

    def read_part(self, name: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()) -> pa.Table:
        """A file with today's columns. One that it was stored without is null."""
        import pyarrow as pa

        schema = self.schema(self._owners[name][0])
        wanted = schema.names if columns is None else list(columns)
        rows = self.read_file(name, wanted, coded)
        for column in schema.columns:
            if column.name in wanted and column.name not in rows.column_names:
                rows = rows.append_column(column.name, pa.nulls(len(rows), column.arrow_type))
        return rows.select(wanted)

    def table(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        import pyarrow as pa

        names = self.schema(table).names
        for column in set(columns or ()) - set(names):
            raise unknown("column", column, names)
        return pa.concat_tables(self.read_part(name, columns) for name in self.manifest.files(table))


def current_output(config: Config, collection: str) -> Output | None:
    store = open_store(config.processed)
    manifest = store.manifest(config.collection(collection).name)
    return Output(collection, manifest, store) if manifest else None


def read_output(config: Config, collection: str, read: Callable[[Output], T]) -> T:
    """`read` of the current output, begun again if a run replaces it meanwhile."""
    failure = PuzzlemillError(f"{collection} has no output yet; run: puzzlemill run {collection}")
    tried = None
    while (output := current_output(config, collection)) and output.manifest.run != tried:
        tried = output.manifest.run
        try:
            return read(output)
        except DamagedOutput as damage:
            failure = damage
    raise failure
