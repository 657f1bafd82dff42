"""A run: lock, plan, build what is due, publish, and log."""

import errno
import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pipeline.config import Collection, Config
from pipeline.core.errors import PuzzlemillError, UsageError, interruptible, outside_failures, warning_on_failure
from pipeline.core.fail_on import EVENTS, MISMATCH, exit_status, occurred
from pipeline.core.paths import source_name
from pipeline.core.schema import CHANGES
from pipeline.runner.executors import Workers
from pipeline.runner.plan import Plan, plan_of
from pipeline.storage.history import remove_unused
from pipeline.storage.integrity import mark_intact, mark_suspect
from pipeline.storage.log import RunRecord, logged_run
from pipeline.storage.manifest import Manifest
from pipeline.storage.next_state import NextState, publish
from pipeline.storage.output import DamagedOutput
from pipeline.storage.sources import SourceChanged
from pipeline.storage.stores import open_store
from pipeline.storage.stores.base import Store

log = logging.getLogger("puzzlemill")
ATTEMPTS = 4
LOGGED_SOURCES = 100


def run_collections(
    config: Config,
    collections: list[Collection],
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    fail_on: tuple[str, ...] = (),
) -> tuple[RunRecord, dict[str, Manifest]]:
    """The run's record, and each collection's manifest. `fail_on` applies to every collection."""
    if MISMATCH in fail_on and not any(collection.expected for collection in collections):
        raise UsageError("failing on mismatch needs a collection with the key `expected`")
    for each in collections if set(fail_on) & set(EVENTS) else ():
        if each.tables and "answers" not in each.tables:
            raise UsageError(f"failing on removed or changed puzzles needs answers among the `tables` of {each.name}")
    collections = [replace(each, fail_on=(*each.fail_on, *fail_on)) for each in collections]
    store = open_store(config.processed)
    with outside_failures(), store.lock(), logged_run(store, [each.name for each in collections]) as record:
        plans, states, manifests, entries = [], [], {}, []
        for collection in collections:
            with _blaming(record, collection):
                store.recover(collection.name, collection.tables or collection.kind.default_tables)
                plans.append(plan_of(config, collection, store, force))
        # Nothing is published until all is built, so a failure leaves every collection as it was.
        with Workers(jobs, scheduler) as workers:
            for plan in plans:
                with _blaming(record, plan.collection):
                    state, manifests[plan.collection.name], entry = _brought_up_to_date(
                        config, store, plan, workers, record
                    )
                states += [state] if state else []
                entries.append(entry)
        publish(states, config.keep)
        record["collections"] = entries
        record["exit_status"] = exit_status(*(any(each[key] for each in entries) for key in ("failed_on", "rejects")))
    return record, manifests


@contextmanager
def _blaming(record: RunRecord, collection: Collection) -> Iterator[None]:
    try:
        yield
    except Exception:
        record["failed_collection"] = collection.name
        raise


def _brought_up_to_date(
    config: Config, store: Store, plan: Plan, workers: Workers, record: RunRecord
) -> tuple[NextState | None, Manifest, dict[str, Any]]:
    """Build one collection if it is out of date.

    Returns the state to publish or None, the manifest that is current after the run, and the entry for the log.
    """
    built: set[str] = set()
    seconds: Counter[str] = Counter()
    state = None
    if plan.reasons or plan.stages:
        plan, state = _built(config, store, plan, workers, record, built, seconds)
    if state and (plan.reasons or state.differs()):
        manifest, sources = state.manifest, _source_changes(plan, state.manifest)
    else:
        assert plan.earlier
        state, manifest, sources = None, plan.earlier, {}
        with warning_on_failure(f"{plan.collection.name} is up to date, but clearing up failed"):
            if not plan.inspection.is_marked:  # the files were checked, or a killed run did not clear up
                remove_unused(store, plan.collection.name, manifest)
                mark_intact(store, plan.collection.name, plan.inspection.stamp)
            store.clear_drafts(plan.collection.name)
    entry = log_entry(plan.collection, manifest, record) | {
        "source_changes": {change: names for change, names in sources.items() if names},
        "batches_reused": sum(part.key not in built for part in manifest.parts),
        "stage_seconds": {stage: round(total, 4) for stage, total in seconds.items()} if state else {},
    }
    return state, manifest, entry


def _built(
    config: Config,
    store: Store,
    plan: Plan,
    workers: Workers,
    record: RunRecord,
    built: set[str],
    seconds: Counter[str],
) -> tuple[Plan, NextState]:
    """Build what `plan` calls for. If a source changes or a published file is damaged meanwhile, plan again."""
    workers.process_pool(plan.due_batches)
    with interruptible():
        from pipeline.runner.build import build  # an idle run imports no pandas

    name = plan.collection.name
    attempt, has_leftovers = 1, bool(store.draft_files(name))
    while True:
        try:
            with interruptible():
                return plan, build(store, plan, workers, record, built, seconds)
        except SourceChanged as source:
            if workers.scheduler and workers.see_sources:
                log.info("a worker lacks this client's %s, so the client sends the puzzles' text", source)
                workers.see_sources = False
                continue
            if attempt == ATTEMPTS:
                raise PuzzlemillError(
                    f"{source} keeps changing while it is read; the output is left as it is"
                ) from None
            log.warning("%s changed while it was read; planning again", source)
            time.sleep(attempt / 4)
        except DamagedOutput:
            if attempt == ATTEMPTS:
                raise
            mark_suspect(store, name)
        except OSError as error:
            # The drafts of an earlier run are kept for reuse, and may be just what fills the disk.
            if not has_leftovers or error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            store.clear_drafts(name)
            has_leftovers = False
        attempt, plan = attempt + 1, plan_of(config, plan.collection, store, plan.force)


def log_entry(collection: Collection, manifest: Manifest, record: RunRecord) -> dict[str, Any]:
    problems = manifest.problems()
    changes = manifest.changes if manifest.changes.get("run") == record["run"] else dict.fromkeys(CHANGES, 0)
    return {
        "collection": collection.name,
        "changed": manifest.run == record["run"],
        **manifest.counts(),
        "mismatches": problems[MISMATCH] if manifest.expected else None,
        "failed_on": occurred(collection.fail_on, problems | {event: changes[event] for event in EVENTS}),
        **{f"puzzles_{change}": changes[change] if manifest.changes else None for change in CHANGES},
        "batches": len(manifest.parts),
    }


def _source_changes(plan: Plan, manifest: Manifest) -> dict[str, list[str]]:
    """List the first new, changed and deleted sources. A file that was touched but not changed is left out."""
    before = {tuple(part.key for part in group.parts) for group in plan.earlier.groups} if plan.earlier else set()
    same = {name for group in manifest.groups if tuple(p.key for p in group.parts) in before for name in group.stamps}
    changes = plan.source_changes | {"changed": [name for name in plan.source_changes["changed"] if name not in same]}
    return {change: list(map(source_name, names[:LOGGED_SOURCES])) for change, names in changes.items()}
