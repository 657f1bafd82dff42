"""Chosen puzzles of a collection, written as text or as a data set. Both read back with titles and metadata."""

from collections.abc import Iterable, Iterator
from os import PathLike, fspath
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.config import Config
from pipeline.core.errors import UsageError
from pipeline.core.kind import Writer
from pipeline.core.output_file import create
from pipeline.core.parallel import in_parallel
from pipeline.core.paths import formats_of
from pipeline.core.schema import METADATA
from pipeline.core.tables import to_frame
from pipeline.inputs.headings import heading
from pipeline.inputs.tables.cells import TEXT
from pipeline.inputs.text import Offsets
from pipeline.runner.output import Output, read_output
from pipeline.views.choice import Choice, column_of, rows_chosen
from pipeline.views.database import database
from pipeline.views.json_lines import json_lines
from pipeline.views.stored import adjacent_rows_of
from pipeline.views.traces import stored_tables

LEFT_OUT = "source", "position", "line"
NOT_TEXT = ".json", ".xlsx", ".xls", ".ods", ".docx", ".pdf", ".html", ".svg", ".png"
MOST_KEYS = 1000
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
            _write(form, stream, *_in_order(_Export(config, output, output.kind.writer, rows, form == "text")))
        return len(rows)

    return read_output(config, collection, write)


class _PartRows(NamedTuple):
    """The chosen puzzles of one part."""

    answers: pa.Table
    own: pa.Table
    metadata: pa.Table
    ranks: Offsets


class _Export:
    """The rows to write, made a part at a time. Each has its `rank` in the order that was asked for."""

    def __init__(self, config: Config, output: Output, writer: Writer, rows: Offsets, as_text: bool) -> None:
        self.config, self.output, self.writer, self.as_text = config, output, writer, as_text
        files = output.manifest.files("answers")
        bounds = np.cumsum([0, *(part.rows["answers"] for part in files.values())])
        ranks = np.argsort(rows, kind="stable")
        self.is_ordered = bool((np.diff(rows) > 0).all())
        by_part = np.split(ranks, np.searchsorted(rows[ranks], bounds[1:-1]))
        self.places = [
            (file, rows[own] - first, own) for file, first, own in zip(files, bounds, by_part, strict=False) if len(own)
        ]

        answers = [field for field in output.schema("answers").arrow if field.name not in LEFT_OUT]
        self.keys = {} if as_text else {key: column_of(key, [TEXT, *(f.name for f in answers)]) for key in self._keys()}
        fields = [] if as_text else [*answers, *(pa.field(name, pa.string()) for name in self.keys.values())]
        self.schema = pa.schema([pa.field(TEXT, pa.large_string()), *fields])

    def tables(self) -> Iterator[tuple[pa.Table, Offsets]]:
        """Parts are read side by side. A few rows from each of many are turned into text together."""
        waiting: list[_PartRows] = []
        for number, part in enumerate(in_parallel(lambda place: self._read(*place), self.places), 1):
            waiting.append(part)
            if number == len(self.places) or sum(len(part.ranks) for part in waiting) >= ROWS_AT_ONCE:
                *tables, ranks = zip(*waiting, strict=True)
                yield self._written(*map(pa.concat_tables, tables)), np.concatenate(ranks)
                waiting = []

    def _keys(self) -> list[str]:
        keys: dict[str, None] = {}
        for file, rows, _ in self.places:
            answers = self._answers(file, rows)
            [metadata] = self._rows(answers["puzzle"].to_pylist(), "metadata")
            found = pc.unique(metadata["key"]).to_pylist()
            keys |= dict.fromkeys(key for key in found if not _repeats_answers(key, metadata, answers))
        if len(keys) > MOST_KEYS:
            raise UsageError(f"these puzzles have {len(keys):,} different keys, each a column; export them as text")
        return list(keys)

    def _answers(self, file: str, rows: Offsets, columns: list[str] | None = None) -> pa.Table:
        return self.output.read_part(file, columns).take(rows)

    def _rows(self, ids: list[str], *names: str) -> list[pa.Table]:
        """A table that the config leaves out is made again from the source."""
        output = self.output
        if lacking := [name for name in names if name not in output.manifest.tables and not output.predates(name)]:
            again = list(stored_tables(self.config, output, ids))

        def rows(name: str) -> pa.Table:
            if name in lacking:
                return pa.concat_tables(tables[name] for tables in again)
            return METADATA.arrow.empty_table() if output.predates(name) else adjacent_rows_of(output, name, ids)

        return list(map(rows, names))

    def _read(self, file: str, rows: Offsets, ranks: Offsets) -> _PartRows:
        answers = self._answers(file, rows, ["puzzle", "title"] if self.as_text else None)
        own, metadata = self._rows(answers["puzzle"].to_pylist(), self.writer.table, "metadata")
        return _PartRows(answers, own, metadata, ranks)

    def _written(self, answers: pa.Table, own: pa.Table, metadata: pa.Table) -> pa.Table:
        ids = answers["puzzle"].to_pylist()
        texts = self.writer.texts(ids, to_frame(own))
        if self.as_text:
            facts: dict[str, list[tuple[str, str]]] = {}
            for puzzle, key, value in zip(*metadata.cast(METADATA.arrow).to_pydict().values(), strict=True):
                facts.setdefault(puzzle, []).append((key, value))
            headings = (
                heading(title, facts.get(id_, ())) for id_, title in zip(ids, answers["title"].to_pylist(), strict=True)
            )
            texts = [above + text + self.writer.ending for above, text in zip(headings, texts, strict=True)]
        columns = {TEXT: texts, **dict(zip(answers.column_names, answers.columns, strict=True))}
        for key, name in self.keys.items():
            values = metadata.filter(pc.equal(metadata["key"], key))
            columns[name] = values["value"].take(
                pc.index_in(answers["puzzle"], values["puzzle"].cast(pa.string()).combine_chunks())
            )
        return pa.table({name: columns[name] for name in self.schema.names}, self.schema)


