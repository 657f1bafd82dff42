"""One batch through the reader and the stages, a user's own among them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Set
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.core.errors import PuzzlemillError
from pipeline.core.graph import evaluate, upstream
from pipeline.core.kind import Kind
from pipeline.core.schema import PUZZLE, Table
from pipeline.core.small_input import working_on
from pipeline.core.tables import checked, inferred_columns, to_frame
from pipeline.inputs.batch import Batch
from pipeline.runner.stage_file import StageFile

log = logging.getLogger("puzzlemill")


def made_tables(
    kind: Kind,
    batch: Batch,
    setup: dict[str, Any],
    wanted: Set[str],
    stage_file: StageFile | None = None,
    finished: Callable[[str], None] = lambda step: None,
) -> Iterator[tuple[Table, pa.Table]]:
    """Each wanted table, checked against its schema. `finished` is told of each stage as it ends."""

    ids = batch.id_texts if kind.numbered else None
    own = stage_file.definitions if stage_file else {}

    def as_stored(name: str, value: Any) -> Any:
        """Users write their stages against `read_table`, so they get its types, in a frame of their own."""
        if name in kind.table_names:
            schema = kind.schema(name)
            return to_frame(checked(value, schema, ids).cast(schema.arrow), schema)
        if not isinstance(value, pd.DataFrame):
            return value
        if ids is not None and name not in own and "puzzle" in value:
            return value.assign(puzzle=pd.Categorical.from_codes(value["puzzle"], dtype=batch.id_type))
        return value.copy(deep=False)

    # Where only tables of the options are wanted, no reader is compiled for an empty batch.
    known = setup | ({} if wanted <= shared_tables(kind, stage_file) else batch.read())
    finished("read")
    added = stage_file.stages(as_stored) if stage_file else {}
    stages = kind.graph | added
    # An unreadable file must not fail a stage that expects puzzles.
    if batch.pack.sources and "puzzles" in known and known["puzzles"].empty:
        needs = stage_needs(kind, stage_file)
        added = {name: stage for name, stage in added.items() if "rejects" in upstream(needs, name)}
    with working_on(batch.bounds[-1]):
        for name, frame in evaluate(stages, known, [name for name in (*kind.table_names, *added) if name in wanted]):
            if name not in known:
                finished(name)
            if name in wanted and stage_file and name in own:
                yield _with_inferred_schema(stage_file, name, frame)
            elif name in wanted:
                yield kind.schema(name), checked(frame, kind.schema(name), ids)


def shared_tables(kind: Kind, stage_file: StageFile | None) -> set[str]:
    """The tables that follow from the options alone, and so are the same for every batch."""
    shared = {schema.name for schema in kind.schemas if not schema.per_puzzle}
    if stage_file is None:
        return shared
    needs, by_batch = stage_needs(kind, stage_file), {"puzzles", *kind.table_names, *kind.graph} - shared
    return shared | {name for name in stage_file.definitions if not by_batch & upstream(needs, name)}


def stage_needs(kind: Kind, stage_file: StageFile | None) -> dict[str, tuple[str, ...]]:
    """The parameters of each stage, the kind's and the user's. The user's file is not executed."""
    own = {name: stage_file.needs(name) for name in stage_file.definitions} if stage_file else {}
    return {name: stage.needs for name, stage in kind.graph.items()} | own


def common_schema(stage_file: StageFile, found: Iterable[tuple[Table, int, str]]) -> Table:
    """The one schema of a user's table, from its (schema, rows, first puzzle) in each batch."""
    batches = list(found)
    # pandas gives an empty result whatever types are at hand.
    (first, _, first_puzzle), *others = [batch for batch in batches if batch[1]] or batches[:1]
    for other, _, puzzle in others:
        if other != first:
            one, another = ([f"{column.name} {column.type}" for column in each.columns] for each in (first, other))
            only = [", ".join(a for a in ours if a not in theirs) for ours, theirs in ((one, another), (another, one))]
            ours, theirs = only if all(only) else map(", ".join, (one, another))
            raise PuzzlemillError(
                f"{stage_file.place(first.name)}: expected one schema in every batch, found ({ours}) in that of "
                f"{first_puzzle} and ({theirs}) in that of {puzzle}; fix the columns and their types in the stage"
            )
    return first


def schema_without_puzzles(kind: Kind, setup: dict[str, Any], stage_file: StageFile, name: str) -> Table:
    """That of a user's table in a collection that has no puzzle. A stage need not cope with empty tables."""
    try:
        [(schema, _)] = made_tables(kind, Batch.of(kind, []), setup, {name}, stage_file)
    except PuzzlemillError as error:
        log.warning("%s is left empty, since there is no puzzle to make it from: %s", name, error)
        return Table(name, stage_file.description(name), (PUZZLE,))
    return schema


def _with_inferred_schema(stage_file: StageFile, name: str, frame: pd.DataFrame) -> tuple[Table, pa.Table]:
    if frame.shape == (0, 0):  # pandas cannot tell the columns of an empty list of rows
        frame = pd.DataFrame(columns=["puzzle"])
    try:
        schema = Table(name, stage_file.description(name), inferred_columns(frame))
        return schema, checked(frame, schema)
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise PuzzlemillError(f"{stage_file.place(name)}: {error}") from None
