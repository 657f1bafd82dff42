"""The data of one collection in the report. If it does not all fit, puzzles with problems are kept first."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.config import Config
from pipeline.core.escaping import printable
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import AMBIGUOUS, CHANGES, REJECTED, REJECTS, RESULT_TABLES, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.core.tables import to_frame
from pipeline.drawing.page import packed
from pipeline.drawing.shapes import Drawing
from pipeline.storage.manifest import Manifest
from pipeline.storage.output import Output
from pipeline.views.explanation import fault_sketch
from pipeline.views.report.listing import LISTED, list_columns, listed_rows, status_counts
from pipeline.views.report.puzzles import Chunk, Sprites, chunks, columns_of
from pipeline.views.traces import NotTraceable, position_of, stored_tables

PROBLEMS_FIRST = REJECTED, UNSOLVABLE, AMBIGUOUS, UNDECIDED, SOLVED
FEWEST_OPENED = 500
"""The fewest puzzles of each status whose stages are included. Up to `LISTED` puzzles, all stages are included."""
PARTS = 40
"""The most parts that are read for the stages of the problems, and again for those of the solved puzzles."""
READERS = 2
LIST_SHARE = 2 / 3
SHARED_ROWS, FEWEST_ROWS, MOST_ROWS = 120_000, 12, 1_000
"""The puzzles share `SHARED_ROWS` rows of each table. Each gets between `FEWEST_ROWS` and `MOST_ROWS`."""
PREVIEW_ROWS = 25
FINDINGS, FINDING_BYTES = 100, 10_000
"""At most `FINDINGS` mismatches, and as many changes of each sort, are shown. Each needs `FINDING_BYTES` of room."""
LONGEST_VALUE = 2_000


@dataclass
class Payload:
    """The compressed data that the page's script reads."""

    blocks: list[str] = field(default_factory=list)
    """The first block has the list of puzzles and the shared data. Each further block is one chunk of stages."""
    listed: Counter[str] = field(default_factory=Counter)
    """How many puzzles of each status are in the list."""
    opened: int = 0
    """How many puzzles have their stages."""
    gap: str = ""
    """Why stages are missing, other than for lack of room."""

    @property
    def size(self) -> int:
        return sum(map(len, self.blocks))


def has_changes(manifest: Manifest) -> bool:
    """False after a first run, which has nothing to compare with."""
    return bool(manifest.changes and manifest.changes.get("since", manifest.replaces))


