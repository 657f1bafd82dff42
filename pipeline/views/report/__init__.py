"""The report: one self-contained HTML file."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from jinja2 import Environment

from pipeline import __version__
from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError, outside_failures
from pipeline.core.escaping import printable
from pipeline.core.output_file import create
from pipeline.drawing.page import assets, templates
from pipeline.storage.log import latest_runs
from pipeline.storage.output import Output, current_output, read_output
from pipeline.storage.stores import open_store
from pipeline.views.report.data import payload
from pipeline.views.report.figures import bars, stage_graph
from pipeline.views.report.section import Section, Severity
from pipeline.views.terminal.status import MOMENT, collection_status, run_words

log = logging.getLogger("puzzlemill")

PAGE = Path(__file__).with_name("page")
CONTENT_BYTES = 9_900_000
"""Shared by the collections. With the page around it, a report stays under 10 MB."""
CARD_BYTES = 7_000
"""Reserved for a collection's card, its alerts and the tags around its data."""
PAST_RUNS = 40
OPENING = b'<!doctype html>\n<html lang="en" data-puzzlemill-report="1">\n'


def write_report(config: Config, names: Sequence[str], out: Path, force: bool) -> None:
    """Write the report. A failed run or a damaged file is shown on the page, so that an outdated report is replaced."""
    with create(out, force or _is_report(out)) as stream:
        sections, environment = _sections(config, names), templates(PAGE)
        environment.globals |= {"run_words": run_words, "moment": MOMENT, "past_runs": PAST_RUNS}
        # The smallest go first, so that what they leave of their share goes to the others.
        waiting = sorted((each for each in sections if each.manifest), key=lambda each: -sum(each.counts.values()))
        left = CONTENT_BYTES - CARD_BYTES * len(sections)
        while waiting:
            share, section = left // len(waiting), waiting.pop()
            try:
                with outside_failures():
                    left -= read_output(config, section.name, partial(_fill, section, environment, share))
            except PuzzlemillError as error:
                section.unreadable = str(error)
        alerts = {alert: section for section in sections for alert in section.alerts()}
        alerts = dict(sorted(alerts.items(), key=lambda item: item[0].severity))
        project = printable(config.path.resolve().parent.name)
        about = {"project": project, "run": config.run, "made": datetime.now(UTC), "version": __version__}
        page = environment.get_template("report.html")
        stream.write(OPENING + page.render(assets(PAGE / "report") | about, sections=sections, alerts=alerts).encode())
    for alert, section in alerts.items():
        if alert.severity <= Severity.STALE:
            log.warning(
                "%s", section.with_config(": ".join(filter(None, (alert.collection, alert.text, alert.detail))))
            )
    if str(out) != "-":
        print(printable(f"wrote {out}"))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(OPENING)) == OPENING


def _sections(config: Config, names: Sequence[str]) -> list[Section]:
    """Each collection as its manifest and the log describe it. No table is opened yet."""
    sections = {collection.name: Section(config, collection.name) for collection in config.choose(names)}
    for name, section in sections.items():
        try:
            section.manifest = output.manifest if (output := current_output(config, name)) else None
        except UsageError:
            raise
        except PuzzlemillError as error:  # such as a collection that is younger than --run
            section.unreadable = str(error)
        if config.run is None:
            status = collection_status(config, config.collection(name))
            section.up_to_date, section.reasons = status["up_to_date"], status["reasons"]
    if config.run and not any(section.manifest for section in sections.values()):
        raise PuzzlemillError(
            "\n".join(each.unreadable or f"{name} has no output yet" for name, each in sections.items())
        )
    for run in latest_runs(open_store(config.processed)):
        if run["collection"] not in sections or run["failed_collection"] not in (None, run["collection"]):
            continue
        section = sections[run["collection"]]
        is_later = config.run and not section.runs and not (section.manifest and section.manifest.made_by == run["run"])
        if not is_later and (len(section.runs) < PAST_RUNS or (run["stage_seconds"] and not section.timed_run)):
            section.runs.append(run)
    return list(sections.values())


def _fill(section: Section, environment: Environment, size: int, output: Output) -> int:
    """Add the charts, the stage graph and the puzzles to a section, within `size` bytes. Returns the bytes used."""
    section.manifest = output.manifest
    section.charts = {chart.title: made for chart in output.kind.charts if (made := bars(output, chart))}
    section.graph = stage_graph(output, section.timed_run["stage_seconds"] if section.timed_run else {})
    markup = len(environment.get_template("collection.html").render(section=section).encode())
    section.payload = payload(section.config, output, size - markup)
    return markup + section.payload.size
