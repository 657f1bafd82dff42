"""Which puzzles a run changed, or which differ between two runs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from pipeline.checks.changes import Totals, changes_schema, differences, has_complete_changes
from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.schema import CHANGES, Table
from pipeline.storage.manifest import RUN_ID
from pipeline.storage.output import Output, current_output, read_output


class Diff(NamedTuple):
    period: str
    """Such as "in run ..."."""
    totals: Totals
    schema: Table
    batches: Iterable[pa.RecordBatch]


@contextmanager
def diff_of(config: Config, collection: str, since: str | None) -> Iterator[Diff]:
    """Compare the run `since` with the run `config.run`. Without `since`, give what the run `config.run` changed.

    If `config.run` is None, `since` is compared with the current tables. If both are None, the result is for the last
    run that changed a puzzle.
    """
    current = read_output(replace(config, run=None), collection, lambda output: output)
    new = current.at(config.run)
    old = None if since is None else current.at(since)
    if any("answers" not in output.manifest.tables for output in (new, old) if output):
        raise UsageError(f"{collection} was written without answers, so it has no changes; add it to `tables`")
    schema, recorded = changes_schema(new.kind.schema("answers")), new.manifest.changes
    # An id may name a run that changed nothing, and so has no tables of its own.
    run = config.run and (config.run if re.fullmatch(RUN_ID, config.run) else new.manifest.made_by)
    if old:
        period = f"from run {old.manifest.made_by} to run {new.manifest.made_by}"
    elif run and run != recorded.get("run", run):
        yield Diff(f"in run {run}", dict.fromkeys(CHANGES, 0), schema, ())
        return
    elif not recorded:
        raise PuzzlemillError(f"{collection} has no record of changes yet; run: puzzlemill run")
    else:
        period = f"in run {recorded['run']}"
        if has_complete_changes(new.manifest):
            yield Diff(period, recorded, new.schema("changes"), new.table("changes").to_batches())
            return
        puzzles = new.manifest.statuses().total() + new.manifest.rows("rejects")
        if [recorded[change] for change in CHANGES] != [puzzles, 0, 0]:  # else that run began with no puzzles
            old = _before(current, recorded.get("since"), recorded["run"])
    with differences(old, new) as (totals, batches):
        yield Diff(period, totals, schema, batches)


def _before(current: Output, since: str | None, run: str) -> Output:
    if since not in [kept.run for kept in current.manifest.kept]:
        raise PuzzlemillError(
            f"{current.collection}: the changes of run {run} are not stored, and the run before it is not kept"
        )
    return current.at(since)


def default_collections(config: Config, since: str | None) -> list[str]:
    """The collections to compare if the user names none.

    With `--run` or `--since`, these are all that have answers. Otherwise they are those of the last run that changed a
    puzzle.
    """
    latest = replace(config, run=None)
    outputs = [output for name in config.collections if (output := current_output(latest, name))]
    if not outputs:
        raise PuzzlemillError("there is no output yet; run: puzzlemill run")
    totals = {output.collection: output.manifest.changes for output in outputs if output.manifest.changes}
    if not totals or since or config.run:
        return [output.collection for output in outputs if "answers" in output.manifest.tables] or [
            outputs[0].collection
        ]
    last = max(totals.values(), key=lambda found: (any(found[change] for change in CHANGES), found["started"]))
    return [name for name, found in totals.items() if found["run"] == last["run"]]
