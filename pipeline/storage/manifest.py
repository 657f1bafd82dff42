"""The manifest: the record of which files a collection's output has, and what they were made from."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

import xxhash

from pipeline.core.errors import PuzzlemillError
from pipeline.core.fail_on import CONDITIONS, MISMATCH
from pipeline.core.schema import REJECTED, STATUSES, Column, Table

FORMAT = 1
"""The format version of the log of runs and of leases."""
MANIFEST_FORMAT = 3
MANIFEST = "_puzzlemill.json"
PART_FILE = re.compile(r"[0-9]{6,}-[0-9a-f]{16}\.parquet")
RUN_ID = r"[0-9]{8}T[0-9]{6}-[0-9a-f]{8}"
FORMAT_1_TABLES = {
    *("answers", "rejects", "symbols", "circles", "valid", "cells", "runs", "solutions", "violations"),
    *("pattern", "tiles", "edges", "placements", "monsters"),
}
TABLE_OF = {MISMATCH: "mismatches", REJECTED: "rejects"}
"""The tables that hold the rows for these conditions of `fail_on`."""
EXAMPLES = 5
"""How many rows or ids of each sort a manifest holds for summaries."""
BY_TABLE = "rows", "sizes", "checksums", "memory", "schemas"

T = TypeVar("T")
Row = dict[str, Any]


@dataclass
class Part:
    """The result of one batch: a parquet file for each table that has rows."""

    key: str
    """A checksum of the batch's text, the options and the code."""
    source: str = ""
    position: int = 1
    """The source and position of its first puzzle."""
    rows: dict[str, int] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    """The row count, size and checksum of each table's file. Format 1 has no checksums."""
    memory: dict[str, int] = field(default_factory=dict)
    """Roughly how many bytes each table takes as a DataFrame."""
    schemas: dict[str, Table] = field(default_factory=dict)
    """The schemas of the tables that the kind does not declare."""
    statuses: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[Row]] = field(default_factory=dict)
    """The first few rows of each status and of `rejects`, so that a summary opens no table."""
    unreadable: list[str] = field(default_factory=list)
    """The sources that could not be opened for lack of permission."""
    members: list[str] = field(default_factory=list)
    """If the sources are members of an archive, their paths in it."""

    def only(self, tables: set[str]) -> Part:
        """A copy that has only these tables."""
        kept: dict[str, Any] = {
            name: {table: value for table, value in getattr(self, name).items() if table in tables} for name in BY_TABLE
        }
        return replace(self, **kept)

    def update(self, other: Part) -> None:
        """Add the tables of another part that was built from the same batch."""
        for name in BY_TABLE:
            getattr(self, name).update(getattr(other, name))

    def is_intact(self, table: str, data: bytes | memoryview | None) -> bool:
        """Whether `data` is the table's file as it was written."""
        if data is None or len(data) != self.sizes[table]:
            return False
        return table not in self.checksums or file_checksum(data) == self.checksums[table]

    def draft(self, table: str) -> str:
        """The name of a file before it is published. It does not end in .parquet, so no reader's glob finds it."""
        return f"{self.checksums[table]}.part"


@dataclass
class Group:
    """Sources that are read together, and their parts: one large file, or enough small files to fill a batch."""

    stamps: dict[str, int]
    parts: list[Part]


@dataclass
class KeptRun:
    """An earlier state of the tables that can still be read."""

    run: str
    started: str
    replaced: str
    """When the run that replaced it started."""
    changed_answers: bool
    manifest: str
    files: list[str]
    """The checksums of its manifest and of its parquet files, as they were when it was current."""


