"""One collection's section of the report, and what in it needs attention."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.config import Config
from pipeline.core.escaping import printable
from pipeline.core.fail_on import MISMATCH
from pipeline.core.messages import counted, listed
from pipeline.core.paths import CONFIG
from pipeline.core.schema import SOLVED
from pipeline.storage.manifest import Manifest
from pipeline.views.report.data import Payload, has_changes
from pipeline.views.report.figures import Bar, Node
from pipeline.views.report.listing import status_counts
from pipeline.views.terminal.status import run_state
from pipeline.views.terminal.summary import change_tally


class Severity(IntEnum):
    FAILED = 0
    STALE = 1
    MISMATCH = 2
    UNSOLVED = 3
    NEWS = 4


class Alert(NamedTuple):
    severity: Severity
    collection: str
    """Empty for a failed run that does not say which collection was at fault."""
    text: str
    detail: str = ""
    target: str = ""
    """The part of the collection's view that the alert links to."""


@dataclass
class Section:
    config: Config
    name: str
    runs: list[dict[str, Any]] = field(default_factory=list)
    """Its rows in the log of runs, newest first."""
    up_to_date: bool | None = None
    reasons: list[str] = field(default_factory=list)
    """Why it is out of date or, where `up_to_date` is None, why it cannot run."""
    manifest: Manifest | None = None
    unreadable: str = ""
    """Why its tables could not be read."""
    charts: Mapping[str, list[Bar]] = field(default_factory=dict)
    graph: list[Node] = field(default_factory=list)
    payload: Payload = field(default_factory=Payload)

    @property
    def counts(self) -> dict[str, int]:
        return status_counts(self.manifest) if self.manifest else {}

    @property
    def mismatches(self) -> int:
        return self.manifest.problems()[MISMATCH] if self.manifest else 0

    @property
    def changes(self) -> str:
        """The totals of the last run that changed a puzzle."""
        return change_tally(self.manifest.changes) if self.manifest and has_changes(self.manifest) else ""

    @property
    def timed_run(self) -> dict[str, Any] | None:
        return next((run for run in self.runs if run["stage_seconds"]), None)

    @property
    def config_flag(self) -> str:
        path = self.config.path
        return "" if path == Path(CONFIG) else f" --config {printable(shlex.quote(str(path)))}"

    @property
    def flags(self) -> str:
        """The flags that make a command read the same tables. They give the run's id, because `previous` changes."""
        return self.config_flag + (f" --run {self.manifest.made_by}" if self.config.run and self.manifest else "")

    def with_config(self, message: str) -> str:
        return printable(message).replace("run: puzzlemill run", f"run: puzzlemill run{self.config_flag}")

    def faults(self) -> list[Alert]:
        """The alerts that put this collection's counts in doubt."""
        return [alert for alert in self.alerts() if alert.collection and alert.severity <= Severity.STALE]

    def alerts(self) -> Iterator[Alert]:
        name = self.name
        # A run in progress has no result yet, so the one before it still counts.
        last = next((run for run in self.runs if run_state(run) != "in progress"), None)
        which = "that run" if self.config.run else "the last run"
        if last and last["error"]:
            yield Alert(Severity.FAILED, last["failed_collection"] or "", f"{which} {run_state(last)}", last["error"])
        elif last and (met := last["failed_on"]):
            detail = f"{which} ended with exit status {last['exit_status']}, because of fail_on"
            yield Alert(Severity.FAILED, name, f"failed on {listed(met)}", detail)
        if self.config.run and not self.manifest:
            yield Alert(Severity.STALE, name, "no such run", self.unreadable or "it has no output yet")
        elif self.unreadable:
            yield Alert(Severity.FAILED, name, "tables cannot be read", self.unreadable)
        elif self.up_to_date is False:
            advice = "; ".join([*(self.reasons if self.manifest else ()), f"run: puzzlemill run {name}"])
            yield Alert(Severity.STALE, name, "out of date" if self.manifest else "no output yet", advice)
        if self.up_to_date is None and self.reasons and not (last and last["error"] in self.reasons):
            yield Alert(Severity.FAILED, name, "cannot run", "; ".join(self.reasons))
        if self.mismatches:
            yield Alert(Severity.MISMATCH, name, counted(self.mismatches, "mismatch"), target="mismatches")
        if problems := [f"{count:,} {status}" for status, count in self.counts.items() if count and status != SOLVED]:
            yield Alert(Severity.UNSOLVED, name, ", ".join(problems), target="puzzles")
        if self.changes:
            yield Alert(Severity.NEWS, name, self.changes, target="changes")
        if self.runs and self.runs[0] is not last:
            yield Alert(Severity.NEWS, "", "a run is in progress")
