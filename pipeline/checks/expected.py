"""Comparing a collection's answers with a file of expected answers."""

from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from pipeline.checks.changes import PLACE
from pipeline.checks.grading import Stored, grader_of, marks
from pipeline.checks.matching import matches, read_table, text_frame
from pipeline.core.errors import UsageError
from pipeline.core.escaping import printable
from pipeline.core.grading import CORRECT
from pipeline.core.kind import Kind
from pipeline.core.messages import listed
from pipeline.core.schema import MISMATCHES, SOLVED, Column, Table
from pipeline.inputs.numbers import whole_number

TOLERANCE = 1e-6


class Comparison(NamedTuple):
    mismatches: pa.Table
    """Each expected value that differs from the answer, and each row that names no puzzle."""
    summary: str
    """One line that says which columns were used for what."""


def read_expected(name: str, content: bytes, answers: Table) -> pd.DataFrame:
    """The file with every value as text, so that digit strings keep their leading zeros and their last digits."""
    table = text_frame(name, read_table(name, content, answers.names))
    # A column of notes is ignored, but one that is misspelt would check nothing.
    absent = [column for column in answers.names if column not in (*table.columns, *PLACE)]
    for column in table.columns.difference(answers.names):
        if column.removesuffix(".1") in set(answers.names) & set(table.columns):
            raise UsageError(f"{name}: the column {column.removesuffix('.1')} is there twice")
        for meant in get_close_matches(column, absent, n=1, cutoff=0.85):
            raise UsageError(f"{name}: the column {column!r} would not be checked. Did you mean {meant!r}?")
    return table.dropna(how="all")


def compare(name: str, expected: pd.DataFrame, kind: Kind, stored: Stored) -> Comparison:
    answers = kind.schema("answers")
    columns = [column for column in answers.columns if column.name in expected and column.name not in PLACE]
    matched = matches(name, expected, answers, stored, [column.name for column in columns])
    keys = list(matched.keys.columns)
    compared = [column for column in columns if column.name not in keys]
    names = [column.name for column in compared]
    ignored = [column for column in expected.columns if column not in (*keys, *names)]
    # A file of keys alone checks that its puzzles exist. But a second key of metadata may be meant as the answer.
    others = [column for column in expected.columns if column not in answers.names]
    if not compared and (len(others) > 1 or set(others) - set(keys)):
        choices = ", ".join(column for column in answers.names if column not in (*PLACE, *keys))
        which = listed(list(map(repr, others)), "or")
        raise UsageError(f"{name}: nothing would be checked; rename {which} to one of: {choices}")

    found = matched.found.reset_index(names="row")
    given = expected.loc[found["row"]].reset_index(drop=True)
    # A puzzle that is not expected to be solved has no answer to compare.
    has_answer = given["status"].str.lower().fillna(SOLVED) == SOLVED if "status" in given else True
    differs = pd.DataFrame(index=found.index)
    for column in compared:
        suspect = given[column.name].fillna("").str.lower() != found[column.name].fillna("").str.lower()
        suspect &= column.name == "status" or has_answer
        agrees = _agrees(kind, column, found.assign(reply=given[column.name])[suspect].dropna(subset="reply"), stored)
        differs[column.name] = suspect & ~agrees.reindex(found.index, fill_value=False)
    # A transposed copy has a transposed solution, so one copy that agrees is enough.
    differs[~differs.any(axis="columns").groupby(found["row"]).transform("all")] = False

    missing = matched.missing
    parts = [pd.DataFrame({"row": missing.index, "puzzle": missing, "column": ", ".join(keys), "expected": missing})]
    parts += [found.assign(column=each, expected=given[each], found=found[each])[differs[each]] for each in names]
    table = pd.concat(part.reindex(columns=["row", *MISMATCHES.names]) for part in parts)
    table = table.sort_values("row", kind="stable").astype("str")
    uses = {"matched by": keys, "compared": names, "not compared:": ignored}
    return Comparison(
        pa.Table.from_pandas(table, MISMATCHES.arrow, preserve_index=False).replace_schema_metadata(),
        printable(f"{name}: " + "; ".join(f"{use} {', '.join(used)}" for use, used in uses.items() if used)),
    )


def _agrees(kind: Kind, column: Column, rows: pd.DataFrame, stored: Stored) -> "pd.Series[bool]":
    """Whether each `reply` is another way to write the value of `column`."""
    if kind.grading and column.name == grader_of(kind).COLUMN:
        # The whole cell is the value. In a reply, "Smith, Lee" would be a list whose last name counts.
        words = rows.loc[rows[column.name].str.isalpha(), "reply"].str.normalize("NFKD")
        reply = words.map(lambda text: "".join(filter(str.isalnum, text))).reindex(rows.index).fillna(rows["reply"])
        return marks(kind, column.name, rows.assign(reply=reply), stored)["grade"] == CORRECT
    given, found = rows["reply"], rows[column.name]
    if column.type.startswith("float"):  # a spreadsheet may write a decimal comma
        given = given.str.replace(r"^(-?[0-9]+),([0-9]{1,2}|[0-9]{4,})$", r"\1.\2", regex=True)
        return (pd.to_numeric(given, errors="coerce") - pd.to_numeric(found)).abs() <= TOLERANCE
    return given.map(whole_number).astype("str") == found
