"""Chosen puzzles of a collection, written as text or as a data set. Both read back with titles and metadata."""

from collections.abc import Iterable, Iterator
from functools import cache
from os import PathLike, fspath
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.config import Config
from pipeline.core.errors import UsageError
from pipeline.core.kind import Writer
from pipeline.core.output_file import create
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import formats_of
from pipeline.core.schema import METADATA
from pipeline.core.tables import to_frame, with_ordered_categories
from pipeline.inputs.headings import heading
from pipeline.inputs.tables.cells import TEXT
from pipeline.inputs.text import Offsets
from pipeline.storage.output import Output, read_output
from pipeline.views.choice import Choice, rows_chosen
from pipeline.views.database import database
from pipeline.views.json_lines import json_lines
from pipeline.views.metadata import TYPES, column_of, typed, value_type
from pipeline.views.stored import rows_of
from pipeline.views.traces import stored_tables

LEFT_OUT = "source", "position", "line"
NOT_TEXT = ".json", ".xlsx", ".xls", ".ods", ".docx", ".pdf", ".html", ".svg", ".png"
MOST_KEYS = 1000
TOO_MANY_KEYS = f"these puzzles have over {MOST_KEYS:,} different keys, each a column; export them as text"
ROWS_AT_ONCE = 2048
SORT_MEGABYTES = 500


def export(config: Config, collection: str, choice: Choice, out: str | PathLike[str], overwrite: bool = False) -> int:
    """Write the puzzles, and return how many."""
    form = formats_of(fspath(out))[1] or "text"
    if form not in ("text", "parquet", "jsonl") or fspath(out).lower().endswith(NOT_TEXT):
        raise UsageError(f"{out}: expected a name for text, such as chosen.txt, or one that ends in .parquet or .jsonl")

    def write(output: Output) -> int:
        if output.kind.writer is None:
            raise UsageError(f"the kind {output.kind.name} has no writer")
        with create(out, overwrite) as stream:
            rows = rows_chosen(output, choice)
            chosen = _Export(config, output, output.kind.writer, _places(output, rows), form == "text")
            is_sorted = (np.diff(rows) > 0).all()
            _write(
                form, stream, chosen, (table for table, _ in chosen.tables()) if is_sorted else _sorted_tables(chosen)
            )
        return len(rows)

    return read_output(config, collection, write)


class _Place(NamedTuple):
    """The chosen rows of one file of `answers`."""

    file: str
    rows: Offsets
    ranks: Offsets
    """Each row's position in the export."""


def _places(output: Output, rows: Offsets) -> list[_Place]:
    files = output.manifest.files("answers")
    starts = np.cumsum([0, *(part.rows["answers"] for part in files.values())])[:-1]
    ranks = np.argsort(rows, kind="stable")
    by_file = zip(files, starts, np.split(ranks, np.searchsorted(rows[ranks], starts[1:])), strict=True)
    return [_Place(file, rows[own] - start, own) for file, start, own in by_file if len(own)]


