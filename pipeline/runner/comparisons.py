"""Comparing a collection's answers: with the last run (`changes`), a file (`mismatches`), and each other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from pipeline.checks.changes import additions, changes, changes_schema
from pipeline.checks.duplicates import count_duplicates
from pipeline.checks.expected import mismatches
from pipeline.core.schema import CHANGES, MISMATCHES, RESULT_TABLES, SOLVED, Table
from pipeline.runner.plan import Plan
from pipeline.runner.work import EXAMPLES, Task, summarise, write_table
from pipeline.storage.manifest import Manifest, Part
from pipeline.storage.output import DamagedOutput, Output
from pipeline.storage.stores.base import Store


@dataclass
class Comparisons:
    """Adds the tables to `manifest`, which is built but not yet published."""

    plan: Plan
    task: Task
    earlier: Output | None
    manifest: Manifest

    def add_changes(self) -> None:
        answers, manifest = self.task.kind.schema("answers"), self.manifest
        before = self.earlier.manifest if self.earlier and "answers" in self.earlier.manifest.tables else None
        if before is None:
            statuses, rejects = manifest.statuses(), manifest.rows("rejects")
            count = statuses.total() + rejects
            table = additions(answers, self._new(manifest.parts, *RESULT_TABLES))
            totals = dict.fromkeys(CHANGES, 0) | {"added": count, "unsolved": count - statuses[SOLVED]}
        else:
            table, totals = self._differences(answers, before)
        unsolved = table["puzzle"].filter(pc.not_equal(table["new_status"], SOLVED))[:EXAMPLES].to_pylist()
        started = datetime.now(UTC).isoformat()
        manifest.changes = totals | {"run": manifest.run, "started": started, "first_unsolved": unsolved}
        schema = changes_schema(answers)
        if before and before.changes and not len(table):  # the record stays until another run changes a puzzle
            for kept in self._old(before.comparisons.values(), "changes"):
                schema, table, manifest.changes = before.schemas["changes"], kept, before.changes
        self._add(schema, table)

    def add_mismatches(self, name: str, expected: pd.DataFrame) -> None:
        def stored(table: str) -> Iterator[pa.Table]:
            return self._new(self.manifest.parts, table)

        self._add(MISMATCHES, mismatches(name, expected, self.task.kind.schema("answers"), stored))

    def add_duplicates(self, store: Store) -> None:
        def answers(part: Part) -> pa.Buffer:
            return self._new_file(part, "answers")

        self.manifest.duplicates = count_duplicates(store, self.plan.collection.name, self.manifest.parts, answers)

    def _differences(self, answers: Table, before: Manifest) -> tuple[pa.Table, dict[str, int]]:
        """Only the batches whose answers or rejects went or came are read."""

        def verdicts(part: Part) -> str:
            return str([part.checksums.get(table) for table in RESULT_TABLES]) if part.checksums else part.key

        old, new = (set(map(verdicts, each.parts)) for each in (before, self.manifest))
        went = [part for part in before.parts if verdicts(part) not in new]
        came = [part for part in self.manifest.parts if verdicts(part) not in old]
        if not went and not came:
            return changes_schema(answers).arrow.empty_table(), dict.fromkeys([*CHANGES, "unsolved"], 0)
        stored_columns = next((table.column_names for table in self._old(went, "answers")), answers.names)
        return changes(answers, self._old(went, *RESULT_TABLES), self._new(came, *RESULT_TABLES), stored_columns)

    def _old(self, parts: Iterable[Part], *tables: str) -> Iterator[pa.Table]:
        for part in parts:
            for table in tables:
                if self.earlier and table in part.sizes:
                    with suppress(DamagedOutput):  # what it held can no longer be told
                        yield self.earlier.read_file(self._published[table, part.key])

    def _new(self, parts: Iterable[Part], *tables: str) -> Iterator[pa.Table]:
        for part in parts:
            for table in filter(part.sizes.__contains__, tables):
                yield pq.ParquetFile(pa.BufferReader(self._new_file(part, table))).read(use_threads=False)

    def _new_file(self, part: Part, table: str) -> pa.Buffer:
        if self.earlier and part.key in self.plan.reusable:
            return self.earlier.pin(self._published[table, part.key])()
        return self.task.drafts.pin(part.draft(table))()

    @cached_property
    def _published(self) -> dict[tuple[str, str], str]:
        assert self.earlier
        before = self.earlier.manifest
        return {(table, part.key): name for table in before.tables for name, part in before.files(table).items()}

    def _add(self, schema: Table, table: pa.Table) -> None:
        part = Part(xxhash.xxh3_128_hexdigest(f"{self.manifest.run} {schema.name}".encode()))
        summarise(part, schema.name, table)
        write_table(self.task, part, schema, table)
        self.manifest.tables.append(schema.name)
        self.manifest.schemas[schema.name], self.manifest.comparisons[schema.name] = schema, part
