"""Passing one batch through a kind's reader and stages."""

import logging
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.core.errors import PuzzlemillError
from pipeline.core.graph import evaluate
from pipeline.core.kind import Kind
from pipeline.core.schema import Table
from pipeline.core.tables import checked, inferred_columns
from pipeline.inputs.batch import Batch

log = logging.getLogger("puzzlemill")


def made_tables(
    kind: Kind,
    batch: Batch,
    setup: dict[str, Any],
    wanted: Set[str],
    finished: Callable[[str], None] = lambda step: None,
) -> Iterator[tuple[Table, pa.Table]]:
    """Each wanted table with its schema, in the types of that schema. `finished` is called as each stage ends."""
    known = setup if wanted <= setup.keys() else setup | batch.read(setup)
    finished("read")
    for name, frame in evaluate(kind.graph, known, [name for name in kind.nameable_tables if name in wanted]):
        if name not in known:
            finished(name)
        if name in wanted:
            schema = kind.schema(name) if name in kind.table_names else _inferred_schema(kind, name, frame)
            for column in set(frame.columns.tolist()) - set(schema.names):
                _warn(
                    f"{kind.stages}: {name} has the column {column!r}; to store it, add a Column to the table's schema"
                )
            yield schema, checked(frame, schema)


def warn_of_undeclared_stages(kind: Kind) -> None:
    needed = {need for stage in kind.graph.values() for need in stage.needs}
    for name in kind.graph.keys() - needed - set(kind.table_names):
        _warn(f"{kind.stages}: {name} is never called; to store its table, add a Table to the kind's schemas")


@cache
def _warn(message: str) -> None:
    """Log a warning. The cache keeps it from being repeated for every batch."""
    log.warning("%s", message)


def _inferred_schema(kind: Kind, name: str, frame: pd.DataFrame) -> Table:
    """Infer the schema of an intermediate table. A column that is also in `answers` gets the same categories."""
    categories = {column.name: column.categories for column in kind.schema("answers").columns}
    return Table(name, "", tuple(replace(c, categories=categories.get(c.name)) for c in inferred_columns(frame)))


def common_schema(place: str, batches: Sequence[tuple[Table, int, str]]) -> Table | None:
    """Return a table's schema, or None if there are no batches. Raises if it differs between batches that have rows.

    Each item of `batches` is (schema, row count, id of the first puzzle).
    """
    if not batches:
        return None
    # An empty result has whatever types pandas had at hand, so it counts only if all are empty.
    (first, _, first_puzzle), *others = [batch for batch in batches if batch[1]] or batches[:1]
    for other, _, puzzle in others:
        if other.columns != first.columns:
            one, another = ([f"{c.name} {c.categories or c.type}" for c in each.columns] for each in (first, other))
            only = [", ".join(a for a in ours if a not in theirs) for ours, theirs in ((one, another), (another, one))]
            ours, theirs = only if all(only) else map(", ".join, (one, another))
            raise PuzzlemillError(
                f"{place}: expected one schema in every batch, found ({ours}) in that of {first_puzzle} "
                f"and ({theirs}) in that of {puzzle}; fix the columns and their types in the stage"
            )
    return first
