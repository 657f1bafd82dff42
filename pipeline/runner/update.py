"""Building what is due in one collection, up to its next manifest. Nothing here publishes."""

from __future__ import annotations

import errno
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.graph import upstream
from pipeline.core.progress import progress
from pipeline.runner.plan import Plan, plan_of
from pipeline.storage.manifest import Job, Manifest
from pipeline.storage.output import DamagedOutput, Output
from pipeline.storage.sources import Source, SourceChanged, wait
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.runner.work import Built, Task

    Builder = Callable[[Task, list[list[Source]], Callable[[int], None]], list[list[Built]]]

log = logging.getLogger("puzzlemill")
ATTEMPTS = 4


@dataclass
class Update:
    """One collection in a run: its plan, its next manifest, and what building took."""

    plan: Plan
    manifest: Manifest
    built: int = 0
    seconds: dict[str, float] = field(default_factory=dict)


def open_builder(stack: ExitStack, jobs: int | None, scheduler: str | None, may_fork: bool) -> Builder:
    if scheduler is None:
        from pipeline.runner.local import build_locally

        return lambda task, groups, advance: build_locally(task, groups, advance, jobs, may_fork)
    from pipeline.runner.cluster import build_on_cluster, connected

    client = stack.enter_context(connected(scheduler))
    return lambda task, groups, advance: build_on_cluster(client, task, groups, advance)


def updated(config: Config, store: Store, plan: Plan, builder: Builder | None, run: str) -> Update:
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
    return Update(plan, plan.earlier)


def _built(store: Store, plan: Plan, builder: Builder, run: str) -> Update:
    from pipeline.runner.comparisons import Comparisons
    from pipeline.runner.work import build_base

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
    if plan.stage_file:
        plan.stage_file.check(collection.kind)
    task = _task(store, plan, setup)

    wait(source for group in due for source in group)
    with progress(collection.name, sum(source.size for group in due for source in group)) as advance:
        results = builder(task, due, advance)
    fresh = iter(results)
    jobs = [
        job or Job({source.name: source.stamp for source in group}, [built.part for built in next(fresh)])
        for group, job in zip(plan.groups, plan.kept, strict=True)
    ]
    base = build_base(task, [part for job in jobs for part in job.parts])
    manifest = Manifest(
        run=run,
        replaces=plan.earlier.run if plan.earlier else None,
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
    return Update(plan, manifest, len(new), dict(sum((Counter(built.seconds) for built in new), Counter())))


def _task(store: Store, plan: Plan, setup: dict[str, Any]) -> Task:
    from pipeline.runner.work import Task

    # Workers are told only of the published parts that their sources may give again.
    unchanged = {part.key for job in plan.kept if job for part in job.parts}
    return Task(
        kind_name=plan.collection.kind.name,
        setup=setup,
        tables=plan.tables,
        recipe=plan.recipe,
        raw=plan.raw,
        drafts=store.drafts(plan.collection.name),
        force=plan.force,
        published={key: part for key, part in plan.reusable.items() if key not in unchanged},
        stage_file=plan.stage_file,
        text_column=plan.collection.text_column,
    )


def _expected_answers(plan: Plan) -> pd.DataFrame | None:
    """Read before anything is solved, so that a fault in the file costs no time."""
    from pipeline.checks.expected import read_expected

    if plan.expected is None:
        return None
    wait([plan.expected])
    with plan.raw.opened(plan.expected) as stream:
        return read_expected(plan.expected.name, stream.read(), plan.collection.kind.schema("answers"))


def _graph(plan: Plan, setup: dict[str, Any]) -> dict[str, list[str]]:
    """What each stage behind the tables needs, less a user's parameters that keep their defaults."""
    from pipeline.runner.tables import stage_needs

    kind = plan.collection.kind
    needs = stage_needs(kind, plan.stage_file)
    known = {"puzzles", *setup, *kind.table_names, *needs}
    used = set(plan.tables).union(*(upstream(needs, table) for table in plan.tables))
    return {name: [n for n in needs[name] if name in kind.graph or n in known] for name in needs if name in used}
