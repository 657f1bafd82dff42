"""The report's list of puzzles: which rows it holds, and its columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.escaping import printable
from pipeline.core.schema import DESCRIPTION, IDENTITY, METADATA, REJECTED, STATUSES
from pipeline.storage.manifest import Manifest
from pipeline.storage.output import Output
from pipeline.views.metadata import TYPES, column_of, typed, value_type
from pipeline.views.report.puzzles import LONGEST_CELL, plain
from pipeline.views.stored import among
from pipeline.views.terminal.answer_text import LONG_VALUE

LISTED = 10_000
"""The most puzzles of one status in the list."""
SHOWN_KEYS, SEARCHED_KEYS = 3, 20
HIDDEN = {column.name for column in (*IDENTITY, *DESCRIPTION)} - {"puzzle", "title"}


class ListColumn(NamedTuple):
    name: str
    values: list[Any]
    listed: bool
    """False for a column that is only searched, and shown when a puzzle is opened."""
    order: Sequence[str] = ()
    """The values of an ordered category."""


def status_counts(manifest: Manifest) -> dict[str, int]:
    counts = manifest.statuses()
    return {status: counts[status] for status in STATUSES} | {REJECTED: manifest.rows("rejects")}


def listed_rows(output: Output, status: str, linked: list[str], size: int) -> pa.Table:
    """The first answers or rejects of one status. The `linked` puzzles come first, wherever they are stored."""
    ids, parts_linked = pa.array(linked, pa.string()), {id(output.part_of(puzzle)) for puzzle in linked}
    found: list[pa.Table] = []
    has_room = True
    for name, part in output.manifest.files("rejects" if status == REJECTED else "answers").items():
        if (status == REJECTED or part.statuses.get(status)) and (has_room or id(part) in parts_linked):
            rows = output.read_part(name) if has_room else among(output.read_part(name), linked)
            found.append(rows if status == REJECTED else rows.filter(pc.field("status") == status))
            has_room = has_room and sum(map(len, found)) < LISTED and sum(each.nbytes for each in found) <= 4 * size
    rows = pa.concat_tables(found)
    return rows.take(pc.sort_indices(pc.index_in(rows["puzzle"], ids))[:LISTED])


def list_columns(output: Output, rows: dict[str, pa.Table]) -> list[ListColumn]:
    """The columns that `export --where` sees, then those of other tables. A reject is listed like an answer."""
    tables = [_as_answers(table) if status == REJECTED else table for status, table in rows.items()]
    table, schema = pa.concat_tables(tables, promote_options="permissive"), output.kind.schema("answers")
    puzzles = table["puzzle"].to_pylist()
    orders = {column.name: column.categories for column in schema.columns} | {"status": (*STATUSES, REJECTED)}
    own = {
        name: ListColumn(name, plain(table[name]), name not in HIDDEN, orders[name] or ())
        for name in schema.names
        if name in table.column_names and table[name].null_count < len(table)
    }
    leading = [own.pop(name) for name in ("puzzle", "status", "title") if name in own]
    leading += _metadata(output, puzzles, schema.names)
    if {"rows", "cols"} <= own.keys() and "size" not in (column.name for column in leading):
        sizes = zip(own["rows"].values, own["cols"].values, strict=True)
        leading.append(ListColumn("size", [None if None in size else "{}x{}".format(*size) for size in sizes], True))
        own |= {name: own[name]._replace(listed=False) for name in ("rows", "cols")}
    # Long values go last, and the reason after them.
    rest = sorted(own.values(), key=lambda c: (c.name == "reason", max(map(len, map(str, c.values))) > LONG_VALUE))
    related = {chart.table: chart.columns for chart in output.kind.charts if chart.table != "answers"}
    for name, columns in (related | {"mismatches": ("column", "expected", "found")}).items():
        rest += _related(output, name, columns, puzzles)
    if output.manifest.duplicates and "fingerprint" in own:
        rest.append(ListColumn("answers.duplicate_of", _first_copies(output, table), False))
    return leading + rest


def _as_answers(rejects: pa.Table) -> pa.Table:
    reason = pc.binary_join_element_wise("line ", rejects["line"].cast(pa.string()), ": ", rejects["message"], "")
    known = rejects.select([column.name for column in IDENTITY])
    return known.append_column("status", pa.repeat(REJECTED, len(rejects))).append_column("reason", reason)


def parts_of(output: Output, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
    """`puzzle` and some columns of a table, part by part. Nothing if they are not stored."""
    if table in output.manifest.tables and {"puzzle", *columns} <= {*output.schema(table).names}:
        for name in output.manifest.files(table):
            yield output.read_part(name, ["puzzle", *columns], coded=["puzzle"])


def _metadata(output: Output, puzzles: list[str], taken: list[str]) -> Iterator[ListColumn]:
    """A column for each of the commonest metadata keys. Names and types are as in `export` of the whole collection."""
    by_key: dict[str, dict[str, str]] = defaultdict(dict)
    for rows in parts_of(output, "metadata", ["key", "value"]):
        for puzzle, key, value in zip(*among(rows, puzzles).cast(METADATA.arrow).to_pydict().values(), strict=True):
            by_key[key.lower()].setdefault(puzzle, value)
    types = dict.fromkeys(sorted(by_key, key=lambda key: -len(by_key[key]))[:SEARCHED_KEYS], TYPES[0])
    for rows in parts_of(output, "metadata", ["key", "value"]) if types else ():
        keys = pc.utf8_lower(rows["key"].cast(pa.string()))
        for key in (key for key in types if types[key] != pa.string()):
            types[key] = max(types[key], value_type(rows["value"].filter(pc.equal(keys, key))), key=TYPES.index)
    for rank, (key, type) in enumerate(types.items()):
        values = typed(pa.chunked_array([list(map(by_key[key].get, puzzles))], pa.string()), type)
        yield ListColumn(printable(column_of(key, taken)), plain(values, LONGEST_CELL), rank < SHOWN_KEYS)


def _related(output: Output, table: str, columns: Sequence[str], puzzles: list[str]) -> Iterator[ListColumn]:
    """Columns of another table. Each holds a list of values for each puzzle that has rows there."""
    found: dict[str, dict[tuple[Any, ...], None]] = defaultdict(dict)
    for rows in (among(part, puzzles) for part in parts_of(output, table, columns)):
        for puzzle, *values in zip(
            rows["puzzle"].cast("string").to_pylist(), *(plain(rows[c]) for c in columns), strict=True
        ):
            found[puzzle][tuple(values)] = None
    for at, column in enumerate(columns if found else ()):
        lists = [[values[at] for values in found[puzzle]] if puzzle in found else None for puzzle in puzzles]
        order = next(each.categories for each in output.schema(table).columns if each.name == column)
        yield ListColumn(f"{table}.{column}", lists, False, order or ())


def _first_copies(output: Output, listed: pa.Table) -> list[str | None]:
    """For each listed puzzle, the first earlier one in the whole collection that has its fingerprint."""
    first = pa.nulls(len(listed), pa.string())
    for part in parts_of(output, "answers", ["fingerprint"]):
        rows = pc.index_in(listed["fingerprint"], part["fingerprint"], skip_nulls=True)
        first = pc.coalesce(first, part["puzzle"].take(rows).cast(pa.string()))
    return plain(pc.if_else(pc.equal(first, listed["puzzle"]), None, first))
