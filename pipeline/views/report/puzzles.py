"""The stages of puzzles, packed for the report's script: each puzzle's drawings and its first rows in every table.

The script draws nothing itself. It gets SVG markup, and for a tile map the number of each cell's sprite.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.escaping import printable
from pipeline.core.schema import Table
from pipeline.drawing.page import packed
from pipeline.drawing.shapes import Drawing, Ink, Line, Panel, Sprite, TileMap
from pipeline.drawing.svg import shapes_svg, swatch_svg
from pipeline.views.terminal.columns import escaped

CHUNK_PUZZLES, CHUNK_CELLS = 40, 300_000
"""A chunk is a group of puzzles that are compressed together. It ends at either limit."""
LONGEST_CELL = 200
EXACT = 2**53
"""JavaScript rounds larger integers."""
INK_NAMES = {ink: ink.name.lower() for ink in Ink}


class Chunk(NamedTuple):
    puzzles: list[str]
    text: str


class Sprites(dict[Sprite | None, int]):
    """Numbers each sprite at its first use."""

    def __init__(self) -> None:
        super().__init__({None: 0})

    def __missing__(self, sprite: Sprite) -> int:
        return self.setdefault(sprite, len(self))

    def markup(self) -> list[str]:
        return list(map(_markup, self))


@lru_cache(4096)
def _markup(sprite: Sprite | None) -> str:
    return shapes_svg(sprite.shapes) if sprite else ""


def plain(column: pa.ChunkedArray, longest: int | None = None) -> list[Any]:
    """The values in a form that JSON can hold and a page can show. Text is cut after `longest` characters."""
    if pa.types.is_floating(column.type):
        return [x if x is None or math.isfinite(x) else json.dumps(x) for x in column.to_pylist()]
    if pa.types.is_boolean(column.type) or (pa.types.is_integer(column.type) and _exact(column)):
        return column.to_pylist() if column.null_count else column.to_numpy().tolist()
    if pa.types.is_string(column.type):
        texts = escaped(column.combine_chunks()).to_pylist()
    else:
        texts = [None if value is None else printable(str(value)) for value in column.to_pylist()]
    return [f"{text[:longest]}..." if text and longest and len(text) > longest else text for text in texts]


def _exact(column: pa.ChunkedArray) -> bool:
    return column.type.bit_width < 64 or all(abs(end or 0) < EXACT for end in pc.min_max(column).as_py().values())


def columns_of(table: pa.Table, longest: int | None = LONGEST_CELL) -> dict[str, list[Any]]:
    return {printable(name): plain(table[name], longest) for name in table.column_names}


def chunks(
    tables: Mapping[Table, pa.Table], drawn: Iterable[tuple[str, Drawing]], most_rows: int, sprites: Sprites
) -> Iterator[Chunk]:
    """`tables` hold the rows of the `drawn` puzzles."""
    ids = {schema.name: table["puzzle"].to_pandas() for schema, table in tables.items() if schema.per_puzzle}
    groups = {name: column.groupby(column, sort=False).indices for name, column in ids.items()}

    def stage(schema: Table, puzzles: Iterable[str]) -> dict[str, Any]:
        """`columns` has each puzzle's first rows, and `counts` how many it has in all. A shared table has one count."""
        table, own = tables[schema], [np.arange(len(tables[schema]))]
        if schema.per_puzzle:
            table = table.drop_columns("puzzle")
            own = [groups[schema.name].get(puzzle, np.empty(0, np.intp)) for puzzle in puzzles]
        first = table.take(np.concatenate([each[:most_rows] for each in own]))
        described = {"name": schema.name, "description": printable(schema.description), "shared": not schema.per_puzzle}
        return described | {"counts": list(map(len, own)), "columns": columns_of(first)}

    def chunk(puzzles: dict[str, Any]) -> Chunk:
        rows = [stage(schema, puzzles) for schema in tables]
        return Chunk(list(puzzles), packed({"drawings": list(puzzles.values()), "tables": rows, "mostRows": most_rows}))

    puzzles: dict[str, Any] = {}
    cells = 0
    for puzzle, drawing in drawn:
        puzzles[puzzle] = _encoded(drawing, sprites)
        layers = (layer for panel in chain(drawing.panels, *drawing.stages.values()) for layer in panel.layers)
        cells += sum(len(layer.sprites) if isinstance(layer, TileMap) else 1 for layer in layers)
        if len(puzzles) == CHUNK_PUZZLES or cells > CHUNK_CELLS:
            yield chunk(puzzles)
            puzzles, cells = {}, 0
    if puzzles:
        yield chunk(puzzles)


def _encoded(drawing: Drawing, sprites: Sprites) -> dict[str, Any]:
    def layers(panel: Panel) -> Iterator[str | list[Any]]:
        for is_tile_map, group in groupby(panel.layers, lambda layer: isinstance(layer, TileMap)):
            alike: list[Any] = list(group)
            if is_tile_map:
                yield from ([each.cols, each.pitch, list(map(sprites.__getitem__, each.sprites))] for each in alike)
            else:
                yield shapes_svg(alike)

    def panels(some: Iterable[Panel]) -> list[Any]:
        return [[panel.caption, panel.width, panel.height, list(layers(panel))] for panel in some]

    return {
        "panels": panels(drawing.panels),
        "legend": [(swatch_svg(pen), meaning) for pen, meaning in drawing.legend],
        "stages": {name: panels(each) for name, each in drawing.stages.items()},
        "sketches": {name: _spans(lines) for name, lines in drawing.sketches.items() if name not in drawing.stages},
    }


def _spans(lines: Iterable[Line]) -> list[list[tuple[str, str]]]:
    return [[(text, INK_NAMES[ink]) for text, ink in line] for line in lines]
