"""The stored rows of single puzzles. Only the part that holds them is read."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.core.schema import RESULT_TABLES
from pipeline.inputs.text import FILE_PUZZLES
from pipeline.storage.output import Output

ROWS_AT_ONCE = 1 << 16


def files_of(output: Output, table: str, puzzle: str) -> list[str]:
    """The file of `table` that would hold the rows of `puzzle`, or none. It may be one that all batches share."""
    part = output.part_of(puzzle)
    return [
        name for name, owner in output.manifest.files(table).items() if owner is part or owner is output.manifest.base
    ]


def rows_of(output: Output, table: str, puzzles: Sequence[str]) -> pa.Table:
    """The rows of some puzzles of one part. For a table with no `puzzle` column, all the rows of that part."""
    schema = output.schema(table)
    for name in files_of(output, table, puzzles[0]):
        if not schema.per_puzzle:
            return output.read_part(name)
        rows = among(output.read_part(name, coded=["puzzle"]), puzzles)
        return rows.set_column(
            schema.names.index("puzzle"), schema.arrow.field("puzzle"), rows["puzzle"].cast("string")
        )
    return schema.arrow.empty_table()


def chosen_rows_of(output: Output, table: str, puzzles: Sequence[str]) -> pa.Table:
    """Like `rows_of`, but `puzzle` is a dictionary. A row group is read only as far as it has rows of these puzzles."""
    schema = output.schema(table).arrow
    schema = schema.set(at := schema.names.index("puzzle"), pa.field("puzzle", pa.dictionary(pa.int32(), pa.string())))
    others, found = [name for name in schema.names if name != "puzzle"], [schema.empty_table()]
    wanted = pa.array(puzzles, pa.string())
    for name in files_of(output, table, puzzles[0]):
        with output.opened(name, coded=["puzzle"]) as file:
            for group in range(file.num_row_groups if file.metadata.num_rows else 0):
                ids = file.read_row_group(group, ["puzzle"], use_threads=False)[0].combine_chunks()
                places, codes = pc.index_in(ids.dictionary, wanted).fill_null(-1).to_numpy(), ids.indices.to_numpy()
                if places.max() >= 0 and len(rows := np.flatnonzero((places >= 0).take(codes))):
                    batches = file.iter_batches(ROWS_AT_ONCE, [group], others, use_threads=False)
                    values = pa.Table.from_batches(islice(batches, rows[-1] // ROWS_AT_ONCE + 1))[rows[0] :]
                    owners = pa.DictionaryArray.from_arrays(places[codes[rows]], wanted)
                    found.append(values.take(rows - rows[0]).add_column(at, "puzzle", owners).cast(schema))
    return pa.concat_tables(found)


def among(table: pa.Table, puzzles: Sequence[str]) -> pa.Table:
    wanted = pa.array(puzzles, pa.string())
    # `is_in` would first decode every id of a dictionary column.
    masks = [
        pc.is_in(ids.dictionary, wanted).take(ids.indices)
        if pa.types.is_dictionary(ids.type)
        else pc.is_in(ids, wanted)
        for ids in table["puzzle"].chunks
    ]
    return table.filter(pa.chunked_array(masks, pa.bool_()))


def holds(output: Output, puzzle: str) -> bool:
    """Whether the collection has this puzzle. If `answers` is not stored, only the source is checked."""
    if output.part_of(puzzle) is None:
        return False
    return "answers" not in output.manifest.tables or any(
        len(rows_of(output, name, [puzzle])) for name in RESULT_TABLES
    )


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
    last = (output.read_part(file) for t in RESULT_TABLES for file in files_of(output, t, f"{source}#{FILE_PUZZLES}"))
    return max((pc.max(rows.filter(pc.field("source") == source)["position"]).as_py() or 0 for rows in last), default=0)
