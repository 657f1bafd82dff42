"""Choosing and ordering a collection's puzzles in SQL, by their answers and their metadata."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import UsageError
from pipeline.core.parallel import in_parallel
from pipeline.inputs.text import Offsets
from pipeline.storage.manifest import Part
from pipeline.storage.output import Output
from pipeline.views.comparisons import columns_ordered_by
from pipeline.views.database import View, database, quoted, rows_of_query, stored_view
from pipeline.views.metadata import column_of, is_mixed, typed


@dataclass(frozen=True)
class Choice:
    where: str | None = None
    order_by: str | None = None
    limit: int | None = None
    distinct: bool = False
    """Keep only the first of the puzzles that have the same fingerprint."""


def rows_chosen(output: Output, choice: Choice) -> Offsets:
    """The numbers of the chosen rows of `answers`, from 0. Rows that tie keep their order."""
    schema = output.schema("answers")
    if choice.limit is not None and choice.limit < 0:
        raise UsageError(f"expected a limit of 0 or more, found {choice.limit}")
    if choice.distinct and output.manifest.format == 1:
        raise UsageError(
            f"{output.collection} was stored without fingerprints; run: puzzlemill run {output.collection}"
        )
    if not (choice.where or choice.order_by or choice.distinct):
        return np.arange(output.manifest.rows("answers"))[: choice.limit]

    # The clauses have lines of their own, in case one ends in a comment.
    order = f"ORDER BY\n{choice.order_by}\n, _row" if choice.order_by else "ORDER BY _row"
    query = f"SELECT _row FROM answers WHERE (\n{choice.where or 'true'}\n)"
    if choice.distinct:
        query += f" QUALIFY row_number() OVER (PARTITION BY coalesce(fingerprint, puzzle) {order}) = 1"
    query += f" {order} LIMIT {'ALL' if choice.limit is None else int(choice.limit)}"

    text = f"{choice.where} {choice.order_by} {'fingerprint puzzle' * choice.distinct}".lower()
    candidates, keys = _candidates(output, text)
    others = [name for name in output.manifest.tables if name != "answers" and name.lower() in text]
    views = {("main", name): stored_view(output, name) for name in others}
    with database() as connection:
        for key in sorted(columns_ordered_by(connection, query) & {*keys} & {*candidates.column_names}):
            if is_mixed(candidates[key]):
                raise _no_order(key)
        try:
            rows = rows_of_query(connection, views | {("main", "answers"): View(schema, candidates)}, query)
        except duckdb.BinderException as error:
            columns = ", ".join([*schema.names, *keys][:100])
            raise UsageError(f"{str(error).splitlines()[0]}\nThe columns are: {columns}") from None
        return np.asarray(rows.fetchnumpy()["_row"])


def _no_order(key: str) -> UsageError:
    return UsageError(
        f"the key {key} has both numbers and other text, or numbers with commas, so it has two possible orders. Write "
        f"TRY_CAST({quoted(key)} AS DOUBLE) for the numbers alone, or {quoted(key)}::VARCHAR for alphabetical order. "
        f"For decimal commas, cast replace({quoted(key)}, ',', '.')"
    )


def _candidates(output: Output, text: str) -> tuple[pa.Table, list[str]]:
    """Build the table that a query chooses from. Returns it, and the names of all metadata keys.

    It has `_row`, and the answer columns and metadata keys whose names occur in `text`. Answers and metadata are joined
    part by part, which is much faster than one join on a million ids.
    """
    names = output.schema("answers").names
    files = output.manifest.files("metadata") if "metadata" in output.manifest.tables else {}
    metadata_files = {part.key: file for file, part in files.items()}

    def of_part(item: tuple[str, Part]) -> tuple[pa.Table, list[str]]:
        file, part = item
        answers = output.read_part(file, [name for name in names if name in text or name == "puzzle"])
        if part.key not in metadata_files:
            return answers, []
        metadata = output.read_part(metadata_files[part.key], coded=["puzzle", "key", "value"])
        keys = metadata["key"].combine_chunks()
        columns = [column_of(key.lower(), names) for key in keys.dictionary.to_pylist()]
        for column in dict.fromkeys(columns):
            if column and column != "_row" and column.replace('"', '""') in text:
                facts = metadata.filter(np.equal(columns, column)[keys.indices.to_numpy()])
                places = pc.index_in(answers["puzzle"], facts["puzzle"].cast(pa.string()).combine_chunks())
                answers = answers.append_column(column, facts["value"].take(places).cast(pa.string()))
        return answers, columns

    parts, keys = zip(*in_parallel(of_part, output.manifest.files("answers").items()), strict=True)
    table = pa.concat_tables(parts, promote_options="default")
    columns = {name: table[name] if name in names else typed(table[name]) for name in table.column_names}
    return pa.table(columns | {"_row": np.arange(len(table))}), sorted(set().union(*keys))
