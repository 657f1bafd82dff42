"""The log of runs: one line of JSON for each, in a file a day."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypedDict

from pipeline.core.output_file import DRAFT_SUFFIX
from pipeline.core.schema import CHANGES, STATUSES, Column, Table
from pipeline.storage.manifest import parsed_record
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pyarrow as pa

DAY = re.compile(r"runs/[0-9-]{10}\.jsonl")


class RunRecord(TypedDict):
    format: int
    run: str
    started: str
    version: str
    seconds: float
    exit_status: int
    error: str | None
    collections: list[dict[str, Any]]
    """The columns of `RUNS` from `collection` on."""


RUNS = Table(
    "runs",
    "One row for each collection in each run",
    (
        Column("run", "string", "The run's id"),
        Column("started", "timestamp[ms]", "When it got the lock, in UTC"),
        Column("version", "string", "The version of puzzlemill"),
        Column("seconds", "double", "How long the whole run took"),
        Column("exit_status", "int16", "The whole run's exit status"),
        Column("error", "string", "Why it failed; the counts are then null", nullable=True),
        Column("collection", "string", "The collection's name"),
        Column("changed", "bool", "Whether it was out of date", nullable=True),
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


def append_run(store: Store, record: RunRecord) -> None:
    """Only the holder of the lock may call this."""
    name = f"runs/{record['started'][:10]}.jsonl"
    store.state.append(name, json.dumps(record).encode() + b"\n")
    store.state.remove(name for name in store.state.files("runs") if name.endswith(DRAFT_SUFFIX))


def latest_runs(store: Store) -> Iterator[dict[str, Any]]:
    """The rows of `RUNS`, newest first, with dicts in place of JSON. A file is read only when it is reached."""
    for name in sorted(filter(DAY.fullmatch, store.state.files("runs")), reverse=True):
        for line in reversed((store.state.get(name) or b"").splitlines()):
            if record := parsed_record(line, store.state.path(name)):
                for collection in reversed(record["collections"]):
                    row = record | collection | {"started": datetime.fromisoformat(record["started"])}
                    yield {column: row.get(column) for column in RUNS.names}


def runs_table(store: Store) -> pa.Table:
    import pyarrow as pa

    rows = list(latest_runs(store))[::-1]
    for row in rows:
        row |= {column: json.dumps(value) for column, value in row.items() if isinstance(value, dict)}
    return pa.Table.from_pylist(rows, RUNS.arrow)
