"""A file of expected answers, and the table `mismatches`."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.checks.changes import PLACE, as_answers
from pipeline.core.errors import UsageError
from pipeline.core.paths import CSV_SEPARATORS
from pipeline.core.schema import MISMATCHES, RESULT_TABLES, SOLVED, Table

TITLE_LINES = 50
TOLERANCE = 1e-6
NOT_DIGITS = "[.]0$|[.,' \t\r\n\u00a0\u202f]"
"""What pandas, a spreadsheet or a person adds to a digit string: 1321.0, 1,321, or a solution in rows."""

Stored = Callable[[str], Iterable[pa.Table]]
"""A table's name -> its parts."""


def read_expected(name: str, content: bytes, answers: Table) -> pd.DataFrame:
    """The file with every value as text, so that digit strings keep their leading zeros and their last digits."""
    try:
        table = _parquet(content) if name.lower().endswith((".parquet", ".pq")) else _csv(content, answers)
    except (ValueError, csv.Error, pa.ArrowException) as error:
        raise UsageError(f"expected: {name}: not a table of answers in parquet or UTF-8 CSV: {error}".strip()) from None
    table.columns = table.columns.str.strip().str.lower()
    table = table.loc[:, table.columns != ""]
    for column in table.columns[table.columns.duplicated()]:
        raise UsageError(f"expected: {name}: the column {column} is there twice")
    # A column of notes is passed over, but one that is misspelt would check nothing.
    absent = [column for column in answers.names if column not in (*table.columns, *PLACE)]
    for column in table.columns.difference(answers.names):
        for meant in get_close_matches(column, absent, n=1, cutoff=0.85):
            raise UsageError(f"expected: {name}: the column {column!r} would not be checked. Did you mean {meant!r}?")
    table = table.assign(**{column: table[column].str.strip().replace("", None) for column in table.columns})
    if "position" in table:  # pandas writes 2.0 in a column that has gaps
        table["position"] = table["position"].str.removesuffix(".0")
    return table.dropna(how="all").reset_index(drop=True)


def mismatches(name: str, expected: pd.DataFrame, answers: Table, stored: Stored) -> pa.Table:
    """Each value of `expected` that differs from the answer, and each row of it that names no puzzle."""
    columns = [column for column in answers.names if column in expected and column not in PLACE]
    key, wanted, found = _matched(name, expected, answers, stored, columns)
    if not set(columns) - {key} and (unused := expected.columns.difference([*answers.names, key]).tolist()):
        choices = ", ".join(column for column in answers.names if column not in (*PLACE, key))
        raise UsageError(f"expected: {name}: nothing would be checked; rename {unused[0]!r} to one of: {choices}")
    rows = expected[columns].assign(key=wanted).reset_index(names="row")
    rows = rows.merge(found.add_prefix("found "), how="left", left_on="key", right_on="found key")
    missing, rows = rows[rows["found puzzle"].isna()], rows[rows["found puzzle"].notna()]
    # A puzzle that is not solved has no answer to compare.
    answerable = rows["status"].str.lower().fillna(SOLVED) == SOLVED if "status" in rows else True
    differs = pd.DataFrame(index=rows.index)
    for column in (column for column in answers.columns if column.name in columns):
        same = _equal(rows[column.name], rows[f"found {column.name}"], numeric=column.type != "string")
        differs[column.name] = ~same & (column.name == "status" or answerable)
    if key == "fingerprint":  # a turned copy has a turned solution, so one copy that agrees is enough
        differs[~differs.any(axis="columns").groupby(rows["row"]).transform("all")] = False
    parts = [missing.assign(puzzle=missing["key"], column=key, expected=missing["key"], found=None)]
    parts += [
        rows.assign(puzzle=rows["found puzzle"], column=each, expected=rows[each], found=rows[f"found {each}"])[
            differs[each]
        ]
        for each in columns
    ]
    table = pd.concat(part[["row", *MISMATCHES.names]] for part in parts).sort_values("row", kind="stable")
    return pa.Table.from_pandas(table.astype("str"), MISMATCHES.arrow, preserve_index=False).replace_schema_metadata()


def _parquet(content: bytes) -> pd.DataFrame:
    table = pq.read_table(pa.BufferReader(content))
    plain = [field.name for field in table.schema if not (field.type.num_fields or pa.types.is_binary(field.type))]
    return _as_text(table.select(plain))


