"""Finding the puzzle of a collection that each row of a user's table names.

Working columns have capitalised names here, so that they cannot clash with the user's, which are put in lower case.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from pipeline.checks.changes import as_answers
from pipeline.checks.grading import Stored, as_texts
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.messages import listed
from pipeline.core.paths import source_name
from pipeline.core.schema import RESULT_TABLES, Table
from pipeline.inputs.tables.whole import read_whole_table

IDENTIFYING = "puzzle", "source", "position", "line", "title", "fingerprint"
"""The columns of `answers` that can name a puzzle. So can the keys of `metadata`."""


class NoKeys(UsageError):
    """The table has no column that names a puzzle."""


class Matches(NamedTuple):
    keys: pd.DataFrame
    """The columns that were joined on, for each row."""
    found: pd.DataFrame
    """The answers as text, indexed by the row that names them. A row is repeated for copies whose answers differ."""

    @property
    def missing(self) -> "pd.Series[str]":
        """The values of the keys, for each row that names no puzzle."""
        keys = self.keys.drop(self.found.index.unique()).fillna("")
        return pd.Series(list(map(", ".join, keys.to_numpy())), keys.index, "str")


def read_table(name: str, content: bytes, known_columns: list[str]) -> pa.Table:
    """A user's table of answers. A file that cannot be read is a usage error."""
    try:
        return read_whole_table(name, content, ["id", *known_columns])
    except BadInput as error:
        raise UsageError(f"{name}:{error.line}: {error}") from None


def text_frame(name: str, table: pa.Table) -> pd.DataFrame:
    """A user's table with names in lower case, and each value as text without padding, or null if it is empty."""
    frame = pd.DataFrame(index=pd.RangeIndex(len(table)))
    for column, values in zip(table.column_names, table.columns, strict=True):
        if (column := column.strip().lower()) in frame:
            raise UsageError(f"{name}: the column {column} is there twice")
        if column:
            frame[column] = as_texts(values).str.strip().replace("", None)
    return frame


def matches(name: str, rows: pd.DataFrame, answers: Table, stored: Stored, columns: Sequence[str]) -> Matches:
    """Join `rows`, a `text_frame` of the file `name`, to `columns` of the answers on all its identifying columns."""
    names = [column for column in rows.columns if column in IDENTIFYING or column not in answers.names]
    if "puzzle" in rows and rows["puzzle"].str.contains("\n").any():  # the text of a puzzle, not its id
        names.remove("puzzle")
    if {"puzzle", "fingerprint"} & set(names) or ("source" in names and {"position", "line"} & set(names)):
        names = [column for column in names if column in (*IDENTIFYING, "id")]  # the others only describe the puzzle
    facts = _facts(names, stored)
    keys = _normalised(rows[[column for column in names if column in IDENTIFYING or column in facts]])
    if "source" in keys and "position" in keys:
        keys["position"] = keys["position"].fillna("1")
    for column, values in facts.items():
        facts[column] = values[values[column].isin(keys[column])]
    own = [column for column in keys.columns if column in IDENTIFYING]
    is_by_content = "fingerprint" in keys and "puzzle" not in keys
    found = _candidates(name, keys[["fingerprint"]] if is_by_content else keys, facts, stored, [*own, *columns])

    if (found["source"] == source_name(name)).any():  # a data set that is its own file of answers
        keys = pd.DataFrame({"puzzle": f"{source_name(name)}#" + (rows.index + 1).astype("str")}, rows.index)
        facts, own, is_by_content = {}, ["puzzle"], False
    if keys.columns.empty:
        raise NoKeys(
            f"{name}: no column says which puzzle a row means, among {', '.join(rows.columns)}. "
            f"Add {', '.join(IDENTIFYING)} or a key of the table metadata"
        )
    for row in keys.index[keys.isna().all(axis="columns")]:
        raise UsageError(f"{name}: row {row + 1:,} below the header has no {listed(keys.columns, 'or')}")

    # A column such as `puzzle` may also be a key of `metadata`, as in an export. Then either value names the puzzle.
    known = _normalised(found[own]).assign(Found=found.index)
    for column, values in facts.items():
        stated = found[["puzzle"]].reset_index(names="Found").rename(columns={"puzzle": "Puzzle"}).merge(values)
        others = known.drop(columns=column, errors="ignore").merge(stated[["Found", column]], how="left", on="Found")
        known = pd.concat([known, others.dropna(subset=column)]) if column in IDENTIFYING else others
    # An empty cell says nothing about the puzzle.
    groups = keys.groupby([keys[column].isna() for column in keys])
    joined = [_joined(name, group.dropna(axis="columns"), known, found, columns) for _, group in groups]
    if is_by_content:  # a fingerprint finds its puzzle wherever it stands; other keys only choose among copies
        moved = keys[["fingerprint"]].drop(pd.concat([found[:0], *joined]).index.unique()).dropna()
        joined.append(_joined(name, moved, known, found, columns))
    return Matches(keys, pd.concat([found[:0], *joined]).sort_index(kind="stable"))


