"""What `diff` prints."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from pipeline.config import Config
from pipeline.core.escaping import printable
from pipeline.storage.history import NoSuchRun
from pipeline.views.diff import default_collections, diff_of
from pipeline.views.terminal.summary import change_tally

VALUE_CHARACTERS = 60


def print_diff(config: Config, collection: str | None, since: str | None, form: str) -> None:
    with ExitStack() as stack:
        names = [collection] if collection else default_collections(config, since)
        diffs, missing = {}, []
        for name in names:
            try:
                diffs[name] = stack.enter_context(diff_of(config, name, since))
            except NoSuchRun as error:
                missing.append(str(error))
        if not diffs:
            raise NoSuchRun("\n".join(missing))
        for message in missing:
            logging.getLogger("puzzlemill").warning("%s", message)
        if form == "table":
            for name, diff in diffs.items():
                print(f"{name}: {change_tally(diff.totals) or 'no puzzles changed'} {diff.period}")
                for batch in diff.batches:
                    print("".join(f"  {_change_line(row)}\n" for row in batch.to_pylist()), end="")
            return
        from pipeline.views.database import database
        from pipeline.views.terminal.rows import print_rows

        tables = (pa.Table.from_batches(diff.batches, diff.schema.arrow) for diff in diffs.values())
        labelled = [
            table.add_column(2, "collection", pa.repeat(name, len(table)))
            for name, table in zip(diffs, tables, strict=True)
        ]
        with database() as connection:
            print_rows(connection.from_arrow(pa.concat_tables(labelled, promote_options="permissive")), form, None)


def _change_line(row: Mapping[str, Any]) -> str:
    return printable(f"{row['change']:<7}  {row['puzzle']}  {_change_details(row)}")


def _change_details(row: Mapping[str, Any]) -> str:
    """A row of `changes` as text: the answer that was added or removed, or the values that differ."""
    columns = [name.removeprefix("new_") for name in row if name.startswith("new_") and name != "new_fingerprint"]
    if row["change"] == "changed":
        pairs = {column: (row[f"old_{column}"], row[f"new_{column}"]) for column in columns}
        told = [f"{column}: {' -> '.join(_excerpts(*pair))}" for column, pair in pairs.items() if pair[0] != pair[1]]
        told += ["another puzzle in its place"] * (not told)
        told += [f"was {row['old_puzzle']}"] * (row["old_puzzle"] != row["puzzle"])
    else:
        side = "new" if row["change"] == "added" else "old"
        values = {column: row[f"{side}_{column}"] for column in columns if row[f"{side}_{column}"] is not None}
        told = [values.pop("status"), *(f"{column}={_excerpts(value)[0]}" for column, value in values.items())]
    return "  ".join(told)


def _excerpts(*values: object) -> Sequence[str]:
    """Long values, cut to the stretch at which they start to differ."""
    texts = ["(none)" if value is None else str(value) for value in values]
    differing = next((at for at, characters in enumerate(zip(*texts, strict=False)) if len(set(characters)) > 1), 0)
    start = 0 if differing < VALUE_CHARACTERS else differing - VALUE_CHARACTERS // 4
    end = start + VALUE_CHARACTERS
    return ["..." * (start > 0) + text[start:end] + "..." * (len(text) > end) for text in texts]
