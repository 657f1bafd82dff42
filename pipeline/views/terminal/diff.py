"""What `diff` prints: the puzzles that the last run which changed any added, removed and changed."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.escaping import printable
from pipeline.core.schema import CHANGES
from pipeline.storage.output import Output, current_output, read_output
from pipeline.views.terminal.summary import change_tally

log = logging.getLogger("puzzlemill")

VALUE_CHARACTERS = 60
ROWS_AT_ONCE = 10_000


def print_diff(config: Config, collection: str | None, form: str) -> None:
    names = [collection] if collection else _changed_last(config)
    recorded = {name: read_output(config, name, _recorded) for name in names}
    for name, (totals, table) in recorded.items():
        if len(table) < (total := sum(totals[change] for change in CHANGES)):
            log.info("%s: %s of the %s changes are recorded", name, f"{len(table):,}", f"{total:,}")
    if form == "table":
        for name, (totals, table) in recorded.items():
            print(f"{name}: {change_tally(totals) or 'no puzzles changed'} in run {totals['run']}")
            for batch in table.to_batches(ROWS_AT_ONCE):
                print("".join(f"  {change_line(row)}\n" for row in batch.to_pylist()), end="")
        return
    from pipeline.views.database import database
    from pipeline.views.terminal.rows import print_rows

    tables = [table.add_column(2, "collection", pa.repeat(name, len(table))) for name, (_, table) in recorded.items()]
    with database({}) as connection:
        print_rows(connection.from_arrow(pa.concat_tables(tables, promote_options="permissive")), form, None)


def change_line(row: Mapping[str, Any]) -> str:
    return printable(f"{row['change']:<7}  {row['puzzle']}  {change_details(row)}")


def change_details(row: Mapping[str, Any]) -> str:
    """A row of `changes` as text: an answer that came or went, or the values that differ."""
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


def _changed_last(config: Config) -> list[str]:
    """The collections of the last run that changed a puzzle."""
    outputs = [output for name in config.collections if (output := current_output(config, name))]
    if not outputs:
        raise PuzzlemillError("there is no output yet; run: puzzlemill run")
    totals = {output.collection: output.manifest.changes for output in outputs if output.manifest.changes}
    if not totals:
        return [outputs[0].collection]
    last = max(totals.values(), key=lambda found: (any(found[change] for change in CHANGES), found["started"]))
    return [name for name, found in totals.items() if found["run"] == last["run"]]


def _recorded(output: Output) -> tuple[dict[str, Any], pa.Table]:
    if "answers" not in output.manifest.tables:
        raise UsageError(f"{output.collection} is written without answers, so it has no changes; add it to `tables`")
    if not output.manifest.changes:
        raise PuzzlemillError(f"{output.collection} has no record of changes yet; run: puzzlemill run")
    return output.manifest.changes, output.table("changes")