def _normalised(keys: pd.DataFrame) -> pd.DataFrame:
    """pandas writes the id 2 as 2.0 in a column that has gaps. A source alone stands for its first puzzle."""
    keys = keys.assign(
        **{column: keys[column].str.replace(r"^(-?[0-9]+)\.0+$", r"\1", regex=True) for column in keys.columns}
    )
    if "puzzle" in keys:
        keys["puzzle"] = keys["puzzle"].where(keys["puzzle"].str.contains("#[0-9]+$"), keys["puzzle"] + "#1")
    return keys


def _facts(names: list[str], stored: Stored) -> dict[str, pd.DataFrame]:
    """For each of `names` that is a key of `metadata`: the puzzles (`Puzzle`), and their values under that name."""
    parts = [pd.DataFrame(columns=["puzzle", "key", "value"], dtype="str")]
    for part in stored("metadata"):
        facts = part.cast(pa.schema(dict.fromkeys(part.column_names, pa.string()))).to_pandas()
        parts.append(facts.assign(key=facts["key"].str.lower()).loc[lambda facts: facts["key"].isin(names)])
    return {
        str(key): _normalised(pd.DataFrame({key: facts["value"]})).assign(Puzzle=facts["puzzle"])
        for key, facts in pd.concat(parts, ignore_index=True).groupby("key")
    }


def _candidates(
    name: str, keys: pd.DataFrame, facts: dict[str, pd.DataFrame], stored: Stored, columns: Sequence[str]
) -> pd.DataFrame:
    """The answers and rejects that a row may name, so that a small file does not load a large collection."""
    own = [column for column in keys.columns if column in IDENTIFYING]
    sought = {column: pd.Index(keys[column].unique()) for column in own if not keys[column].hasnans}
    described = pd.Index([puzzle for values in facts.values() for puzzle in values["Puzzle"]], dtype="str").unique()
    schema = pa.schema(dict.fromkeys(["puzzle", "source", "status", "reason", "fingerprint", *columns], pa.string()))
    parts = []
    for table in chain([schema.empty_table()], *map(stored, RESULT_TABLES)):
        part = as_answers(table, schema).to_pandas()
        is_named = pd.Series(bool(own), part.index)
        for column, values in sought.items():
            is_named &= values.get_indexer(pd.Index(_normalised(part[[column]])[column])) >= 0
        is_described = described.get_indexer(pd.Index(part["puzzle"])) >= 0
        parts.append(part[is_named | is_described | (part["source"] == source_name(name))])
    return pd.concat(parts, ignore_index=True)


def _joined(
    name: str, keys: pd.DataFrame, known: pd.DataFrame, found: pd.DataFrame, columns: Sequence[str]
) -> pd.DataFrame:
    """The rows of `found` that `keys` name. `known` has the keys of each, and its row in `found` as `Found`."""
    on = list(keys.columns)
    named = known[[*on, "Found"]].merge(keys.drop_duplicates(), on=on)
    shared = named[named.duplicated(on, keep=False)]
    copies = found.loc[shared["Found"]].set_axis(shared.index)
    shared = shared.assign(Identity=copies["fingerprint"].fillna(copies["puzzle"]))
    different = shared.drop_duplicates([*on, "Identity"])
    for _, clash in different[different.duplicated(on, keep=False)].groupby(on):
        key = ", ".join(f"{column} {clash[column].iloc[0]!r}" for column in on)
        examples = listed(found["puzzle"].loc[clash["Found"].head(2)])
        raise UsageError(
            f"{name}: {key} names {len(clash):,} different puzzles, such as {examples}. "
            "Add a column that tells them apart, such as source or position"
        )
    repeats = pd.concat([shared[on], copies[list(columns)]], axis="columns", ignore_index=True).duplicated()
    rows = keys.assign(Row=keys.index).merge(named.drop(shared.index[repeats]), on=on)
    return found.loc[rows["Found"]].set_axis(pd.Index(rows["Row"]).rename(None))
