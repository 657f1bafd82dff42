"""The rows of single puzzles, out of the one part of each table that holds them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.core.schema import VERDICTS
from pipeline.inputs.text import FILE_PUZZLES
from pipeline.runner.output import Output

ROWS_AT_ONCE = 1 << 17


def files_of(output: Output, table: str, puzzle: str) -> list[str]:
    """The file of `table` that has the rows of `puzzle`, if any can: its batch's, or one that all batches share."""
    part = output.part_of(puzzle)
    return [
        name for name, owner in output.manifest.files(table).items() if owner is part or owner is output.manifest.base
    ]


def rows_of(output: Output, table: str, puzzles: Sequence[str]) -> pa.Table:
    """The rows of some puzzles of one part. In a table without ids, all the rows of that part."""
    schema = output.schema(table)
    for name in files_of(output, table, puzzles[0]):
        if not schema.per_puzzle:
            return output.read_part(name)
        rows = among(output.read_part(name, coded=["puzzle"]), puzzles)
        return rows.set_column(
            schema.names.index("puzzle"), schema.arrow.field("puzzle"), rows["puzzle"].cast("string")
        )
    return schema.arrow.empty_table()


def adjacent_rows_of(output: Output, table: str, puzzles: Sequence[str]) -> pa.Table:
    """As `rows_of` with `puzzle` coded, for a reader's table. There a puzzle's rows are adjacent, so it stops early."""
    wanted, seen = pa.array(puzzles, pa.string()), np.zeros(len(puzzles), bool)
    schema = output.schema(table).arrow
    schema = schema.set(at := schema.names.index("puzzle"), pa.field("puzzle", pa.dictionary(pa.int32(), pa.string())))
    found = []
    for name in files_of(output, table, puzzles[0]):
        with output.opened(name, coded=["puzzle"]) as file:
            ids, places = wanted[:0], np.empty(0, np.int32)
            for rows in _batches_with(file, wanted, schema.names):
                if not ids.equals(rows["puzzle"].dictionary):
                    ids = rows["puzzle"].dictionary
                    places = pc.index_in(ids, wanted).fill_null(-1).to_numpy()
                codes = rows["puzzle"].indices.to_numpy()
                if places[codes.min() : codes.max() + 1].max() >= 0:
                    owners = places[codes]
                    kept = owners[owners >= 0]
                    seen[kept] = True
                    coded = pa.DictionaryArray.from_arrays(kept, wanted)
                    found.append(rows.filter(owners >= 0).set_column(at, "puzzle", coded).cast(schema))
                if seen.all() and places[codes[-1]] < 0:
                    break
    return pa.Table.from_batches(found, schema)


def _batches_with(file: pq.ParquetFile, puzzles: pa.Array, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """Those of the row groups whose dictionary has one of `puzzles`. A row group's first row brings all of it."""

    def may_hold(group: int) -> bool:
        if not file.metadata.row_group(group).column(file.schema.names.index("puzzle")).has_dictionary_page:
            return True
        first = next(file.iter_batches(1, [group], ["puzzle"], use_threads=False))
        return bool(pc.is_in(first["puzzle"].dictionary, puzzles).true_count)

    for group in range(file.num_row_groups):
        if file.num_row_groups == 1 or may_hold(group):
            yield from file.iter_batches(ROWS_AT_ONCE, [group], columns, use_threads=False)


def among(table: pa.Table, puzzles: Sequence[str]) -> pa.Table:
    wanted = pa.array(puzzles, pa.string())
    # `is_in` would first spell out every id of a coded column.
    masks = [
        pc.is_in(ids.dictionary, wanted).take(ids.indices)
        if pa.types.is_dictionary(ids.type)
        else pc.is_in(ids, wanted)
        for ids in table["puzzle"].chunks
    ]
    return table.filter(pa.chunked_array(masks, pa.bool_()))


def holds(output: Output, puzzle: str) -> bool:
    """Whether the collection has this puzzle; without `answers`, whether it has its source."""
    if output.part_of(puzzle) is None:
        return False
    return "answers" not in output.manifest.tables or any(len(rows_of(output, name, [puzzle])) for name in VERDICTS)


def no_such_puzzle(puzzle: str, outputs: Sequence[Output]) -> UsageError:
    source, _, position = puzzle.rpartition("#")
    for output in outputs if position.isdigit() else ():
        if count := _puzzles_in(output, source):
            return UsageError(f"no puzzle {puzzle!r} in {output.collection}; {source} has {counted(count, 'puzzle')}")
    examples = [f"{part.source}#{part.position}" for output in outputs for part in output.manifest.parts[:1]]
    such_as = f", such as {examples[0]}" if examples else ""
    where = ", ".join(output.collection for output in outputs)
    return UsageError(f"no puzzle {puzzle!r} in {where}; an id is source#position{such_as}")


def _puzzles_in(output: Output, source: str) -> int:
    """How many puzzles a source has, or 0 if the output does not tell."""
    if "answers" not in output.manifest.tables:
        return 0
    last = (output.read_part(file) for t in VERDICTS for file in files_of(output, t, f"{source}#{FILE_PUZZLES}"))
    return max((pc.max(rows.filter(pc.field("source") == source)["position"]).as_py() or 0 for rows in last), default=0)
