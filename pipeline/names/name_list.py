"""Reading a list of names: one name on each line, or a column of a spreadsheet."""

import csv
import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.core.errors import UsageError
from pipeline.core.paths import CSV_SEPARATORS

log = logging.getLogger("puzzlemill")

HEADER = re.compile(r"(?:(?:first|given|pupil|student)s?[ _-]?)?names?|pupils?|students?", re.IGNORECASE)
BULLET = re.compile(r"^(?:[0-9]+[.):]?|[-*+•])(?:\s+|$)|^[0-9]+[.)]")
COMMENT = re.compile(f"#(?![{CSV_SEPARATORS}])")  # a field that is just "#" is the header of a column of numbers
TITLE = re.compile(r"[0-9]|:$")
SEPARATORS = str.maketrans(dict.fromkeys(CSV_SEPARATORS, ","))


class ListedName(NamedTuple):
    line: int
    name: str


def read_names(content: bytes, source: str) -> list[ListedName]:
    """The names in order, without titles, a header, comments, bullets, numbers and empty rows."""
    rows = _rows(content, source)
    column = None
    for index, (_, fields) in enumerate(rows[:3]):
        if headers := [at for at, field in fields.items() if HEADER.fullmatch(field.removesuffix(":"))]:
            if all(TITLE.search(" ".join(above.values())) or len(above) < len(fields) for _, above in rows[:index]):
                best = max(headers, key=lambda at: "name" in fields[at].lower())  # a column Student may hold numbers
                column, rows = best if len(fields) > 1 else None, rows[index + 1 :]
            break
    else:
        if len(rows) > 1 and TITLE.search(title := " ".join(rows[0][1].values())):
            log.warning("%s:%d: %r is taken for a title", source, rows.pop(0)[0], title)
    if not rows:
        raise UsageError(f"{source}: expected a name on each line, found none")
    names = []
    for line, fields in rows:
        if column is None and len(fields) > 1:
            found = ", ".join(map(repr, list(fields.values())[:3]))
            advice = "put one name on each line, or head their column with 'name'"
            raise UsageError(f"{source}:{line}: expected one name, found {found}; {advice}")
        names.append(ListedName(line, next(iter(fields.values())) if column is None else fields.get(column, "")))
    return names


def _rows(content: bytes, source: str) -> list[tuple[int, dict[int, str]]]:
    """For each row, its line number and its non-empty fields by column, with bullets removed."""
    reader = csv.reader(_lines(content, source), skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            fields = {at: BULLET.sub("", " ".join(cell.split())) for at, cell in enumerate(cells)}
            if any(fields.values()):
                rows.append((line, {at: field for at, field in fields.items() if field}))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{source}:{line}: expected a name, or a row of CSV: {error}") from None
    return rows


def _lines(content: bytes, source: str) -> Iterator[str]:
    for line, raw in enumerate(content.splitlines(), 1):
        try:
            text = raw.decode("utf-8-sig").strip(" ")
        except UnicodeDecodeError:
            raise UsageError(f"{source}:{line}: expected UTF-8 text; save the list as text or CSV in UTF-8") from None
        yield "\n" if COMMENT.match(text) else text.translate(SEPARATORS) + "\n"
