"""Explaining one puzzle stage by stage: in a terminal, as SVG, or in a notebook."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import pandas as pd
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.output_file import create
from pipeline.core.schema import METADATA, REJECTED, REJECTS, SOLVED, UNSOLVABLE, Table
from pipeline.core.tables import to_frame
from pipeline.drawing.shapes import Box, Drawing, Font, Ink, Label, Line, Panel, Pen, Shape
from pipeline.drawing.svg import sheet_svg
from pipeline.views.terminal.answer_text import COMMON, answer_phrase
from pipeline.views.terminal.columns import table_lines
from pipeline.views.traces import Trace

STYLES = {Ink.FAINT: "dim", Ink.GOOD: "bold green", Ink.BAD: "red", Ink.DOUBT: "bold yellow", Ink.SOLID: "bold"}
FEWEST_ROWS = 12
"""A table shows as many rows as fit beside its sketch, and at least these."""
GUTTER = 4
PLAIN_WIDTH = 120
EXCERPT_CHARACTERS = 36  # on each side of a fault


class Explanation:
    """The result of `explain`. Print it to see the stages. A notebook shows its drawing."""

    def __init__(self, trace: Trace, notes: Sequence[str] = ()) -> None:
        self._trace, self._notes = trace, notes
        self.puzzle = trace.puzzle
        rejects = trace.tables["rejects"]
        self._row: dict[str, Any] = (rejects if len(rejects) else trace.tables["answers"]).to_pylist()[0]
        self.status: str = self._row.get("status", REJECTED)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The puzzle's rows in each table."""
        return {schema.name: to_frame(self._trace.tables[schema.name], schema) for schema in self._trace.schemas}

    @property
    def verdict(self) -> str:
        """The answer, or why there is none."""
        return answer_phrase(self._row)

    @cached_property
    def drawing(self) -> Drawing:
        if self.status == REJECTED:
            return _fault_drawing(self._row)
        draw = self._trace.kind.drawings
        drawing = next(draw(self.tables)) if draw else Drawing({}, [], [])
        return replace(drawing, sketches={name: list(lines) for name, lines in drawing.sketches.items()})

    @property
    def svg(self) -> str:
        title = f"{self.puzzle}: {self._row['title']}" if self._row.get("title") else self.puzzle
        return sheet_svg(title, f"{self.status}: {self.verdict}", self.drawing)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the drawing as SVG. An existing file is replaced only with `force`."""
        with create(path, force) as stream:
            stream.write(self.svg.encode())

    def show(self) -> None:
        """Print the stages, in colour where standard output is a terminal."""
        console = Console()
        styles = {ink: Style.parse(style) for ink, style in STYLES.items()}
        lines = self._lines(console.width if console.is_terminal else PLAIN_WIDTH)
        segments = [Segment(text, styles.get(ink)) for line in lines for text, ink in [*line, ("\n", Ink.PLAIN)]]
        with console.capture() as captured:  # left to itself, rich ends the process when a pipe closes
            console.print(Segments(segments), crop=False, end="")
        print(captured.get(), end="")

    def __str__(self) -> str:
        return "\n".join("".join(text for text, _ in line).rstrip() for line in self._lines(PLAIN_WIDTH))

    def __repr__(self) -> str:
        return printable(f"<Explanation of {self.puzzle}: {self.status}>")

    def _repr_svg_(self) -> str:
        return self.svg

    def _lines(self, width: int) -> Iterator[Line]:
        ink = {SOLVED: Ink.GOOD, UNSOLVABLE: Ink.BAD, REJECTED: Ink.BAD}.get(self.status, Ink.DOUBT)
        yield [(printable(f"{self.puzzle}  "), Ink.SOLID), (self.status, ink)]
        for key, value in self._facts():
            yield [(printable(f"{key}: "), Ink.FAINT), (printable(value), Ink.PLAIN)]
        yield from ([(printable(note), Ink.FAINT)] for note in self._notes)
        if self.status == REJECTED:
            yield from ([], [(printable(f"{self._row['source']}, {self.verdict} [{self._row['code']}]"), Ink.PLAIN)])
            yield from fault_sketch(self._row)
            return
        for schema in self._trace.schemas:
            if schema.name not in (REJECTS.name, METADATA.name):
                yield from self._stage(schema, width)

    def _facts(self) -> list[tuple[str, str]]:
        """The title and the metadata."""
        metadata = self._trace.tables.get(METADATA.name)
        facts = [(row["key"], row["value"]) for row in (metadata.to_pylist() if metadata else [])]
        return [("title", self._row["title"]), *facts] if self._row.get("title") else facts

    def _stage(self, schema: Table, width: int) -> Iterator[Line]:
        table, sketch = self._trace.tables[schema.name], list(self.drawing.sketches.get(schema.name, []))
        yield []
        if schema.name == "answers":
            fields = {
                name: value for name, value in self._row.items() if name in ("status", "reason") or name not in COMMON
            }
            indent = max(map(len, fields))
            yield [(schema.name, Ink.SOLID)]
            rows = [printable(f"{name:<{indent}}  {value}") for name, value in fields.items() if value is not None]
        else:
            yield [(f"{schema.name}: {counted(len(table), 'row')}", Ink.SOLID), (f"  {schema.description}", Ink.FAINT)]
            fitting = max(FEWEST_ROWS, len(sketch) - 3)
            shown = table.drop_columns("puzzle") if schema.per_puzzle and table.num_columns > 1 else table
            shown = shown.slice(0, fitting) if len(table) > fitting + 1 else shown
            rows = table_lines(shown) if len(table) else []
            rows += [f"... {len(table) - len(shown):,} more"] * (len(shown) < len(table))
        yield from _side_by_side(sketch, rows, width)


def _around_fault(reject: Mapping[str, Any]) -> tuple[str, str, str]:
    """The printable text before the faulty character, that character, and the text after it."""
    excerpt, at = reject["excerpt"], reject["marker"] - 1
    before, after = excerpt[:at], excerpt[at + 1 :]
    before = "..." * (len(before) > EXCERPT_CHARACTERS) + before[-EXCERPT_CHARACTERS:]
    after = after[:EXCERPT_CHARACTERS] + "..." * (len(after) > EXCERPT_CHARACTERS)
    before, fault, after = (printable(text).replace("\t", " ") for text in (before, excerpt[at : at + 1], after))
    return before, fault or " ", after


def fault_sketch(reject: Mapping[str, Any]) -> list[Line]:
    """The source line, with a mark under the fault."""
    if reject["excerpt"] is None:
        return []
    before, fault, after = _around_fault(reject)
    number = f"{reject['line']} | "
    marker = " " * cell_len(before) + "^" * max(1, cell_len(fault))
    return [
        [(number, Ink.FAINT), (before, Ink.PLAIN), (fault, Ink.BAD), (after, Ink.PLAIN)],
        [("| ".rjust(len(number)), Ink.FAINT), (marker, Ink.BAD)],
    ]


def _fault_drawing(reject: Mapping[str, Any]) -> Drawing:
    if reject["excerpt"] is None:
        return Drawing({}, [], [])
    before, fault, after = _around_fault(reject)
    pitch, height, text, pen = 11, 28, before + fault + after, Pen(Ink.BAD_WASH, Ink.BAD)
    shapes: list[Shape] = [Box(pen, pitch * len(before), 0, pitch * len(fault), height)]
    shapes += [Label(Font(15), pitch * (at + 0.5), height / 2, character) for at, character in enumerate(text)]
    return Drawing({}, [Panel("", pitch * len(text), height, shapes)], [(pen, "the fault")])


def _side_by_side(sketch: list[Line], rows: list[str], width: int) -> Iterator[Line]:
    """The sketch with the rows to its right, or under it where they would not fit."""
    lengths = [sum(cell_len(text) for text, _ in line) for line in sketch]
    indent = max(lengths, default=0) + GUTTER
    if not sketch or indent + max(map(cell_len, rows), default=0) > width:
        yield from [*sketch, *([[]] if sketch and rows else []), *([(row, Ink.PLAIN)] for row in rows)]
        return
    for line, length, row in zip_longest(sketch, lengths, rows):
        yield [*(line or []), (" " * (indent - (length or 0)) + row if row else "", Ink.PLAIN)]
