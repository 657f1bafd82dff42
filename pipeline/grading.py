"""`pipeline.grade`. Like the rest of the Python interface, it imports what it needs when it is called."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from pipeline.core.errors import UsageError
from pipeline.core.paths import CONFIG

if TYPE_CHECKING:
    import pandas as pd


def grade(
    frame: pd.DataFrame,
    collection: str | None = None,
    *,
    answer_column: str = "answer",
    by: str | Sequence[str] | None = None,
    kind: str | None = None,
    text_column: str | None = None,
    config: str | PathLike[str] = CONFIG,
    raw: str | PathLike[str] | None = None,
    processed: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Grade the replies in `frame`, and return it with the columns `grade`, `score` and `why` added.

    Each row holds the text of its puzzle, or names a puzzle of `collection`. With `by`, one or more columns of `frame`
    or of the puzzles' answers, the result is the accuracy of each group instead. `options` are those of `solve`.
    """
    import pandas as pd

    from pipeline.config import ConfigPath
    from pipeline.inputs.tables.frames import arrow_of
    from pipeline.runner.grade import MARKS, Replies
    from pipeline.views.grades import accuracy

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"expected a DataFrame of replies, found {type(frame).__name__}")
    replies = Replies("the DataFrame", arrow_of(frame), str(answer_column))
    text_column = None if text_column is None else str(text_column)
    graded = replies.graded(ConfigPath(config, raw, processed), collection, kind, text_column, options)
    if by is not None:
        return accuracy(replies, graded, [by] if isinstance(by, str) else by)
    return frame.assign(**{column: graded[column].array for column in MARKS})
