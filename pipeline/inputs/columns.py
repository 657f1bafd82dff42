"""Turning the columns beside a table's text column into the titles and metadata of its puzzles."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TITLE = "title"


def with_columns(puzzles: pd.DataFrame, metadata: pd.DataFrame, columns: pa.Table) -> dict[str, pd.DataFrame]:
    """Add `columns` to `puzzles` and `metadata`. It has a row for each puzzle of the batch, including rejects.

    A column takes precedence over the heading in the puzzle's own text. Empty cells are left out.
    """
    ids = puzzles["puzzle"]
    codes = ids.cat.codes.to_numpy()
    keys = [name.strip() for name in columns.column_names]
    values = pa.chunked_array([chunk for column in columns.take(codes).columns for chunk in column.chunks], pa.string())
    values = pc.utf8_trim_whitespace(values)
    values = pc.if_else(pc.equal(values, ""), None, values)
    kept = values.is_valid().to_numpy().reshape(len(keys), len(codes))
    if TITLE in (lowered := [key.lower() for key in keys]):
        at = lowered.index(TITLE)
        titles = pd.Series(pd.array(values.slice(at * len(codes), len(codes)), dtype="str"), puzzles.index)
        puzzles, kept[at] = puzzles.assign(title=titles.fillna(puzzles["title"])), False
    row, column = np.nonzero(kept.T)
    names, key_codes = np.unique(keys, return_inverse=True)
    given = pd.DataFrame(
        {
            "puzzle": ids.array.take(row),
            "key": pd.Categorical.from_codes(
                key_codes[column], pd.Index(names, dtype="str")
            ).remove_unused_categories(),
            "value": pd.array(values.take(column * len(codes) + row), dtype="str"),
        }
    )
    if len(metadata) or len(names) < len(keys):
        both = pd.concat(
            [given.astype({"key": "str"}), metadata.astype({"puzzle": given["puzzle"].dtype, "key": "str"})]
        )
        given = both.drop_duplicates(["puzzle", "key"]).sort_values("puzzle", kind="stable", ignore_index=True)
    return {"puzzles": puzzles, "metadata": given}
