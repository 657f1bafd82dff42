"""Building the next state of one collection: the kind's tables, the user's tables, and then the checks."""

import logging
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from pipeline.checks.changes import add_changes
from pipeline.checks.duplicates import count_duplicates
from pipeline.checks.expected import compare, read_expected
from pipeline.core.errors import UsageError
from pipeline.core.graph import upstream
from pipeline.core.paths import is_plain_text
from pipeline.core.progress import progress
from pipeline.core.schema import MISMATCHES, Table
from pipeline.inputs.batch import Batch, surviving
from pipeline.runner.executors import Workers
from pipeline.runner.plan import Plan
from pipeline.runner.tables import common_schema, made_tables, warn_of_undeclared_stages
from pipeline.runner.user_stages.building import build_user_tables
from pipeline.runner.work import Task, build_parts, read_receipt
from pipeline.storage.log import RunRecord
from pipeline.storage.manifest import Group, Manifest, Part
from pipeline.storage.next_state import NextState
from pipeline.storage.parquet import add_examples
from pipeline.storage.sources import Source, wait
from pipeline.storage.stores.base import Store

log = logging.getLogger("puzzlemill")


def build(
    store: Store, plan: Plan, workers: Workers, run: RunRecord, built: set[str], seconds: Counter[str]
) -> NextState:
    """Build everything that `plan` lists, as drafts.

    The keys of the parts that are built are added to `built`, and the time of each stage is added to `seconds`.
    """
    collection, kind = plan.collection, plan.collection.kind
    if plan.earlier and plan.reasons:
        log.info("%s: %s", collection.name, "; ".join(plan.reasons))
    for glob in set(collection.globs) - set(plan.globs) if plan.reasons and not collection.allow_empty else ():
        log.warning("%s: %s matches no file in %s", collection.name, glob, plan.raw.root)
    warn_of_undeclared_stages(kind)
    try:  # before anything is solved, so that a fault in an option's file or in the expected answers costs no time
        setup = kind.setup(collection.options, plan.files)
        expected = _expected_answers(plan) if plan.reasons else None
    except UsageError as error:
        raise UsageError(f"{collection.name}: {error}") from None

    manifest = Manifest(
        run=run["run"],
        replaces=plan.earlier.run if plan.earlier else None,
        kind=kind.name,
        recipe=plan.recipe,
        tables=list(plan.tables),
        globs=plan.globs,
        listing=plan.listing,
        base=Part("base"),
        groups=_groups(store, plan, setup, workers, built, seconds),
        made_by=run["run"],
        made_at=run["started"],
        hidden=list(plan.hidden),
        made_from=dict(plan.made_from),
        graph=_graph(plan, setup),
        expected=plan.expected_stamp,
    )
    state = NextState(store, collection.name, manifest, plan.earlier, plan.inspection, plan.force)
    schemas = _add_base(plan, state, setup)
    if plan.stages:
        build_user_tables(plan, state, schemas, setup, workers, seconds)
    manifest.schemas = {name: schemas[name] for name in plan.tables if name in plan.stages}

    if "answers" in plan.tables:
        add_changes(state)
        earlier = plan.earlier.duplicates if plan.earlier and state.is_unchanged("answers") else None
        manifest.duplicates = count_duplicates(state.output()) if earlier is None else earlier
    if plan.expected and expected is not None:
        output = state.output()
        table, manifest.expected_summary = compare(
            plan.expected.name, expected, kind, lambda name: map(output.read_file, manifest.files(name))
        )
        add_examples(manifest.base, MISMATCHES.name, table)
        state.add(MISMATCHES, table)
    elif plan.expected and plan.earlier:
        state.carry_over(MISMATCHES.name)
        manifest.expected_summary = plan.earlier.expected_summary
    return state


