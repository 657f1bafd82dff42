"""Building a user's tables in a run. The stages read stored tables, so no puzzle is solved again for them."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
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

StoredFile = tuple[Folder, str, str]
"""A folder, the name of a file in it, and the file's checksum."""


@dataclass(frozen=True)
class StageCall:
    """A stage and its arguments. For a per_puzzle stage, it is the task for one batch."""

    stage: UserStage
    code: UserCode
    options: dict[str, Any]
    schemas: dict[str, Table]
    """The schemas of the tables that it takes."""
    drafts: Folder
    key: str = ""
    """The key of the batch's part."""
    by_batch: tuple[str, ...] = ()
    """The tables of which it takes only the batch's rows."""
    files: dict[str, StoredFile] = field(default_factory=dict)
    """The file of each table. A table has none if the batch has no rows of it."""


def build_user_tables(
    plan: Plan,
    state: NextState,
    schemas: dict[str, Table],
    setup: Mapping[str, Any],
    workers: Workers,
    seconds: Counter[str],
) -> None:
    """Add the table of each of the user's stages to `state`, and its schema to `schemas`."""
    code = UserCode.of(plan.stages.values())
    with code.executed():
        # Taken before any stage runs, since one may change a global variable.
        checksums = {
            name: code.checksum(each) for name, each in plan.stages.items() if is_per_puzzle(code.function(each))
        }
        for name, stage in plan.stages.items():
            options = {need: setup[need] for need in stage.needs if need in setup and need not in schemas}
            call = StageCall(
                stage, code, options, {need: schemas[need] for need in stage.needs if need in schemas}, state.drafts
            )
            if name in checksums:
                _add_to_parts(plan, state, call, checksums[name], workers, seconds)
            if schema := common_schema(str(stage), state.manifest.batch_schemas(name)):
                table = schema.arrow.empty_table()
            else:
                started = time.perf_counter()
                schema, table = _whole_table(state, call)
                seconds.update({name: time.perf_counter() - started})
            schemas[name] = schema
            state.add_unless_in_parts(schema, table)


def _whole_table(state: NextState, call: StageCall) -> tuple[Table, pa.Table]:
    stage, output, manifest = call.stage, state.output(), state.manifest
    advice = "mark it with @pipeline.per_puzzle, or let it take a smaller table from such a stage"
    _check_memory(stage, state, list(call.schemas), advice)

    def frame(schema: Table) -> pd.DataFrame:
        parts = in_parallel(lambda file: output.read_file(file).cast(schema.arrow), manifest.files(schema.name))
        return to_frame(pa.concat_tables(parts), schema)

    arguments = call.options | {name: frame(schema) for name, schema in call.schemas.items()}
    try:
        return call_stage(stage, call.code.function(stage), arguments)
    except PuzzlemillError as error:
        # A stage need not cope with empty tables, or an unreadable file would fail the whole run.
        if manifest.statuses().total() or not call.schemas:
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


def _add_to_parts(
    plan: Plan, state: NextState, call: StageCall, code_checksum: str, workers: Workers, seconds: Counter[str]
) -> None:
    """Add a per_puzzle table to each part. A part keeps its earlier file if the stage and its inputs are unchanged."""
    stage, manifest = call.stage, state.manifest
    by_batch = tuple(name for name in call.schemas if name in manifest.made_from)
    whole = [name for name in call.schemas if name not in by_batch]
    if not by_batch:
        raise PuzzlemillError(f"{stage}: a per_puzzle stage must take a table that comes in batches, such as answers")
    _check_memory(stage, state, whole, "let it take smaller tables")
    inputs = [manifest.made_from[name] for name in by_batch], manifest.content(*whole)
    manifest.made_from[stage.name] = file_checksum(repr((code_checksum, inputs)).encode())
    is_current = plan.earlier and plan.earlier.made_from.get(stage.name) == manifest.made_from[stage.name]

    def files(part: Part, tables: Iterable[str]) -> dict[str, StoredFile]:
        return {name: (*state.location(name, part), part.checksums[name]) for name in tables if name in part.sizes}

    due = {}
    for part in manifest.parts:
        if is_current and part.key in plan.reusable:
            part.update(plan.reusable[part.key].only({stage.name}))
        elif part.statuses or files(part, by_batch):  # else the batch has nothing but rejects
            due[part.key] = part
    calls = (
        replace(call, key=key, by_batch=by_batch, files=files(part, by_batch) | files(manifest.base, whole))
        for key, part in due.items()
    )
    for receipt in workers.map(build_user_part, calls, len(due)) if due else ():
        [made] = read_receipt(state.drafts, receipt, set(), seconds)
        due[made.key].update(made)


def build_user_part(call: StageCall) -> str:
    """Call a per_puzzle stage for one batch, and write its rows as a draft. Returns the result of `write_receipt`."""
    started, stage, part = time.perf_counter(), call.stage, Part(call.key)
    tables = {name: _read(call.files.get(name), schema) for name, schema in call.schemas.items()}
    frames = {name: to_frame(table, call.schemas[name]) for name, table in tables.items()}
    schema, table = call_stage(stage, call.code.function(stage), call.options | frames)
    if len(table):
        ids = table["puzzle"].unique()
        given = [tables[name]["puzzle"].unique() for name in call.by_batch if call.schemas[name].per_puzzle]
        if len(others := ids.filter(pc.invert(pc.is_in(ids, pa.concat_arrays([ids[:0], *given]))))):
            raise PuzzlemillError(
                f"{stage}: a per_puzzle stage must return only puzzles of its batch, and {others[0].as_py()!r} "
                "is not among them; to use whole tables, drop the decorator"
            )
        add_table(call.drafts, part, schema, table)
    part.schemas[stage.name] = schema
    return write_receipt(call.drafts, [part], [], {stage.name: time.perf_counter() - started})


def _read(file: StoredFile | None, schema: Table) -> pa.Table:
    if file is None:
        return schema.arrow.empty_table()
    folder, name, checksum = file
    if file_checksum(data := folder.get(name) or b"") != checksum:
        raise DamagedOutput(f"{folder.path(name)} is damaged, or a worker does not share that folder")
    return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).cast(schema.arrow)
