"""A drawing as SVG. It has a white background, so it is readable on light and dark pages."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import groupby

from pipeline.core.escaping import printable
from pipeline.drawing.shapes import Box, Disc, Drawing, Font, Ink, Label, Panel, Pen, Shape, Stroke

COLOURS = {
    Ink.PLAIN: "#1c2430",
    Ink.FAINT: "#66707f",
    Ink.MUTED: "#c9d6e6",
    Ink.PAPER: "#ffffff",
    Ink.SHADE: "#eef1f5",
    Ink.SOLID: "#2c3a4e",
    Ink.ON_SOLID: "#f2f5f9",
    Ink.GOOD: "#12803f",
    Ink.GOOD_WASH: "#dff5e6",
    Ink.BAD: "#c4322b",
    Ink.BAD_WASH: "#fde7e4",
    Ink.DOUBT: "#9a5b00",
    Ink.DOUBT_WASH: "#ffe9b8",
}
FONTS = "Helvetica, Arial, sans-serif"
MARGIN, GAP, LINE_HEIGHT, BORDER = 20, 28, 20, 2
NARROWEST = 360
CHARACTER_WIDTH = 0.58
"""A generous average, as a share of the font's size."""
TITLE, TEXT = Font(16, bold=True), Font(13, Ink.FAINT)
TEXT_LINES = 6


def panels_svg(panels: Sequence[Panel], description: str) -> str:
    """The panels alone, one under another, each under its caption."""
    parts, y = [], float(BORDER)
    for panel in panels:
        top = y + 1.3 * LINE_HEIGHT * bool(panel.caption)
        parts += [_words(panel.caption, BORDER, y, TITLE), _placed(panel, BORDER, top)]
        y = top + panel.height + GAP
    width = max(max(panel.width, len(panel.caption) * TITLE.size * CHARACTER_WIDTH) for panel in panels) + 2 * BORDER
    paper = shapes_svg([Box(Pen(Ink.PAPER), 0, 0, width, y - GAP + BORDER)])
    return _document(width, y - GAP + BORDER, description, paper + "".join(parts)) + "\n"


@cache
def swatch_svg(pen: Pen) -> str:
    return _document(14, 14, "", shapes_svg([Box(pen, 1, 1, 12, 12)]))


def sheet_svg(title: str, subtitle: str, drawing: Drawing) -> str:
    """The panels side by side, under the title and subtitle, and above the legend."""
    width = max(NARROWEST, sum(panel.width + GAP for panel in drawing.panels) - GAP)
    parts, y = [], float(MARGIN)
    for text, font in (title, TITLE), (subtitle, TEXT):
        for line in textwrap.wrap(printable(text), int(width / font.size / CHARACTER_WIDTH), max_lines=TEXT_LINES):
            parts.append(_words(line, MARGIN, y, font))
            y += LINE_HEIGHT
    x, y = float(MARGIN), y + LINE_HEIGHT / 2
    top = y + LINE_HEIGHT * any(panel.caption for panel in drawing.panels)
    for panel in drawing.panels:
        parts += [_words(panel.caption, x, y, TEXT._replace(ink=Ink.PLAIN, bold=True)), _placed(panel, x, top)]
        x += panel.width + GAP
    x, y = MARGIN, top + max((panel.height for panel in drawing.panels), default=0)
    y += LINE_HEIGHT * 0.7 * bool(drawing.legend)
    for pen, meaning in drawing.legend:
        taken = GAP + len(meaning) * TEXT.size * CHARACTER_WIDTH
        if x > MARGIN and x + taken > MARGIN + width:
            x, y = MARGIN, y + LINE_HEIGHT
        parts += [shapes_svg([Box(pen, x, y + 2, 12, 12)]), _words(meaning, x + 18, y, TEXT)]
        x += taken
    width, height = width + 2 * MARGIN, y + LINE_HEIGHT * 0.7 * bool(drawing.legend) + MARGIN
    paper = (
        f'<rect x=".5" y=".5" width="{_n(width - 1)}" height="{_n(height - 1)}" rx="10" fill="#fff" stroke="#d5dae1"/>'
    )
    return _document(width, height, f"{title}: {subtitle}", "\n".join([paper, *filter(None, parts)])) + "\n"


def _document(width: float, height: float, description: str, content: str) -> str:
    size = f'width="{_n(width)}" height="{_n(height)}" viewBox="0 0 {_n(width)} {_n(height)}"'
    role = f'role="img" aria-label="{_text(description)}"' if description else 'aria-hidden="true"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONTS}" {role}>{content}</svg>'


def _placed(panel: Panel, x: float, y: float) -> str:
    return f'<g transform="translate({_n(x)} {_n(y)})">{shapes_svg(panel.shapes)}</g>'


def _words(text: str, x: float, top: float, font: Font) -> str:
    return f'<text x="{_n(x)}" y="{_n(top + font.size)}" {_style(font)}>{_text(text)}</text>' if text else ""


def shapes_svg(shapes: Iterable[Shape]) -> str:
    """The markup of shapes, for the inside of an `svg` element."""
    # Neighbours of one style share an element, which keeps the markup small.
    return "".join(_alike(style, alike) for style, alike in groupby(shapes, lambda shape: shape.style))


def _alike(style: Pen | Font, shapes: Iterator[Shape]) -> str:
    content = "".join(map(_markup, shapes))
    if isinstance(style, Font):
        return f'<g text-anchor="middle" {_style(style)}>{content}</g>'
    return f'<path {_style(style)} d="{content}"/>'


def _markup(shape: Shape) -> str:
    """The `text` element for a label, or the path commands for any other shape."""
    match shape:
        case Label(_, x, _, text):
            return f'<text x="{_n(x)}" y="{_n(shape.baseline)}">{_text(text)}</text>'
        case Box(_, x, y, width, height):
            return f"M{_n(x)} {_n(y)}h{_n(width)}v{_n(height)}h{_n(-width)}z"
        case Stroke(_, x, y, to_x, to_y):
            return f"M{_n(x)} {_n(y)}L{_n(to_x)} {_n(to_y)}"
        case Disc(_, x, y, radius):
            half = f"a{_n(radius)} {_n(radius)} 0 1 0 "
            return f"M{_n(x - radius)} {_n(y)}{half}{_n(2 * radius)} 0{half}{_n(-2 * radius)} 0z"


def _style(style: Pen | Font) -> str:
    if isinstance(style, Font):
        weight = ' font-weight="bold"' if style.bold else ""
        return f'font-size="{_n(style.size)}" fill="{COLOURS[style.ink]}"{weight}'
    stroke = f' stroke="{COLOURS[style.stroke]}" stroke-width="{_n(style.weight)}"' if style.stroke else ""
    return f'fill="{COLOURS[style.fill] if style.fill else "none"}"{stroke}'


@lru_cache(4096)
def _n(number: float) -> str:
    return f"{round(number, 2):.8g}"


def _text(text: str) -> str:
    # XML has no way to write these two code points.
    return escape(printable(text)).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
