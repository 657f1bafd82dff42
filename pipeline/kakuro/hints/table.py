"""The hints of many grids as one table, worded in bulk."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.kakuro.grids import Grids
from pipeline.kakuro.hints.paths import solution_paths
from pipeline.kakuro.hints.phrases import RUN, TECHNIQUES, worded
from pipeline.kakuro.schemas import LEVELS


def hints_of(grids: Grids, budget: int) -> pd.DataFrame:
    """(grid, r, c, digit, technique, level, text) for each hint on the way through each grid, in that order."""
    paths = solution_paths(grids, budget)
    grid = np.searchsorted(grids.starts, paths.cell, side="right") - 1
    r, c = np.divmod(paths.cell - grids.starts[grid], grids.cols[grid])
    codes, distinct = pd.factorize(paths.phrases % RUN)
    words = pa.array(map(worded, distinct.tolist()), pa.large_string()).take(codes)
    text = pc.binary_join(pa.LargeListArray.from_arrays(paths.offsets, words), pa.scalar("", pa.large_string()))
    levels = np.array(list(TECHNIQUES.values()))
    return pd.DataFrame(
        {
            "grid": grid,
            "r": r.astype(np.int16),
            "c": c.astype(np.int16),
            "digit": paths.digit.astype(np.int8),
            "technique": pd.Categorical.from_codes(paths.technique, pd.Index(list(TECHNIQUES))),
            "level": pd.Categorical.from_codes(levels[paths.technique], pd.Index(LEVELS)),
            "text": pd.array(text, dtype="str"),
        }
    )
