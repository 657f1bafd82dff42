"""What a stage checks of a table before it takes it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.core.errors import UsageError


def require(table: pd.DataFrame, name: str, columns: Sequence[str], **ranges: tuple[int, int]) -> None:
    """Raise unless `table` has a value throughout `columns`, and in each of `ranges` a whole number within it."""
    types = dict(zip(table.columns, table.dtypes, strict=True))
    for column in columns:
        if column not in types:
            raise UsageError(f"{name}: expected the column {column}, found only {', '.join(map(str, types))}")
        if not (isinstance(types[column], np.dtype) and types[column].kind in "iub") and table[column].hasnans:
            raise UsageError(f"{name}: expected a value in every row of the column {column}, found none in some")
    for column, (lowest, highest) in ranges.items() if len(table) else ():
        values = table[column].to_numpy()
        expected = f"{name}: expected whole numbers from {lowest:,} to {highest:,} in the column {column}"
        if values.dtype.kind not in "iuf" or (values.dtype.kind == "f" and (values % 1).any()):
            raise UsageError(f"{expected}, found {types[column]}")
        for extreme in values.min(), values.max():
            if not lowest <= extreme <= highest:
                raise UsageError(f"{expected}, found {extreme}")
