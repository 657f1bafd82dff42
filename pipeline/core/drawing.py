"""Drawing primitives: lines for a terminal, and shapes for SVG and PDF.

Shapes are measured in pixels, from the top left. A drawing names inks, and whatever shows it picks the colours.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple, TypeAlias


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
    """The line that has each character in its ink."""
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


@dataclass(frozen=True)
class Panel:
    caption: str
    width: float
    height: float
    shapes: list[Shape]
    """From back to front."""


@dataclass(frozen=True)
class Drawing:
    sketches: dict[str, list[Line]]
    """For a terminal: what stands beside a table, by the table's name. It must read without colour."""
    panels: list[Panel]
    legend: list[tuple[Pen, str]]
    """What the marks in the panels mean."""
