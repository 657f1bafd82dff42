"""Reading what a run has published."""

from __future__ import annotations

import glob
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.paths import files_holding, source_name
from pipeline.core.registry import kind_named
from pipeline.core.schema import Table
from pipeline.storage.folders import Folder
from pipeline.storage.history import file_reader, read_manifest, run_at
from pipeline.storage.integrity import mark_suspect
from pipeline.storage.manifest import FORMAT_1_TABLES, Group, Manifest, Part, loaded_manifest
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
    opener: Callable[[str, Part], Callable[[], pa.Buffer]] | None = None
    """(table, part) -> a function that reads its file. It is set for a run that is not the current one."""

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
        if table == "changes" and self.manifest.changes:
            raise UsageError(
                f"the changes of the last run are not stored as a table; run: puzzlemill diff {self.collection}"
            )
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
        parts, number = self._groups[source_name(file)][1].parts, int(position[:19])
        if source != source_name(file) or parts[0].members:
            parts = self._parts_by_member.get(source, [])  # a member that has several parts is first in each
            index = bisect_right(parts, number, key=lambda part: part.position)
        else:  # in the order of the files' own names, which escapes would change
            index = bisect_right(parts, (file, number), key=lambda part: (self._groups[part.source][0], part.position))
        return parts[max(index - 1, 0)] if parts else None

    def has_source(self, source: str) -> bool:
        """Whether this is a file of the collection, or a member of one."""
        return source in self._groups or source in self._parts_by_member

    def file_of(self, source: str) -> str | None:
        """The file in the raw folder that is `source`, or the archive that it would be a member of."""
        return next((self._groups[name][0] for name in files_holding(source) if name in self._groups), None)

    def first_member(self, file: str) -> str | None:
        """The first source in a file of the raw folder, if that is an archive."""
        part = self._groups[source_name(file)][1].parts[0]
        return part.source if part.members else None

    def unchanged_source(self, raw: Folder, file: str) -> Source | None:
        """A file in the raw folder, if it is as the run found it."""
        stamp = self._groups[source_name(file)][1].stamps[file]
        return next((s for s in raw.matches(glob.escape(file)) if (s.name, s.stamp) == (file, stamp)), None)

    @cached_property
    def _groups(self) -> dict[str, tuple[str, Group]]:
        """Each file and its group, by the file's name as a source."""
        return {source_name(file): (file, group) for group in self.manifest.groups for file in group.stamps}

    @cached_property
    def _parts_by_member(self) -> dict[str, list[Part]]:
        parts: dict[str, list[Part]] = {}
        for group in self.manifest.groups:
            archive = source_name(next(iter(group.stamps)))
            for part in group.parts:
                for member in part.members:
                    parts.setdefault(f"{archive}/{member}", []).append(part)
        return parts

    @cached_property
    def _owners(self) -> dict[str, tuple[str, Part]]:
        return self.manifest.all_files()

    def pin(self, name: str) -> Callable[[], pa.Buffer]:
        """A function that gives one of `manifest.files(table)`, checked, even if a run has replaced it by then."""
        table, part = self._owners[name]
        if self.opener:
            return self.opener(table, part)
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

    def content(self, name: str) -> memoryview | None:
        """The bytes of a file, or None if it is damaged."""
        try:
            return memoryview(self.pin(name)())
        except DamagedOutput:
            return None

    def at(self, when: str | None) -> Output:
        """The tables as they were at `when`, as `--run` gives it. Call it on the current output."""
        run = None if when is None else run_at(self.store, self.collection, self.manifest, when)
        if run is None:
            return self
        read = file_reader(self.store, self.collection, self.manifest, self.content)
        damage = DamagedOutput(
            f"the kept run {run.run} of {self.collection} needs a file that is missing or damaged. "
            f"If the current tables are damaged too, run: puzzlemill run {self.collection}"
        )

        def checked(checksum: str) -> pa.Buffer:
            import pyarrow as pa

            if (data := read(checksum)) is None:
                raise damage
            return pa.py_buffer(data)

        stored = read_manifest(self.store, self.collection, self.manifest, run)
        if (manifest := loaded_manifest(stored, f"the run {run.run} of {self.collection}")) is None:
            raise damage
        return Output(
            self.collection, manifest, self.store, lambda table, part: partial(checked, part.checksums[table])
        )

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
        return rows.cast(pa.schema(plain)) if plain else rows  # a cast of no columns would lose the row count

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
    """The output of the run that `config.run` names, by default the latest. None if there is no output."""
    store = open_store(config.processed)
    manifest = store.manifest(config.collection(collection).name)
    return Output(collection, manifest, store).at(config.run) if manifest else None


def read_output(config: Config, collection: str, read: Callable[[Output], T]) -> T:
    """Call `read` with the output, and call it again if a run replaces the files meanwhile."""
    failure = PuzzlemillError(f"{collection} has no output yet; run: puzzlemill run {collection}")
    store, tried = open_store(config.processed), None
    while (manifest := store.manifest(config.collection(collection).name)) and manifest.run != tried:
        tried = manifest.run
        try:
            return read(Output(collection, manifest, store).at(config.run))
        except DamagedOutput as damage:
            failure = damage
    raise failure
