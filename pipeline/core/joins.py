"""What the stages of every kind do with the columns `puzzle` and `status`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.core.schema import STATUSES

STATUS = pd.CategoricalDtype(list(STATUSES))


def rows_among(wanted: Any, ids: Any) -> NDArray[np.intp]:
    """Return the position in `ids` of each id in `wanted`, or -1. With equal categories, only codes are compared."""
    if not len(wanted):
        return np.empty(0, np.intp)
    if isinstance(ids, pd.Categorical) and isinstance(wanted, pd.Categorical) and ids.categories is wanted.categories:
        rows = np.full(len(ids.categories), -1)
        rows[ids.codes] = np.arange(len(ids))
        return rows.take(wanted.codes)
    return pd.Index(ids.astype("str")).get_indexer(pd.Index(wanted.astype("str")))


def with_answers(puzzles: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Join `found` to `puzzles`. If `puzzles` is an earlier `answers`, the columns of `found` replace its own."""
    return puzzles[[name for name in puzzles if name == "puzzle" or name not in found]].merge(found, on="puzzle")
