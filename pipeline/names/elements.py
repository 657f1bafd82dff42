"""Reading the column of symbols from an element table in a CSV file."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.core.errors import UsageError
from pipeline.core.paths import CSV_SEPARATORS
from pipeline.names.alphabet import ONE_OR_TWO_LETTERS
from pipeline.names.options import Options

log = logging.getLogger("puzzlemill")

BUILT_IN = Path(__file__).with_name("elements.csv")
MOST_FIELDS = 2_000_000
MOST_COLUMNS = 2_000
NUMBER = r"[-+]?[0-9]+(?:[.,][0-9]+)?"
LONG_TABLE = 20
TABLE_KEY = "element_table"
"""The metadata key under which a puzzle records its `table_description`."""


@cache
def built_in_symbols() -> "pd.Series[str]":
    return pd.read_csv(BUILT_IN, keep_default_na=False)["symbol"]


def table_description(symbols: Iterable[str]) -> str:
    """How upper-case `symbols` differ from the 118 elements, such as "without CU NA with XY". Empty if they do not."""
    own, elements = set(symbols), set(built_in_symbols().str.upper())
    changes = {"without": elements - own, "with": own - elements}
    return " ".join(" ".join([word, *sorted(changed)]) for word, changed in changes.items() if changed)


def prepare(options: Options, files: dict[str, bytes]) -> dict[str, "pd.Series[str]"]:
    return {"elements": element_column(files.get("elements"), options.column, options.elements)}


def element_column(
    content: bytes | None, column: int | str | None, name: str | None, has_header: bool = False
) -> "pd.Series[str]":
    """The values under the header in `column` of the CSV file `name`, or of the built-in table.

    With `has_header`, the file's first row is always skipped. Without it, that row is kept if it looks like data.
    """
    if content is None and column is None:
        return built_in_symbols()
    name = name or "the built-in element table"
    rows = _fields(BUILT_IN.read_bytes() if content is None else content, name)
    table = _without_titles(rows, column)
    index = _column_index(table, column, name)
    _refuse_swallowed_rows(table, name)
    values = table[index].str.strip()
    if (has_header and len(table) == len(rows)) or not _starts_with_data(table, values, name):
        values = values.iloc[1:]
    if not values.str.fullmatch(ONE_OR_TWO_LETTERS).any():
        raise UsageError(f"{name}: column {index + 1} holds no symbols of one or two letters. {_columns(table)}")
    return values


def _fields(content: bytes, name: str) -> pd.DataFrame:
    """Every field as text, with empty rows left out."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
    if "\0" in text:
        raise UsageError(f"{name}: expected UTF-8 text, found binary data or UTF-16; save it as CSV in UTF-8")
    lines = text.split("\n")
    try:
        separator = max(CSV_SEPARATORS, key=lambda candidate: _evenness(lines, candidate))
        width = max(map(len, csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)), default=0)
        if width > MOST_COLUMNS or width * len(lines) > MOST_FIELDS:
            raise UsageError(f"{name}: expected at most {MOST_COLUMNS:,} columns and {MOST_FIELDS:,} fields")
        table = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(width or 1),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise UsageError(f"{name}: not valid CSV: {str(error).strip()}") from None
    table = table[(table.to_numpy() != "").any(axis=1)]
    if table.empty:
        raise UsageError(f"{name}: expected a table of symbols, found an empty file")
    return table


def _without_titles(table: pd.DataFrame, column: int | str | None) -> pd.DataFrame:
    """Drop the title rows at the top. A title has fewer fields than most rows, and no field is an element."""
    fields = table.to_numpy()
    filled = (fields != "").sum(axis=1)
    usual = np.bincount(filled).argmax()
    marks = set(built_in_symbols()) | ({str(column).casefold()} if not str(column).isdigit() else set())
    for row, count in enumerate(filled):
        texts = {field.strip() for field in fields[row]}
        if count >= min(usual, max(3, usual // 2)) or marks & (texts | {text.casefold() for text in texts}):
            return table.iloc[row:]
    return table


def _refuse_swallowed_rows(table: pd.DataFrame, name: str) -> None:
    """Refuse a quote that is not closed, since it joins all rows up to the next quote into one field."""
    elements = set(built_in_symbols())
    for field in (field for field in table.to_numpy().ravel() if "\n" in field):
        opening, *lines = field.split("\n")
        if all(elements & set(map(str.strip, re.split(f"[{CSV_SEPARATORS}]", line))) for line in lines):
            raise UsageError(f"{name}: the quote before {opening[:40]!r} is not closed on its line")


def _evenness(lines: list[str], separator: str) -> tuple[int, int]:
    """Score a separator: how many of the first lines it splits into equally many fields, and that field count."""
    widths = Counter(len(row) for row in csv.reader(lines[:50], delimiter=separator) if len(row) > 1)
    return max(((count, width) for width, count in widths.items() if count > 1 or len(lines) <= 2), default=(0, 0))


def _column_index(table: pd.DataFrame, column: int | str | None, name: str) -> int:
    if column is None:
        real = built_in_symbols().str.upper()

        def likeness(index: int) -> tuple[int, int]:
            values = table[index].str.strip().str.upper().drop_duplicates()
            return int(values.isin(real).sum()), int(values.str.fullmatch(ONE_OR_TWO_LETTERS).sum())

        return max(range(table.shape[1]), key=likeness)
    wanted = str(column).strip().casefold()
    if wanted in (numbers := [str(index + 1) for index in range(table.shape[1])]):
        return numbers.index(wanted)
    if wanted in (header := [field.strip().casefold() for field in table.iloc[0]]):
        return header.index(wanted)
    raise UsageError(f"{name}: there is no column {column!r}. {_columns(table)}")


def _starts_with_data(table: pd.DataFrame, values: "pd.Series[str]", name: str) -> bool:
    """Whether the first row is an element, not a header. It matters only if its field could be a symbol."""
    if not values.iloc[:1].str.fullmatch(ONE_OR_TWO_LETTERS).all() or len(table) == 1:
        return False
    symbol = values.iloc[0].capitalize()
    if symbol == "H" or (len(table) > LONG_TABLE and symbol in set(built_in_symbols())):
        return symbol not in set(values.iloc[1:].str.capitalize())
    first, second = (table.iloc[row].str.strip().str.fullmatch(NUMBER) for row in (0, 1))
    if (first & second).any():
        return True
    if not second.any() or symbol in set(built_in_symbols()):
        log.warning("%s: %r is taken for a header; if it is a symbol, add a header row", name, values.iloc[0])
    return False


def _columns(table: pd.DataFrame) -> str:
    return "The columns are: " + ", ".join(f"{i} {field.strip()[:40]!r}" for i, field in enumerate(table.iloc[0], 1))