@dataclass
class Manifest:
    run: str
    """The run that published it."""
    replaces: str | None
    kind: str
    recipe: dict[str, str]
    """Checksums of the code, the options and their files. When one changes, every table is rebuilt."""
    tables: list[str]
    globs: list[str]
    """The globs that matched a source."""
    listing: str
    """A checksum of the sources' names and stamps."""
    base: Part
    """The files that belong to no batch, such as `symbols`, `changes` and the file of an empty table."""
    groups: list[Group]
    made_by: str
    made_at: str
    """The id and start time of the last run that changed a table."""
    changed_answers: bool = True
    """Whether that run changed `answers` or `rejects`."""
    hidden: list[str] = field(default_factory=list)
    """The tables that are stored only because a user's stage needs them."""
    made_from: dict[str, str] = field(default_factory=dict)
    """For each table that is built batch by batch, a checksum of what made it, apart from the batch's text."""
    schemas: dict[str, Table] = field(default_factory=dict)
    """The schemas of the visible tables that the kind does not declare."""
    graph: dict[str, list[str]] = field(default_factory=dict)
    """The tables and options that each stage needs. Format 1 has none."""
    changes: dict[str, Any] = field(default_factory=dict)
    """The last run that changed a puzzle, with its totals and the first ids of each sort of change."""
    expected: str | None = None
    """The name and stamp of the file of expected answers."""
    expected_summary: str | None = None
    """Which columns of that file were compared."""
    duplicates: int | None = None
    """How many puzzles have the fingerprint of an earlier one. None without `answers`, and in format 1."""
    kept: list[KeptRun] = field(default_factory=list)
    """The earlier runs that can be read, newest first."""
    deltas: dict[str, list[str]] = field(default_factory=dict)
    """For each file that only kept runs have, by checksum: its stored name, then the bases of its delta."""
    format: int = MANIFEST_FORMAT
    """The format in which its tables were first stored. A restored run keeps its own."""

    @cached_property
    def parts(self) -> list[Part]:
        return [part for group in self.groups for part in group.parts]

    def folder(self, table: str) -> str:
        return f"_{table}" if table in self.hidden else table

    @property
    def folders(self) -> list[str]:
        return [self.folder(table) for table in (*self.tables, *self.hidden)]

    def files(self, table: str) -> dict[str, Part]:
        """Map the name of each file of a table to its part, in order.

        Each name includes a checksum of the whole table, so two versions of a table share no name. Otherwise a reader
        that lists the folder during a publish could get only the shared files, because pyarrow ignores files that
        vanish.
        """
        parts = [part for part in self.parts if table in part.sizes] or [self.base]
        state = file_checksum(" ".join(part.checksums.get(table, part.key) for part in parts).encode())
        return {f"{self.folder(table)}/{index:06d}-{state}.parquet": part for index, part in enumerate(parts)}

    def all_files(self) -> dict[str, tuple[str, Part]]:
        """Map the name of every parquet file to its table and its part."""
        stored = (*self.tables, *self.hidden)
        return {name: (table, part) for table in stored for name, part in self.files(table).items()}

    def batch_schemas(self, table: str) -> list[tuple[Table, int, str]]:
        """For a table that the kind does not declare: its schema, row count and first puzzle in each part."""
        parts = (part for part in self.parts if table in part.schemas)
        return [(part.schemas[table], part.rows.get(table, 0), f"{part.source}#{part.position}") for part in parts]

    def content(self, *tables: str) -> list[str]:
        """Return a string for each of these tables that is stored. It includes a checksum of the table's content."""
        return [next(iter(self.files(table))) for table in tables if table in (*self.tables, *self.hidden)]

    def rows(self, table: str) -> int:
        return sum(part.rows[table] for part in self.files(table).values())

    def statuses(self) -> Counter[str]:
        return sum((Counter(part.statuses) for part in self.parts), Counter())

    def counts(self) -> dict[str, int]:
        """How many sources, puzzles of each status and rejects it has."""
        statuses = self.statuses()
        return {
            "sources": sum(len(group.stamps) for group in self.groups),
            **{status: statuses[status] for status in STATUSES},
            "rejects": self.rows("rejects"),
        }

    def problems(self) -> dict[str, int]:
        """Count the mismatches, the rejects and the unsolved puzzles of each status, the most serious first."""
        counts = self.statuses()
        counts.update({condition: self.rows(table) for condition, table in TABLE_OF.items() if table in self.tables})
        return {condition: counts[condition] for condition in CONDITIONS}

    def examples(self, condition: str) -> list[Row]:
        """The first few rows that have a status, or meet a condition of `fail_on`."""
        return [
            row
            for part in (*self.parts, self.base)
            for row in part.examples.get(TABLE_OF.get(condition, condition), [])
        ]


def file_checksum(data: bytes | memoryview) -> str:
    return xxhash.xxh3_64_hexdigest(data)


def dumped(record: Manifest | dict[str, Any]) -> bytes:
    """A manifest, or a record that holds parts, as JSON."""

    def own_fields(value: Any) -> dict[str, Any]:
        return {name: getattr(value, name) for name in value.__dataclass_fields__}

    values = own_fields(record) | {"tables_format": record.format} if isinstance(record, Manifest) else dict(record)
    values.pop("format", None)
    return json.dumps({"format": MANIFEST_FORMAT, **values}, default=own_fields).encode()


def parsed_record(data: bytes | None, where: str, latest: int = FORMAT) -> dict[str, Any] | None:
    """The fields of a stored record, or None if it is absent or cut short. A later format raises an error."""
    try:
        values = json.loads(data or b"")
        version = values["format"]
    except (ValueError, TypeError, KeyError):
        return None
    if version not in range(1, latest + 1):
        raise PuzzlemillError(f"{where} has format {version}, and this puzzlemill reads format {latest}; upgrade it")
    return values


def loaded_part(values: dict[str, Any]) -> Part:
    return _record(Part, values)


def loaded_manifest(data: bytes | None, where: str) -> Manifest | None:
    values = parsed_record(data, where, MANIFEST_FORMAT)
    if values is None:
        return None
    try:
        if values["format"] < 3:
            _migrate(values)
        values["format"] = values.pop("tables_format")
        values["base"] = loaded_part(values["base"])
        values["groups"] = [Group(each["stamps"], list(map(loaded_part, each["parts"]))) for each in values["groups"]]
        values["kept"] = [KeptRun(**each) for each in values.get("kept", [])]
        return _record(Manifest, values)
    except (TypeError, KeyError, ValueError):
        return None


def _migrate(values: dict[str, Any]) -> None:
    """Turn the fields of format 1 or 2 into those of format 3. The other new fields have defaults."""
    started = datetime.strptime(values["run"].partition("-")[0], "%Y%m%dT%H%M%S").replace(tzinfo=UTC)
    values |= {"made_by": values["run"], "made_at": started.isoformat(timespec="milliseconds")}
    values |= {"groups": values.pop("jobs"), "tables_format": values["format"]}
    for part in values.pop("comparisons", {}).values():
        for name in "rows", "sizes", "checksums", "examples":
            values["base"][name] |= part[name]


def _record(record: type[T], values: dict[str, Any]) -> T:
    schemas = {
        name: Table(**table | {"columns": tuple(map(_column, table["columns"]))})
        for name, table in values.get("schemas", {}).items()
    }
    return record(**values | {"schemas": schemas})


def _column(values: dict[str, Any]) -> Column:
    column = Column(**values)
    return replace(column, categories=column.categories and tuple(column.categories))  # JSON gives a list
