"""What `init` and `run` print."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.schema import STATUSES
from pipeline.runner.log import RunRecord
from pipeline.runner.manifest import Manifest
from pipeline.runner.plan import Plan
from pipeline.views.answer_text import answer_line, reject_line

SHOWN = 5
LINE_CHARACTERS = 160


def print_started(folder: Path, created: list[Path]) -> None:
    for path in created:
        print(printable(f"created {path}"))
    print(printable(f"Next: {'' if folder == Path() else f'cd {shlex.quote(str(folder))} && '}puzzlemill run"))


def print_plans(plans: list[Plan], as_json: bool) -> None:
    rows: list[dict[str, Any]] = [
        {
            "collection": plan.collection.name,
            "reasons": plan.reasons,
            "sources": len(plan.sources),
            "sources_to_read": sum(map(len, plan.due)),
        }
        for plan in plans
    ]
    if as_json:
        print(json.dumps({"collections": rows}))
        return
    for row in rows:
        work = f"would read {row['sources_to_read']:,} of {counted(row['sources'], 'file')}"
        print(f"{row['collection']}: {work if row['reasons'] else 'up to date'}")
        for reason in row["reasons"]:
            print(printable(f"  {reason}"))


def run_summary(record: RunRecord, manifests: dict[str, Manifest], processed: str) -> str:
    lines = []
    for figures in record["collections"]:
        reused = f"{figures['batches_reused']:,} of {counted(figures['batches'], 'batch')} reused"
        lines.append(f"{figures['collection']}: {tally(figures)} ({reused if figures['changed'] else 'up to date'})")
        lines += [f"  {line}" for line in _examples(figures, manifests[figures["collection"]])]
    with suppress(ValueError, FileNotFoundError):
        processed = str(Path(processed).relative_to(Path.cwd()))
    return "\n".join([*lines, printable(f"Tables are in {processed}")])


def tally(figures: Mapping[str, Any]) -> str:
    """ "3 solved, 1 rejected" from counts by status and `rejects`."""
    counts = {status: figures[status] for status in STATUSES} | {"rejected": figures["rejects"]}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "no puzzles"


def _examples(figures: Mapping[str, Any], manifest: Manifest) -> Iterator[str]:
    for line in map(answer_line, manifest.examples("answers")[:SHOWN]):
        yield line if len(line) <= LINE_CHARACTERS else f"{line[: LINE_CHARACTERS - 3]}..."
    if (more := sum(figures[status] for status in STATUSES) - SHOWN) > 0:
        yield f"... and {more:,} more in answers"
    yield from map(reject_line, manifest.examples("rejects")[:SHOWN])
    if figures["rejects"] > SHOWN:
        yield f"... and {figures['rejects'] - SHOWN:,} more in rejects"
