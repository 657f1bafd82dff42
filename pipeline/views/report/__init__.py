"""The report: one HTML file that needs nothing else."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment

from pipeline import __version__
from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError
from pipeline.core.escaping import printable
from pipeline.core.fail_on import MISMATCH
from pipeline.core.output_file import create
from pipeline.core.schema import STATUSES
from pipeline.drawing.page import assets, templates
from pipeline.storage.log import latest_runs
from pipeline.storage.output import Output, read_output
from pipeline.storage.problems import problem_counts
from pipeline.storage.stores import open_store
from pipeline.views.report.data import Payload, payload, status_counts
from pipeline.views.report.figures import bars, stage_graph
from pipeline.views.terminal.status import MOMENT, collection_status, run_words, state_words
from pipeline.views.terminal.summary import change_tally

PAGE = Path(__file__).with_name("page")
CONTENT_BYTES = 9_900_000
"""Shared by the collections. With the page around it, a report stays under 10 MB."""
CARD_BYTES = 5_000
"""Kept back for a collection's card, and for the tags around its data."""
PAST_RUNS = 40
OPENING = b'<!doctype html>\n<html lang="en" data-puzzlemill-report="1">\n'


def write_report(config: Config, names: Sequence[str], out: Path, force: bool) -> None:
    collections = config.choose(names)
    with create(out, force or _is_report(out)) as stream:
        runs: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for run in latest_runs(open_store(config.processed)):
            kept = runs[run["collection"]]
            if len(kept) < PAST_RUNS or (run["stage_seconds"] and not any(each["stage_seconds"] for each in kept)):
                kept.append(run)
        sections = [collection_status(config, each, next(iter(runs[each.name]), None)) for each in collections]
        # The smallest first, so that what they leave of their share goes to the others.
        waiting = sorted((each for each in sections if each["has_output"]), key=_puzzles, reverse=True)
        if not waiting:
            raise PuzzlemillError("there is no output yet; run: puzzlemill run")
        environment, left = _environment(), CONTENT_BYTES - CARD_BYTES * len(sections)
        while waiting:
            share, section = left // len(waiting), waiting.pop()
            name = section["collection"]
            section |= read_output(config, name, partial(_contents, config, environment, section, runs[name], share))
            left -= section["size"]
        stream.write(OPENING + _page(config, environment, sections).encode())
    if str(out) != "-":
        print(printable(f"wrote {out}"))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(OPENING)) == OPENING


def _puzzles(figures: dict[str, Any]) -> int:
    return sum(figures[status] for status in (*STATUSES, "rejects"))


def _contents(
    config: Config,
    environment: Environment,
    figures: dict[str, Any],
    runs: list[dict[str, Any]],
    size: int,
    output: Output,
) -> dict[str, Any]:
    timed = next((run for run in runs if run["stage_seconds"]), None)
    charts = {chart.title: bars(output, chart) for chart in output.kind.charts}
    contents = {
        "counts": status_counts(output),
        "charts": {title: made for title, made in charts.items() if made},
        "graph": stage_graph(output, timed["stage_seconds"] if timed else {}),
        "timed": timed,
        "mismatched": problem_counts(output.manifest)[MISMATCH],
        "changed": output.manifest.changes,
        "runs": runs[:PAST_RUNS][::-1],
    }
    bare = environment.get_template("collection.html").render(section=figures | contents | {"payload": Payload()})
    made = payload(config, output, size - (taken := len(bare.encode())))
    return contents | {"payload": made, "size": taken + made.size}


def _environment() -> Environment:
    environment = templates(PAGE)
    environment.filters["duration"] = _duration
    environment.globals |= {function.__name__: function for function in (run_words, state_words, change_tally)}
    environment.globals["moment"] = MOMENT
    return environment


def _page(config: Config, environment: Environment, sections: list[dict[str, Any]]) -> str:
    project = printable(config.path.resolve().parent.name)
    page = environment.get_template("report.html")
    return page.render(
        assets(PAGE / "report"), project=project, sections=sections, made=datetime.now(UTC), version=__version__
    )


def _duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
