"""What sort of line each line of a file is, judged from that line alone."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.compiled.jit import helper, kernel
from pipeline.inputs.text import NEWLINE, Bytes, Offsets

SORTS = range(17)
(
    BLANK,  # also an empty row of a spreadsheet, a divider, or a heading such as "Puzzle 2"
    ROW,
    RULE,  # between the rows of a boxed grid
    SIZE,  # one or two numbers
    NUMBERS,  # more of them
    DOTS,
    COMMENT,
    LABEL,  # "# 3": a row inside a grid, else a comment
    WORDS,  # a title or a footer
    TEXT,  # words, and something like a cell or a link
    LINK,  # a whole puzzle in a URL, or a pzprv3 file folded into one line
    PZPR_HEAD,
    PZPR_TRAILER,
    LIST_WHOLE,
    LIST_HEAD,
    LIST_PART,
    UNSURE,
) = SORTS

DIGIT, LETTER, BACKSLASH, PLUS, DASH, BAR, DOT, HASH, COMMA, CROSS, OTHER = (1 << bit for bit in range(11))
TRAITS = np.full(256, OTHER, np.int16)
for _trait, _members in {
    # Brackets and backticks count as letters: both send a line to the patterns.
    LETTER: bytes([*range(65, 91), *range(97, 123), *range(0xC3, 0xE2), *range(0xE3, 0xF0), *b"[]`"]),
    0: b' \t"\x0b\x0c\x1a\xc2\xa0',
    DIGIT: b"0123456789",
    BACKSLASH: b"\\",
    PLUS: b"+",
    DASH: b"-=",
    BAR: b"|",
    DOT: b".",
    HASH: b"#",
    COMMA: b",;",
    CROSS: b"xX",
    OTHER: b"NDnd",  # "ND" spells black, and every word has another letter
}.items():
    TRAITS[list(_members)] = _trait
CAPITAL_A, BACKSLASH_BYTE, SMALL_N, SMALL_D, OPEN, SPACE = b"A\\nd[ "
LOWER_CASE = 0x20

LIST_OPENING = r"^\s*(\w+\s*=\s*)?\["
HEADING = r"(puzzle|kakuro|grid|game|problem|source|level|easy|medium|hard|expert)s?\b|n[or]\.? ?\d"
# The first that matches decides.
PATTERNS = (
    (LINK, r'(?i)^[\s"]*((pzprv3[.\d]*|kakuro)(/|%2F)|([^#\s].*)?\?[a-z]\S*(/|%2F))'),
    (LIST_WHOLE, LIST_OPENING + r"\s*\[.*\]\s*,?\s*\][\s,;.]*$"),
    (LIST_HEAD, LIST_OPENING + r"\s*(\[|$)"),
    (LIST_PART, r"^[\s,]*(\[\s*[-\d]|\])"),
    (PZPR_HEAD, r"(?i)^\s*pzprv3"),
    (PZPR_TRAILER, r"^\s*(info|history):"),
    (SIZE, r"^\s*[1-9]\d*\s*[xX]\s*\d+[\s,;]*$"),
    (BLANK, r"^\s*(-{3,}|={3,}|```\w*|#\d+)\s*$"),
    (RULE, r"^\s*\|?(\s?[-=]{3,}\s?\|)+\s?[-=]*\s*$"),
    (LABEL, r"^\s*#+[\s=-]*(\d+(\s*x\s*\d+)?)?[\s,;]*$"),
    (COMMENT, r"(?i)^\s*kakuro\s*$"),  # no heading, for it is also the second line of a pzprv3 file
    (BLANK, rf"(?i)^[\s*=-]*({HEADING})"),
)
WORD = r"[A-WYZa-wyz][A-Za-z]{2,}|[A-Z][a-z]|by\s|\d{4}|([\xc3-\xe1\xe3-\xef][\x80-\xbf]+){2,}"
CELL = r"\d\\|\\\d|\s[.#]\B"
MAYBE_CELL = r"\b\d\d?([-,:/]\d\d?)?\b"
WRECKAGE = r"(?i)^\s*https?:|puzz\.link/|\?\w|\d/\d+/\d*[a-z]|\b\d+[a-z]{3}|\[\s*\["  # of a link or a list


class Lines(NamedTuple):
    data: Bytes
    begins: Offsets
    """Line i is data[begins[i] : begins[i + 1]], with its LF."""
    sorts: NDArray[np.uint8]

    def text(self, line: int) -> bytes:
        return self.data[self.begins[line] : self.begins[line + 1] - 1].tobytes()

    def texts(self, lines: Offsets) -> pa.Array:
        buffers = [None, pa.py_buffer(self.begins), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self.sorts), buffers).take(lines)


def sorted_lines(data: bytes) -> Lines:
    array = np.frombuffer(data, np.uint8)
    begins = np.append(0, np.flatnonzero(array == NEWLINE) + 1)
    if b"#" in data and _may_hold_letters(array):
        array = array.copy()
        _blank_remarks(array, begins)
        array.flags.writeable = False  # or every kernel would be compiled twice
    lines = Lines(array, begins, np.empty(len(begins) - 1, np.uint8))
    _sort_by_traits(*lines)
    unsure = np.flatnonzero(lines.sorts == UNSURE)
    if len(unsure):
        lines.sorts[unsure] = _sort_by_patterns(lines.texts(unsure))
    return lines


@kernel
def _may_hold_letters(data: Bytes) -> bool:
    found = False
    for at in range(len(data)):
        found |= (data[at] >= CAPITAL_A) & (data[at] != BACKSLASH_BYTE)
    return found


@helper
def _word_follows(data: Bytes, at: int) -> bool:
    while not TRAITS[data[at]]:
        at += 1
    return TRAITS[data[at]] == LETTER or data[at] | LOWER_CASE in (SMALL_N, SMALL_D)


@kernel
def _blank_remarks(data: Bytes, begins: Offsets) -> None:
    """Overwrite each comment that follows a list or cells on its line."""
    for line in range(len(begins) - 1):
        traits = hashes = first = 0
        in_list, end = False, begins[line + 1] - 1
        for at in range(begins[line], end):
            trait = TRAITS[data[np.uint64(at)]]
            first = first or trait
            if trait == LETTER and first == HASH:
                break
            if trait == HASH:
                after_cells = (in_list or traits & (DIGIT | DOT) or hashes > 2) and not TRAITS[data[at - 1]]
                if (in_list and traits & DIGIT) or (after_cells and _word_follows(data, at + 1)):
                    data[at:end] = SPACE
                    break
                hashes += 1
            in_list |= data[np.uint64(at)] == OPEN
            traits |= trait


@kernel
def _sort_by_traits(data: Bytes, begins: Offsets, sorts: NDArray[np.uint8]) -> None:
    for line in range(len(sorts)):
        traits = numbers = previous = first = 0
        for at in range(begins[line], begins[line + 1] - 1):
            trait = TRAITS[data[np.uint64(at)]]
            first = first or trait
            numbers += trait & ~previous & DIGIT
            previous = trait
            traits |= trait
            if traits & LETTER or traits & (DIGIT | BACKSLASH) == DIGIT | BACKSLASH:
                break
        traits_but_padding = traits & ~COMMA
        sort = ROW
        if traits & LETTER:
            sort = UNSURE
        elif traits_but_padding == 0:
            sort = BLANK
        elif traits_but_padding == DIGIT and first == DIGIT and numbers <= 2:
            sort = SIZE
        elif traits & ~DASH == DIGIT and first == DIGIT and numbers > 2:
            sort = NUMBERS
        elif traits == DOT:
            sort = DOTS
        elif traits & ~BAR == PLUS | DASH:
            sort = RULE
        elif traits & ~(DASH | BAR) == 0 or (traits_but_padding & ~(HASH | DIGIT | CROSS | DASH) == 0 and numbers < 4):
            sort = UNSURE
        sorts[line] = sort


def _sort_by_patterns(texts: pa.Array) -> NDArray[np.uint8]:
    sorts = np.empty(len(texts), np.uint8)
    waiting = np.arange(len(texts))
    for sort, pattern in PATTERNS:
        found = pc.match_substring_regex(texts, pattern).to_numpy(False)
        if found.any():
            sorts[waiting[found]] = sort
            waiting, texts = waiting[~found], texts.filter(~found)
    words, cells, maybe = (pc.count_substring_regex(texts, each).to_numpy() for each in (WORD, CELL, MAYBE_CELL))
    wrecked = pc.match_substring_regex(texts, WRECKAGE).to_numpy(False)
    prose = np.where(wrecked | (cells > 0) | (maybe >= np.maximum(words, 2)), TEXT, WORDS)
    hashed = pc.match_substring_regex(texts, r'^[\s"]*#').to_numpy(False)
    sorts[waiting] = np.where(words > cells, np.where(hashed, COMMENT, prose), ROW)
    return sorts


MOST_NUMBERS, HUGE = 4, 10**9
MINUS, ZERO = b"-0"


def numbers_on(lines: Lines, which: Offsets) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first few numbers on each of these lines, and how many it has in all: -1 if it holds anything else."""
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
            trait = TRAITS[data[at]]
            if trait == DIGIT:
                value, inside = min(value * 10 + data[at] - ZERO, HUGE), True
            elif data[at] == MINUS and sign == 1 and not inside:
                sign = -1
            elif (trait & ~(COMMA | CROSS) and data[at] != NEWLINE) or (sign < 0 and not inside):
                count = -1
                break
            elif inside:
                if count < MOST_NUMBERS:
                    values[line, count] = sign * value
                count, value, sign, inside = count + 1, 0, 1, False
        counts[line] = count