def payload(config: Config, output: Output, size: int) -> Payload:
    counts, gap = status_counts(output.manifest), ""
    if "answers" not in output.manifest.tables:
        gap = f"{output.collection} was written without answers; add it to `tables` in the config"
        counts = {REJECTED: counts[REJECTED]}
    findings = _findings(output, min(FINDINGS, max(size // FINDING_BYTES, 1)))
    shared = {"tables": [_preview(output, name) for name in output.manifest.tables], "findings": findings}
    linked = [row["puzzle"] for row in _first_rows(output, "mismatches", LISTED)]
    if counts.get(SOLVED, 0) > LISTED:
        linked += [puzzle for change in ("changed", "added") for puzzle in findings[change].get("puzzle", ())]
    rows = {status: listed_rows(output, status, linked, size) for status in PROBLEMS_FIRST if counts.get(status)}
    while True:
        puzzles = [puzzle for table in rows.values() for puzzle in table["puzzle"].to_pylist()]
        shared["columns"] = [column._asdict() for column in list_columns(output, rows)] if rows else []
        # The script quotes an ordinary id itself.
        shared["quoted"] = {printable(puzzle): _quoted(puzzle) for puzzle in puzzles if not puzzle.isprintable()}
        if (used := len(packed(shared))) <= size * LIST_SHARE or not rows:
            break
        # Only the longest are cut, so that a common problem does not crowd out a rare one.
        most = max(map(len, rows.values())) * 2 // 3
        rows = {status: table[:most] for status, table in rows.items() if most}

    sprites, made = Sprites(), []
    try:
        for chunk in _chunks(config, output, rows, sum(counts.values()), sprites):
            if (used := used + len(chunk.text)) > size:
                break
            made.append(chunk)
    except NotTraceable as refusal:
        gap = str(refusal)

    listed = Counter({status: len(table) for status, table in rows.items()})
    numbers = {puzzle: at for at, puzzle in enumerate(puzzles)}
    while True:
        opened = [[numbers[puzzle] for puzzle in chunk.puzzles] for chunk in made]
        data = packed(shared | {"opened": opened, "sprites": sprites.markup() if made else []})
        result = Payload([data, *(chunk.text for chunk in made)], listed, sum(map(len, opened)), gap)
        if not made or (excess := result.size - size) <= 0:
            return result
        while made and excess > 0:
            excess -= len(made.pop().text)


def _preview(output: Output, table: str) -> dict[str, Any]:
    schema = output.schema(table)
    with output.opened(next(iter(output.manifest.files(table)))) as file:
        first = pa.Table.from_batches(islice(file.iter_batches(PREVIEW_ROWS), 1), file.schema_arrow)
    meanings = [{"column": c.name, "type": c.type, "meaning": c.description} for c in schema.columns]
    described = {"name": table, "description": printable(schema.description), "count": output.manifest.rows(table)}
    return described | {"schema": columns_of(pa.Table.from_pylist(meanings), None), "columns": columns_of(first)}


def _first_rows(output: Output, table: str, count: int, where: pc.Expression | None = None) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for name in output.manifest.files(table) if table in output.manifest.tables else ():
        with output.opened(name) as file:
            for batch in file.iter_batches():
                rows += (batch if where is None else batch.filter(where))[: count - len(rows)].to_pylist()
                if len(rows) == count:
                    return rows
    return rows


def _findings(output: Output, count: int) -> dict[str, dict[str, list[Any]]]:
    """The first mismatches, and the first changes of each sort. A changed puzzle has a row for each changed value."""
    most = count if has_changes(output.manifest) else 0
    found = {change: _first_rows(output, "changes", most, pc.field("change") == change) for change in CHANGES}
    shown = {
        "added": _one_side(found["added"], "new_"),
        "removed": _one_side(found["removed"], "old_"),
        "changed": [value for row in found["changed"] for value in _changed_values(row)],
        "mismatches": [
            row | _excerpts(expected=row["expected"], found=row["found"])
            for row in _first_rows(output, "mismatches", count)
        ],
    }
    return {name: columns_of(pa.Table.from_pylist(rows), LONGEST_VALUE) for name, rows in shown.items()}


def _one_side(rows: list[dict[str, Any]], prefix: str) -> list[dict[str, Any]]:
    """The old or the new answers in rows of `changes`, without the columns that are empty."""
    names = [name for name in chain(*rows[:1]) if name.startswith(prefix) and not name.endswith("_fingerprint")]
    names = ["puzzle", *(name for name in names if any(row[name] is not None for row in rows))]
    return [{name.removeprefix(prefix): row[name] for name in names} for row in rows]


def _changed_values(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for column in (name.removeprefix("old_") for name in row if name.startswith("old_")):
        old, new = row[f"old_{column}"], row[column if column == "puzzle" else f"new_{column}"]
        if old != new:
            yield {"puzzle": row["puzzle"], "column": column} | _excerpts(old=old, new=new)


def _excerpts(**values: object) -> dict[str, str | None]:
    """Values to compare, as text. Very long ones start shortly before their first difference."""
    texts = {name: str(value) for name, value in values.items() if value is not None}
    same = next((at for at, pair in enumerate(zip(*texts.values(), strict=False)) if len(set(pair)) > 1), 0)
    start = same - LONGEST_VALUE // 20 if same >= LONGEST_VALUE else 0
    return dict.fromkeys(values) | {name: "..." * (start > 0) + text[start:] for name, text in texts.items()}


def _quoted(puzzle: str) -> str:
    """An id for a shell, with the characters that a page cannot show written as escapes."""
    return "".join(
        shlex.quote(part) if part.isprintable() else f"$'{ascii(part)[1:-1]}'"
        for part in ("".join(run) for _, run in groupby(puzzle, str.isprintable))
    )


def _by_part(output: Output, puzzles: Sequence[str]) -> list[list[str]]:
    """The puzzles of each part in their stored order. The parts come in the order of their first mention."""
    parts: dict[int, list[str]] = {}
    for puzzle in puzzles:
        parts.setdefault(id(output.part_of(puzzle)), []).append(puzzle)
    return [sorted(ids, key=lambda puzzle: (puzzle.rpartition("#")[0], position_of(puzzle))) for ids in parts.values()]


def _chunks(config: Config, output: Output, rows: dict[str, pa.Table], total: int, sprites: Sprites) -> Iterator[Chunk]:
    chosen = {status: table[: max(LISTED**2 // total, FEWEST_OPENED)] for status, table in rows.items()}
    most_rows = min(max(SHARED_ROWS // max(sum(map(len, chosen.values())), 1), FEWEST_ROWS), MOST_ROWS)
    if REJECTED in chosen:
        rejects = chosen.pop(REJECTED)
        faults = ((row["puzzle"], Drawing({"rejects": fault_sketch(row)}, [], [])) for row in rejects.to_pylist())
        yield from chunks({REJECTS: rejects.select(["puzzle", "line", "code"])}, faults, most_rows, sprites)
    solved = [chosen.pop(SOLVED)] if SOLVED in chosen else []
    by_part = [
        ids
        for group in (sorted(chosen.values(), key=len), solved)  # the rarest problem first
        for ids in _by_part(output, [puzzle for table in group for puzzle in table["puzzle"].to_pylist()])[:PARTS]
    ]
    kind = output.kind
    own = (schema for schema in output.manifest.schemas.values() if schema.per_puzzle)
    schemas = [schema for schema in (*kind.schemas, *own) if schema.name not in RESULT_TABLES]
    for tables in chain.from_iterable(
        in_parallel(lambda ids: list(stored_tables(config, output, ids)), by_part, READERS)
    ):
        stages = {schema: tables[schema.name] for schema in schemas if schema.name in tables}
        puzzles = tables["answers"]["puzzle"].to_pylist()
        frames = {name: to_frame(table) for name, table in tables.items() if name in kind.table_names}
        drawings = kind.drawings(frames) if kind.drawings else [Drawing({}, [], [])] * len(puzzles)
        yield from chunks(stages, zip(puzzles, drawings, strict=True), most_rows, sprites)
