"""As much of one collection as fits its share of the report, problems first."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.config import Config
from pipeline.core.escaping import printable
from pipeline.core.kind import Kind
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import (
    AMBIGUOUS,
    COMPARISONS,
    DESCRIPTION,
    IDENTITY,
    REJECTED,
    REJECTS,
    RESULT_TABLES,
    SOLVED,
    UNDECIDED,
    UNSOLVABLE,
)
from pipeline.core.tables import to_frame
from pipeline.drawing.page import packed
from pipeline.drawing.shapes import Drawing
from pipeline.storage.output import Output
from pipeline.views.explanation import fault_sketch
from pipeline.views.report.figures import table_order
from pipeline.views.report.puzzles import Chunk, Sprites, chunks, columns_of, plain
from pipeline.views.stored import among, files_of
from pipeline.views.terminal.answer_text import LONG_VALUE
from pipeline.views.terminal.diff import change_details
from pipeline.views.traces import NotTraceable, position_of, stored_tables

PROBLEMS_FIRST = REJECTED, UNSOLVABLE, AMBIGUOUS, UNDECIDED, SOLVED
LISTED = 10_000
"""The most puzzles of one status in the list."""
FEWEST_OPENED = 500
"""All of a collection of `LISTED` puzzles open. Of each status in a larger one, fewer in proportion, down to this."""
PARTS = 40
"""The most batches that are read to open the problems, and the solved puzzles."""
READERS = 2
LIST_SHARE = 2 / 3
SHARED_ROWS, FEWEST_ROWS, MOST_ROWS = 120_000, 12, 1_000
"""The puzzles share the first number of rows in each table, within the other two."""
PREVIEW_ROWS, FINDINGS = 25, 100
METADATA_COLUMNS = 3
UNLISTED = {column.name for column in (*IDENTITY, *DESCRIPTION)} - {"puzzle", "title"}
"""Shown only when a puzzle is opened."""


@dataclass
class Payload:
    """The compressed data that the page's script reads."""

    data: str = ""
    """The list, and what the chunks share."""
    chunks: list[str] = field(default_factory=list)
    listed: Counter[str] = field(default_factory=Counter)
    """By status."""
    opened: int = 0
    gap: str = ""
    """Why puzzles do not open, other than for lack of room."""

    @property
    def size(self) -> int:
        return len(self.data) + sum(map(len, self.chunks))


def status_counts(output: Output) -> dict[str, int]:
    statuses = output.manifest.statuses()
    statuses[REJECTED] = output.manifest.rows("rejects")
    return {status: statuses[status] for status in PROBLEMS_FIRST}


def payload(config: Config, output: Output, size: int) -> Payload:
    counts, gap = status_counts(output), ""
    if "answers" not in output.manifest.tables:
        gap = f"{output.collection} was written without answers; add it to `tables` in the config"
        counts = {REJECTED: counts[REJECTED]}
    rows = {status: _first_rows(output, status, size) for status, count in counts.items() if count}
    shared = {"tables": [_preview(output, name) for name in table_order(output)], "findings": _findings(output)}
    while True:
        listing = _listing(output, rows)
        used = len(packed(shared | listing))
        if used <= size * LIST_SHARE or not rows:
            break
        # Only the longest give way, so that a common problem does not crowd out a rare one.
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
    numbers = {puzzle: at for at, puzzle in enumerate(chain(*(table["puzzle"].to_pylist() for table in rows.values())))}
    while True:
        opened = [[numbers[puzzle] for puzzle in chunk.puzzles] for chunk in made]
        data = packed(shared | listing | {"opened": opened, "sprites": sprites.markup() if made else []})
        result = Payload(data, [chunk.text for chunk in made], listed, sum(map(len, opened)), gap)
        if not made or (excess := result.size - size) <= 0:
            return result
        while made and excess > 0:
            excess -= len(made.pop().text)


def _first_rows(output: Output, status: str, size: int) -> pa.Table:
    """The first answers or rejects of one status. A part is read when it is reached, and only if it has some."""
    verdicts = "rejects" if status == REJECTED else "answers"
    found: list[pa.Table] = []
    for name, part in output.manifest.files(verdicts).items():
        if status == REJECTED or part.statuses.get(status):
            table = output.read_part(name)
            found.append(table if status == REJECTED else table.filter(pc.field("status") == status))
            if sum(map(len, found)) >= LISTED or sum(table.nbytes for table in found) > 4 * size:
                break
    return pa.concat_tables(found)[:LISTED]


