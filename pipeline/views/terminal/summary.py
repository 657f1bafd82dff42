"""What `init` and `run` print."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.core.escaping import printable
from pipeline.core.fail_on import CONDITIONS, EVENTS, MISMATCH
from pipeline.core.messages import counted
from pipeline.core.schema import CHANGES, REJECTED, SOLVED, STATUSES
from pipeline.runner.plan import Plan
from pipeline.storage.log import RunRecord
from pipeline.storage.manifest import TABLE_OF, Manifest
from pipeline.views.terminal.answer_text import COMMON, answer_line, failure_line, mismatch_line, reject_line

SHOWN = 5
SHORT_VALUE = 18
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
            "sources_to_read": sum(map(len, plan.due.values())),
            "stages": list(plan.stages),
        }
        for plan in plans
    ]
    if as_json:
        print(json.dumps({"collections": rows}))
        return
    for row in rows:
        work = f"would read {row['sources_to_read']:,} of {counted(row['sources'], 'file')}"
        stages = f"; would run your stages: {', '.join(row['stages'])}" if row["stages"] else ""
        print(f"{row['collection']}: {work + stages if row['reasons'] or stages else 'up to date'}")
        for reason in row["reasons"]:
            print(printable(f"  {reason}"))


def print_restored(record: RunRecord, run: str) -> None:
    [figures] = record["collections"]
    name = figures["collection"]
    if not figures["changed"]:
        print(f"{name}: the tables of run {run} are the current ones; nothing was done")
        return
    changed = change_tally({each: figures[f"puzzles_{each}"] for each in CHANGES})
    print(f"{name}: restored the tables of run {run}: {tally(figures)}" + (f" ({changed})" if changed else ""))
    print("The next `puzzlemill run` will follow the raw folder again. To keep these tables, fix the sources first.")


def run_summary(record: RunRecord, manifests: dict[str, Manifest], processed: str, quiet: bool) -> str:
    """The text that `run` prints. Collections with problems come first, and problems come before solved puzzles."""
    lines: list[str] = []
    problems = {name: manifest.problems() for name, manifest in manifests.items()}
    for figures in sorted(record["collections"], key=lambda each: not any(problems[each["collection"]].values())):
        name = figures["collection"]
        manifest, counts = manifests[name], problems[name]
        if quiet:
            # A puzzle that is not solved is news once, unless `fail_on` names its status.
            is_news = manifest.changes.get("run") == record["run"] and manifest.changes["unsolved"]
            shown = CONDITIONS if is_news else (MISMATCH, REJECTED, *figures["failed_on"])
        else:
            shown = CONDITIONS if figures["changed"] else ()
        details = [line for each in counts if each in shown for line in _problems(name, manifest, each, counts[each])]
        if figures["changed"] and not quiet:
            details += _solved(figures, manifest, SHOWN - len(details))
        if manifest.expected_summary and not quiet:
            details.insert(0, printable(manifest.expected_summary))
        if details or figures["puzzles_removed"] or not quiet:
            lines += [_headline(figures), *(f"  {line}" for line in (*details, *_news(figures, manifest)))]
    if not quiet and any(figures["changed"] for figures in record["collections"]):
        with suppress(ValueError, FileNotFoundError):
            processed = str(Path(processed).relative_to(Path.cwd()))
        lines.append(printable(f"Tables are in {processed}"))
    return "\n".join(lines)


def failure_lines(record: RunRecord, manifests: dict[str, Manifest]) -> Iterator[str]:
    for figures in record["collections"]:
        manifest = manifests[figures["collection"]]
        for condition in figures["failed_on"]:
            if condition in EVENTS:
                count, puzzles = manifest.changes[condition], manifest.changes[f"first_{condition}"]
            else:
                count, puzzles = manifest.problems()[condition], [row["puzzle"] for row in manifest.examples(condition)]
            yield f"{figures['collection']}: {failure_line(condition, count, puzzles)}"


def tally(figures: Mapping[str, Any]) -> str:
    """Counts by status and `rejects` as text, such as "3 solved, 1 rejected"."""
    counts = {status: figures[status] for status in STATUSES} | {"rejected": figures["rejects"]}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "no puzzles"


def change_tally(totals: Mapping[str, Any]) -> str:
    return ", ".join(f"{totals[change]:,} {change}" for change in CHANGES if totals[change])


def _headline(figures: Mapping[str, Any]) -> str:
    reused = f"{figures['batches_reused']:,} of {counted(figures['batches'], 'batch')} reused"
    graded = "" if figures["mismatches"] is None else f", {counted(figures['mismatches'], 'mismatch')}"
    return f"{figures['collection']}: {tally(figures)}{graded} ({reused if figures['changed'] else 'up to date'})"


def _problems(collection: str, manifest: Manifest, condition: str, count: int) -> Iterator[str]:
    rows = manifest.examples(condition)[:SHOWN]
    if condition in TABLE_OF:
        yield from map(reject_line if condition == REJECTED else mismatch_line, rows)
    else:
        yield from (_cut(answer_line(row)) for row in rows)
    if count > len(rows):
        table = TABLE_OF.get(condition, f"answers --where \"status = '{condition}'\"")
        yield f"... and {count - len(rows):,} more; for all, run: puzzlemill show {collection} {table}"


def _solved(figures: Mapping[str, Any], manifest: Manifest, room: int) -> Iterator[str]:
    rows = manifest.examples(SOLVED)[: max(room, 0)]
    for row in rows:  # a long value, such as a Kakuro's solution, is left to `show` and `explain`
        short = {name: value for name, value in row.items() if name in COMMON or len(str(value)) <= SHORT_VALUE}
        yield _cut(answer_line(short))
    if rows and figures[SOLVED] > len(rows):
        yield f"... and {figures[SOLVED] - len(rows):,} more solved"


def _news(figures: Mapping[str, Any], manifest: Manifest) -> Iterator[str]:
    """The lines on what this run changed. New problems are named here, as the examples above may all be old ones."""
    if manifest.replaces and (changed := change_tally({each: figures[f"puzzles_{each}"] for each in CHANGES})):
        yield f"{changed}; for these, run: puzzlemill diff {figures['collection']}"
        for name, words in ("removed", "removed"), ("unsolved", "not solved among them"):
            if first := manifest.changes[f"first_{name}"]:
                more = manifest.changes[name] - len(first)
                yield printable(f"{words}: {', '.join(first)}{f' and {more:,} more' if more else ''}")


def _cut(line: str) -> str:
    return line if len(line) <= LINE_CHARACTERS else f"{line[: LINE_CHARACTERS - 3]}..."
