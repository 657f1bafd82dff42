"""Who each puzzle is: its line, title and metadata."""

from collections.abc import Sequence

import pandas as pd

from pipeline.core.schema import METADATA
from pipeline.inputs.batch import Batch
from pipeline.inputs.text import Offsets


def identities(batch: Batch, good: Offsets, fingerprints: Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
    """The tables `puzzles` and `metadata` for the puzzles `good`, which could be read."""
    puzzles = batch.puzzles if len(good) == len(batch) else batch.puzzles.take(good).reset_index(drop=True)
    unknown = pd.Series(None, puzzles.index, "str")
    return {
        "puzzles": puzzles.assign(
            line=batch.lines(good, batch.starts[good]),
            title=unknown,
            fingerprint=unknown if fingerprints is None else pd.array(fingerprints, dtype="str"),
        ),
        "metadata": pd.DataFrame(columns=METADATA.names, dtype="str"),
    }
