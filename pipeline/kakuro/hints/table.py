"""The hints of many grids as one table. Each distinct phrase is put into words once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.kakuro.grids import grids_of
from pipeline.kakuro.hints.paths import solution_paths
from pipeline.kakuro.hints.phrases import RUN, TECHNIQUES, worded
from pipeline.kakuro.schemas import LEVELS


def hints_of(cells: pd.DataFrame, budget: int) -> pd.DataFrame:
    """(puzzle, r, c, digit, technique, level, text) for each hint on each path, from `cells` in reading order."""
    paths = solution_paths(grids_of(cells), budget)
    codes, distinct = pd.factorize(paths.phrases % RUN)
    words = pa.array(map(worded, distinct.tolist()), pa.large_string()).take(codes)
    text = pc.binary_join(pa.LargeListArray.from_arrays(paths.offsets, words), pa.scalar("", pa.large_string()))
    levels = np.array(list(TECHNIQUES.values()))
    places = cells[["puzzle", "r", "c"]].take(paths.cell).reset_index(drop=True)
    return places.assign(
        digit=paths.digit.astype(np.int32),
        technique=pd.Categorical.from_codes(paths.technique, pd.Index(list(TECHNIQUES))),
        level=pd.Categorical.from_codes(levels[paths.technique], pd.Index(LEVELS)),
        text=pd.Series(pd.array(text, dtype="str")),
    )