def _groups(
    store: Store, plan: Plan, setup: dict[str, Any], workers: Workers, built: set[str], seconds: Counter[str]
) -> list[Group]:
    """Return each group of sources with its parts. Unchanged groups keep their parts, and the others are built."""
    kind, tables, due = plan.collection.kind, set(plan.made_from), plan.due
    template = Task(
        kind=kind,
        setup=setup,
        recipe=plan.recipe,
        text_column=plan.collection.text_column,
        raw=plan.raw,
        drafts=store.drafts(plan.collection.name),
        force=plan.force,
        tables=frozenset(tables),
        missing=plan.missing,
    )
    results: dict[int, list[tuple[Batch, list[Part]]]] = {index: [] for index in due}
    submitted: deque[tuple[Batch, list[Part]]] = deque()

    def tasks() -> Generator[Task, None, None]:
        # The largest groups go first, so that the workers end together.
        for index in sorted(due, key=lambda index: -sum(source.size for source in due[index])):
            for task, batch in _tasks(template, plan, due[index], workers):
                results[index].append((batch, [task.only(set())] if isinstance(task, Part) else []))
                if isinstance(task, Task):
                    submitted.append(results[index][-1])
                    yield task
                del task  # before the next text is read

    sources = [source for group in due.values() for source in group]
    wait(sources)
    # After a failure, `tasks` may have a file open. The garbage collector would close it before its readers.
    with progress(plan.collection.name, sum(source.size for source in sources)) as advance, closing(tasks()) as pending:
        for receipt in workers.map(build_parts, pending, plan.due_batches) if due else ():
            batch, parts = submitted.popleft()
            parts += read_receipt(template.drafts, receipt, built, seconds)
            advance(batch.size)

    def completed(new: Part) -> Part:
        if new.key not in plan.reusable:
            return new
        (part := plan.reusable[new.key].only(tables - plan.missing)).update(new)
        return part

    return [
        Group(earlier.stamps, [part.only(tables) for part in earlier.parts])
        if earlier
        else Group(
            {source.name: source.stamp for source in due[index]},
            [completed(part) for parts in surviving(results[index]) for part in parts],
        )
        for index, earlier in enumerate(plan.unchanged)
    ]


def _tasks(template: Task, plan: Plan, sources: list[Source], workers: Workers) -> Iterator[tuple[Task | Part, Batch]]:
    """Yield the tasks for one group of sources, each with a copy of its batch that has no text.

    A worker reads a group of small files itself. A large file or an archive is cut into batches here. For a batch that
    is published already, its part is yielded in place of a task.
    """
    published = frozenset(key for source in sources for key in plan.keys_by_file.get(source.name, ()))
    task = replace(template, sources=tuple(sources), published=published)
    is_small = len(sources) > 1 or (is_plain_text(sources[0].name) and sources[0].size < task.kind.batch_bytes)
    if workers.see_sources and is_small:
        yield task, replace(Batch.empty(task.kind), size=sum(source.size for source in sources))
        return
    for batch in task.read_sources():
        outline = batch.without_text()
        if published and not task.missing and (key := task.key(batch)) in published:
            yield plan.reusable[key], outline
        elif batch.span and workers.see_sources and (task.raw.is_local or workers.scheduler):
            yield replace(task, batch=outline), outline  # to read the text again is cheaper than to send it
        else:
            yield replace(task, sources=(), batch=batch), outline
        del batch


def _add_base(plan: Plan, state: NextState, setup: dict[str, Any]) -> dict[str, Table]:
    """Write the kind's tables that are in no part: empty ones, and those that depend on no puzzle, such as `symbols`.

    Returns the schema of each of the kind's stored tables.
    """
    kind, manifest = plan.collection.kind, state.manifest
    schemas = {}
    for name in (name for name in (*plan.tables, *plan.hidden) if name not in plan.stages):
        if name in plan.made_from and name in kind.table_names:
            schema, table = kind.schema(name), kind.schema(name).arrow.empty_table()
        elif common := common_schema(f"{kind.stages}: {name}", manifest.batch_schemas(name)):
            schema, table = common, common.arrow.empty_table()
        else:
            [(schema, table)] = made_tables(kind, Batch.empty(kind), setup, {name})
        schemas[name] = schema
        state.add_unless_in_parts(schema, table)
    return schemas


def _expected_answers(plan: Plan) -> Any:
    if plan.expected is None:
        return None
    wait([plan.expected])
    with plan.raw.opened(plan.expected) as stream:
        return read_expected(plan.expected.name, stream.read(), plan.collection.kind.schema("answers"))


def _graph(plan: Plan, setup: dict[str, Any]) -> dict[str, list[str]]:
    """Map each stage that the tables depend on to the tables and options that it takes."""
    kind = plan.collection.kind
    known = {*setup, *kind.nameable_tables, *plan.stages}
    needs = {name: list(stage.needs) for name, stage in kind.graph.items()}
    needs |= {name: [need for need in stage.needs if need in known] for name, stage in plan.stages.items()}
    used = set(plan.tables).union(*(upstream(needs, table) for table in plan.tables))
    return {name: needs[name] for name in needs if name in used}
