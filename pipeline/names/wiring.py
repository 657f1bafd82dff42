"""The stages of hidden names, in order."""

from collections.abc import Iterator, Set

import pandas as pd

from pipeline.names import stages
from pipeline.names.elements import element_column
from pipeline.names.options import Options
from pipeline.names.reader import read
from pipeline.puzzles import Batch


def prepare(options: Options, files: dict[str, bytes]) -> pd.DataFrame:
    return stages.symbols(element_column(files.get("elements"), options.column, options.elements))


def tables(batch: Batch, symbols: pd.DataFrame, wanted: Set[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    puzzles, grids, rejects = read(batch)
    yield "rejects", rejects
    yield "symbols", symbols
    yield "circles", (circles := stages.circles(grids))
    yield "valid", (valid := stages.valid(circles, symbols))
    yield "answers", stages.answers(puzzles, valid)
