"""Publishing the tables of a kept run again, as a run of its own."""

from copy import deepcopy
from dataclasses import replace

from pipeline.checks.changes import add_changes
from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, outside_failures
from pipeline.runner.run import log_entry
from pipeline.storage.integrity import inspect
from pipeline.storage.log import RunRecord, logged_run
from pipeline.storage.manifest import Part, file_checksum
from pipeline.storage.next_state import NextState, publish
from pipeline.storage.output import Output
from pipeline.storage.stores import open_store


def restore(config: Config, collection: str, when: str) -> tuple[RunRecord, str]:
    """The record of the restoring run, and the id of the run whose tables are now current."""
    store, settings = open_store(config.processed), replace(config.collection(collection), fail_on=())
    with outside_failures(), store.lock():
        store.recover(collection)
        if (current := store.manifest(collection)) is None:
            raise PuzzlemillError(f"{collection} has no output yet; run: puzzlemill run {collection}")
        chosen = Output(collection, current, store).at(when)
        with logged_run(store, [collection]) as record:
            manifest = current
            if chosen.manifest is not current:
                run, started = record["run"], record["started"]
                manifest = replace(
                    deepcopy(chosen.manifest), run=run, replaces=current.run, made_by=run, made_at=started
                )
                # `changes` has to tell what the restore changes, not what the kept run did.
                manifest.tables = [table for table in manifest.tables if table != "changes"]
                manifest.schemas.pop("changes", None)
                manifest.changes = {}
                state = NextState(store, collection, manifest, current, inspect(store, collection, current))
                for name, (table, part) in manifest.all_files().items():
                    if part.checksums[table] not in state.published:
                        _draft(state, table, part, memoryview(chosen.pin(name)()))
                if "answers" in manifest.tables:
                    add_changes(state)
                publish([state], config.keep)
            record["collections"] = [log_entry(settings, manifest, record) | {"batches_reused": len(manifest.parts)}]
            record["exit_status"] = 0
    return record, chosen.manifest.made_by


def _draft(state: NextState, table: str, part: Part, data: memoryview) -> None:
    if (checksum := file_checksum(data)) != part.checksums[table]:
        # The file was made from a delta. With another key, the next run builds the batch afresh.
        part.key, part.checksums[table], part.sizes[table] = file_checksum(part.key.encode()), checksum, len(data)
    state.drafts.put(part.draft(table), data)
