"""The results of grading: accuracy by group, and the graded rows as a file."""

from collections.abc import Sequence
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.checks.grading import as_texts
from pipeline.core.errors import UsageError, unknown
from pipeline.core.escaping import FORMULA
from pipeline.core.grading import CORRECT, GRADES
from pipeline.core.registry import KINDS
from pipeline.core.tables import to_frame
from pipeline.runner.grade import MARKS, Replies
from pipeline.views.json_lines import json_lines
from pipeline.views.terminal.columns import aligned

FORMATS = "parquet", "jsonl", "csv"


def accuracy(replies: Replies, graded: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Counts, accuracy and mean score for each group of the graded rows. With no `by`, one row for all of them."""
    counts = pd.DataFrame({grade: graded["grade"] == grade for grade in GRADES})
    counts = counts.assign(replies=graded["grade"].notna(), score=graded["score"])[["replies", *GRADES, "score"]]
    groups = [_group(replies, graded, column) for column in dict.fromkeys(by)]
    totals = counts.groupby(groups, dropna=False)[list(counts.columns)].sum() if groups else counts.agg(["sum"])
    totals = totals[totals["replies"] > 0].astype(dict.fromkeys(["replies", *GRADES], "int64"))
    totals.insert(len(GRADES) + 1, "accuracy", totals[CORRECT] / totals["replies"])
    return totals.assign(score=totals["score"] / totals["replies"]).reset_index(drop=not groups, allow_duplicates=True)


def _group(replies: Replies, graded: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """A column of the user's table, or else of `answers`. Levels and statuses sort in their own order."""
    if column := name not in MARKS and replies.column_named(name):
        values = _as_keys(replies.table[column])
    elif name in graded:
        values = graded[name]
    else:
        raise unknown("column", name, dict.fromkeys([*replies.table.column_names, *graded.columns]))
    for known in (known for kind in KINDS.values() for known in kind.schema("answers").columns if known.name == name):
        if known.categories and values.dropna().isin(known.categories).all():
            return values.astype(pd.CategoricalDtype(list(known.categories), ordered=True)).rename(name)
        if "int" in known.type and not column:
            return values.astype("Int64").rename(name)
    return values.rename(name)


def _as_keys(column: pa.ChunkedArray) -> "pd.Series[Any]":
    """A column in a type that pandas can group by. Lists become text, and so do the intervals of `pd.cut`."""
    if pa.types.is_dictionary(column.type) and isinstance(column.type.value_type, pa.ExtensionType):
        coded = column.combine_chunks()
        labels = pd.Index(as_texts(pa.chunked_array([coded.dictionary])))
        return pd.Series(pd.Categorical.from_codes(coded.indices.fill_null(-1), labels, ordered=True))
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.ExtensionType):
        return as_texts(column)
    return to_frame(pa.table([column], ["key"]))["key"]


def summary(replies: Replies, graded: pd.DataFrame, by: Sequence[str]) -> str:
    """Tables of accuracy: overall, by level if the puzzles have levels, and by the columns `by` together."""
    has_levels = replies.column_named("level") or ("level" in graded and graded["level"].notna().any())
    tables = []
    for columns in dict.fromkeys([(), ("level",) if has_levels else (), tuple(dict.fromkeys(by))]):
        totals = accuracy(replies, graded, columns)
        texts = [values.astype("str") for _, values in totals.iloc[:, :-2].items()]
        texts += [totals.iloc[:, -2].map("{:.1%}".format), totals.iloc[:, -1].map("{:.3f}".format)]
        is_numeric = [at >= len(columns) for at in range(len(texts))]
        arrays = [pa.array(values.astype(object), pa.string(), from_pandas=True) for values in texts]
        tables.append("\n".join(next(aligned(list(totals.columns), is_numeric, [arrays]))))
    return "\n\n".join(tables)


def write_graded(replies: Replies, graded: pd.DataFrame, form: str, stream: IO[bytes]) -> None:
    table = replies.table.drop_columns([column for column in MARKS if column in replies.table.column_names])
    for column, type_ in zip(MARKS, (pa.string(), pa.float64(), pa.string()), strict=True):
        table = table.append_column(column, pa.array(graded[column], type_))
    if form == "parquet":
        try:
            pq.write_table(table, stream, compression="zstd")
        except pa.ArrowNotImplementedError as error:
            raise UsageError(f"parquet cannot hold these columns; write .jsonl instead. {error}") from None
    elif form == "jsonl":
        stream.write(json_lines(table))
    else:
        cells = {_as_text_cells(pd.Series([name]))[0]: _csv_column(table[name]) for name in table.column_names}
        pd.DataFrame(cells).to_csv(stream, index=False)


def _csv_column(column: pa.ChunkedArray) -> "pd.Series[str]":
    texts = as_texts(column)
    return texts.where(pd.to_numeric(texts, errors="coerce").notna(), _as_text_cells(texts))


def _as_text_cells(texts: "pd.Series[str]") -> "pd.Series[str]":
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return texts.mask(texts.str.contains(FORMULA), "'" + texts)
