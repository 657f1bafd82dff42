"""Building a user's tables in a run. The stages read stored tables, so no puzzle is solved again for them."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.core.errors import PuzzlemillError
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import PUZZLE, Table
from pipeline.core.tables import to_frame
from pipeline.runner.executors import Workers
from pipeline.runner.plan import Plan
from pipeline.runner.tables import common_schema
from pipeline.runner.user_stages.calls import call_stage, is_per_puzzle
from pipeline.runner.user_stages.code import UserCode
from pipeline.runner.user_stages.definitions import UserStage
from pipeline.runner.work import read_receipt, write_receipt
from pipeline.storage.folders import Folder
from pipeline.storage.manifest import Part, file_checksum
from pipeline.storage.next_state import NextState
from pipeline.storage.output import DamagedOutput
from pipeline.storage.parquet import add_table

log = logging.getLogger("puzzlemill")
MEMORY_BYTES = 4 * 10**9
"""The most that the whole tables of one stage may take as DataFrames."""


@dataclass(frozen=True)
class StoredFile:
    """Where a worker finds one table of one part."""

    schema: Table
    folder: Folder | None = None
    """None if the part has no rows of the table."""
    name: str = ""
    checksum: str = ""

    def read(self) -> pa.Table:
        if self.folder is None:
            return self.schema.arrow.empty_table()
        if file_checksum(data := self.folder.get(self.name) or b"") != self.checksum:
            raise DamagedOutput(f"{self.folder.path(self.name)} is damaged, or a worker does not share that folder")
        return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).cast(self.schema.arrow)


@dataclass(frozen=True)
class StageCall:
    """One call of a per_puzzle stage, on a worker."""

    stage: UserStage
    code: UserCode
    options: dict[str, Any]
    batch_tables: dict[str, StoredFile]
    whole_tables: dict[str, StoredFile]
    drafts: Folder
    key: str


def build_user_tables(
    plan: Plan,
    state: NextState,
    schemas: dict[str, Table],
    setup: Mapping[str, Any],
    workers: Workers,
    seconds: Counter[str],
) -> None:
    """Add the table of each of the user's stages to `state`, and its schema to `schemas`."""
    manifest, code = state.manifest, UserCode.of(plan.stages.values())
    with code.executed():
        checksums = {
            name: code.checksum(stage) for name, stage in plan.stages.items() if is_per_puzzle(code.function(stage))
        }
        for name, stage in plan.stages.items():
            options = {need: setup[need] for need in stage.needs if need in setup and need not in schemas}
            needs = {need: schemas[need] for need in stage.needs if need in schemas}
            if name in checksums:
                if not (by_batch := [need for need in needs if need in manifest.made_from]):
                    raise PuzzlemillError(
                        f"{stage}: a per_puzzle stage must take a table that is made batch by batch, such as answers"
                    )
                whole = [need for need in needs if need not in by_batch]
                _check_memory(stage, state, whole, "take smaller tables")
                inputs = [manifest.made_from[need] for need in by_batch], manifest.content(*whole)
                manifest.made_from[name] = file_checksum(repr((checksums[name], inputs)).encode())
                calls = _due_calls(plan, state, stage, code, options, needs)
                by_key = {part.key: part for part in manifest.parts}
                for receipt in workers.map(build_user_part, calls, len(calls)):
                    [made] = read_receipt(state.drafts, receipt, set(), seconds)
                    by_key[made.key].update(made)
                if found := [
                    (p.schemas[name], p.rows.get(name, 0), f"{p.source}#{p.position}")
                    for p in manifest.parts
                    if name in p.schemas
                ]:
                    schemas[name] = common_schema(str(stage), found)
                    if not any(rows for _, rows, _ in found):
                        add_table(
                            state.drafts,
                            manifest.base,
                            schemas[name],
                            schemas[name].arrow.empty_table(),
                            state.published,
                        )
                    continue
            started = time.perf_counter()
            schemas[name], table = _whole_table(state, stage, code, options, needs)
            add_table(state.drafts, manifest.base, schemas[name], table, state.published)
            seconds.update({name: time.perf_counter() - started})


