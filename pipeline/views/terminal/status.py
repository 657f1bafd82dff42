"""The state of each collection, for `status`. It comes from the manifests and the log, and no table is opened."""

import json
from collections.abc import Sequence
from typing import Any

from pipeline.config import Collection, Config
from pipeline.core.errors import PuzzlemillError
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.schema import STATUSES
from pipeline.runner.plan import plan_of
from pipeline.storage.log import latest_runs
from pipeline.storage.stores import open_store
from pipeline.storage.stores.base import Store
from pipeline.views.terminal.summary import tally

MOMENT = "%Y-%m-%d %H:%M:%S UTC"
NAMED_STRAYS = 10
COUNTED_TOO = {"mismatches": "mismatch", "duplicates": "duplicate"}
RUN_FIELDS = "run", "started", "seconds", "exit_status", "error", "failed_collection", "failed_on"


def collection_status(config: Config, collection: Collection, last_run: dict[str, Any] | None = None) -> dict[str, Any]:
    """`last_run` is the collection's newest row in the log."""
    store = open_store(config.processed)
    up_to_date: bool | None
    try:
        plan = plan_of(config, collection, store)
        manifest, reasons, up_to_date = plan.earlier, plan.reasons, not plan.reasons
        if plan.stages and up_to_date:  # they may read any file, and only a run executes them
            up_to_date = None
        strays = plan.inspection.strays
    except PuzzlemillError as error:
        manifest, reasons, up_to_date = store.manifest(collection.name), [str(error)], None
        strays = ()
    return {
        "collection": collection.name,
        "kind": manifest.kind if manifest else collection.kind.name,
        "has_output": manifest is not None,
        **(manifest.counts() if manifest else dict.fromkeys(["sources", *STATUSES, "rejects"], 0)),
        "mismatches": manifest.rows("mismatches") if manifest and manifest.expected else None,
        "duplicates": manifest.duplicates if manifest else None,
        "stray_files": [store.live(collection.name, manifest).path(name) for name in strays] if manifest else [],
        "up_to_date": up_to_date,
        "reasons": reasons,
        "last_run": last_run and {name: last_run[name] for name in RUN_FIELDS} | {"state": run_state(last_run)},
        "kept_runs": [run.run for run in manifest.kept] if manifest else [],
    }


def last_runs(store: Store, collections: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The newest row of each collection that has one. The log is read once, and no further back than needed."""
    found: dict[str, dict[str, Any]] = {}
    sought = set(collections)
    for run in latest_runs(store):
        if run["collection"] in sought and found.setdefault(run["collection"], run) and len(found) == len(sought):
            break
    return found


def run_state(run: dict[str, Any]) -> str:
    if run["exit_status"] is None:
        return "died" if run["error"] else "in progress"
    return "failed" if run["error"] else "finished"


def run_words(run: dict[str, Any] | None) -> str:
    if run is None:
        return "none in the log"
    if run["error"] or run["exit_status"] is None:
        words = ": ".join(filter(None, [run_state(run), run["error"]]))
    else:
        failed_on = f", failed on {' and '.join(run['failed_on'])}" if run["failed_on"] else ""
        words = f"{run['seconds']:.2f} s{failed_on}"
    return f"{run['started']:{MOMENT}}, {words}"


def state_words(figures: dict[str, Any]) -> str:
    if figures["up_to_date"] is None and not figures["reasons"]:
        return "sources and options are unchanged; only a run can tell whether your own tables are up to date"
    state = {True: "up to date", False: "out of date", None: "cannot run"}[figures["up_to_date"]]
    return f"{state}: {'; '.join(figures['reasons'])}" if figures["reasons"] else state


def statuses_of(config: Config, names: Sequence[str]) -> list[dict[str, Any]]:
    collections = config.choose(names)
    runs = last_runs(open_store(config.processed), [collection.name for collection in collections])
    return [collection_status(config, collection, runs.get(collection.name)) for collection in collections]


def print_status(config: Config, names: Sequence[str], as_json: bool) -> None:
    statuses = statuses_of(config, names)
    if as_json:
        print(json.dumps({"collections": statuses}, default=lambda moment: moment.isoformat(timespec="milliseconds")))
        return
    for figures in statuses:
        found = (
            f"{tally(figures)}, from {counted(figures['sources'], 'file')}" if figures["has_output"] else "no output"
        )
        notes = [counted(figures[key], noun) for key, noun in COUNTED_TOO.items() if figures[key]]
        print(f"{figures['collection']}: {'; '.join([found, *notes])}")
        print(printable(f"  last run: {run_words(figures['last_run'])}"))
        if kept := figures["kept_runs"]:
            print(f"  {counted(len(kept), 'earlier run')} kept, back to {kept[-1]}")
        for path in figures["stray_files"][:NAMED_STRAYS]:
            print(printable(f"  stray file: {path}; other programs will read it as part of the table"))
        print(printable(f"  {state_words(figures)}"))
    if due := [figures["collection"] for figures in statuses if figures["up_to_date"] is False]:
        print(f"Next: puzzlemill run {' '.join(due)}")
