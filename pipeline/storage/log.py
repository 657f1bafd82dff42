"""The log of runs: one line of JSON for each, in a file a day.

A run first writes its record to a file of its own, and moves it to the log when it ends. If that file is there while
nobody holds the lock, the run died.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypedDict

from pipeline import __version__
from pipeline.core.errors import PuzzlemillError, warning_on_failure
from pipeline.core.output_file import DRAFT_SUFFIX
from pipeline.core.schema import CHANGES, STATUSES, Column, Table
from pipeline.storage.manifest import FORMAT, parsed_record
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pyarrow as pa

DAY = re.compile(r"runs/[0-9-]{10}\.jsonl")
UNFINISHED = "runs/unfinished.json"
DIED = "it was killed, or its machine stopped"


class RunRecord(TypedDict):
    format: int
    run: str
    started: str
    version: str
    seconds: float | None
    exit_status: int | None
    error: str | None
    failed_collection: str | None
    collections: list[dict[str, Any]]
    """The columns of `RUNS` from `collection` on."""


RUNS = Table(
    "runs",
    "One row for each collection in each run",
    (
        Column("run", "string", "The run's id"),
        Column("started", "timestamp[ms]", "When the run started, in UTC"),
        Column("version", "string", "The version of puzzlemill"),
        Column("seconds", "double", "How long the whole run took; null if it has not ended", nullable=True),
        Column("exit_status", "int32", "The whole run's exit status; null if it is in progress or died", nullable=True),
        Column("error", "string", "Why it failed; the counts are then null", nullable=True),
        Column("failed_collection", "string", "The collection that made the run fail, if any", nullable=True),
        Column("collection", "string", "The collection's name"),
        Column("changed", "bool", "Whether the run published it", nullable=True),
        Column("sources", "int64", "Its files", nullable=True),
        *(Column(status, "int64", f"Its puzzles that are {status}", nullable=True) for status in STATUSES),
        Column("rejects", "int64", "Its rejects", nullable=True),
        Column("mismatches", "int64", "Its rows of mismatches, if it has expected answers", nullable=True),
        Column("failed_on", "list<string>", "The conditions of fail_on that it met", nullable=True),
        *(
            Column(f"puzzles_{change}", "int64", f"The puzzles that the run {change}", nullable=True)
            for change in CHANGES
        ),
        Column("source_changes", "string", "JSON: the first 100 new, changed and deleted sources", nullable=True),
        Column("batches", "int64", "Its batches", nullable=True),
        Column("batches_reused", "int64", "Those of them that were not built again", nullable=True),
        Column("stage_seconds", "string", "JSON: the seconds in each stage, summed over workers", nullable=True),
    ),
)


@contextmanager
def logged_run(store: Store, collections: Sequence[str]) -> Iterator[RunRecord]:
    """Record a run from its start to its end. Only the holder of the lock may call this."""
    now, started = datetime.now(UTC), time.perf_counter()
    record = RunRecord(
        format=FORMAT,
        run=f"{now:%Y%m%dT%H%M%S}-{os.urandom(4).hex()}",
        started=now.isoformat(timespec="milliseconds"),
        version=__version__,
        seconds=None,
        exit_status=None,
        error=None,
        failed_collection=None,
        collections=[{"collection": name} for name in collections],
    )
    with warning_on_failure("the start of this run is not recorded"):
        if earlier := _unfinished(store):
            _append(store, earlier | {"error": DIED})
        store.state.put(UNFINISHED, json.dumps(record).encode())
    try:
        yield record
    except (KeyboardInterrupt, SystemExit) as stop:
        record["exit_status"], record["error"] = getattr(stop, "code", 130), "interrupted"
        raise
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        record["exit_status"], record["error"] = getattr(error, "exit_status", 1), ascii(first_line)[1:-1]
        raise
    finally:
        record["seconds"] = round(time.perf_counter() - started, 3)
        with warning_on_failure("this run is missing from the log"):
            _append(store, record)
            with suppress(PuzzlemillError):  # a run that lost its lock leaves these files to the one that has it
                leftovers = [name for name in store.state.files("runs") if name.endswith(DRAFT_SUFFIX)]
                store.remove_state([UNFINISHED, *leftovers])


def _day(record: Mapping[str, Any]) -> str:
    return f"runs/{record['started'][:10]}.jsonl"


def _append(store: Store, record: Mapping[str, Any]) -> None:
    store.state.append(_day(record), json.dumps(record).encode() + b"\n")


def _unfinished(store: Store) -> dict[str, Any] | None:
    """The record of a run that has started and is not yet in the log."""
    record = parsed_record(store.state.get(UNFINISHED), store.state.path(UNFINISHED))
    return None if record is None or record["run"].encode() in (store.state.get(_day(record)) or b"") else record


def _records(store: Store) -> Iterator[dict[str, Any]]:
    unfinished = _unfinished(store)
    if unfinished and store.is_locked():
        yield unfinished
    elif unfinished and _unfinished(store) == unfinished:  # else it has ended this very moment
        yield unfinished | {"error": DIED}
    for name in sorted(filter(DAY.fullmatch, store.state.files("runs")), reverse=True):
        for line in reversed((store.state.get(name) or b"").splitlines()):
            if record := parsed_record(line, store.state.path(name)):
                yield record


def latest_runs(store: Store) -> Iterator[dict[str, Any]]:
    """The rows of `RUNS`, newest first, with dicts in place of JSON. A file is read only when it is reached."""
    seen = set()
    for record in _records(store):
        if record["run"] in seen:  # a run that stalled was taken for dead, and has since logged its own end
            continue
        seen.add(record["run"])
        for collection in reversed(record["collections"]):
            row = record | collection | {"started": datetime.fromisoformat(record["started"])}
            yield {column: row.get(column) for column in RUNS.names}


def runs_table(store: Store) -> pa.Table:
    import pyarrow as pa

    rows = list(latest_runs(store))[::-1]
    for row in rows:
        row |= {column: json.dumps(value) for column, value in row.items() if isinstance(value, dict)}
    return pa.Table.from_pylist(rows, RUNS.arrow)