def _whole_table(
    state: NextState, stage: UserStage, code: UserCode, options: dict[str, Any], needs: dict[str, Table]
) -> tuple[Table, pa.Table]:
    _check_memory(
        stage, state, list(needs), "mark it with @pipeline.per_puzzle, or let it take a smaller table from such a stage"
    )
    output, manifest = state.output(), state.manifest

    def frame(schema: Table) -> pd.DataFrame:
        parts = in_parallel(lambda file: output.read_file(file).cast(schema.arrow), manifest.files(schema.name))
        return to_frame(pa.concat_tables(parts), schema)

    arguments = options | {name: frame(schema) for name, schema in needs.items()}
    try:
        return call_stage(stage, code.function(stage), arguments)
    except PuzzlemillError as error:
        # A stage need not cope with empty tables, or an unreadable file would fail the whole run.
        if manifest.statuses().total() or all(manifest.rows(name) for name in needs):
            raise
        log.warning("%s is left empty, since there is no puzzle to make it from: %s", stage.name, error)
        schema = Table(stage.name, stage.description, (PUZZLE,))
        return schema, schema.arrow.empty_table()


def _check_memory(stage: UserStage, state: NextState, tables: list[str], advice: str) -> None:
    size = sum(part.memory.get(name, 0) for name in tables for part in state.manifest.files(name).values())
    if size > MEMORY_BYTES:
        raise PuzzlemillError(
            f"{stage}: the whole of {', '.join(tables)} would take about {size / 10**9:.1f} GB of memory, "
            f"and the limit is {MEMORY_BYTES / 10**9:g} GB; {advice}"
        )


def _due_calls(
    plan: Plan, state: NextState, stage: UserStage, code: UserCode, options: dict[str, Any], needs: dict[str, Table]
) -> list[StageCall]:
    """A call for each part that lacks the stage's table. The other parts take it over from the earlier run."""
    manifest = state.manifest
    is_current = plan.earlier is not None and plan.earlier.made_from.get(stage.name) == manifest.made_from[stage.name]

    def files(part: Part, by_batch: bool) -> Iterator[tuple[str, StoredFile]]:
        for name, schema in needs.items():
            if (name in manifest.made_from) == by_batch:
                place = (*state.location(name, part), part.checksums[name]) if name in part.sizes else ()
                yield name, StoredFile(schema, *place)

    whole, calls = dict(files(manifest.base, False)), []
    for part in manifest.parts:
        own = dict(files(part, True))
        if is_current and part.key in plan.reusable:
            part.update(plan.reusable[part.key].only({stage.name}))
        elif part.statuses or any(file.folder for file in own.values()):  # else the batch has nothing but rejects
            calls.append(StageCall(stage, code, options, own, whole, state.drafts, part.key))
    return calls


def build_user_part(call: StageCall) -> str:
    """Write one batch's rows of a per_puzzle table as a draft, and return the name of the receipt."""
    started, stage, part = time.perf_counter(), call.stage, Part(call.key)
    files = call.batch_tables | call.whole_tables
    tables = {name: file.read() for name, file in files.items()}
    frames = {name: to_frame(table, files[name].schema) for name, table in tables.items()}
    schema, table = call_stage(stage, call.code.function(stage), call.options | frames)
    if len(table):
        given = [tables[name]["puzzle"].unique() for name, file in call.batch_tables.items() if file.schema.per_puzzle]
        ids = table["puzzle"].unique()
        if len(others := ids.filter(pc.invert(pc.is_in(ids, pa.concat_arrays([ids[:0], *given]))))):
            raise PuzzlemillError(
                f"{stage}: a per_puzzle stage must return only puzzles of its batch, and {others[0].as_py()!r} "
                "is not among them; to use whole tables, drop the decorator"
            )
        add_table(call.drafts, part, schema, table)
    part.schemas[stage.name] = schema
    return write_receipt(call.drafts, [part], [], {stage.name: time.perf_counter() - started})
