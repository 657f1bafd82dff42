"""Giving each line a type, such as a row of cells, a title or a link. `inputs.lines` recognises the titles."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.inputs import lines as common
from pipeline.inputs.lines import Lines, classify, enumerated, matches
from pipeline.inputs.text import NEWLINE, Bytes, Offsets

TYPES = range(21)
(
    BLANK,  # also an empty row of a spreadsheet, or a divider
    WORDS,  # a title or a footer
    COMMENT,  # words after #, which may also stand between the rows of a grid
    LABEL,  # a bare number that is not a size
    SIZE,  # one or two numbers
    ROW,
    TOP,  # a row that starts a grid wherever it stands
    NUMBERS,  # four numbers, as on a line of a Kanpen file
    DOTS,
    RULE,  # a ruled line between the rows of a boxed grid
    COLUMNS,  # the column numbers above a boxed grid
    FOREIGN,  # part of another kind of puzzle, or of an unknown format
    LIST_WHOLE,
    LIST_HEAD,
    LIST_PART,
    LINK,  # a whole puzzle in a URL, or a pzprv3 file folded into one line
    PZPR_HEAD,
    PAGE_HEAD,
    MATRIX_HEAD,
    INSIDE,  # a further line of the pzprv3 file, page or matrices above
    UNSURE,  # left for the regexes to decide
) = TYPES

DIGIT, LETTER, BACKSLASH, PLUS, DASH, BAR, DOT, HASH, COMMA, OTHER = (1 << bit for bit in range(10))
CLASSES = np.full(256, OTHER, np.int64)
for _class, _members in {
    # Brackets count as letters: both send a line to the patterns.
    LETTER: bytes([*range(65, 91), *range(97, 123), *range(0xC3, 0xE2), *range(0xE3, 0xF0), *b"[]"]),
    0: b' \t"\x0b\x0c\x1a\xc2\xa0',
    DIGIT: b"0123456789",
    BACKSLASH: b"\\",
    PLUS: b"+",
    DASH: b"-=",
    BAR: b"|",
    DOT: b".",
    HASH: b"#",
    COMMA: b",;",
    OTHER: b"xXNDndCFcf",  # these spell cells, and nearly every word has another letter
}.items():
    CLASSES[list(_members)] = _class
CAPITAL_A, BAR_BYTE, BACKSLASH_BYTE, SMALL_A, SMALL_X, SMALL_Z, OPEN, SPACE, QUOTE, MINUS, ZERO = b'A|\\axz[ "-0'
LOWER_CASE = 0x20
SURE_TOKENS = 6  # a line with this many tokens and no letter is not a title
SIZE_DIGITS = KANPEN_TOKENS = 4

SLASH = "(/|%2F)"
LIST_OPENING = r"^\s*(\w+\s*=\s*)?\["
# The first that matches decides.
PATTERNS = (
    (
        LINK,
        rf'(?i)^[\s"]*(pzprv3[.\d]*|kakuro|([^#\s].*)?\?([a-z]\S*&)?[a-z][\w.=]*){SLASH}(\S*{SLASH})?\d+({SLASH}|\s*$)',
    ),
    (LIST_WHOLE, LIST_OPENING + r"\s*\[\s*([-\d].*)?\]\s*,?\s*\][\s,;.]*$"),
    (LIST_HEAD, LIST_OPENING + r"\s*(\[\s*([-\d]|$)|$)"),
    (LIST_PART, r"^[\s,]*(\[\s*[-\d][^\]]*[,.]|\])"),
    (PZPR_HEAD, r"(?i)^\s*pzprv3"),
    (PAGE_HEAD, r"^\s*\[?begin\]?\s*$"),
    (MATRIX_HEAD, r'(?i)^[\s"]*(rows\s*=\s*\d+|horizontal)[\s",;]*$'),
    (SIZE, r"^\s*[1-9]\d*\s*[xX]\s*\d+[\s,;]*$"),
    (RULE, r"^\s*\|?(\s?:?[-=]{3,}:?\s?\|)+\s?[-=]*\s*$"),
)
LONG_PATTERNS = 2  # the first two match whole puzzles, so they may match every line of a file
SHORT_PATTERNS = "|".join(f"(?:{pattern})" for _, pattern in PATTERNS[LONG_PATTERNS:])
NO_ROW = rf"^ *[^\s,;|\\]+ *\n|=|(?:{common.OPENING})|(?:{common.LINK})"


@dataclass(frozen=True)
class TypedLines(Lines):
    types: NDArray[np.uint8]

    def of_type(self, *types: int) -> Offsets:
        return np.flatnonzero(np.isin(self.types, types, kind="sort"))

    def type_at(self, lines: Offsets) -> NDArray[np.uint8]:
        """The types of these lines. A line number outside the text gives BLANK."""
        return np.where((lines >= 0) & (lines < len(self)), self.types.take(lines, mode="clip"), BLANK)


def typed_lines(data: bytes) -> TypedLines:
    """Split text into typed lines. A fast pass over the characters types most lines, and regexes type the rest."""
    array = np.frombuffer(data, np.uint8)
    begins = Lines.of(array).begins
    if b"#" in data and (letters := (array >= CAPITAL_A) & (array != BACKSLASH_BYTE)).any():
        lettered = np.searchsorted(begins, np.flatnonzero(letters[1:] > letters[:-1]) + 1, "right") - 1
        array = array.copy()
        _blank_comments(array, begins, lettered[np.diff(lettered, prepend=-1) > 0])
        array.flags.writeable = False  # or every kernel would be compiled twice
    lines = TypedLines(array, begins, np.empty(len(begins) - 1, np.uint8))
    _type_by_characters(array, begins, lines.types)
    if len(unsure := lines.of_type(UNSURE)):
        lines.types[unsure] = _type_by_patterns(lines.texts(unsure))
    _type_by_neighbours(lines)
    return lines


@helper
def _first_class(data: Bytes, at: int) -> int:
    while not CLASSES[data[at]]:
        at += 1
    return CLASSES[data[at]]


@helper
def _word_follows(data: Bytes, at: int) -> bool:
    while not CLASSES[data[at]]:
        at += 1
    return data[at] >= CAPITAL_A and data[at] | LOWER_CASE != SMALL_X and CLASSES[data[at]] & (LETTER | OTHER) != 0


@helper
def _opens_comment(data: Bytes, at: int) -> bool:
    """Whether a line starts with '# ' and then a letter or a quote, as the titles that puzzlemill writes do."""
    if CLASSES[data[at]] != HASH or data[at + 1] != SPACE:
        return False
    return data[at + 2] == QUOTE or SMALL_A <= data[at + 2] | LOWER_CASE <= SMALL_Z


@kernel
def _blank_comments(data: Bytes, begins: Offsets, lines: Offsets) -> None:
    """On each of these lines, replace a trailing comment such as '# row 2' with spaces."""
    for line in lines:
        seen = hashes = first = 0
        in_list, end = False, begins[line + 1] - 1
        for at in range(begins[line], end):
            byte = data[uintp(at)]
            found = CLASSES[byte]
            first = first or found
            if first == HASH and (found == LETTER or _opens_comment(data, begins[line])):
                break
            if found == HASH:
                after_cells = (in_list or seen & (DIGIT | DOT) or hashes > 2) and not CLASSES[data[at - 1]]
                if (in_list and seen & DIGIT) or (after_cells and _word_follows(data, at + 1)):
                    data[at:end] = SPACE
                    break
                hashes += 1
            in_list |= byte == OPEN
            seen |= found


@helper
def _is_size(data: Bytes, at: int) -> bool:
    """Whether a line of numbers starts with a digit, and has no number that is long or has a leading zero."""
    digits, start = 0, at
    while data[at] != NEWLINE:
        found = CLASSES[data[at]]
        if found == DIGIT and (digits == SIZE_DIGITS or (not digits and data[at] == ZERO)):
            return False
        digits, at = digits + 1 if found == DIGIT else 0, at + 1
    return _first_class(data, start) == DIGIT


@kernel
def _type_by_characters(data: Bytes, begins: Offsets, types: NDArray[np.uint8]) -> None:
    for line in range(len(types)):
        seen = tokens = previous = 0
        if _opens_comment(data, begins[line]):
            types[line] = UNSURE
            continue
        for at in range(begins[line], begins[line + 1] - 1):
            found = CLASSES[data[uintp(at)]]
            filled = as_int(found & ~(COMMA | BAR) != 0)
            tokens += filled & ~previous
            previous = filled
            seen |= found
            if seen & LETTER or seen & (DIGIT | BACKSLASH) == DIGIT | BACKSLASH:
                break
        if seen & LETTER:
            types[line] = UNSURE
        elif seen & ~COMMA == 0:
            types[line] = BLANK
        elif seen & ~COMMA == DIGIT and tokens <= 2 and _is_size(data, begins[line]):
            types[line] = SIZE
        elif seen & ~DASH == DIGIT and tokens == KANPEN_TOKENS and _first_class(data, begins[line]) == DIGIT:
            types[line] = NUMBERS
        elif seen == DOT and tokens > 1:
            types[line] = DOTS
        elif seen & ~BAR == PLUS | DASH:
            types[line] = RULE
        else:
            is_row = seen & BACKSLASH or (tokens >= SURE_TOKENS and seen != OTHER and seen != DASH | BAR)
            types[line] = ROW if is_row else UNSURE


def _type_by_patterns(texts: pa.Array) -> NDArray[np.uint8]:
    types, waiting, unknown = np.full(len(texts), UNSURE, np.uint8), np.arange(len(texts)), texts
    for place, (line_type, pattern) in enumerate(PATTERNS):
        if place == LONG_PATTERNS:  # one combined pattern rules out most titles
            found = matches(unknown, SHORT_PATTERNS)
            waiting, unknown = waiting[found], unknown.filter(found)
        if (found := matches(unknown, pattern)).any():
            types[waiting[found]] = line_type
            waiting, unknown = waiting[~found], unknown.filter(~found)
    rest = np.flatnonzero(types == UNSURE)
    classes = classify(texts.take(rest))
    types[rest] = np.array([BLANK, WORDS, LABEL, ROW], np.uint8)[classes]
    for general, special, pattern in ((WORDS, COMMENT, common.COMMENT), (ROW, FOREIGN, NO_ROW)):
        lines = np.flatnonzero(types == general)
        types[lines[matches(texts.take(lines), pattern)]] = special
    return types


def _type_by_neighbours(lines: TypedLines) -> None:
    """Correct two types that depend on a nearby line: column numbers, and rows that look like labels."""
    numbers = lines.of_type(RULE) - 1
    numbers = numbers[np.isin(lines.type_at(numbers), (SIZE, NUMBERS, ROW))]
    numbers = numbers[
        (lines.data[lines.begins[numbers] + 1] == SPACE) & (lines.data[lines.begins[numbers + 1] - 2] != BAR_BYTE)
    ]
    lines.types[numbers[matches(lines.texts(numbers), r"^\s\s+(0\s+)?1(\s+\d+)*\s*$")]] = COLUMNS
    # "# 3" is a row of a grid that has two columns.
    if len(labels := lines.of_type(LABEL)):
        above = np.maximum.accumulate(np.where(np.diff(labels, prepend=-2) > 1, labels - 1, -1))
        labels, above = (each[lines.type_at(above) == ROW] for each in (labels, above))
        two_tokens = r"^\s*\S+\s+\S+\s*$"
        lines.types[labels[matches(lines.texts(above), two_tokens) & matches(lines.texts(labels), two_tokens)]] = ROW


def mark_inside(
    lines: TypedLines,
    breaks: Offsets,
    head: int,
    pattern: re.Pattern[bytes],
    end_of: Callable[[re.Match[bytes]], int] = re.Match.end,
) -> None:
    """Give the type INSIDE to the rest of a multi-line format. `pattern` matches it from a line of type `head`."""
    heads = lines.of_type(head)
    limits = lines.begins[breaks[np.searchsorted(breaks, heads, "right")]]
    ends, end = [], 0
    for begin, limit in zip(lines.begins[heads].tolist(), limits.tolist(), strict=True):
        if begin >= end and (found := pattern.match(lines.data.data, begin, limit)):
            end = end_of(found)
        ends.append(end)
    owner, place = enumerated(np.maximum(np.searchsorted(lines.begins, ends) - heads - 1, 0))
    inside = heads[owner] + 1 + place
    lines.types[inside[lines.types[inside] != BLANK]] = INSIDE


MOST_NUMBERS, HUGE = 4, 10**9


def numbers_on(lines: Lines, which: Offsets) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each line's first four numbers, and its count of numbers. The count is -1 if the line has other text."""
    values, counts = np.zeros((len(which), MOST_NUMBERS), np.int64), np.zeros(len(which), np.int64)
    if len(which):
        _read_numbers(lines.data, lines.begins[which], lines.begins[which + 1], values, counts)
    return values, counts


@kernel
def _read_numbers(data: Bytes, begins: Offsets, ends: Offsets, values: Offsets, counts: Offsets) -> None:
    for line in range(len(begins)):
        count = value = 0
        sign, inside = 1, False
        for at in range(begins[line], ends[line]):
            byte = as_int(data[at])
            found = CLASSES[byte]
            if found == DIGIT:
                value, inside = min(value * 10 + byte - ZERO, HUGE), True
            elif byte == MINUS and sign == 1 and not inside:
                sign = -1
            elif (found & ~COMMA and byte != NEWLINE and byte | LOWER_CASE != SMALL_X) or (sign < 0 and not inside):
                count = -1
                break
            elif inside:
                if count < MOST_NUMBERS:
                    values[line, count] = sign * value
                count, value, sign, inside = count + 1, 0, 1, False
        counts[line] = count