def _preview(output: Output, table: str) -> dict[str, Any]:
    schema, first = output.schema(table), next(iter(output.manifest.files(table)))
    return {
        "name": table,
        "description": printable(schema.description),
        "count": output.manifest.rows(table),
        "schema": [[printable(text) for text in (c.name, c.type, c.description)] for c in schema.columns],
        "columns": columns_of(output.read_part(first, coded=["puzzle"] * schema.per_puzzle)[:PREVIEW_ROWS]),
    }


def _findings(output: Output) -> dict[str, dict[str, list[Any]]]:
    """The first rows of the tables that compare the answers: with those expected, and with those of the run before."""
    found = {name: output.table(name)[:FINDINGS] for name in COMPARISONS if name in output.manifest.tables}
    if (changes := found.get("changes")) is not None:
        details = pa.array(map(change_details, changes.to_pylist()), pa.string())
        found["changes"] = changes.select(["change", "puzzle"]).append_column("details", details)
    return {name: columns_of(table) for name, table in found.items() if len(table)}


def _listing(output: Output, rows: dict[str, pa.Table]) -> dict[str, Any]:
    """The list, by column. A reject stands in it as an answer would."""
    tables = [_as_answers(table) if status == REJECTED else table for status, table in rows.items()]
    if not tables:
        return {"columns": [], "commands": {}}
    table = pa.concat_tables(tables, promote_options="permissive")
    puzzles = table["puzzle"].to_pylist()
    values = {name: plain(table[name]) for name in table.column_names if table[name].null_count < len(table)}
    leading = {name: values.pop(name) for name in ("puzzle", "status", "title") if name in values}
    facts = {key: column for key, column in _metadata(output, puzzles).items() if key not in table.column_names}
    orders = {column.name: column.categories for column in output.kind.schema("answers").columns}
    orders["status"] = PROBLEMS_FIRST

    def column_rank(name: str) -> tuple[bool, bool]:
        """Long values go last, and the reason after them."""
        return name == "reason", any(len(str(value)) > LONG_VALUE for value in values[name])

    columns = leading | facts | {name: values[name] for name in sorted(values, key=column_rank)}
    return {
        "columns": [
            {"name": name, "values": column, "listed": name not in UNLISTED, "order": orders.get(name) or ()}
            for name, column in columns.items()
        ],
        # The script quotes an ordinary id itself.
        "commands": {printable(puzzle): _quoted(puzzle) for puzzle in puzzles if not puzzle.isprintable()},
    }


def _as_answers(rejects: pa.Table) -> pa.Table:
    reason = pc.binary_join_element_wise("line ", rejects["line"].cast(pa.string()), ": ", rejects["message"], "")
    known = rejects.select([column.name for column in IDENTITY])
    return known.append_column("status", pa.repeat(REJECTED, len(rejects))).append_column("reason", reason)


def _metadata(output: Output, puzzles: list[str]) -> dict[str, list[str | None]]:
    """The commonest keys, as columns."""
    if "metadata" not in output.manifest.tables or not output.manifest.rows("metadata"):
        return {}
    files = dict.fromkeys(
        name for group in _by_part(output, puzzles) for name in files_of(output, "metadata", group[0])
    )
    by_key: dict[str, dict[str, str]] = {}
    for name in files:
        facts = among(output.read_part(name), puzzles)
        for puzzle, key, value in zip(
            facts["puzzle"].to_pylist(), *columns_of(facts.select(["key", "value"])).values(), strict=True
        ):
            by_key.setdefault(key, {})[puzzle] = value
    commonest = sorted(by_key, key=lambda key: -len(by_key[key]))[:METADATA_COLUMNS]
    return {key: list(map(by_key[key].get, puzzles)) for key in commonest}


def _quoted(puzzle: str) -> str:
    """For a shell, with the characters that a page cannot show written as escapes."""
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
    schemas = [
        each for each in (*output.kind.schemas, *output.manifest.schemas.values()) if each.name not in RESULT_TABLES
    ]
    for tables in chain.from_iterable(
        in_parallel(lambda ids: list(stored_tables(config, output, ids)), by_part, READERS)
    ):
        stages = {schema: tables[schema.name] for schema in schemas if schema.name in tables}
        yield from chunks(stages, _drawn(output.kind, tables), most_rows, sprites)


def _drawn(kind: Kind, tables: dict[str, pa.Table]) -> Iterator[tuple[str, Drawing]]:
    puzzles = tables["answers"]["puzzle"].to_pylist()
    if kind.drawings is None:
        return ((puzzle, Drawing({}, [], [])) for puzzle in puzzles)
    return zip(puzzles, kind.drawings({name: to_frame(table) for name, table in tables.items()}), strict=True)
