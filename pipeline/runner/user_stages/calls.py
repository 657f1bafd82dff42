"""Calling a user's stage, and turning whatever it returns into a table."""

import os
import site
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.core.errors import Interrupted, PuzzlemillError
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
        raise PuzzlemillError(f"{stage}: {'; '.join(map(str, error.args))}") from None


def is_users_file(path: str) -> bool:
    """Whether code is the user's own, rather than Python's, puzzlemill's or an installed package's."""
    return not ("site-packages" in Path(path).parts or any(Path(path).is_relative_to(folder) for folder in INSTALLED))


@contextmanager
def located_errors(place: str) -> Iterator[None]:
    """Report an exception with the lines of the user's code that led to it."""
    folder = os.getcwd()
    try:
        yield
        if os.getcwd() != folder:  # the run's own relative paths would lead elsewhere
            raise PuzzlemillError("stages must not change the working directory; use Path(__file__).parent in paths")
    except Interrupted:
        raise
    except (Exception, SystemExit) as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.line and is_users_file(each.filename)
        ]
        where = f"{frames[-1].filename}:{frames[-1].lineno}: in {frames[-1].name}" if frames else place
        calls = "".join(traceback.format_list(frames[-MOST_FRAMES:])).rstrip()
        raise PuzzlemillError(f"{where}: {type(error).__name__}: {error}\n{calls}".rstrip()) from error
    finally:
        if os.getcwd() != folder:
            os.chdir(folder)


def _as_frame(name: str, result: Any) -> pd.DataFrame:
    if result is not None and pd.api.types.is_scalar(result):
        result = pd.Series([result])
    is_series = isinstance(result, pd.Series)
    if is_series:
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
    columns = [*_keys(frame, is_series), *((label, values.array) for label, values in frame.items())]
    stored = [_storable(pd.Series(values, name=label, dtype=values.dtype, copy=False)) for label, values in columns]
    return pd.concat(stored, axis="columns") if stored else frame


def _keys(frame: pd.DataFrame, is_series: bool) -> Iterator[tuple[str, Any]]:
    """The name and values of each level of the index that is neither row numbers nor a copy of a column."""
    for number, label in enumerate(frame.index.names):
        values = frame.index.get_level_values(number)
        if label is None and number == frame.index.nlevels - 1 and _is_row_numbers(values, frame, is_series):
            continue
        name = str(label) if label is not None else "index" if frame.index.nlevels == 1 else f"level_{number}"
        if name not in frame:
            yield name, values.array
        elif not values.equals(pd.Index(frame[name])):
            raise ValueError(f"the index and a column are both named {name!r}, with different values; rename one")


def _is_row_numbers(values: "pd.Index[Any]", frame: pd.DataFrame, is_series: bool) -> bool:
    """Tell whether an unnamed index holds only row numbers. If it could hold keys, the answer is no."""
    # pandas makes a RangeIndex of any evenly spaced keys, so only the default one is sure to be row numbers.
    if not len(values) or (isinstance(values, pd.RangeIndex) and values.equals(pd.RangeIndex(len(values)))):
        return True
    if values.dtype != "int64":
        return False
    if is_series:
        return frame.index.nlevels > 1 or PUZZLE.name in frame
    is_permutation = values.min() == 0 and values.max() == len(values) - 1
    return is_permutation or frame.index.nlevels > 1 or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes))


def _storable(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column in a type that parquet has: arrays become lists, intervals categories, and mixed values text."""
    if values.name == PUZZLE.name and isinstance(values.dtype, pd.CategoricalDtype):
        return values.astype("str")
    if isinstance(values.dtype, pd.IntervalDtype | pd.PeriodDtype):
        return values.astype("category")
    if values.dtype != object or pd.api.types.infer_dtype(values) not in ("mixed", "mixed-integer", "unknown-array"):
        return values
    if all(map(pd.api.types.is_scalar, values)):
        return values.astype("str")
    return values.map(
        lambda cell: list(cell) if isinstance(cell, pd.api.extensions.ExtensionArray | pd.Index) else cell
    )
