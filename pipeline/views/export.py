"""Chosen puzzles of a collection, written as text or as a data set. Both read back with titles and metadata."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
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
from pipeline.core.parallel import all_cores, in_parallel
from pipeline.core.paths import formats_of
from pipeline.core.schema import METADATA
from pipeline.core.tables import to_frame
from pipeline.inputs.headings import heading
from pipeline.inputs.tables.cells import TEXT
from pipeline.inputs.text import Offsets
from pipeline.storage.output import Output, read_output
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
        self.output, self.writer, self.as_text = output, writer, as_text
        files = output.manifest.files("answers")
        bounds = np.cumsum([0, *(part.rows["answers"] for part in files.values())])
        ranks = np.argsort(rows, kind="stable")
        self.is_ordered = bool((np.diff(rows) > 0).all())
        by_part = np.split(ranks, np.searchsorted(rows[ranks], bounds[1:-1]))
        self.places = [
            (file, rows[own] - first, own) for file, first, own in zip(files, bounds, by_part, strict=False) if len(own)
        ]

        # A data set needs its keys before its first row. The rows of a few puzzles are kept from that first pass.
        self._described = cache(self._describe) if len(rows) <= ROWS_AT_ONCE else self._describe
        self._made_again = lru_cache(all_cores())(lambda ids: list(stored_tables(config, output, list(ids))))

        answers = [field for field in output.schema("answers").arrow if field.name not in LEFT_OUT]
        self.keys = {} if as_text else {key: column_of(key, [TEXT, *(f.name for f in answers)]) for key in self._keys()}
        fields = [] if as_text else [*answers, *(pa.field(name, pa.string()) for name in self.keys.values())]
        self.schema = pa.schema([pa.field(TEXT, pa.large_string()), *fields])

    def tables(self) -> Iterator[tuple[pa.Table, Offsets]]:
        """Parts are read side by side. A few rows from each of many are turned into text together."""
        waiting: list[_PartRows] = []
        for number, part in enumerate(in_parallel(self._read, range(len(self.places))), 1):
            waiting.append(part)
            if number == len(self.places) or sum(len(part.ranks) for part in waiting) >= ROWS_AT_ONCE:
                *tables, ranks = zip(*waiting, strict=True)
                yield self._written(*map(pa.concat_tables, tables)), np.concatenate(ranks)
                waiting = []

    def _keys(self) -> list[str]:
        def of_part(place: int) -> list[str]:
            answers, metadata = self._described(place)
            found = pc.unique(metadata["key"]).to_pylist()
            return [key for key in found if not _repeats_answers(key, metadata, answers)]

        has_none = "metadata" in self.output.manifest.tables and not self.output.manifest.rows("metadata")
        keys = dict.fromkeys(chain.from_iterable(in_parallel(of_part, [] if has_none else range(len(self.places)))))
        if len(keys) > MOST_KEYS:
            raise UsageError(f"these puzzles have {len(keys):,} different keys, each a column; export them as text")
        return list(keys)

    def _describe(self, place: int) -> tuple[pa.Table, pa.Table]:
        """The answers and the metadata of the chosen puzzles of one part."""
        file, rows, _ = self.places[place]
        answers = self.output.read_part(file, ["puzzle", "title"] if self.as_text else None).take(rows)
        return answers, self._rows("metadata", answers)

    def _read(self, place: int) -> _PartRows:
        answers, metadata = self._described(place)
        return _PartRows(answers, self._rows(self.writer.table, answers), metadata, self.places[place][2])

    def _rows(self, table: str, answers: pa.Table) -> pa.Table:
        """A table that the config leaves out is made again from the source."""
        output, ids = self.output, answers["puzzle"].to_pylist()
        if output.predates(table):
            return METADATA.arrow.empty_table()
        if table in output.manifest.tables:
            return adjacent_rows_of(output, table, ids)
        return pa.concat_tables(tables[table] for tables in self._made_again(tuple(ids)))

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
