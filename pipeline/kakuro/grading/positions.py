"""Reading digits that a reply gives by position, as in "(1, 2): 3" or "row 2 is 5 2 1 4"."""

import re
from collections.abc import Iterator
from functools import partial

from pipeline.kakuro.grading.fitting import BLACK, DIGITS, Reading, Shape, digits_of, entry_of

PAIR = re.compile(
    r"""[(\["'r] (?![a-npqs-z]) (?<!\wr)  # most of prose is ruled out here
    (?<!\+.)(?<!\+\ .)  # not the last term of a sum
    (?: (?<=\()(?:r(?:ow)?\W{0,3}|\ )? | (?<=["'])(?<!\w.) | (?<=r)(?:ow)?\W{0,3}
      | (?<=\[)(?=[\d,\ ]{3,10}\]:) )
    (\d{1,4}) (?: ,\ ? | \W{0,4}c(?:ol|olumn)?\W{0,3} ) (\d{1,4}) \ ?[)\]"'*]{0,4}\ ?
    (?: [:=\u2192] | -> | is | should\ be | ,\ ?"?(?:value|digit)"?\ ?[:=] ) [\ *"']{0,4}
    ( -?\d++ (?: (?:\ or\ |[/.\ ]|,\ ?) \d++ (?!\.\ ) )*+ ) (?!\ ?\+)  # with any alternatives""",
    re.VERBOSE,
)
"""A position and its value: (1, 2): 3, [1, 2]: 3, R1C2 = 3, "1,2": 3, or a record with row, col and value."""
SHIFTS = 0, -1, 1
"""What to add to a position that counts from 0 with the border, from 1 with it, and from 0 without it."""
Pairs = dict[tuple[int, int], str]
PAIR_GAP = re.compile(r"(?:\W|cell|row ?\d+)*+")
BARE_PAIR_END = re.compile(r",(?<=\d,) ?\d{1,4} ?[:=] ?\d")
BARE_PAIR = re.compile(r"(?<![\w(\[\"'])(?<!: )(\d{1,4}, ?\d{1,4})(?= ?[:=] ?\d)")
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
ORDINAL_ROW = re.compile(rf"({'|'.join(ORDINALS)}) row(?=:| is | should)")
ROW_IS = re.compile(r"(row \d{1,4})(?: is| should be| must be|:)")
NAMED_ROW = re.compile(r"row (\d{1,4}):([ *\[#,]*+[1-9][ *#,1-9]*+)(?![+\d])")


def with_standard_positions(text: str, shape: Shape) -> str:
    """Write each row's name as "row 2:", and put bare positions in brackets."""
    if " row" in text:
        text = ORDINAL_ROW.sub(lambda row: f"row {ORDINALS.index(row[1]) + 1}", text)
    ends = BARE_PAIR_END.findall(text)
    if 2 * len(ends) > len(shape.givens) or any(":" in end for end in ends):  # a lone "1, 3 = 4" is a sum
        text = BARE_PAIR.sub(r"(\1)", text)
    return ROW_IS.sub(r"\1:", text)


def shifts_for(text: str, shape: Shape) -> list[int]:
    """`SHIFTS` in the order in which they suit all the pairs of a reply."""
    return sorted(SHIFTS, key=partial(_hits, pairs_in(text), shape), reverse=True)


def pairs_in(text: str) -> Pairs:
    """The last value that `text` gives for each position."""
    return {(int(r), int(c)): value for r, c, value in PAIR.findall(text)}


def pair_lists(text: str) -> list[tuple[int, int, Pairs]]:
    """(start, end, pairs) for each list of pairs. A position that comes again starts a new list."""
    lists: list[tuple[int, int, Pairs]] = []
    for pair in PAIR.finditer(text):
        place = int(pair[1]), int(pair[2])
        if lists and place not in lists[-1][2] and PAIR_GAP.fullmatch(text, lists[-1][1], pair.start()):
            start, _, pairs = lists.pop()
        else:
            start, pairs = pair.start(), {}
        pairs[place] = pair[3]
        lists.append((start, pair.end(), pairs))
    return lists


def _hits(pairs: Pairs, shape: Shape, shift: int) -> int:
    """How many pairs give a digit for a white cell, or the clue of a black one, if `shift` is added to r and c."""
    return sum(
        (value in DIGITS and shape.white_number(r + shift, c + shift) is not None)
        or shape.has_clue(r + shift, c + shift, value)
        for (r, c), value in pairs.items()
    )


def of_pairs(pairs: Pairs, shifts: list[int], shape: Shape) -> Reading:
    """Read `pairs` with the shift that suits most of them. Of equally good shifts, the first is used."""
    shift = max(shifts, key=partial(_hits, pairs, shape))
    digits, surplus = list(shape.givens), 0
    for (r, c), value in pairs.items():
        if (at := shape.white_number(r + shift, c + shift)) is not None:
            digits[at] = entry_of(value)
        else:
            surplus += value in DIGITS and not shape.has_clue(r + shift, c + shift, value)
    return Reading("".join(digits), surplus, names_cells=True)


def of_named_rows(block: str, shape: Shape) -> Iterator[Reading]:
    """Rows that are given one at a time, as in "row 2 should be 5 2 1 4", the last first."""
    for number, written in reversed(NAMED_ROW.findall(block)):
        row = shape.cells[(r := int(number)) * shape.cols :][: shape.cols]
        cells = [(r, c) for c, cell in enumerate(row) if cell != BLACK]
        if len(digits := digits_of(written)) == len(cells):
            yield of_pairs(dict(zip(cells, digits, strict=True)), [0], shape)