def _as_text(table: pa.Table) -> pd.DataFrame:
    return pa.table([column.cast(pa.string()) for column in table.columns], table.column_names).to_pandas()


def _csv(content: bytes, answers: Table) -> pd.DataFrame:
    """The header is the first line that names a column of `answers` among its fields."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig")
    lines = [text.readline() for _ in range(TITLE_LINES)]
    fields = [{field.strip(' "\n').lower() for field in re.split(f"[{CSV_SEPARATORS}]", line)} for line in lines]
    at = next((at for at, names in enumerate(fields) if names & {"id", *answers.names}), 0)
    text.seek(0)
    separator = max(CSV_SEPARATORS, key=lines[at].count)
    table = pd.read_csv(
        text, sep=separator, skiprows=at, header=None, dtype="str", na_filter=False, skipinitialspace=True
    )
    return table.iloc[1:].set_axis(pd.Index(table.iloc[0], dtype="str", name=None), axis="columns")


def _matched(
    name: str, expected: pd.DataFrame, answers: Table, stored: Stored, columns: list[str]
) -> tuple[str, "pd.Series[str]", pd.DataFrame]:
    """(the column that says which puzzle a row means, its values, the answers that these name, with their `key`)."""
    facts = _facts(expected, answers, stored)
    named = [column for column in ("id", *expected.columns) if column in set(facts["key"])]
    unique = [column for column in named if column == "id" or expected[column].is_unique]
    key = next(
        filter(expected.__contains__, ["puzzle", "fingerprint", *unique, "source", "position", *named, "title"]), ""
    )
    if not key:
        raise UsageError(
            f"expected: {name}: no column says which puzzle a row means, among {', '.join(expected.columns)}. "
            "Add puzzle, fingerprint, source, position, title or a key of the table metadata"
        )
    wanted = expected[key]
    if wanted.hasnans:
        raise UsageError(f"expected: {name}: row {wanted.isna().argmax() + 1:,} below the header has no {key}")
    by = "puzzle" if key == "source" or key in named else key
    if key in ("puzzle", "source"):
        position = expected["position"].fillna("1") if "position" in expected else "1"
        wanted = wanted.where(wanted.str.contains("#[0-9]+$") & (key == "puzzle"), wanted + "#" + position)
    facts = facts[(facts["key"] == key) & facts["value"].isin(wanted)]
    sought = pd.Index((facts["puzzle"] if key in named else wanted).unique())
    schema = pa.schema(dict.fromkeys(["puzzle", "source", "status", by, *columns], pa.string()))
    parts = (_as_text(as_answers(part, schema)) for part in chain([schema.empty_table()], *map(stored, RESULT_TABLES)))
    found = pd.concat(part[sought.get_indexer(pd.Index(part[by])) >= 0] for part in parts)
    if key == "position" and found["source"].nunique() > 1:
        raise UsageError(f"expected: {name}: positions alone do not tell the collection's files apart; add source")
    if key in named:
        return key, wanted, found.merge(facts[["puzzle", "value"]].rename(columns={"value": "key"}), on="puzzle")
    return "puzzle" if key == "source" else key, wanted, found.assign(key=found[by])


def _facts(expected: pd.DataFrame, answers: Table, stored: Stored) -> pd.DataFrame:
    """The rows of `metadata` whose keys are columns of `expected`, where one of those may be needed as its key."""
    keys = [] if {"puzzle", "fingerprint"} & set(expected) else expected.columns.difference(answers.names).tolist()
    parts = [pd.DataFrame(columns=["puzzle", "key", "value"], dtype="str")]
    for part in map(_as_text, stored("metadata") if keys else ()):
        parts.append(part.assign(key=part["key"].str.lower()).loc[lambda facts: facts["key"].isin(keys)])
    return pd.concat(parts)


def _equal(expected: "pd.Series[str]", found: "pd.Series[str]", numeric: bool) -> "pd.Series[bool]":
    same = expected.fillna("").str.casefold() == found.fillna("").str.casefold()
    if same.all():
        return same
    if numeric:  # a spreadsheet may write 23 as 23.0
        one, other = (pd.to_numeric(side.str.replace(",", "."), errors="coerce") for side in (expected, found))
        return same | ((one - other).abs() <= TOLERANCE)
    return same | (found.str.isdigit() & (expected.str.replace(NOT_DIGITS, "", regex=True) == found))
