"""A run: lock, plan, build what is due, publish, and log."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pipeline import __version__
from pipeline.config import Collection, Config
from pipeline.core.errors import PuzzlemillError, UsageError, outside_failures
from pipeline.core.fail_on import MISMATCH, exit_status, occurred
from pipeline.core.paths import source_name
from pipeline.core.schema import CHANGES
from pipeline.runner.plan import plan_of
from pipeline.runner.update import Update, open_builder, updated
from pipeline.storage.integrity import current_stamp, mark_intact
from pipeline.storage.log import RunRecord, append_run
from pipeline.storage.manifest import FORMAT, Manifest
from pipeline.storage.problems import problem_counts
from pipeline.storage.stores import open_store
from pipeline.storage.stores.base import Store

log = logging.getLogger("puzzlemill")
LOGGED_SOURCES = 100


class Outcome(NamedTuple):
    record: RunRecord
    manifests: dict[str, Manifest]


def run_collections(
    config: Config,
    collections: list[Collection],
    *,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    fail_on: tuple[str, ...] = (),
    may_fork: bool = False,
) -> Outcome:
    """`fail_on` adds to the conditions of each collection. Only a caller that owns the process `may_fork` it."""
    if MISMATCH in fail_on and not any(collection.expected for collection in collections):
        raise UsageError("failing on mismatch needs a collection with the key `expected`")
    store = open_store(config.processed)
    with outside_failures(), store.lock(), _logged(store, collections) as record, ExitStack() as stack:
        for collection in collections:
            store.recover(collection.name, collection.tables or collection.kind.default_tables)
        # Nothing is published until all is built, so a failure leaves every collection as it was.
        plans = [plan_of(config, collection, store, force) for collection in collections]
        builder = open_builder(stack, jobs, scheduler, may_fork) if any(plan.reasons for plan in plans) else None
        updates = [updated(config, store, plan, builder, record["run"]) for plan in plans]
        _publish(store, updates)
        record["collections"] = figures = [_log_entry(update, record["run"], fail_on) for update in updates]
        record["exit_status"] = exit_status(*(any(each[key] for each in figures) for key in ("failed_on", "rejects")))
    return Outcome(record, {update.plan.collection.name: update.manifest for update in updates})


def _publish(store: Store, updates: list[Update]) -> None:
    changed = {update.plan.collection.name: update for update in updates if update.plan.reasons}
    # The stamps of the new files vouch for the reused ones only if nothing wrote to those during the run.
    touched = {
        name
        for name, update in changed.items()
        if (earlier := update.plan.earlier) and current_stamp(store, name, earlier) != update.plan.inspection.stamp
    }
    for name, update in changed.items():
        store.stage(name, update.manifest, _origins(store, update))
    for name, update in changed.items():
        store.publish(name, update.manifest)
    for update in updates:
        name, inspection = update.plan.collection.name, update.plan.inspection
        with _warning_on_failure(f"{name} is published, but clearing up failed"):
            if name in changed:
                store.remove_replaced(name, update.manifest)
                if name not in touched:
                    mark_intact(store, name, current_stamp(store, name, update.manifest))
            elif not inspection.is_marked:
                mark_intact(store, name, inspection.stamp)
            store.clear_drafts(name)


@contextmanager
def _warning_on_failure(words: str) -> Iterator[None]:
    try:
        yield
    except (OSError, PuzzlemillError) as error:
        log.warning("%s: %s", words, error)


@contextmanager
def _logged(store: Store, collections: list[Collection]) -> Iterator[RunRecord]:
    now, started = datetime.now(UTC), time.perf_counter()
    record = RunRecord(
        format=FORMAT,
        run=f"{now:%Y%m%dT%H%M%S}-{os.urandom(4).hex()}",
        started=now.isoformat(timespec="milliseconds"),
        version=__version__,
        seconds=0,
        exit_status=0,
        error=None,
        collections=[{"collection": collection.name} for collection in collections],
    )
    try:
        yield record
    except (KeyboardInterrupt, SystemExit) as stop:
        record["exit_status"], record["error"] = getattr(stop, "code", 130), "interrupted"
        raise
    except Exception as error:
        record["exit_status"], record["error"] = getattr(error, "exit_status", 1), ascii(str(error))[1:-1]
        raise
    finally:
        record["seconds"] = round(time.perf_counter() - started, 3)
        with _warning_on_failure("this run is missing from the log"):
            append_run(store, record)


def _origins(store: Store, update: Update) -> dict[str, str]:
    """For each file of the next state, the draft or published file that has its content."""
    plan, name = update.plan, update.plan.collection.name
    contents = {}
    for table in update.manifest.tables:
        published = {}
        if plan.earlier and plan.reusable:
            live = store.live(name, plan.earlier)
            published = {part.key: live.path(file) for file, part in plan.earlier.files(table).items()}
        for file, part in update.manifest.files(table).items():
            earlier = published.get(part.key) if part.key in plan.reusable else None
            contents[file] = earlier or store.drafts(name).path(part.draft(table))
    return contents


def _log_entry(update: Update, run: str, fail_on: tuple[str, ...]) -> dict[str, Any]:
    manifest, problems = update.manifest, problem_counts(update.manifest)
    changes = manifest.changes if manifest.changes.get("run") == run else dict.fromkeys(CHANGES, 0)
    sources = _source_changes(update) if update.plan.reasons else {}
    return {
        "collection": update.plan.collection.name,
        "changed": bool(update.plan.reasons),
        **manifest.counts(),
        "mismatches": problems[MISMATCH] if manifest.expected else None,
        "failed_on": occurred([*update.plan.collection.fail_on, *fail_on], problems),
        **{f"puzzles_{change}": changes[change] if manifest.changes else None for change in CHANGES},
        "source_changes": {
            change: list(map(source_name, names[:LOGGED_SOURCES])) for change, names in sources.items() if names
        },
        "batches": len(manifest.parts),
        "batches_reused": len(manifest.parts) - update.built,
        "stage_seconds": {stage: round(seconds, 4) for stage, seconds in update.seconds.items()},
    }


def _source_changes(update: Update) -> dict[str, list[str]]:
    """Less the sources that were only touched, as far as that shows: their batches hold what they held."""
    plan, jobs = update.plan, update.manifest.jobs
    before = {tuple(part.key for part in job.parts) for job in plan.earlier.jobs} if plan.earlier else set()
    same = {name for job in jobs if tuple(part.key for part in job.parts) in before for name in job.stamps}
    return plan.source_changes | {"changed": [name for name in plan.source_changes["changed"] if name not in same]}
