"""A run: lock, plan, build what is due, publish, and log."""

from __future__ import annotations

import errno
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline import __version__
from pipeline.config import Collection, Config
from pipeline.core.errors import PuzzlemillError, UsageError, outside_failures
from pipeline.core.fail_on import MISMATCH, exit_status, occurred
from pipeline.core.paths import source_name
from pipeline.core.progress import progress
from pipeline.core.schema import CHANGES
from pipeline.runner.integrity import current_stamp, mark_intact
from pipeline.runner.log import RunRecord, append_run
from pipeline.runner.manifest import FORMAT, Job, Manifest
from pipeline.runner.output import DamagedOutput, Output
from pipeline.runner.plan import Plan, plan_of
from pipeline.runner.problems import problem_counts
from pipeline.runner.sources import Source, SourceChanged, wait
from pipeline.runner.stores import open_store
from pipeline.runner.stores.base import Store

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.runner.work import Built, Task

    Builder = Callable[[Task, list[list[Source]], Callable[[int], None]], list[list[Built]]]

log = logging.getLogger("puzzlemill")
ATTEMPTS = 4
LOGGED_SOURCES = 100


class Outcome(NamedTuple):
    record: RunRecord
    manifests: dict[str, Manifest]


@dataclass
class _Update:
    """One collection in a run: its plan, its next manifest, and what building took."""

    plan: Plan
    manifest: Manifest
    built: int = 0
    seconds: dict[str, float] = field(default_factory=dict)


def run_collections(
    config: Config,
    collections: list[Collection],
    *,
    force: bool,
    threads: int | None,
    scheduler: str | None,
    fail_on: tuple[str, ...] = (),
) -> Outcome:
    """`fail_on` adds to the conditions of each collection."""
    if MISMATCH in fail_on and not any(collection.expected for collection in collections):
        raise UsageError("failing on mismatch needs a collection with the key `expected`")
    store = open_store(config.processed)
    with outside_failures(), store.lock(), _logged(store, collections) as record, ExitStack() as stack:
        for collection in collections:
            store.recover(collection.name, collection.tables or collection.kind.default_tables)
        # Nothing is published until all is built, so a failure leaves every collection as it was.
        plans = [plan_of(config, collection, store, force) for collection in collections]
        builder = _builder(stack, threads, scheduler) if any(plan.reasons for plan in plans) else None
        states = [_updated(config, store, plan, builder, record["run"]) for plan in plans]
        _publish(store, states)
        record["collections"] = figures = [_log_entry(state, record["run"], fail_on) for state in states]
        record["exit_status"] = exit_status(*(any(each[key] for each in figures) for key in ("failed_on", "rejects")))
    return Outcome(record, {state.plan.collection.name: state.manifest for state in states})


def _publish(store: Store, states: list[_Update]) -> None:
    changed = {state.plan.collection.name: state for state in states if state.plan.reasons}
    # The stamps of the new files vouch for the reused ones only if nothing wrote to those during the run.
    touched = {
        name
        for name, state in changed.items()
        if (earlier := state.plan.earlier) and current_stamp(store, name, earlier) != state.plan.inspection.stamp
    }
    for name, state in changed.items():
        store.stage(name, state.manifest, _origins(store, state))
    for name, state in changed.items():
        store.publish(name, state.manifest)
    for state in states:
        name, inspection = state.plan.collection.name, state.plan.inspection
        with _warning_on_failure(f"{name} is published, but clearing up failed"):
            if name in changed:
                store.remove_replaced(name, state.manifest)
                if name not in touched:
                    mark_intact(store, name, current_stamp(store, name, state.manifest))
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


def _builder(stack: ExitStack, threads: int | None, scheduler: str | None) -> Builder:
    if scheduler is None:
        from pipeline.runner.threads import build_in_threads

        return lambda task, groups, advance: build_in_threads(task, groups, advance, threads)
    from pipeline.runner.cluster import build_on_cluster, connected

    client = stack.enter_context(connected(scheduler))
    return lambda task, groups, advance: build_on_cluster(client, task, groups, advance)


def _updated(config: Config, store: Store, plan: Plan, builder: Builder | None, run: str) -> _Update:
    """Build what `plan` calls for, planning again while sources change under it."""
    attempt, has_leftovers = 1, bool(plan.reasons and store.draft_files(plan.collection.name))
    while plan.reasons or not plan.earlier:
        assert builder
        try:
            return _built(store, plan, builder, run)
        except SourceChanged as source:
            if attempt == ATTEMPTS:
                raise PuzzlemillError(
                    f"{source} keeps changing while it is read; the output is left as it is"
                ) from None
            log.warning("%s changed while it was read; planning again", source)
            time.sleep(attempt / 4)
            attempt, plan = attempt + 1, plan_of(config, plan.collection, store, plan.force)
        except DamagedOutput:
            if attempt == ATTEMPTS:
                raise
            attempt, plan = attempt + 1, plan_of(config, plan.collection, store, plan.force)
        except OSError as error:
            # An earlier run's drafts, kept for reuse, may be just what fills the disk.
            if not has_leftovers or error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            store.clear_drafts(plan.collection.name)
            has_leftovers = False
    return _Update(plan, plan.earlier)


