"""Drawing primitives: lines for a terminal, and shapes for SVG and PDF.

Shapes are measured in pixels, from the top left. An `Ink` names a role, such as GOOD. The terminal, SVG and PDF
each choose its colour.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import pandas as pd


class Ink(Enum):
    PLAIN = auto()
    FAINT = auto()
    MUTED = auto()
    PAPER = auto()
    SHADE = auto()
    SOLID = auto()
    """A filled area, such as a black cell."""
    ON_SOLID = auto()
    GOOD = auto()
    GOOD_WASH = auto()
    BAD = auto()
    BAD_WASH = auto()
    DOUBT = auto()
    DOUBT_WASH = auto()


Span: TypeAlias = tuple[str, Ink]
Line: TypeAlias = list[Span]


def line_of(characters: Iterable[str], inks: Iterable[Ink]) -> Line:
    """Build a line from characters and the ink of each."""
    stretches = groupby(zip(characters, inks, strict=True), lambda pair: pair[1])
    return [("".join(character for character, _ in stretch), ink) for ink, stretch in stretches]


class Pen(NamedTuple):
    fill: Ink | None = None
    stroke: Ink | None = None
    weight: float = 1


class Font(NamedTuple):
    size: float
    ink: Ink = Ink.PLAIN
    bold: bool = False


class Box(NamedTuple):
    style: Pen
    x: float
    y: float
    width: float
    height: float


class Disc(NamedTuple):
    style: Pen
    x: float
    y: float
    radius: float


class Stroke(NamedTuple):
    style: Pen
    x: float
    y: float
    to_x: float
    to_y: float


class Label(NamedTuple):
    """Text centred on a point."""

    style: Font
    x: float
    y: float
    text: str

    @property
    def baseline(self) -> float:
        return self.y + 0.35 * self.style.size


Shape: TypeAlias = Box | Disc | Stroke | Label


@dataclass(frozen=True, eq=False)
class Sprite:
    """A group of shapes that is drawn many times. Reuse the object, since the report stores each one once."""

    shapes: Sequence[Shape]

    @cached_property
    def smallest_font(self) -> float:
        return min((shape.style.size for shape in self.shapes if isinstance(shape, Label)), default=math.inf)


class TileMap(NamedTuple):
    """Sprites on a square grid, in reading order, each drawn from the top left of its cell."""

    sprites: Sequence[Sprite | None]
    cols: int = 1
    pitch: float = 0

    @property
    def shapes(self) -> list[Shape]:
        """The shapes of all sprites at their positions, grouped by style."""
        by_style: dict[Pen | Font, list[Shape]] = {}
        for index, sprite in enumerate(self.sprites):
            r, c = divmod(index, self.cols)
            for shape in sprite.shapes if sprite else ():
                by_style.setdefault(shape.style, []).append(moved(shape, self.pitch * c, self.pitch * r))
        return list(chain.from_iterable(by_style.values()))


def moved(shape: Shape, right: float, down: float) -> Shape:
    if isinstance(shape, Stroke):
        return Stroke(shape.style, shape.x + right, shape.y + down, shape.to_x + right, shape.to_y + down)
    return shape._replace(x=shape.x + right, y=shape.y + down)


@dataclass(frozen=True)
class Panel:
    caption: str
    width: float
    height: float
    layers: Sequence[Shape | TileMap]
    """From back to front."""

    @property
    def shapes(self) -> list[Shape]:
        return [shape for layer in self.layers for shape in (layer.shapes if isinstance(layer, TileMap) else [layer])]

    @cached_property
    def smallest_font(self) -> float:
        """The size of the smallest label, or infinity if there is no label."""
        sprites = {Sprite([layer for layer in self.layers if isinstance(layer, Label)])}
        for layer in self.layers:
            if isinstance(layer, TileMap):
                sprites.update(filter(None, layer.sprites))
        return min(sprite.smallest_font for sprite in sprites)


@dataclass(frozen=True)
class Drawing:
    sketches: Mapping[str, Iterable[Line]]
    """The text that a terminal shows beside each table, by table name. It must be readable without colour.

    Each value is iterated at most once, so it may be a generator.
    """
    panels: list[Panel]
    """The puzzle with its answer."""
    legend: list[tuple[Pen, str]]
    """What the marks in the panels mean."""
    stages: Mapping[str, list[Panel]] = field(default_factory=dict)
    """The panels that the report shows beside a table, in place of its sketch."""


def rows_by_puzzle(table: pd.DataFrame, *columns: str) -> Callable[[str], list[tuple[Any, ...]]]:
    """Return a function that gives a puzzle's rows as tuples of `columns`. It is much faster than `.loc`."""
    groups, arrays = table.groupby("puzzle", sort=False).indices, [table[name].to_numpy() for name in columns]
    return lambda puzzle: list(zip(*(array[groups.get(puzzle, [])].tolist() for array in arrays), strict=True))
