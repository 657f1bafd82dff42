"""What goes into a book, and in which order."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from itertools import chain, groupby
from os import PathLike
from typing import IO, Any, NamedTuple, cast

import pandas as pd

from pipeline.core.errors import PuzzlemillError, UsageError, outside_failures
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.output_file import create, refuse_sources
from pipeline.core.progress import progress
from pipeline.core.registry import kind_named
from pipeline.core.schema import SOLVED
from pipeline.core.tables import to_frame
from pipeline.drawing.book import MM, Figure, Pages, Tables
from pipeline.runner.solve import solved
from pipeline.views.book.design import Design
from pipeline.views.book.pdf import NO_GLYPH, typeset
from pipeline.views.book.typesetter import Item, Typesetter
from pipeline.views.terminal.answer_text import answer_line, reject_line

log = logging.getLogger("puzzlemill")

MOST_PUZZLES = 50_000
TITLE_CHARACTERS = 120
PUZZLES_A_PAGE, ANSWERS_A_PAGE = [6, 4, 2, 1], [12, 6, 4, 3, 2, 1]


class Printed(NamedTuple):
    puzzles: int
    pages: int
    left_out: list[str]
    """A line for each puzzle that is rejected, does not have exactly one answer, or is a duplicate."""


class Entry(NamedTuple):
    number: int
    level: str
    title: str
    author: str
    answer: Mapping[Any, Any]


def write_book(
    kind: str,
    puzzles: Iterable[Any],
    out: str | PathLike[str],
    design: Design,
    options: Mapping[str, Any],
    force: bool,
    **lookup: Any,
) -> Printed:
    """`puzzles`, `options` and `lookup` are as for `solved`."""
    module = kind_named(kind).book
    if module is None:
        raise UsageError(f"the kind {kind} has no book")
    pages = cast(Pages, import_module(module))
    title, author = _heading("title", design.title or pages.TITLE), _heading("author", design.author)
    with outside_failures(), create(out, force) as stream:
        [(_, found)] = solved(
            puzzles, kind, options, wanted={"answers", "metadata", "rejects", *pages.TABLES}, **lookup
        )
        tables = {name: to_frame(table) for name, table in found.items()}
        refuse_sources(out, {*tables["answers"]["source"].unique(), *tables["rejects"]["source"].unique()})
        is_solved = (tables["answers"]["status"] == SOLVED).to_numpy()
        left_out = [*map(answer_line, found["answers"].filter(~is_solved).to_pylist())]
        left_out += map(reject_line, found["rejects"].to_pylist())
        tables["answers"], duplicates = _without_duplicates(tables["answers"][is_solved])
        left_out += duplicates
        for line in left_out:
            log.warning("left out: %s", line)
        page_count = _print(stream, pages, tables, design, title, author)
    if (needed := design.gutter_needed(page_count)) > design.binding:
        advice = f"pass --gutter {math.ceil(needed / MM)}mm or more"
        log.warning("the inner margin is too small to bind %s; %s", counted(page_count, "page"), advice)
    return Printed(len(tables["answers"]), page_count, left_out)


def _without_duplicates(answers: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Keep the first puzzle with each fingerprint. Also returns a message for each of the others."""
    is_copy = answers["fingerprint"].notna() & answers["fingerprint"].duplicated()
    originals = answers.groupby("fingerprint")["puzzle"].transform("first")
    pairs = zip(answers["puzzle"][is_copy], originals[is_copy], strict=True)
    return answers[~is_copy], [printable(f"{copy}  duplicate of {original}") for copy, original in pairs]


