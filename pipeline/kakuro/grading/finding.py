"""Finding the answer in a reply to a Kakuro.

Words cut a reply into blocks. A block is an answer if it fits the puzzle's shape: it has a cell for each cell of the
grid, or a digit for each white cell, or it names the white cells by position. Whether the digits are right plays no
part. The last answer counts, even if it has too few or too many digits, and cells given after it correct it.
"""

import re
from collections.abc import Iterator
from functools import cache, partial

from pipeline.inputs.replies import final_part
from pipeline.kakuro.grading.fitting import (
    BLACK,
    DIGITS,
    EMPTY,
    NOT_A_DIGIT,
    NOT_DIGITS,
    Reading,
    Shape,
    digits_of,
    entry_of,
    fitted,
    lines_of,
)

LONGEST_RUN = 9

SENTENCE_START = re.compile(r"\n(?=(?:[a-z]{2,}+ ){2})(?!(?P<word>[a-z]+) (?P=word) )")
"""The line break before a line of prose. No answer runs across it."""
PAIR = re.compile(
    r"""[(\["'r] (?<!\+.)(?<!\+\ .)  # not the last term of a sum
    (?: (?<=\()(?:r(?:ow)?\W{0,3}|\ )? | (?<=["'])(?<!\w.) | (?<=r)(?<!\w.)(?:ow)?\W{0,3}
      | (?<=\[)(?=[\d,\ ]{3,10}\]:) )
    (\d{1,4}) (?: ,\ ? | \W{0,4}c(?:ol|olumn)?\W{0,3} ) (\d{1,4}) \ ?[)\]"'*]{0,4}\ ?
    (?: [:=\u2192] | -> | is | should\ be | ,\ ?"?(?:value|digit)"?\ ?[:=] ) [\ *"']{0,4}
    ( -?\d++ (?: (?:\ or\ |[/.]|,\ ?) \d++ )*+ ) (?!\ ?\+)  # with any alternatives""",
    re.VERBOSE,
)
"""A position and its value: (1, 2): 3, [1, 2]: 3, R1C2 = 3, "1,2": 3, or a record with row, col and value."""
SHIFTS = 0, -1, 1
"""What to add to a position that counts from 0 with the border, from 1 with it, and from 0 without it."""
Pairs = dict[tuple[int, int], str]
PAIR_GAP = re.compile(r"(?:\W|cell|row ?\d+)*+")
# Words that mark black cells or label rows are part of a grid. Arithmetic is not.
GRID_WORDS = (
    r"(?:x+|b+|n[ad]|null|none|nan|black|blk|block(?:ed)?|wall|blank|empty|clue|blacksquare|hline|row|col)(?![a-z])"
)
WORD = rf"""[a-z] (?<![a-z].) (?<=(?!{GRID_WORDS}).) [a-z]++
    (?: \W{{1,2}}\d+\ ?[x\u00d7]\ ?\d+ | \ \#?\d{{1,2}}(?=[:)*\n]) )?  # a size, or the number of a heading
    (?: [)*"]{{0,3}} [:,.] [*]{{0,2}} )?"""
PROSE = re.compile(
    rf"""{WORD} | \n [^\w\n]{{0,4}} \d{{1,3}} [.)%]? [\ *]{{1,3}} {WORD}  # a number may open a sentence
    | [0-9] (?:\ ?\+\ ?\d++)++ (?:\ ?=\ ?\d+)? | [=\u2192] (?<=[\d)\]]\ .) \ ?\d\d?\b | = (?<=[\d)\]].) \d\d?\b
    | [\u2713\u2714\u2705] | col\ ?\d+:""",
    re.VERBOSE,
)
BREAKS = tuple(map(re.compile, (r"\n[ \t]*+\n|\n[-=*_]{3,}\n", r"\n", r"[.:!?] |\]\]|\"", r"[() ]")))
"""Where one answer may end and the next begin: paragraphs, lines, sentences and spaces."""
LINES = 1

ROW_IS = re.compile(r"(row \d{1,4})(?: is| should be| must be|:)")
NAMED_ROW = re.compile(r"row (\d{1,4}):([ *\[#,]*+[1-9][ *#,1-9]*+)(?![+\d])")
REPEATED_WORD = re.compile(r"\b([a-z]{2,}+)[\"', |]++\1\b")
"""A word in neighbouring cells is a mark for black."""
WHOLE_LINE = re.compile(r"\n[^\n1-9]*+[1-9].*+\n")
DIGIT_LIST = re.compile(r"(?<![\w,.\\])(?<!, )([1-9](?:, ?[1-9]){1,8})(?![\w,\\])")
SUM = re.compile(r"\b[1-4][0-9],")
"""A clue in a list of clues."""
ENTRY = re.compile(f"[^{EMPTY}]")


def final_answer(reply: str, shape: Shape) -> Reading | None:
    """The last reading that fills at least half of the grid, with the corrections that follow it."""
    corrections: dict[int, str] = {}
    copies: dict[int, str] = {}
    open_cells = max(shape.givens.count(EMPTY), 1)
    for reading in _readings(final_part(reply).lower(), shape):
        if 2 * reading.digits.count(EMPTY) <= open_cells:
            break
        for entry in ENTRY.finditer(reading.digits):
            if entry[0] != shape.givens[entry.start()]:
                (corrections if reading.names_cells else copies).setdefault(entry.start(), entry[0])
    else:
        if len(corrections) < open_cells:
            return None
        reading, copies = Reading(shape.givens), {}
    digits = list(reading.digits)
    for at, digit in corrections.items():
        digits[at] = digit
    for at, digit in copies.items():  # a later partial grid that disagrees leaves two digits in the cell
        digits[at] = digit if digits[at] == digit else NOT_A_DIGIT
    return reading._replace(digits="".join(digits))


