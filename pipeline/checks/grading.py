"""Marks for replies to puzzles whose answers are known. `grade` and `expected` both get their marks here."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import UsageError
from pipeline.core.grading import Grader, Mark
from pipeline.core.kind import Kind
from pipeline.core.schema import REJECTED, UNDECIDED
from pipeline.inputs.numbers import number_marks
from pipeline.inputs.tables.cells import as_text

Stored = Callable[[str], Iterable[pa.Table]]
"""A function from a table's name to its parts."""


def grader_of(kind: Kind) -> Grader:
    if kind.grading is None:
        raise UsageError(f"the kind {kind.name} cannot be graded: its record has no `grading`")
    return cast(Grader, import_module(kind.grading))


def number_columns(kind: Kind) -> list[str]:
    """The columns of `answers` that hold a whole number which a reply could give, such as `roughness`."""
    columns = kind.schema("answers").columns
    return [column.name for column in columns if "int" in column.type and column.name not in ("position", "line")]


def as_texts(column: pa.ChunkedArray) -> "pd.Series[str]":
    """A column of any type as text. A whole number that is held as a float keeps its digits, if those are exact."""
    if pa.types.is_floating(column.type):
        numbers = column.to_pandas()
        is_exact = (numbers % 1 == 0) & (numbers.abs() <= 2 ** (np.finfo(numbers.dtype).nmant + 1))
        return numbers.astype("str").mask(is_exact, numbers.where(is_exact, 0).astype("int64").astype("str"))
    if (texts := as_text(column)) is None:
        values = (value.decode(errors="replace") if isinstance(value, bytes) else value for value in column.to_pylist())
        return pd.Series(list(values), dtype=object).astype("str")
    return texts.to_pandas().astype("str")


def marks(kind: Kind, column: str, replies: pd.DataFrame, stored: Stored) -> pd.DataFrame:
    """(grade, score, why) for each row of `replies`, with the same index.

    `replies` has the text columns `reply`, `puzzle`, `status`, `reason` and `column`, the answer that is asked for.
    """
    grader = grader_of(kind)
    # Only a grader that reads the puzzle itself can do without the answer.
    needs_answer = column != grader.COLUMN or not grader.TABLES
    is_left_out = replies["status"].isin([REJECTED, UNDECIDED] if needs_answer else [REJECTED])
    readable = replies[~is_left_out]
    found: Iterable[Mark]
    if readable.empty:
        found = []
    elif column == grader.COLUMN:
        wanted = pa.array(readable["puzzle"].unique(), pa.string())
        tables = {name: _rows_of(stored(name), wanted) for name in grader.TABLES}
        found = grader.marks(readable[["reply", "puzzle", column]], tables)
    else:
        others = [_subject(other) for other in (grader.COLUMN, *number_columns(kind)) if other != column]
        found = number_marks(readable["reply"].tolist(), readable[column].fillna("").tolist(), _subject(column), others)
    table = pd.DataFrame(list(found), readable.index, Mark._fields).reindex(replies.index)
    table = table.astype({"grade": "str", "score": "float64", "why": "str"})
    why = "the puzzle was " + replies["status"] + ": " + replies["reason"]
    return table.assign(why=table["why"].mask(is_left_out, why))


def _subject(column: str) -> str:
    """A pattern for what a reply calls the value of a column: "product" for `corner_product`."""
    return re.escape(column.rpartition("_")[2].removesuffix("s")) + "s?"


def _rows_of(parts: Iterable[pa.Table], puzzles: pa.Array) -> pd.DataFrame:
    def chosen(part: pa.Table) -> pa.Table:
        if "puzzle" not in part.column_names:
            return part
        is_wanted = pc.is_in(ids := part["puzzle"].cast(pa.string()), puzzles)
        part = part.set_column(part.column_names.index("puzzle"), "puzzle", ids)
        return part if pc.all(is_wanted).as_py() else part.filter(is_wanted)

    return pa.concat_tables(map(chosen, parts)).to_pandas()