def _print(stream: IO[bytes], pages: Pages, tables: Tables, design: Design, title: str, author: str) -> int:
    answers = tables["answers"]
    if answers.empty:
        raise PuzzlemillError("no puzzle has exactly one answer, so there is no book")
    if len(answers) > MOST_PUZZLES:
        raise UsageError(f"expected at most {MOST_PUZZLES:,} puzzles in a book, found {len(answers):,}")
    in_sections = bool(pages.LEVELS) and not design.keep_order
    if in_sections:
        answers = answers.sort_values(
            "level", key=lambda levels: levels.astype("str").map(pages.LEVELS.index), kind="stable"
        )
    tables = tables | {"answers": answers}
    entries = list(_entries(tables))

    typesetter = Typesetter(stream, design, title, author)
    typesetter.title_page(counted(len(entries), "puzzle"))
    typesetter.prose("Rules", pages.rules(tables))
    typesetter.finish_leaf()
    choices = [design.per_page] if design.per_page else PUZZLES_A_PAGE
    room = design.places(choices[-1], 1)[0]
    with progress("printing", 2 * len(entries)) as advance:
        puzzles = zip(entries, pages.puzzles(tables, (room.width, room.height)), strict=True)
        unsolved = _items(((_without_spoilers(pages, entry), figures) for entry, figures in puzzles), advance)
        for level, items in groupby(unsolved, lambda item: item.level if in_sections else ""):
            heading = f"{level} puzzles".strip().capitalize()
            typesetter.chapter(heading, items, choices, 11, one_sided=pages.IS_CUT_OUT)
        typesetter.finish_leaf()
        _print_answers(typesetter, entries, pages.answers(tables), advance)
    typesetter.finish_leaf()
    count = typesetter.page - 1
    typesetter.pdf.save()
    return count


def _print_answers(
    typesetter: Typesetter, entries: list[Entry], answers: Iterator[Any], advance: Callable[[int], None]
) -> None:
    first = next(answers)
    pairs = zip(entries, chain([first], answers), strict=True)
    if isinstance(first, str):
        typesetter.listing("Answers", ((entry.number, answer, entry.title) for entry, answer in pairs), 10)
        advance(len(entries))
    else:
        items = _items(((entry._replace(author=""), [figure]) for entry, figure in pairs), advance)
        typesetter.chapter("Answers", items, ANSWERS_A_PAGE, 9)


def _heading(what: str, text: str) -> str:
    text, lacking = typeset(text)
    if lacking:
        raise UsageError(f"{what}: the book's font has no {lacking[0]!r}; it covers Latin, Greek and Cyrillic")
    if len(text) > TITLE_CHARACTERS:
        raise UsageError(f"{what}: expected at most {TITLE_CHARACTERS} characters, found {len(text):,}")
    return text


def _entries(tables: Tables) -> Iterator[Entry]:
    metadata = tables["metadata"]
    credits = metadata[metadata["key"].astype("str").str.casefold() == "author"]
    author_of = dict(zip(credits["puzzle"], credits["value"], strict=True))
    for number, row in enumerate(tables["answers"].to_dict("records"), 1):
        texts = [text if isinstance(text, str) else "" for text in (row["title"], author_of.get(row["puzzle"]))]
        (title, in_title), (author, in_author) = map(typeset, texts)
        if lacking := in_title + in_author:
            log.warning("%s: the book's font lacks %s, printed as %s", row["puzzle"], " ".join(lacking[:10]), NO_GLYPH)
        yield Entry(number, row.get("level", ""), title, author, row)


def _without_spoilers(pages: Pages, entry: Entry) -> Entry:
    """Remove a title or an author that reveals the answer."""
    title, author = (
        "" if text and pages.gives_away(text, entry.answer) else text for text in (entry.title, entry.author)
    )
    return entry._replace(title=title, author=author)


def _items(entries: Iterable[tuple[Entry, list[Figure]]], advance: Callable[[int], None]) -> Iterator[Item]:
    for (number, level, title, author, answer), figures in entries:
        for figure in figures:
            if figure.warning:
                log.warning("check No. %d, %s: %s", number, printable(answer["puzzle"]), figure.warning)
            yield Item(number, title, level, author and f"by {author}", figure)
        advance(1)
