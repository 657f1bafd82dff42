"""Telling a title from a line of a puzzle. Every kind uses these rules.

A reader first handles the lines that its own grammar knows, and calls `classify` on the rest:

- A line with words is TEXT. It is CELLS if it also has two or more cells and no more words than cells, or if it holds
  a link to a puzzle or a whole row of one.
- A line with no word is CELLS, unless it is a divider or one short name, such as `1.` or `Q1`.
- A line with only a number is a LABEL. It may be a title or part of a puzzle, depending on the lines around it.

A reader must not skip a CELLS line: it belongs to an answer or a reject.
The patterns use RE2's syntax, and match bytes.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.inputs.text import NEWLINE, Bytes, Offsets

Flags: TypeAlias = NDArray[np.bool_]
BLANK, TEXT, LABEL, CELLS = range(4)

PADDING = r'(?:[\s",;|\x1a]|\xc2\xa0)*'
# A rule, a code fence, box drawing, or the line by which a CSV names its separator.
DIVIDER = r"[-=_~+*]{3,}|\*(?: \*){2,}|(?:```|~~~)\w*|(?:\xe2[\x94\x95].){3,}|sep=."
EMPTY = rf"^{PADDING}(?:{DIVIDER})?{PADDING}$"
NUMBER = r"\d{1,10}"
LETTER = "A-WYZa-wyz"  # x spells a black cell
ACCENTED = r"[\xc3-\xdf][\x80-\xbf]"  # any letter of two bytes
ORDINAL = r"\xc2[\xaa\xb0\xba]"  # the raised a or o, or the degree sign that people type for it
BARE_NUMBER = rf'^[\s"]*(?:#+[ =-]*\n|(?:#+ +)?{NUMBER}{PADDING})$'

KEY_WORD = r"[A-Za-z\xc3-\xef][\w\x80-\xff.-]*"
KEY = rf"(?:[xX]*[{LETTER}\xc3-\xef][\w\x80-\xff.-]*(?: {KEY_WORD}){{0,2}})"
FIELD = rf'^[\s"#/]*(?:{KEY}|"[^:]*") ?:(?:[\s,]+[^\s,;]|[^\s,;/\\"])'
"""A line of the form `Key: value`."""

WORD = "|".join(
    [
        rf"[{LETTER}][A-Za-z]{{2,}}|[A-Za-z][a-ce-wyz]\w*|[a-wyz]\d+[a-wyz]\w*",  # not ND or XX, which spell black
        r"(?:[\xc3-\xdf][\x80-\xbf]){2,}|(?:[\xe0\xe1\xe3-\xef][\x80-\xbf]{2})+",  # other scripts
        rf"[{LETTER}]\.?(?:{ORDINAL}|{ACCENTED})|{ACCENTED}[{LETTER}]",
        r"(?:^|[\s(#])(?:(?:19|20)\d\d[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)\b",  # a date
        r"\d(?:x|\xc3\x97)\d",  # a size
    ]
)
CELL = r"\d\\\d*|\\\d|\s[.#]\B|\b\d\d?[,/]\d\d?\s|[\s,;|](?:0|-1)\b|,\?"
PREFIX = rf"(?:[{LETTER}]{{1,2}}|[{LETTER}]{{0,2}}[\x80-\xff]+)"
SHORT_NAME = "|".join(
    [
        rf'^[\s"]*(?:#+ *)?[*(\[]*(?:{PREFIX}[-.]? ?|#)?{NUMBER}(?:[a-z]|\.?{ORDINAL})?[*)\].:]*{PADDING}$',
        rf"^[ #]*(?:[{LETTER}]{{1,2}}|[\x80-\xff]+|{NUMBER}(?:(?:[-./:_]| x ){NUMBER})+)[.):]? *\n",
        r"^\s*(?:[-=*]{2,} ?\d+ ?[-=*]{2,}|- \d\d+ -|#?[1-9]\d{0,9} [^\d\\.|]*\d{0,10}[^\d\\.|]*)\s*$",
    ]
)
OPENING = r"(?i)^\s*tile[\s#-]*(?:\d*|\w*:)[\s:]*$|^\s*pzprv3|\[\s*\[\s*-?\d"
LINK = (
    r"(?i)(?:puzz\.link|pzv\.jp)/p|kakuro\w*(?:/|%2F)\d+(?:/|%2F)\d+(?:/|%2F|\s*$)|\?(?:kakuro|pzprv3)|kakuro\.html\?"
)
COMMENT = r'^[\s"]*#'
LONG_RUN = r"[0-9O]{24}|[#.]{10}|(?:\xef\xbc[\x90-\x99]){24}"  # the last is of full-width digits
ROW_PATTERN = r"[0O]{4}|#\.+#|\.#+\.|\xef\xbc\x90"
"""A line that matches both patterns holds a row of cells with no separators, and not a long number or a rule."""


@dataclass(frozen=True)
class Lines:
    """Line i is data[begins[i] : begins[i + 1]], with its LF."""

    data: Bytes
    begins: Offsets

    @classmethod
    def of(cls, data: Bytes) -> Lines:
        return cls(data, np.append(0, np.flatnonzero(data == NEWLINE) + 1))

    def __len__(self) -> int:
        return len(self.begins) - 1

    def text(self, line: int) -> bytes:
        return self.data[self.begins[line] : self.begins[line + 1] - 1].tobytes()

    def texts(self, lines: Offsets) -> pa.Array:
        buffers = [None, pa.py_buffer(self.begins), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers).take(lines)


def lines_between(data: Bytes, begins: Offsets, ends: Offsets) -> tuple[pa.Array, Offsets, Offsets]:
    """Split each span begins[i] : ends[i] into lines. Returns each line's text, its span's index and its offset."""
    owners, places = enumerated(ends - begins)
    offsets = begins[owners] + places
    lines = Lines.of(data[offsets])
    return lines.texts(np.arange(len(lines))), owners[lines.begins[:-1]], offsets[lines.begins[:-1]]


def enumerated(counts: Offsets) -> tuple[Offsets, Offsets]:
    """Number the members of groups of these sizes: [2, 1] gives the groups [0, 0, 1] and the indexes [0, 1, 0]."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def matches(texts: pa.Array, pattern: str) -> Flags:
    # Compiling a pattern takes longer than reading a small file.
    return pc.match_substring_regex(texts, pattern).to_numpy(False) if len(texts) else np.zeros(0, np.bool_)