def _repeats_answers(key: str, metadata: pa.Table, answers: pa.Table) -> bool:
    """A data set that was exported before has its answers as metadata too, which need no second column."""
    if key not in answers.column_names or key in LEFT_OUT:
        return False
    facts = metadata.filter(pc.equal(metadata["key"], key)).cast(METADATA.arrow)
    own = answers[key].take(pc.index_in(facts["puzzle"], answers["puzzle"].cast(pa.string()).combine_chunks()))
    return bool(own.cast(pa.string()).equals(facts["value"]))


def _in_order(export: _Export) -> tuple[pa.Schema, Iterator[pa.Table]]:
    def sorted_tables() -> Iterator[pa.Table]:
        # DuckDB sorts on disk what does not fit in memory. It knows columns by number, as it minds no letter case.
        fields = [field.with_name(f"c{number}") for number, field in enumerate(export.schema)]
        schema = pa.schema([*fields, pa.field("rank", pa.int64())])
        with TemporaryFile() as spill, database({}, SORT_MEGABYTES) as connection:
            with pa.ipc.new_stream(spill, schema) as writer:
                for table, ranks in export.tables():
                    writer.write_table(pa.table([*table.columns, ranks], schema=schema))
            spill.seek(0)
            rows = connection.from_arrow(pa.ipc.open_stream(spill)).order("rank").select("* EXCLUDE (rank)")
            for batch in rows.to_arrow_reader(ROWS_AT_ONCE):
                yield pa.table(batch.columns, export.schema.names).cast(export.schema)

    return export.schema, (table for table, _ in export.tables()) if export.is_ordered else sorted_tables()


def _write(form: str, stream: IO[bytes], schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    if form == "parquet":
        import pyarrow.parquet as pq

        with pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True) as writer:
            for table in tables:
                writer.write_table(table)
        return
    for table in tables:
        stream.write(json_lines(table) if form == "jsonl" else "".join(table[TEXT].to_pylist()).encode())
