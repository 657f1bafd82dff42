"""Splitting a row into fields, and parsing a field as a cell. These helpers are compiled into `spelling.read_grids`."""

import numpy as np
from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats.grid import MAX_CLUE

SPACE, TAB, COMMA, SEMICOLON, BAR, BACKSLASH, DOT, DASH, UNDERSCORE, ZERO, ONE, STAR, QUERY = b" \t,;|\\.-_01*?"
DOWN_LETTER, ACROSS_LETTER = b"cf"  # column and row, as in C7F36
LOWER_CASE = 0x20
IS_PAD, IS_TAB, IS_COMMA, IS_SEMICOLON, IS_BAR, IS_DIGIT, IS_BLACK, IS_FILLER, IS_MARK = (1 << n for n in range(9))
IS_GAP = IS_PAD | IS_COMMA | IS_SEMICOLON | IS_BAR
MARKS = b"-,:/\\"  # what may stand between the sums of a clue; later ones take precedence
CLASSES, RANKS = np.zeros(256, np.int64), np.zeros(256, np.int8)
RANKS[list(MARKS)] = range(1, len(MARKS) + 1)
for _class, _members in {
    IS_PAD: b' \t\n"\x0b\x0c\x1a\xc2\xa0',
    IS_TAB: b"\t",
    IS_COMMA: b",",
    IS_SEMICOLON: b";",
    IS_BAR: b"|",
    IS_DIGIT: b"0123456789",
    IS_BLACK: b"#xX",
    IS_FILLER: b"#xX-_*.",
    IS_MARK: b"-:/\\CFcf",
}.items():
    CLASSES[list(_members)] |= _class


@helper
def separator_of(data: Bytes, begin: int, end: int, has_marks: bool) -> int:
    """Detect a grid's separator from its top row. It is the character that occurs in every gap between the cells."""
    everywhere, gap, gaps, later = -1, 0, -1, 0
    for at in range(begin, end):
        found = CLASSES[data[uintp(at)]]
        if found & IS_BAR:
            return BAR
        if found & IS_GAP:
            # Two tabs in a row are alignment, so the tab is not the separator. IS_BAR records that.
            if gaps >= 0 and gap & found & IS_TAB:
                found |= IS_BAR
            gap |= found
            continue
        if gaps < 0:
            gaps = 0
        elif gap:
            everywhere &= gap & ~IS_TAB if gap & IS_BAR else gap
            gaps += 1
        later |= found if gaps else 0
        gap = 0
    if gaps <= 0:
        return SPACE
    if everywhere & IS_SEMICOLON:
        return SEMICOLON
    # If every gap also has a space, the commas may belong to clues such as '4,' and separate nothing.
    in_clues = has_marks and everywhere & IS_PAD and later & IS_DIGIT and not later & IS_MARK
    if everywhere & IS_COMMA and not in_clues:
        return COMMA
    return TAB if everywhere & IS_TAB else SPACE


@helper
def mark_of(data: Bytes, begins: Offsets, ends: Offsets, first: int, last: int, separator: int) -> int:
    """Detect the mark between a clue's two sums. If several stand next to a digit, the last in `MARKS` is chosen."""
    mark = 0
    for row in range(first, last):
        for at in range(begins[row] + 1, ends[row]):
            left, right = as_int(data[uintp(at - 1)]), as_int(data[uintp(at)])
            beside = right if CLASSES[left] & IS_DIGIT else left if CLASSES[right] & IS_DIGIT else mark
            if RANKS[beside] > RANKS[mark] and beside != separator:
                mark = beside
        if mark and mark != DASH:  # a dash may be the sign of -1
            break
    return mark or BACKSLASH


@helper
def next_field(data: Bytes, at: int, end: int, separator: int) -> tuple[int, int, int]:
    """Find the field at offset `at`. Returns its start and end without padding, and the start of the next field."""
    while at < end and CLASSES[data[uintp(at)]] & IS_PAD and (separator == SPACE or data[at] != separator):
        at += 1
    begin = stop = at
    while at < end and data[uintp(at)] != separator:
        if not CLASSES[data[uintp(at)]] & IS_PAD:
            stop = at + 1
        elif separator == SPACE:
            break
        at += 1
    return begin, stop, at + 1


@helper
def clue_in(data: Bytes, begin: int, stop: int, mark: int) -> tuple[int, int]:
    """Parse a black cell into its two sums, as written. A single number gives (-1, number), and an error (-1, -1)."""
    first, value, seen, black = -1, 0, 0, True
    for at in range(begin, stop):
        byte = as_int(data[uintp(at)])
        found = CLASSES[byte]
        black &= found & IS_BLACK != 0
        if byte == mark and first < 0:
            first, value, seen = value, 0, 0
        elif found & IS_DIGIT and not seen & ~IS_DIGIT and value <= MAX_CLUE // 10:
            value, seen = value * 10 + byte - ZERO, IS_DIGIT
        elif found & IS_PAD:
            seen |= IS_PAD if seen else 0
        elif found & IS_FILLER and byte != mark and not seen & IS_DIGIT:
            seen |= IS_FILLER
        elif mark == COMMA and byte == ONE and seen == IS_FILLER and data[at - 1] == DASH:
            seen |= IS_DIGIT  # -1 is no sum
        else:
            return _lettered_clue(data, begin, stop)
    if first < 0 and not seen & IS_DIGIT:
        return (0, 0) if black and stop > begin else (-1, -1)
    return first, value


@helper
def _lettered_clue(data: Bytes, at: int, stop: int) -> tuple[int, int]:
    """Parse a clue such as C7F36 or F36C7 into (down, across). Any other text gives (-1, -1)."""
    down = across = 0
    while at < stop:
        letter, value = data[at] | LOWER_CASE, 0
        at += 1
        while at < stop and CLASSES[data[at]] & IS_DIGIT and value <= MAX_CLUE // 10:
            value, at = value * 10 + as_int(data[at]) - ZERO, at + 1
        if value and letter == DOWN_LETTER and not down:
            down = value
        elif value and letter == ACROSS_LETTER and not across:
            across = value
        else:
            return -1, -1
    return down, across


@helper
def white_in(data: Bytes, begin: int, stop: int, mark: int, corner: int) -> int:
    """If the field is an empty white cell, return a byte that identifies its spelling. Otherwise return 0."""
    if stop - begin == 2 and data[begin] == DASH and data[begin + 1] == ONE and mark != DASH:
        return ONE
    if mark == DOT:  # a list of lists has no other spelling
        return 0
    if begin == stop:
        return SPACE
    byte = as_int(data[begin])
    if stop - begin == 1 and (byte in (DOT, DASH, ZERO) or (byte == QUERY and data[corner] == STAR)):
        return byte
    for at in range(begin, stop):
        if data[at] != UNDERSCORE:
            return 0
    return UNDERSCORE
