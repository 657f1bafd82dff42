"""The grammar of a jigsaw's text, which always ends in a line end.

These functions are compiled into the kernels, and also run as they are on `bytes`, to recognise a file or to
describe a fault.
"""

from typing import Any, TypeAlias

from pipeline.jigsaw.options import MAX_ID_DIGITS

Text: TypeAlias = Any
"""`bytes`, or an array of bytes."""

NEWLINE, TAB, SPACE, HASH, DOT, COLON, DASH, BACKTICK, ZERO, SMALL_A, SMALL_Z = b"\n\t #.:-`0az"
TILE, LOWER_CASE = int.from_bytes(b"tile", "little"), 0x20


def past_blanks(text: Text, at: int) -> int:
    while text[at] == SPACE or text[at] == TAB:
        at += 1
    return at


def past_blank_lines(text: Text, at: int, end: int) -> int:
    while at < end and text[at] <= SPACE and (text[at] == NEWLINE or text[at] == SPACE or text[at] == TAB):
        at += 1
    return at


def past_pixels(text: Text, at: int) -> int:
    while text[at] == HASH or text[at] == DOT:
        at += 1
    return at


def next_line(text: Text, at: int) -> int:
    while text[at] != NEWLINE:
        at += 1
    return at + 1


def line_start(text: Text, at: int, start: int) -> int:
    while at > start and text[at - 1] != NEWLINE:
        at -= 1
    return at


def past_keyword(text: Text, at: int) -> int:
    """The offset after the letters at `at` that match the start of "tile", in any letter case."""
    for letter in range(4):
        if text[at + letter] | LOWER_CASE != TILE >> 8 * letter & 0xFF:
            return at + letter
    return at + 4


def header(text: Text, at: int) -> tuple[int, int]:
    """Parse a line such as "Tile 12:". Returns the id and the offset of the next line, or (-1, `at`) if it is none."""
    if past_keyword(text, at) != at + 4:
        return -1, at
    after = past_blanks(text, at + 4)
    after = digits = past_blanks(text, after + 1) if text[after] == HASH else after
    number = 0
    while ZERO <= text[after] <= ZERO + 9 and after - digits < MAX_ID_DIGITS:
        number = 10 * number + (int(text[after]) - ZERO)
        after += 1
    if after == digits:
        return -1, at
    while text[after] == COLON or text[after] == SPACE or text[after] == TAB:
        after += 1
    return (number, after + 1) if text[after] == NEWLINE else (-1, at)


def is_header_like(text: Text, at: int) -> bool:
    """Whether a line is a header, even one that is cut short or has a bad id."""
    after = past_keyword(text, at)
    if after < at + 4:
        return after > at and text[after] == NEWLINE
    while text[after] != NEWLINE and text[after] < 128 and not SMALL_A <= text[after] | LOWER_CASE <= SMALL_Z:
        after += 1
    return bool(text[after] == NEWLINE)


def is_row_like(text: Text, at: int) -> bool:
    """Whether a line is a row of pixels, even a garbled one. A line of only `#` is not, as it may be a comment."""
    pixels = dots = others = 0
    while text[at] > SPACE:
        is_pixel = text[at] == HASH or text[at] == DOT
        pixels, dots, others = pixels + int(is_pixel), dots + int(text[at] == DOT), others + int(not is_pixel)
        at += 1
    return dots > 0 and pixels > 2 * others and text[past_blanks(text, at)] == NEWLINE


def body(text: Text, start: int, end: int) -> tuple[int, int]:
    """The start of the first tile and the end of the last, in whole lines. (`end`, `end`) if there is no tile."""
    above = first = start
    while first < end:
        at = past_blanks(text, first)
        if header(text, at)[0] >= 0:
            break
        if is_row_like(text, at):
            first = above  # a bad header, if it is not blank
            break
        first, above = next_line(text, at), next_line(text, at) if text[at] == NEWLINE else first
    last = end
    while last > first:
        line = line_start(text, last - 1, first)
        at = past_blanks(text, line)
        is_hashes = text[at] == HASH and text[past_blanks(text, past_pixels(text, at))] == NEWLINE
        if is_hashes or is_row_like(text, at) or is_header_like(text, at):
            break
        last = line
    return first, past_last_tile(text, first, last, end)


def past_last_tile(text: Text, first: int, last: int, end: int) -> int:
    """The offset after the last tile. If it lacks rows at `last`, the lines directly below count as those rows."""
    rows, size, top = 0, end, last
    while last < end and text[past_blanks(text, last)] not in (NEWLINE, DASH, BACKTICK):
        while top > first:
            top = line_start(text, top - 1, first)
            at = past_blanks(text, top)
            if is_header_like(text, at):
                top = first
            elif text[at] != NEWLINE:
                rows, size = rows + 1, past_pixels(text, at) - at
        if rows >= size:
            break
        last, rows = next_line(text, last), rows + 1
    return last


FUNCTIONS = (
    *(past_blanks, past_blank_lines, past_pixels, next_line, line_start, past_keyword),
    *(header, is_header_like, is_row_like, body, past_last_tile),
)


def recognise(head: bytes) -> bool:
    """Whether a header and a row of pixels follow each other."""
    lower, at = head.lower() + b"\n", -1
    while (at := lower.find(b"tile", at + 1)) >= 0:
        number, rows = header(lower, at)
        row = past_blank_lines(lower, rows, len(head))
        if number >= 0 and lower[row] in (HASH, DOT) and past_blanks(lower, line_start(lower, at, 0)) == at:
            return True
    return False
