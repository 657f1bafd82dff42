"""A PDF with embedded fonts, on which text and panels are drawn."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from io import BytesIO
from itertools import groupby
from typing import IO, Any

import pymupdf_fonts
from reportlab import rl_config
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from pipeline.core.escaping import printable
from pipeline.drawing.book import Size
from pipeline.drawing.shapes import Box, Disc, Font, Ink, Label, Panel, Pen, Shape, Sprite, Stroke, TileMap
from pipeline.views.book.design import THINNEST_LINE

REGULAR, BOLD = "figo", "figbo"
"""FiraGO, by its names in pymupdf-fonts."""
COMPLEX_SCRIPTS = "ARABIC", "HEBREW", "DEVANAGARI", "THAI"
"""The font has these, but they would print wrongly: we neither shape text nor set it from right to left."""
NO_GLYPH = "?"
GREYS = {Ink.PAPER: 1, Ink.SHADE: 0.9, Ink.SOLID: 0.8, Ink.MUTED: 0.72, Ink.FAINT: 0.25} | dict.fromkeys(
    [Ink.GOOD_WASH, Ink.BAD_WASH, Ink.DOUBT_WASH], 0.85
)
"""Every other ink is black. Grey areas save toner, and a pencil shows on them."""

width_of = lru_cache(4096)(stringWidth)


@cache
def _characters() -> set[str]:
    """Register the two fonts, and return the characters that both can print."""
    fonts = [TTFont(name, BytesIO(pymupdf_fonts.myfont(name))) for name in (REGULAR, BOLD)]
    for font in fonts:
        registerFont(font)
    common = set.intersection(*({chr(code) for code in font.face.charToGlyph} for font in fonts))
    return {character for character in common if not unicodedata.name(character, "").startswith(COMPLEX_SCRIPTS)}


def typeset(text: str) -> tuple[str, list[str]]:
    """`text` on one line as the font can print it, and the characters that the font lacks."""
    known, text = _characters(), printable(" ".join(unicodedata.normalize("NFC", text).split()))
    lacking = [character for character in dict.fromkeys(text) if character not in known]
    return text.translate(dict.fromkeys(map(ord, lacking), NO_GLYPH)), lacking


def shortened(text: str, font: str, size: float, width: float) -> str:
    """`text`, cut short with an ellipsis if it is wider than `width`."""
    if width_of(text, font, size) <= width:
        return text
    left = width - width_of("…", font, size)
    for end, character in enumerate(text):
        if (left := left - width_of(character, font, size)) < 0:
            return text[:end].rstrip() + "…" * bool(end)
    return text


class Pdf(Canvas):
    """A canvas whose output is reproducible: it holds no date and no random id."""

    def __init__(self, stream: IO[bytes], size: Size) -> None:
        _characters()
        first_font: Any = REGULAR  # the default, Helvetica, would be listed in the file and not be embedded
        super().__init__(stream, size, invariant=True, initialFontName=first_font, trimBox=(0, 0, *size))
        # A grid is a few sprites many times over, so the PDF operators of each are cached.
        self._sprite = lru_cache(4096)(self._sprite_operators)
        self._text = lru_cache(4096)(self._text_operators)

    def save(self) -> None:
        # By default, reportlab encodes the compressed pages as ASCII85, which is slow and makes them larger.
        default, rl_config.useA85 = rl_config.useA85, 0
        try:
            super().save()
        finally:
            rl_config.useA85 = default

    def text(self, x: float, y: float, text: str, font: str, size: float, anchor: float = 0) -> None:
        """With `anchor` 0 the text starts at `x`, and with 1 it ends there."""
        if text:
            self.addLiteral(self._text(x, y, text, font, size, anchor))

    def panel(self, panel: Panel, left: float, top: float, scale: float, sideways: bool = False) -> None:
        """Draw `panel`. A line that would be thinner than `THINNEST_LINE` at this scale is widened."""
        if sideways:
            parts = [f"q 0 {scale:.5f} {-scale:.5f} 0 {left:.2f} {top - panel.width * scale:.2f} cm"]
        else:
            parts = [f"q {scale:.5f} 0 0 {scale:.5f} {left:.2f} {top:.2f} cm"]
        thinnest = math.ceil(1000 * THINNEST_LINE / round(scale, 5)) / 1000
        for layer in panel.layers:
            if isinstance(layer, TileMap):
                parts.append(self._map_operators(layer, thinnest))
            else:
                parts.append(self._operators([layer], thinnest))
        self.addLiteral("\n".join([*parts, "Q"]))

    def _map_operators(self, tiles: TileMap, thinnest: float) -> str:
        moves = _moves(len(tiles.sprites), tiles.cols, tiles.pitch)
        return "".join(
            [move + self._sprite(sprite, thinnest) for move, sprite in zip(moves, tiles.sprites, strict=True) if sprite]
        )

    def _sprite_operators(self, sprite: Sprite, thinnest: float) -> str:
        return self._operators(sprite.shapes, thinnest) + " Q\n"

    def _operators(self, shapes: Iterable[Shape], thinnest: float) -> str:
        """The y of a shape is negated, since it counts downward and PDF counts upward."""
        parts = []
        for style, alike in groupby(shapes, lambda shape: shape.style):
            paths = " ".join(map(self._path, alike))
            if isinstance(style, Font):
                parts.append(f"{GREYS.get(style.ink, 0)} g {paths}")
            else:
                parts.append(_painted(style._replace(weight=max(style.weight, thinnest)), paths))
        return " ".join(parts)

    def _path(self, shape: Shape) -> str:
        match shape:
            case Box(_, x, y, width, height):
                return f"{x:g} {-y:g} {width:g} {-height:g} re"
            case Stroke(_, x, y, to_x, to_y):
                return f"{x:g} {-y:g} m {to_x:g} {-to_y:g} l"
            case Disc(_, x, y, radius):
                circle = self.beginPath()
                circle.circle(x, -y, radius)
                return circle.getCode().removeprefix("n ")
            case Label(font, x, _, text):
                return self._text(x, -shape.baseline, text, BOLD if font.bold else REGULAR, font.size, 0.5)

    def _text_operators(self, x: float, y: float, text: str, font: str, size: float, anchor: float) -> str:
        writer = self.beginText(round(x - anchor * width_of(text, font, size), 2), round(y, 2))
        writer.setFont(font, size)
        writer.textOut(text)
        return writer.getCode()


def _painted(pen: Pen, paths: str) -> str:
    fill = f"{GREYS.get(pen.fill, 0)} g " if pen.fill else ""
    stroke = f"{GREYS.get(pen.stroke, 0)} G {pen.weight:g} w " if pen.stroke else ""
    return f"{fill}{stroke}{paths} {'B' if fill and stroke else 'f' if fill else 'S'}"


@lru_cache(64)
def _moves(count: int, cols: int, pitch: float) -> Sequence[str]:
    """For each cell of a tile map, the operators that go to its top left."""
    return [f"q 1 0 0 1 {pitch * (index % cols):g} {-pitch * (index // cols):g} cm " for index in range(count)]
