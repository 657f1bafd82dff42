"""Reading what a run has published."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.paths import source_name
from pipeline.core.registry import kind_named
from pipeline.core.schema import Table
from pipeline.runner.folders import Disk, Folder
from pipeline.runner.manifest import Manifest, Part
from pipeline.runner.stores import open_store

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")


@dataclass(frozen=True)
class Output:
    """The tables of one collection as one finished run left them."""

    collection: str
    manifest: Manifest
    folder: Folder

    @property
    def kind(self) -> Kind:
        return kind_named(self.manifest.kind)

    @property
    def graph(self) -> dict[str, list[str]]:
        """What each table, stored or not, is made from. One that is absent comes from the reader."""
        return self.manifest.graph

    def schema(self, table: str) -> Table:
        if table in self.manifest.schemas:
            return self.manifest.schemas[table]
        if table not in self.kind.table_names:
            raise unknown("table", table, self.manifest.tables)
        if table not in self.manifest.tables:
            raise UsageError(
                f"{self.collection} has no table {table}: add it to `tables` in the config, "
                f"then run: puzzlemill run {self.collection}"
            )
        return self.kind.schema(table)

    def part_of(self, puzzle: str) -> Part | None:
        """The part that would hold the puzzle `source#position`, told from the manifest alone."""
        source, _, position = puzzle.rpartition("#")
        jobs = self.manifest.jobs
        job = next((job for job in jobs if source in job.stamps), None)
        job = job or next((job for job in jobs if source in map(source_name, job.stamps)), None)
        if job is None or not (position.isascii() and position.isdigit() and len(position) < 12):
            return None
        index = bisect_right(job.parts, (source, int(position)), key=lambda part: (part.source, part.position))
        return job.parts[max(index - 1, 0)]

    def read_file(self, name: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()) -> pa.Table:
        """One of `manifest.files(table)`. The `coded` columns stay dictionaries, which is far cheaper."""
        import pyarrow.parquet as pq

        source = self.folder.path(name) if isinstance(self.folder, Disk) else self.folder.open(name)
        with pq.ParquetFile(source, read_dictionary=list(coded)) as file:
            return file.read(columns)

    def table(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        import pyarrow as pa

        names = self.schema(table).names
        for column in set(columns or ()) - set(names):
            raise unknown("column", column, names)
        return pa.concat_tables(self.read_file(name, columns) for name in self.manifest.files(table))


def current_output(config: Config, collection: str) -> Output | None:
    store = open_store(config.processed)
    manifest = store.manifest(config.collection(collection).name)
    return Output(collection, manifest, store.live(collection, manifest)) if manifest else None


def read_output(config: Config, collection: str, read: Callable[[Output], T]) -> T:
    """`read` of the current output, begun again if a run replaces it meanwhile."""
    tried = None
    while (output := current_output(config, collection)) and output.manifest.run != tried:
        tried = output.manifest.run
        try:
            return read(output)
        except FileNotFoundError:
            continue
        except ValueError:  # what pyarrow raises for a torn file
            if not open_store(config.processed).damaged(collection, output.manifest):
                raise
    state = "has lost files of its output" if output else "has no output yet"
    raise PuzzlemillError(f"{collection} {state}; run: puzzlemill run {collection}")
