"""The record of what a collection's output holds and what made it."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import xxhash

from pipeline.core.errors import PuzzlemillError
from pipeline.core.schema import STATUSES, Column, Table

FORMAT = 1
"""That of the log of runs and of leases."""
MANIFEST_FORMAT = 2
MANIFEST = "_puzzlemill.json"
PART_FILE = re.compile(r"[0-9]{6,}-[0-9a-f]{16}\.parquet")
RUN_ID = r"[0-9]{8}T[0-9]{6}-[0-9a-f]{8}"
FORMAT_1_TABLES = {
    *("answers", "rejects", "symbols", "circles", "valid", "cells", "runs", "solutions", "violations"),
    *("pattern", "tiles", "edges", "placements", "monsters"),
}

T = TypeVar("T")
Row = dict[str, Any]


@dataclass
class Part:
    """What one batch gave: a parquet file for each table that has rows."""

    key: str
    """The checksum of the batch's text and of the recipe."""
    source: str = ""
    position: int = 1
    """Those of its first puzzle."""
    rows: dict[str, int] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    statuses: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[Row]] = field(default_factory=dict)
    """The first few rows of each status and of `rejects`, so that a summary opens no table."""
    unreadable: list[str] = field(default_factory=list)
    schemas: dict[str, Table] = field(default_factory=dict)
    """Those of its tables that the kind does not declare."""
    members: list[str] = field(default_factory=list)
    """Where its sources lie in an archive: their paths in it. Unlike files, they come in no order."""
    checksums: dict[str, str] = field(default_factory=dict)
    """Those of its files. Format 1 has none."""

    def record(self, table: str, rows: int, data: bytes | memoryview) -> None:
        self.rows[table], self.sizes[table], self.checksums[table] = rows, len(data), xxhash.xxh3_64_hexdigest(data)

    def is_intact(self, table: str, data: bytes | memoryview | None) -> bool:
        """Whether `data` is the table's file as it was written."""
        if data is None or len(data) != self.sizes[table]:
            return False
        return table not in self.checksums or xxhash.xxh3_64_hexdigest(data) == self.checksums[table]

    def draft(self, table: str) -> str:
        """The name of a file before it is published. Without the suffix, no reader's glob finds it."""
        return f"{self.key}.{table}"


@dataclass
class Job:
    """Sources that are planned together, and their parts."""

    stamps: dict[str, int]
    parts: list[Part]


@dataclass
class Manifest:
    run: str
    replaces: str | None
    kind: str
    recipe: dict[str, str]
    """Checksums of all but the sources that decides the tables, by what a user would call it."""
    tables: list[str]
    globs: list[str]
    """Those that found a source."""
    listing: str
    """The checksum of the sources' names and stamps."""
    base: Part
    """The tables that follow from the options, and an empty file for each table that has no rows."""
    jobs: list[Job]
    schemas: dict[str, Table] = field(default_factory=dict)
    """Those of the tables that the kind does not declare."""
    graph: dict[str, list[str]] = field(default_factory=dict)
    """For each stage behind the tables, the tables and options that it is made from. Format 1 has none."""
    comparisons: dict[str, Part] = field(default_factory=dict)
    """The files of `changes` and `mismatches`, which belong to no batch."""
    changes: dict[str, Any] = field(default_factory=dict)
    """The run that `changes` tells of, and its exact totals: added, removed, changed, and unsolved among them."""
    expected: str | None = None
    """The name and stamp of the file behind `mismatches`."""
    duplicates: int | None = None
    """The puzzles whose fingerprint an earlier one has. None where `answers` is not written, and in format 1."""
    format: int = MANIFEST_FORMAT

    @cached_property
    def parts(self) -> list[Part]:
        return [part for job in self.jobs for part in job.parts]

    def files(self, table: str) -> dict[str, Part]:
        """The files of a table, in order.

        Every name holds the checksum of the whole table. pyarrow passes over a file that vanishes while it lists
        a folder, so if two states shared any name, a reader caught by the swap could get the shared files alone.
        """
        parts = [part for part in self.parts if table in part.sizes] or [self.comparisons.get(table, self.base)]
        state = xxhash.xxh3_64_hexdigest(" ".join(part.checksums.get(table, part.key) for part in parts).encode())
        return {f"{table}/{index:06d}-{state}.parquet": part for index, part in enumerate(parts)}

    def rows(self, table: str) -> int:
        return sum(part.rows[table] for part in self.files(table).values())

    def statuses(self) -> Counter[str]:
        return sum((Counter(part.statuses) for part in self.parts), Counter())

    def counts(self) -> dict[str, int]:
        """Its files, its puzzles of each status and its rejects, as the log and `status` give them."""
        statuses = self.statuses()
        return {
            "sources": sum(len(job.stamps) for job in self.jobs),
            **{status: statuses[status] for status in STATUSES},
            "rejects": self.rows("rejects"),
        }

    def examples(self, table: str) -> list[Row]:
        return [row for part in (*self.parts, *self.comparisons.values()) for row in part.examples.get(table, [])]


def dumped(record: Manifest | Part) -> bytes:
    def own_fields(value: Any) -> dict[str, Any]:
        return {name: getattr(value, name) for name in value.__dataclass_fields__}

    return json.dumps({"format": MANIFEST_FORMAT, **own_fields(record)}, default=own_fields).encode()


def parsed_record(data: bytes | None, where: str, latest: int = FORMAT) -> dict[str, Any] | None:
    """The fields of a stored record, or None if it is absent or torn. A later format is refused, not overwritten."""
    try:
        values = json.loads(data or b"")
        version = values["format"]
    except (ValueError, TypeError, KeyError):
        return None
    if version not in range(1, latest + 1):
        raise PuzzlemillError(f"{where} has format {version}, and this puzzlemill reads format {latest}; upgrade it")
    return values


def loaded_part(data: bytes | None, where: str) -> Part | None:
    values = parsed_record(data, where, MANIFEST_FORMAT)
    return _record(Part, {name: values[name] for name in values.keys() - {"format"}}) if values else None


def loaded_manifest(data: bytes | None, where: str) -> Manifest | None:
    values = parsed_record(data, where, MANIFEST_FORMAT)
    if values is None:
        return None
    try:
        values["base"] = _record(Part, values["base"])
        values["jobs"] = [Job(job["stamps"], [_record(Part, part) for part in job["parts"]]) for job in values["jobs"]]
        values["comparisons"] = {name: _record(Part, part) for name, part in values.get("comparisons", {}).items()}
        return _record(Manifest, values)
    except (TypeError, KeyError):
        return None


def _record(record: type[T], values: dict[str, Any]) -> T:
    """Every field that format 2 added has a default, which is all the migration that format 1 needs."""
    schemas = {
        name: Table(**table | {"columns": tuple(map(_column, table["columns"]))})
        for name, table in values.get("schemas", {}).items()
    }
    return record(**values | {"schemas": schemas})


def _column(values: dict[str, Any]) -> Column:
    column = Column(**values)
    return replace(column, categories=column.categories and tuple(column.categories))  # JSON gives a list
