"""The Python interface. Each function imports what it needs, so that importing the package costs nothing."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

AnyPath: TypeAlias = str | PathLike[str]


def solve(paths: AnyPath | Iterable[AnyPath], kind: str | None = None, **options: Any) -> dict[str, pd.DataFrame]:
    """Every table for the puzzles in `paths`, in memory."""
    import pyarrow as pa

    from pipeline.kinds import kind_named
    from pipeline.puzzles import Batch
    from pipeline.tables import made_tables, to_frame
    from pipeline.text import pieces

    record = kind_named(kind or "")
    setup = record.prepare(record.options(**options), {})
    parts: dict[str, list[pa.Table]] = {}
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        with open(path, "rb") as stream:
            for piece in pieces(record, str(path), stream):
                for schema, table in made_tables(record, Batch.of(record, [piece]), setup, set(record.table_names)):
                    parts.setdefault(schema.name, []).append(table.cast(schema.arrow))
    return {name: to_frame(pa.concat_tables(tables)) for name, tables in parts.items()}