class _Export:
    """Builds the exported rows, one part of the collection at a time."""

    def __init__(self, config: Config, output: Output, writer: Writer, places: list[_Place], as_text: bool) -> None:
        self.config, self.output, self.writer, self.places, self.as_text = config, output, writer, places, as_text
        answers = [] if as_text else [field for field in output.schema("answers").arrow if field.name not in LEFT_OUT]
        taken = [TEXT, *(field.name for field in answers)]
        types = {} if as_text else self._key_types()
        self.keys = {key: pa.field(column_of(key, taken), type) for key, type in types.items()}
        self.schema = pa.schema([pa.field(TEXT, pa.large_string()), *answers, *self.keys.values()])

    def tables(self) -> Iterator[tuple[pa.Table, Offsets]]:
        """Yield the rows in stored order, with their positions in the export. Small parts are converted together."""
        parts = in_parallel(lambda place: self._read(place, "metadata", self.writer.table), self.places)
        waiting, ranks = [], []
        for place, tables in zip(self.places, parts, strict=True):
            waiting.append(tables)
            ranks.append(place.ranks)
            if place is self.places[-1] or sum(map(len, ranks)) >= ROWS_AT_ONCE:
                yield self._written(*map(pa.concat_tables, zip(*waiting, strict=True))), np.concatenate(ranks)
                waiting, ranks = [], []

    def _key_types(self) -> dict[str, pa.DataType]:
        """The type of each metadata key of the chosen puzzles. A data set needs its schema before its first row."""

        def of_part(place: _Place) -> dict[str, pa.DataType]:
            answers, metadata = self._read(place, "metadata")
            keys = pc.unique(metadata["key"]).to_pylist()
            if len(keys) > MOST_KEYS:
                raise UsageError(TOO_MANY_KEYS)
            facts = {key: _facts(metadata, key) for key in keys}
            return {key: value_type(facts[key]["value"]) for key in keys if not _repeats(key, facts[key], answers)}

        types: dict[str, pa.DataType] = {}
        has_none = "metadata" in self.output.manifest.tables and not self.output.manifest.rows("metadata")
        for found in in_parallel(of_part, [] if has_none else self.places):
            types |= {key: max(type, types.get(key, type), key=TYPES.index) for key, type in found.items()}
            if len(types) > MOST_KEYS:
                raise UsageError(TOO_MANY_KEYS)
        return {key: pa.string() if type == pa.null() else type for key, type in types.items()}

    def _read(self, place: _Place, *tables: str) -> list[pa.Table]:
        """The chosen rows of `answers` and of `tables`. A table that is not stored is made again from the source."""
        output = self.output
        answers = output.read_part(place.file, ["puzzle", "title"] if self.as_text else None).take(place.rows)
        ids = answers["puzzle"].to_pylist()
        made_again = cache(lambda: list(stored_tables(self.config, output, ids)))

        def rows(table: str) -> pa.Table:
            if output.predates(table):
                return METADATA.arrow.empty_table()
            if table in output.manifest.tables:
                return rows_of(output, table, ids, coded=True)
            return pa.concat_tables(made[table] for made in made_again())

        return [answers, *map(rows, tables)]

    def _written(self, answers: pa.Table, metadata: pa.Table, puzzles: pa.Table) -> pa.Table:
        ids = answers["puzzle"].to_pylist()
        texts = self.writer.texts(ids, to_frame(puzzles))
        if self.as_text:
            pairs: dict[str, list[tuple[str, str]]] = {}
            for puzzle, key, value in zip(*metadata.cast(METADATA.arrow).to_pydict().values(), strict=True):
                pairs.setdefault(puzzle, []).append((key, value))
            headings = (
                heading(title, pairs.get(id_, ())) for id_, title in zip(ids, answers["title"].to_pylist(), strict=True)
            )
            texts = [above + text + self.writer.ending for above, text in zip(headings, texts, strict=True)]
        columns = {TEXT: texts, **dict(zip(answers.column_names, answers.columns, strict=True))}
        for key, field in self.keys.items():
            facts = _facts(metadata, key)
            values = facts["value"].take(pc.index_in(answers["puzzle"], facts["puzzle"].combine_chunks()))
            columns[field.name] = typed(values, field.type)
        return pa.table({name: columns[name] for name in self.schema.names}, self.schema)


def _facts(metadata: pa.Table, key: str) -> pa.Table:
    return metadata.filter(pc.equal(metadata["key"], key)).cast(METADATA.arrow)


def _repeats(key: str, facts: pa.Table, answers: pa.Table) -> bool:
    """Whether a key only repeats a column of `answers`, as it does in a data set that was exported before."""
    if key not in answers.column_names or key in LEFT_OUT:
        return False
    own = answers[key].take(pc.index_in(facts["puzzle"], answers["puzzle"].combine_chunks()))
    return bool(own.cast(pa.string()).equals(facts["value"]))


def _sorted_tables(export: _Export) -> Iterator[pa.Table]:
    """The rows by rank. DuckDB sorts on disk what does not fit in memory."""
    # The columns are numbered, because DuckDB would confuse names that differ only in letter case.
    fields = [field.with_name(f"c{number}") for number, field in enumerate(export.schema)]
    schema = pa.schema([*fields, pa.field("rank", pa.int64())])
    with TemporaryFile() as spill, database(SORT_MEGABYTES) as connection:
        with pa.ipc.new_stream(spill, schema) as writer:
            for table, ranks in export.tables():
                writer.write_table(pa.table([*table.columns, ranks], schema=schema))
        spill.seek(0)
        rows = connection.from_arrow(pa.ipc.open_stream(spill)).order("rank").select("* EXCLUDE (rank)")
        for batch in rows.to_arrow_reader(ROWS_AT_ONCE):
            yield pa.table(batch.columns, export.schema.names).cast(export.schema)


def _write(form: str, stream: IO[bytes], export: _Export, tables: Iterable[pa.Table]) -> None:
    if form != "parquet":
        for table in tables:
            stream.write(json_lines(table) if form == "jsonl" else "".join(table[TEXT].to_pylist()).encode())
        return
    answers = export.output.schema("answers")
    schema = with_ordered_categories(export.schema.empty_table(), answers).schema
    with pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True) as writer:
        for table in tables:
            writer.write_table(with_ordered_categories(table, answers))
