"""Calling a user's stage, and turning whatever it returns into a table."""

import site
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.core.errors import PuzzlemillError
from pipeline.core.schema import PUZZLE, Table
from pipeline.core.tables import checked, inferred_columns
from pipeline.runner.user_stages.definitions import UserStage

INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[2]),
)
MOST_FRAMES = 20


def is_per_puzzle(function: Callable[..., Any]) -> bool:
    return getattr(function, "per_puzzle", False)


def call_stage(stage: UserStage, function: Callable[..., Any], arguments: Mapping[str, Any]) -> tuple[Table, pa.Table]:
    """The stage's table and its schema."""
    with located_errors(stage.place):
        result = function(**arguments)
    try:
        frame = _as_frame(stage.name, result)
        schema = Table(stage.name, stage.description, inferred_columns(frame))
        if is_per_puzzle(function) and len(frame) and not schema.per_puzzle:
            raise ValueError(
                "a per_puzzle stage must return the ids in a column puzzle; for a total, drop the decorator"
            )
        return schema, checked(frame, schema).cast(schema.arrow).combine_chunks()
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise PuzzlemillError(f"{stage}: {error}") from None


def is_users_file(path: str) -> bool:
    """Whether code is the user's own, rather than Python's, puzzlemill's or an installed package's."""
    return not ("site-packages" in Path(path).parts or any(Path(path).is_relative_to(folder) for folder in INSTALLED))


@contextmanager
def located_errors(place: str) -> Iterator[None]:
    """Report an exception with the lines of the user's code that led to it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.line and is_users_file(each.filename)
        ]
        where = f"{frames[-1].filename}:{frames[-1].lineno}: in {frames[-1].name}" if frames else place
        calls = "".join(traceback.format_list(frames[-MOST_FRAMES:])).rstrip()
        raise PuzzlemillError(f"{where}: {type(error).__name__}: {error}\n{calls}".rstrip()) from error


def _as_frame(name: str, result: Any) -> pd.DataFrame:
    if result is not None and pd.api.types.is_scalar(result):
        result = pd.Series([result])
    if isinstance(result, pd.Series):
        is_unnamed = result.name is None or result.name in result.index.names
        result = result.to_frame(name if is_unnamed else result.name)
    if not isinstance(result, pd.DataFrame):
        raise TypeError(f"expected {name} to return a DataFrame, a Series or one value, found {type(result).__name__}")
    if result.shape == (0, 0) and not any(result.index.names):  # an empty list of rows has no columns
        return pd.DataFrame(columns=[PUZZLE.name])
    labels = [
        "_".join(filter(None, map(str, each))) if isinstance(each, tuple) else str(each) for each in result.columns
    ]
    frame = result.set_axis(labels, axis="columns")
    return pd.concat([_keys(frame), frame.reset_index(drop=True)], axis="columns")


def _keys(frame: pd.DataFrame) -> pd.DataFrame:
    """The levels of the index that say something, as columns. Row numbers do not."""
    keys = {}
    for number, label in enumerate(frame.index.names):
        values = frame.index.get_level_values(number)
        if label is None and _is_row_numbers(values, frame):
            continue
        name = str(label) if label is not None else "index" if frame.index.nlevels == 1 else f"level_{number}"
        if name in frame and values.equals(pd.Index(frame[name])):
            continue
        if name in frame or name in keys:
            raise ValueError(f"the index and a column are both named {name!r}, with different values; rename one")
        keys[name] = values.array
    return pd.DataFrame(keys, pd.RangeIndex(len(frame)))


def _is_row_numbers(values: "pd.Index[Any]", frame: pd.DataFrame) -> bool:
    """Integers with no name are the keys of a result that is all numbers, unless they only count its rows."""
    if not len(values):
        return True
    if not pd.api.types.is_integer_dtype(values):
        return False
    counts_rows = values.min() == 0 and values.max() < len(values)
    return counts_rows or frame.index.nlevels > 1 or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