def _built(store: Store, plan: Plan, builder: Builder, run: str) -> _Update:
    from pipeline.runner.comparisons import Comparisons
    from pipeline.runner.work import Task, build_base

    collection, due = plan.collection, plan.due
    if plan.earlier:
        log.info("%s: %s", collection.name, "; ".join(plan.reasons))
    for glob in set(collection.globs) - set(plan.globs):
        log.warning("%s: %s matches no file in %s", collection.name, glob, plan.raw.root)
    try:
        setup = collection.kind.setup(collection.options, plan.files)
        expected = _expected_answers(plan)
    except UsageError as error:
        raise UsageError(f"{collection.name}: {error}") from None
    # Workers are told only of the published parts that their sources may give again.
    unchanged = {part.key for job in plan.kept if job for part in job.parts}
    published = {key: part for key, part in plan.reusable.items() if key not in unchanged}
    drafts = store.drafts(collection.name)
    if plan.stage_file:
        plan.stage_file.check(collection.kind)
    task = Task(
        collection.kind.name,
        setup,
        plan.tables,
        plan.recipe,
        plan.raw,
        drafts,
        plan.force,
        published,
        plan.stage_file,
        collection.text_column,
    )

    wait(source for group in due for source in group)
    with progress(collection.name, sum(source.size for group in due for source in group)) as advance:
        results = builder(task, due, advance)
    fresh = iter(results)
    jobs = [
        job or Job({source.name: source.stamp for source in group}, [built.part for built in next(fresh)])
        for group, job in zip(plan.groups, plan.kept, strict=True)
    ]
    base = build_base(task, [part for job in jobs for part in job.parts])
    replaces = plan.earlier.run if plan.earlier else None
    manifest = Manifest(
        run=run,
        replaces=replaces,
        kind=collection.kind.name,
        recipe=plan.recipe,
        tables=list(plan.tables),
        globs=plan.globs,
        listing=plan.listing,
        base=base,
        jobs=jobs,
        schemas=dict(base.schemas),
        graph=_graph(plan, setup),
        expected=plan.expected_stamp,
    )
    earlier = Output(collection.name, plan.earlier, store) if plan.earlier else None
    comparisons = Comparisons(plan, task, earlier, manifest)
    if "answers" in plan.tables:
        comparisons.add_changes()
        comparisons.add_duplicates(store)
    if plan.expected and expected is not None:
        comparisons.add_mismatches(plan.expected.name, expected)
    new = [built for parts in results for built in parts if not built.reused]
    return _Update(plan, manifest, len(new), dict(sum((Counter(built.seconds) for built in new), Counter())))


def _expected_answers(plan: Plan) -> pd.DataFrame | None:
    """Read before anything is solved, so that a fault in the file costs no time."""
    from pipeline.runner.expected import read_expected

    if plan.expected is None:
        return None
    wait([plan.expected])
    with plan.raw.opened(plan.expected) as stream:
        return read_expected(plan.expected.name, stream.read(), plan.collection.kind.schema("answers"))


def _graph(plan: Plan, setup: dict[str, Any]) -> dict[str, list[str]]:
    """What each stage behind the tables needs, less a user's parameters that keep their defaults."""
    kind, file = plan.collection.kind, plan.stage_file
    needs = {name: list(stage.needs) for name, stage in kind.graph.items()}
    if file:
        known = {"puzzles", *setup, *kind.table_names, *kind.graph, *file.definitions}
        needs |= {name: [need for need in file.needs(name) if need in known] for name in file.definitions}
    used = list(plan.tables)
    for name in used:
        used += [need for need in needs.get(name, ()) if need not in used]
    return {name: needs[name] for name in needs if name in used}


def _origins(store: Store, state: _Update) -> dict[str, str]:
    """For each file of the next state, the draft or published file that has its content."""
    plan, name = state.plan, state.plan.collection.name
    contents = {}
    for table in state.manifest.tables:
        published = {}
        if plan.earlier and plan.reusable:
            live = store.live(name, plan.earlier)
            published = {part.key: live.path(file) for file, part in plan.earlier.files(table).items()}
        for file, part in state.manifest.files(table).items():
            earlier = published.get(part.key) if part.key in plan.reusable else None
            contents[file] = earlier or store.drafts(name).path(part.draft(table))
    return contents


def _log_entry(state: _Update, run: str, fail_on: tuple[str, ...]) -> dict[str, Any]:
    manifest, problems = state.manifest, problem_counts(state.manifest)
    changes = manifest.changes if manifest.changes.get("run") == run else dict.fromkeys(CHANGES, 0)
    sources = state.plan.source_changes if state.plan.reasons else {}
    return {
        "collection": state.plan.collection.name,
        "changed": bool(state.plan.reasons),
        **manifest.counts(),
        "mismatches": problems[MISMATCH] if manifest.expected else None,
        "failed_on": occurred([*state.plan.collection.fail_on, *fail_on], problems),
        **{f"puzzles_{change}": changes[change] if manifest.changes else None for change in CHANGES},
        "source_changes": {
            change: list(map(source_name, names[:LOGGED_SOURCES])) for change, names in sources.items() if names
        },
        "batches": len(manifest.parts),
        "batches_reused": len(manifest.parts) - state.built,
        "stage_seconds": {stage: round(seconds, 4) for stage, seconds in state.seconds.items()},
    }
