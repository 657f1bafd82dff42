"""The next state of a collection, from its first draft until it is published."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from pipeline.core.errors import warning_on_failure
from pipeline.core.schema import Table
from pipeline.storage import history
from pipeline.storage.folders import Folder
from pipeline.storage.integrity import Inspection, current_stamp, mark_intact
from pipeline.storage.manifest import Manifest, Part
from pipeline.storage.output import Output
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pyarrow as pa


class NextState:
    """Each file of `manifest` is a draft in the state folder, or a published file that has the same checksum."""

    def __init__(
        self,
        store: Store,
        collection: str,
        manifest: Manifest,
        earlier: Manifest | None,
        inspection: Inspection,
        force: bool = False,
    ) -> None:
        self.store, self.collection, self.manifest, self.inspection = store, collection, manifest, inspection
        self.earlier = Output(collection, earlier, store) if earlier else None
        self.drafts = store.drafts(collection)
        files = earlier.all_files() if earlier and not force else {}
        self.published = {
            part.checksums[table]: name
            for name, (table, part) in files.items()
            if table in part.checksums and part.key not in inspection.damaged
        }
        """The names of the intact published files, by checksum."""

    def location(self, table: str, part: Part) -> tuple[Folder, str]:
        if self.earlier and part.checksums[table] in self.published:
            return self.earlier.folder, self.published[part.checksums[table]]
        return self.drafts, part.draft(table)

    def output(self) -> Output:
        """The tables so far, to read as if they were published."""

        def opener(table: str, part: Part) -> Callable[[], pa.Buffer]:
            folder, name = self.location(table, part)
            return self.earlier.pin(name) if self.earlier and folder is not self.drafts else folder.pin(name)

        return Output(self.collection, self.manifest, self.store, opener)

    def is_unchanged(self, *tables: str) -> bool:
        return self.earlier is not None and self.earlier.manifest.content(*tables) == self.manifest.content(*tables)

    def differs(self) -> bool:
        """Whether a table, or the record of what made it, differs from the earlier state's."""

        def outline(manifest: Manifest) -> object:
            return list(manifest.all_files()), manifest.made_from, manifest.schemas, manifest.graph

        return self.earlier is None or outline(self.earlier.manifest) != outline(self.manifest)

    def add_unless_in_parts(self, schema: Table, table: pa.Table) -> None:
        """Write `table` as a single file, unless the parts have rows of it."""
        from pipeline.storage.parquet import add_table

        if not any(schema.name in part.sizes for part in self.manifest.parts):
            add_table(self.drafts, self.manifest.base, schema, table, self.published)

    def add(self, schema: Table, table: pa.Table) -> None:
        """Add the table of a check, such as `changes`."""
        self.add_unless_in_parts(schema, table)
        self.manifest.tables.append(schema.name)
        self.manifest.schemas[schema.name] = schema

    def carry_over(self, table: str) -> None:
        """Reuse the earlier run's `changes` or `mismatches`, unless that table is absent or damaged."""
        if self.earlier is None or table not in self.earlier.manifest.tables:
            return
        before = self.earlier.manifest
        if before.base.checksums[table] not in self.published:
            if (data := self.earlier.content(next(iter(before.files(table))))) is None:
                return
            self.drafts.put(before.base.draft(table), data)
        self.manifest.base.update(before.base.only({table}))
        self.manifest.base.examples[table] = before.base.examples.get(table, [])
        self.manifest.tables.append(table)
        self.manifest.schemas[table] = before.schemas[table]

    def prepare(self, keep: int) -> None:
        """Store the earlier state as a kept run. Then assemble the new state, so that one step can publish it."""
        if self.earlier:
            old, new = self.earlier, self.output()
            history.add_history(self.store, self.collection, keep, old.manifest, new.manifest, old.content, new.content)
        locations = {name: self.location(*owner) for name, owner in self.manifest.all_files().items()}
        paths = {name: folder.path(file) for name, (folder, file) in locations.items()}
        self.store.prepare(self.collection, self.manifest, paths)

    def was_written_to(self) -> bool:
        """Whether something wrote to the published files since they were inspected."""
        earlier = self.earlier.manifest if self.earlier else None
        return earlier is not None and current_stamp(self.store, self.collection, earlier) != self.inspection.stamp


def publish(states: Iterable[NextState], keep: int) -> None:
    """Prepare every state before any is published, so that a failure leaves all collections as they were."""
    suspect = {state: state.was_written_to() for state in states}
    for state in suspect:
        state.prepare(keep)
    for state in suspect:
        state.store.publish(state.collection, state.manifest)
    for state, is_suspect in suspect.items():
        store, name, manifest = state.store, state.collection, state.manifest
        with warning_on_failure(f"{name} is published, but clearing up failed"):
            store.remove_replaced(name, manifest)
            if not is_suspect:
                mark_intact(store, name, current_stamp(store, name, manifest))
            store.clear_drafts(name)
            history.remove_unused(store, name, manifest)
