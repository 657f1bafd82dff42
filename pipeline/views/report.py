"""The report: one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pipeline import __version__
from pipeline.config import Collection, Config
from pipeline.core.errors import PuzzlemillError
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.output_file import create
from pipeline.runner.log import latest_runs
from pipeline.runner.output import read_output
from pipeline.runner.stores import open_store
from pipeline.views.report_data import digest
from pipeline.views.status import MOMENT, run_words, standing, state_words

PAGE = Path(__file__).with_name("page")
CONTENT_BYTES = 8 * 10**6
"""Shared by the collections. With the page around it, a report stays under 10 MB."""
OPENING = b'<!doctype html>\n<html lang="en" data-puzzlemill-report="1">\n'


def write_report(config: Config, names: Sequence[str], out: Path, force: bool) -> None:
    collections = config.choose(names)
    with create(out, force or _is_report(out)) as stream:
        sections = [_section(config, each, CONTENT_BYTES // len(collections)) for each in collections]
        if not any(section["digest"] for section in sections):
            raise PuzzlemillError("there is no output yet; run: puzzlemill run")
        stream.write(OPENING + _page(config, sections).encode())
    if str(out) != "-":
        print(printable(f"wrote {out}"))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(OPENING)) == OPENING


def _section(config: Config, collection: Collection, size: int) -> dict[str, Any]:
    figures = standing(config, collection)
    runs = latest_runs(open_store(config.processed))
    return figures | {
        "digest": figures["has_output"] and read_output(config, collection.name, partial(digest, config, size)),
        "state": printable(state_words(figures)),
        "last_run": printable(run_words(figures["last_run"])),
        "timed": next((run for run in runs if run["collection"] == collection.name and run["stage_seconds"]), None),
    }


def _page(config: Config, sections: list[dict[str, Any]]) -> str:
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "number": "{:,}".format, "printable": printable, "duration": _duration}
    style, script = ((PAGE / name).read_text("utf-8") for name in ("report.css", "report.js"))
    return environment.get_template("report.html").render(
        project=printable(config.path.resolve().parent.name),
        sections=sections,
        made=datetime.now(UTC),
        moment=MOMENT,
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}",
    )


def _hash_source(code: str) -> str:
    """How a content security policy names the one inline style or script that it allows."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
