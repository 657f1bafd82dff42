"""What a stage checks of a table before it takes it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.core.errors import UsageError


def require(
    table: pd.DataFrame, name: str, columns: Sequence[str], nullable: Sequence[str] = (), **ranges: tuple[int, int]
) -> None:
    """Raise `UsageError` unless `table` has all of `columns`.

    Only the `nullable` ones may have nulls. A column named in `ranges` must hold whole numbers within those bounds.
    """
    types = dict(zip(table.columns, table.dtypes, strict=True))
    for column in columns:
        if column not in types:
            raise UsageError(f"{name}: expected the column {column}, found only {', '.join(map(str, types))}")
        is_always_full = isinstance(types[column], np.dtype) and types[column].kind in "iub"
        if column not in nullable and not is_always_full and table[column].hasnans:
            raise UsageError(f"{name}: expected a value in every row of the column {column}, found none in some")
    for column, (lowest, highest) in ranges.items() if len(table) else ():
        values = table[column].to_numpy()
        expected = f"{name}: expected whole numbers from {lowest:,} to {highest:,} in the column {column}"
        if values.dtype.kind not in "iuf" or (values.dtype.kind == "f" and (values % 1).any()):
            raise UsageError(f"{expected}, found {types[column]}")
        for extreme in values.min(), values.max():
            if not lowest <= extreme <= highest:
                raise UsageError(f"{expected}, found {extreme}")
