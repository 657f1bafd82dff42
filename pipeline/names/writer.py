"""Writing the table `circles` as puzzle text."""

import numpy as np
import pandas as pd

from pipeline.names.alphabet import SIDE


def texts(puzzles: list[str], circles: pd.DataFrame) -> list[str]:
    grids = np.full((len(puzzles), SIDE, SIDE + 1), ord("0"), np.uint8)
    grids[:, :, SIDE] = ord("\n")
    owners = pd.Index(puzzles).get_indexer(pd.Index(circles["puzzle"]))
    grids[owners, circles["r"].to_numpy(), circles["c"].to_numpy()] = circles["digit"].to_numpy() + ord("0")
    return [grid.tobytes().decode() for grid in grids]
