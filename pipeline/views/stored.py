"""The stored rows of single puzzles. Only the part that holds them is read."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.core.schema import RESULT_TABLES
from pipeline.inputs.text import FILE_PUZZLES
from pipeline.storage.output import Output


def files_of(output: Output, table: str, puzzle: str) -> list[str]:
    """A list with the one file of `table` that would hold the rows of `puzzle`, or an empty list."""
    part = output.part_of(puzzle)
    return [
        name for name, owner in output.manifest.files(table).items() if owner is part or owner is output.manifest.base
    ]


def rows_of(output: Output, table: str, puzzles: Sequence[str], coded: bool = False) -> pa.Table:
    """The rows of some puzzles of one part. For a table with no `puzzle` column, all the rows of that part.

    With `coded`, the column `puzzle` is a dictionary of `puzzles`, which is much smaller than the repeated ids.
    """
    schema, files = output.schema(table), files_of(output, table, puzzles[0])
    if not schema.per_puzzle:
        return output.read_part(files[0]) if files else schema.arrow.empty_table()
    rows = among(output.read_part(files[0], coded=["puzzle"]), puzzles) if files else schema.arrow.empty_table()
    wanted, ids = pa.array(puzzles, pa.string()), pc.dictionary_encode(rows["puzzle"]).combine_chunks()
    ids = pa.DictionaryArray.from_arrays(pc.index_in(ids.dictionary, wanted).take(ids.indices), wanted)
    ids = ids if coded else ids.dictionary_decode()
    return rows.set_column(schema.names.index("puzzle"), schema.arrow.field("puzzle").with_type(ids.type), ids)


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
