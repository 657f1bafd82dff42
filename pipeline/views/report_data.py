"""As much of one collection as fits its share of the report, problems first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import pyarrow.compute as pc
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from pipeline.config import Config
from pipeline.core.escaping import printable
from pipeline.core.schema import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.runner.output import Output
from pipeline.views.explanation import REJECTED, Explanation, around_fault, verdict_of
from pipeline.views.stored import read_part
from pipeline.views.svg import panel_svg, swatch_svg
from pipeline.views.traces import NotTraceable, position_of, stored_traces

PROBLEMS_FIRST = REJECTED, UNSOLVABLE, AMBIGUOUS, UNDECIDED, SOLVED
LISTED, DRAWN, QUOTED = 10_000, 12, 12
"""The most puzzles of one status in the list, in drawings, and with their faulty line."""
VERDICT_CHARACTERS = 240
MARKUP_BYTES = 600
"""What the page adds to a card or to a quoted reject."""


class Entry(NamedTuple):
    """A row of the list."""

    puzzle: str
    status: str
    verdict: str


class Card(NamedTuple):
    entry: Entry
    panels: list[tuple[str, Markup]]
    legend: list[tuple[Markup, str]]


class Quote(NamedTuple):
    place: str
    code: str
    message: str
    around: tuple[str, str, str] | None


@dataclass
class Digest:
    counts: dict[str, int]
    quotes: list[Quote] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    gap: str = ""
    """Why there are no drawings."""


class _Room:
    def __init__(self, size: int) -> None:
        self.left = size

    def takes(self, size: int) -> bool:
        fits = size <= self.left
        self.left -= size * fits
        return fits


def digest(config: Config, size: int, output: Output) -> Digest:
    statuses = output.manifest.statuses()
    statuses[REJECTED] = output.manifest.rows("rejects")
    result = Digest({status: statuses[status] for status in PROBLEMS_FIRST})
    present = [status for status, count in result.counts.items() if count]
    if "answers" not in output.manifest.tables:
        result.gap = f"{output.collection} was written without answers; add it to `tables` in the config"
        present = [status for status in present if status == REJECTED]

    room = _Room(size // 20)
    result.quotes = [
        quote for quote in map(_quote, islice(_rows(output, REJECTED), QUOTED)) if room.takes(_size(quote))
    ]
    room.left += size * 9 // 20
    drawn = [row["puzzle"] for status in present if status != REJECTED for row in islice(_rows(output, status), DRAWN)]
    try:
        result.cards = [card for card in _cards(config, output, drawn) if room.takes(_size(card))]
    except NotTraceable as refusal:
        result.gap = str(refusal)
    left = size // 2 + room.left
    for index, status in enumerate(present):
        # An equal share of what is left, so that one common problem does not crowd out a rare one.
        entries, used = _entries(islice(_rows(output, status), LISTED), left // (len(present) - index))
        result.entries += entries
        left -= used
    return result


def _rows(output: Output, status: str) -> Iterator[dict[str, Any]]:
    """The answers or rejects of one status. A part is read when it is reached, and only if it has some."""
    verdicts = "rejects" if status == REJECTED else "answers"
    for name, part in output.manifest.files(verdicts).items():
        if status == REJECTED or part.statuses.get(status):
            table = read_part(output, verdicts, name)
            table = table if status == REJECTED else table.filter(pc.equal(table["status"], status))
            for batch in table.to_batches(max_chunksize=256):
                yield from batch.to_pylist()


def _entry(row: dict[str, Any]) -> Entry:
    verdict = verdict_of(row)
    short = verdict if len(verdict) <= VERDICT_CHARACTERS else f"{verdict[:VERDICT_CHARACTERS]}..."
    return Entry(printable(row["puzzle"]), row.get("status", REJECTED), printable(short))


def _entries(rows: Iterable[dict[str, Any]], size: int) -> tuple[list[Entry], int]:
    """The first entries that fit in `size` bytes of the page's JSON, and the bytes that they take."""
    entries = list(map(_entry, rows))
    while (used := len(htmlsafe_json_dumps(entries))) > size and entries:
        del entries[len(entries) * size // used * 19 // 20 :]
    return entries, used


def _quote(reject: dict[str, Any]) -> Quote:
    around = None if reject["excerpt"] is None else around_fault(reject)
    return Quote(
        printable(f"{reject['source']}:{reject['line']}"), reject["code"], printable(reject["message"]), around
    )


def _cards(config: Config, output: Output, puzzles: list[str]) -> Iterator[Card]:
    as_stored = sorted(puzzles, key=lambda puzzle: (puzzle.rpartition("#")[0], position_of(puzzle)))
    traces = {trace.puzzle: trace for trace in stored_traces(config, output, as_stored)}
    for puzzle in puzzles:
        drawing = Explanation(traces[puzzle]).drawing
        yield Card(
            _entry(traces[puzzle].tables["answers"].to_pylist()[0]),
            [(panel.caption, Markup(panel_svg(panel, panel.caption or "The puzzle"))) for panel in drawing.panels],
            [(Markup(swatch_svg(pen)), meaning) for pen, meaning in drawing.legend],
        )


def _size(item: Card | Quote) -> int:
    def text_bytes(value: Any) -> int:
        return sum(map(text_bytes, value)) if isinstance(value, tuple | list) else len(escape(value).encode())

    return MARKUP_BYTES + text_bytes(item)
