"""A PDF with embedded fonts, on which text and panels are drawn."""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import IO, Any

from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFName, PDFStream
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from pipeline.core.escaping import printable
from pipeline.drawing.book import Size
from pipeline.drawing.shapes import Box, Disc, Font, Ink, Label, Panel, Pen, Shape, Sprite, Stroke, TileMap

REGULAR, BOLD = "FiraSans-Regular", "FiraSans-SemiBold"
NO_GLYPH = "?"
GREYS = {Ink.PAPER: 1, Ink.SHADE: 0.92, Ink.SOLID: 0.8, Ink.MUTED: 0.72, Ink.FAINT: 0.25} | dict.fromkeys(
    [Ink.GOOD_WASH, Ink.BAD_WASH, Ink.DOUBT_WASH], 0.85
)
"""Every other ink is black. Grey areas save toner, and a pencil shows on them."""

width_of = lru_cache(4096)(stringWidth)


@cache
def _characters() -> set[str]:
    """Register the fonts, and tell what both can print."""
    folder = files("fontpkg_fira_sans") / "files"
    fonts = [TTFont(name, str(folder / f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in fonts:
        registerFont(font)
    return set.intersection(*({chr(code) for code in font.face.charToGlyph} for font in fonts))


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
    """The same calls give the same bytes."""

    def __init__(self, stream: IO[bytes], size: Size) -> None:
        _characters()
        first_font: Any = REGULAR  # the default, Helvetica, would be listed in the file and not be embedded
        super().__init__(stream, size, invariant=True, initialFontName=first_font, trimBox=(0, 0, *size))
        # A grid is a few sprites many times over, so the operators of each are worked out once.
        self._sprite = lru_cache(4096)(self._sprite_operators)
        self._text = lru_cache(4096)(self._text_operators)

    def showPage(self) -> None:
        """Compress the page now. reportlab would hold the text of every page until the end, and then be slow."""
        super().showPage()
        page = self._doc.Pages.pages[-1]  # type: ignore[attr-defined]
        packed = zlib.compress(page.stream.encode(), 5)
        page.Contents, page.stream = PDFStream(PDFDictionary({"Filter": PDFName("FlateDecode")}), packed), None

    def text(self, x: float, y: float, text: str, font: str, size: float, anchor: float = 0) -> None:
        """With `anchor` 0 the text starts at `x`, and with 1 it ends there."""
        if text:
            self.addLiteral(self._text(x, y, text, font, size, anchor))

    def panel(self, panel: Panel, left: float, top: float, scale: float) -> None:
        parts = [f"q {scale:.5f} 0 0 {scale:.5f} {left:.2f} {top:.2f} cm"]
        for layer in panel.layers:
            parts.append(self._map_operators(layer) if isinstance(layer, TileMap) else self._operators([layer]))
        self.addLiteral("\n".join([*parts, "Q"]))

    def _map_operators(self, tiles: TileMap) -> str:
        moves = _moves(len(tiles.sprites), tiles.cols, tiles.pitch)
        return "".join(
            [move + self._sprite(sprite) for move, sprite in zip(moves, tiles.sprites, strict=True) if sprite]
        )

    def _sprite_operators(self, sprite: Sprite) -> str:
        return self._operators(sprite.shapes) + " Q\n"

    def _operators(self, shapes: Iterable[Shape]) -> str:
        """The shapes hang down from the origin."""
        parts = []
        for style, alike in groupby(shapes, lambda shape: shape.style):
            paths = " ".join(map(self._path, alike))
            if isinstance(style, Font):
                parts.append(f"{GREYS.get(style.ink, 0)} g {paths}")
            else:
                parts.append(_painted(style, paths))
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