def _readings(text: str, shape: Shape) -> Iterator[Reading]:
    """Everything in `text` that puts digits in the grid, the last first. Earlier text is read only on demand."""

    @cache
    def shifts() -> list[int]:
        """In the order in which they suit all the pairs of the reply."""
        pairs = {(int(r), int(c)): value for r, c, value in PAIR.findall(text)}
        return sorted(SHIFTS, key=partial(_hits, pairs, shape), reverse=True)

    for passage in reversed(SENTENCE_START.split(text)[::2]):
        may_hold_grid = "\n" in passage or "[[" in passage or 2 * _count_digits(passage) >= len(shape.givens)
        if may_hold_grid and (mark := REPEATED_WORD.search(passage)):
            passage = re.sub(rf"\b{mark[1]}\b", BLACK, passage)
        passage, named_rows = ROW_IS.subn(r"\1:", passage) if "row" in passage else (passage, 0)
        passage = f"\n{passage}\n"
        stop = len(passage)
        for start, end, pairs in (*reversed(_pair_lists(passage)), (0, 0, {})):
            for block in reversed(PROSE.split(passage[end:stop])) if may_hold_grid or named_rows else ():
                readings = list(_of_block(block, shape)) if 2 * len(block) >= len(shape.givens) else []
                yield from readings or (_of_named_rows(block, shape) if named_rows else ())
            if pairs:
                suits = _hits(pairs, shape, shifts()[0]) == len(pairs)
                shift = shifts()[0] if suits else max(shifts(), key=partial(_hits, pairs, shape))
                yield _of_pairs(pairs, shift, shape)
            stop = start


def _count_digits(text: str) -> int:
    return len(data := text.encode()) - len(data.translate(None, b"123456789"))


def _pair_lists(text: str) -> list[tuple[int, int, Pairs]]:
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


def _of_pairs(pairs: Pairs, shift: int, shape: Shape) -> Reading:
    digits, surplus = list(shape.givens), 0
    for (r, c), value in pairs.items():
        if (at := shape.white_number(r + shift, c + shift)) is not None:
            digits[at] = entry_of(value)
        else:
            surplus += value in DIGITS and not shape.has_clue(r + shift, c + shift, value)
    return Reading("".join(digits), surplus, names_cells=True)


def _of_named_rows(block: str, shape: Shape) -> Iterator[Reading]:
    """Rows that are given one at a time, as in "row 2 should be 5 2 1 4", the last first."""
    for number, written in reversed(NAMED_ROW.findall(block)):
        row = shape.cells[(r := int(number)) * shape.cols :][: shape.cols]
        cells = [(r, c) for c, cell in enumerate(row) if cell != BLACK]
        if len(digits := digits_of(written)) == len(cells):
            yield _of_pairs(dict(zip(cells, digits, strict=True)), 0, shape)


def _of_block(block: str, shape: Shape, level: int = 0) -> Iterator[Reading]:
    """The readings of a block, the last first. A block that does not fit the shape may be several that do."""
    size = len(shape.givens)
    if reading := fitted(lines := lines_of(block), shape):
        yield reading
        return
    level = next((at for at in range(level, len(BREAKS)) if BREAKS[at].search(block.strip())), len(BREAKS))
    if level == LINES and (stacked := list(_of_stacked_grids(lines, shape))):
        yield from stacked
        block = "\n".join(lines)
    unread: list[str] = []
    for piece in reversed(BREAKS[level].split(block)) if level < len(BREAKS) else ():
        if 2 * len(piece) > size and (readings := list(_of_block(piece, shape, level + 1))):
            yield from _misfit("\n".join(["", *reversed(unread), ""]), size)
            yield from readings
            unread, block = [], ""
        else:
            unread.append(piece)
    yield from _misfit(block or "\n".join(["", *reversed(unread), ""]), size)


def _of_stacked_grids(lines: list[str], shape: Shape) -> Iterator[Reading]:
    """Grids that follow each other with no line between them. Those that are read are removed from `lines`."""
    while lines:
        for height in shape.rows, shape.rows - 1:
            has_room = len(lines) == height or len(lines) >= height + shape.rows - 1
            if has_room and (reading := fitted(lines[-height:], shape)):
                yield reading
                del lines[-height:]
                break
        else:
            return


def _misfit(text: str, size: int) -> Iterator[Reading]:
    """A reading of `text` if it has too many digits to be a remark, although it does not fit the shape."""
    digits = digits_of(text)
    # Remarks list the digits of one run, the clues, or each run with its sum.
    unchecked = "\n".join(line for line in text.split("\n") if not _is_check(line))
    written = len(digits_of(SUM.sub("", unchecked)).replace(EMPTY, ""))
    stands_apart = "[" in text or '"' in text or WHOLE_LINE.search(text) is not None
    is_short_list = ", " in text and written < min(size - 2, LONGEST_RUN + 1)
    if 2 * written >= size if stands_apart else 2 * written > size and not is_short_list:
        yield Reading(
            digits[:size].ljust(size, EMPTY).replace(EMPTY, NOT_A_DIGIT), max(len(digits) - size, 0), len(digits)
        )


def _is_check(line: str) -> bool:
    """Whether a line has one list of digits and its sum, as in "12: 2, 5, 1, 4"."""
    parts = DIGIT_LIST.split(line)
    if len(parts) != 3 or "," in (rest := f"{parts[0]} {parts[2]}"):
        return False
    return str(sum(map(int, parts[1].split(",")))) in NOT_DIGITS.split(rest)