def classify(texts: pa.Array) -> NDArray[np.uint8]:
    """Classify each line as BLANK, TEXT, LABEL or CELLS. `texts` is an array of bytes."""
    classes = np.full(len(texts), CELLS, np.uint8)
    waiting = np.arange(len(texts))

    def decide(outcome: int, found: Flags) -> None:
        nonlocal texts, waiting
        if found.any():
            classes[waiting[found]] = outcome
            texts, waiting = texts.filter(~found), waiting[~found]

    decide(BLANK, matches(texts, EMPTY))
    decide(LABEL, matches(texts, BARE_NUMBER))
    signs = matches(texts, f"{OPENING}|{LINK}")
    signs[signs] = ~matches(texts.filter(signs), COMMENT)
    decide(CELLS, signs)
    rows = matches(texts, LONG_RUN)
    rows[rows] = matches(runs := texts.filter(rows), ROW_PATTERN) & ~matches(runs, rf'^[\s"]*(?:#+ |{KEY}: )')
    decide(CELLS, rows)
    decide(TEXT, matches(texts, f"{FIELD}|{SHORT_NAME}"))
    decide(CELLS, ~matches(texts, WORD))
    decide(TEXT, ~matches(texts, CELL))
    if len(texts):
        words, cells = (pc.count_substring_regex(texts, pattern).to_numpy() for pattern in (WORD, CELL))
        decide(TEXT, cells < np.maximum(words, 2))
    return classes


def stray_labels(classes: NDArray[np.uint8], file_ends: Offsets) -> Offsets:
    """Find the LABEL lines that are part of a puzzle and not titles: three in a row, or one at the end of a file.

    `file_ends` holds the index of the line after each file.
    """
    labels = np.flatnonzero(classes == LABEL)
    tops = labels[:-2][labels[2:] - labels[:-2] == 2]
    if len(labels):
        filled = np.flatnonzero(classes != BLANK)
        labels = np.intersect1d(labels, filled[np.searchsorted(filled, file_ends) - 1])
    return np.concatenate([labels, tops, tops + 1, tops + 2])
