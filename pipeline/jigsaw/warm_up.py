"""Small calls that together reach every kernel, for `puzzlemill compile`."""

import pandas as pd

from pipeline.inputs.batch import Batch
from pipeline.jigsaw import stages
from pipeline.jigsaw.generator import make
from pipeline.jigsaw.options import GeneratorOptions
from pipeline.jigsaw.record import KIND

NO_MATCH = b"Tile 1:\n###\n###\n###\n\nTile 2:\n...\n...\n...\n"


def solving() -> None:
    tiles, pattern = _tiles(NO_MATCH), KIND.setup(KIND.options(), {})["pattern"]
    stages.assemblies(tiles)
    pictures = stages.pictures(stages.placements(stages.assemblies(tiles[:1])), tiles)
    stages.roughness(pictures, stages.monsters(pictures, pattern), pattern)


def generating() -> None:
    _tiles(make(GeneratorOptions(size="3x3"), 0, 0, 1))


def _tiles(text: bytes) -> pd.DataFrame:
    return Batch.of_text(KIND, text).read()["tiles"]
