"""Finding the answer in a reply to a Kakuro.

Words cut a reply into blocks. A block is an answer if it fits the puzzle's shape: it has a cell for each cell of the
grid, or a digit for each white cell, or it names the white cells by position. Whether the digits are right plays no
part. The last answer counts, even if it has too few or too many digits, and cells given after it correct it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from pipeline.inputs.replies import final_part
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.grading import positions
from pipeline.kakuro.grading.fitting import BLACK, EMPTY, NOT_A_DIGIT, Reading, Shape, digits_of, fitted, lines_of

OTHER_BYTES = bytes(set(range(0xFF)) - set(b"123456789"))

SENTENCE_START = re.compile(r"\n(?=(?:[a-z]{2,}+ ){2})(?!(?P<word>[a-z]+) (?P=word) )")
"""The line break before a line of prose. No answer runs across it."""
COMMENT = re.compile(r"\](,?) *+(?:#|//) *+[a-z]{2}.*")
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
BREAKS = tuple(
    map(re.compile, (r"\n[ \t]*+\n|\n[-=*_]{3,}\n", r"\n", r"[.:!?] |\]\]|\"", r"[()]|(?<=\d{4}) (?=\d{4})"))
)
"""Where one answer may end and the next begin: paragraphs, lines, sentences, brackets and digit strings."""
LINES = 1

REPEATED_WORD = re.compile(r"([a-z](?<!\w.)[a-z]++)[\"', |]++\1\b")
"""A word in neighbouring cells is a mark for black."""
DIGIT_LIST = re.compile(r"(?<![\w,.\\])(?<!, )([1-9](?:, ?[1-9]){1,8})(?![\w,\\])")
SUM = re.compile(r"\b[1-4][0-9],")
"""A clue in a list of clues."""


def final_answer(reply: str, shape: Shape) -> Reading | None:
    """The last reading that fills at least half of the grid, with the corrections that follow it."""
    text = positions.with_standard_positions(COMMENT.sub(r"]\1", final_part(reply).lower()), shape)
    passages = SENTENCE_START.split(text)[::2]
    open_cells = shape.givens.count(EMPTY)

    def shifts_from(parts: list[str]) -> Callable[[], list[int]]:
        return cache(lambda: positions.shifts_for("\n".join(parts), shape))

    shifts, digit_counts = shifts_from(passages), _count_digits(passages)
    for at in reversed([at for at, count in enumerate(digit_counts) if 2 * count >= open_cells]):
        later: list[Reading] = []
        for reading, passage, end in _readings(passages[at], shape, shifts):
            if 2 * reading.digits.count(EMPTY) <= open_cells:
                rest = passages[at + 1 :]
                answer = _corrected(reading, [*_fragments(rest, shape, shifts_from(passages[: at + 1])), *later], shape)
                remarks = "\n".join([reading.remarks + passage[end:], *rest, ""])
                return answer._replace(remarks=remarks, is_corrected=answer.digits != reading.digits)
            later.append(reading)

    # No passage has an answer, but its digits may be spread over the whole reply.
    if len(positions.pairs_in(text)) >= open_cells or positions.NAMED_ROW.search(text):
        named = [reading for reading in _fragments(passages, shape, shifts) if reading.names_cells]
        if named and EMPTY not in (answer := _corrected(Reading(shape.givens), named, shape)).digits:
            return answer._replace(remarks=text[max(map(text.rfind, "123456789")) :])
    if sum(digit_counts) == len(shape.givens) and not re.search(r"\d\d|\\", text):
        return Reading("".join(re.findall("[1-9]", text)), remarks=re.sub("[1-9]", "", text))
    return None


def _fragments(passages: list[str], shape: Shape, shifts: Callable[[], list[int]]) -> Iterator[Reading]:
    """The readings of passages that hold no answer, the last first. Plain sentences are searched only for pairs."""
    for has_rows, group in groupby(passages[::-1], _may_have_rows):
        if has_rows:
            yield from (reading for passage in group for reading, _, _ in _readings(passage, shape, shifts))
        elif pairs := positions.pairs_in("\n".join(reversed(list(group)))):
            yield positions.of_pairs(pairs, shifts(), shape)


def _may_have_rows(passage: str) -> bool:
    return "\n" in passage.strip() or "[[" in passage or "row " in passage


def _corrected(answer: Reading, later: list[Reading], shape: Shape) -> Reading:
    """Apply the `later` readings, which come last first. A named cell replaces a digit; a partial grid must agree."""
    digits = list(answer.digits)
    for reading in reversed(later):
        for entry in re.finditer(f"[^{EMPTY}]", reading.digits):
            if entry[0] not in (shape.givens[at := entry.start()], digits[at]):
                digits[at] = entry[0] if reading.names_cells else NOT_A_DIGIT
    return answer._replace(digits="".join(digits))


def _readings(passage: str, shape: Shape, shifts: Callable[[], list[int]]) -> Iterator[tuple[Reading, str, int]]:
    """Everything in `passage` that puts digits in the grid, the last first, with its text and where it ends there."""
    if mark := REPEATED_WORD.search(passage):
        passage = re.sub(rf"\b{mark[1]}\b", BLACK, passage)
    passage = f"\n{passage}\n"
    stop = len(passage)
    for start, end, pairs in (*reversed(positions.pair_lists(passage)), (0, 0, {})):
        for block in reversed(PROSE.split(passage[end:stop])):
            stop = passage.rindex(block, end, stop)
            readings = list(_of_block(block, shape)) if 2 * len(block) >= len(shape.givens) else []
            for reading in readings or positions.of_named_rows(block, shape):
                yield reading, passage, stop + len(block)
        if pairs:
            yield positions.of_pairs(pairs, shifts(), shape), passage, end
        stop = start


def _count_digits(passages: list[str]) -> list[int]:
    """How many digits from 1 to 9 each passage has. The byte 0xFF separates them, as UTF-8 never uses it."""
    return list(map(len, b"\xff".join(map(str.encode, passages)).translate(None, OTHER_BYTES).split(b"\xff")))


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
            yield readings[0]._replace(remarks="\n".join([readings[0].remarks, *reversed(unread)]))
            yield from readings[1:]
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
    is_in_sentence = "[" not in text and "\n" not in text.strip() and ", " in text
    if 2 * written >= size and not (is_in_sentence and written < min(size - 2, LONGEST_RUN + 1)):
        yield Reading(
            digits[:size].ljust(size, EMPTY).replace(EMPTY, NOT_A_DIGIT), max(len(digits) - size, 0), len(digits)
        )


def _is_check(line: str) -> bool:
    """Whether a line has one list of digits and its sum, as in "12: 2, 5, 1, 4"."""
    parts = DIGIT_LIST.split(line)
    if len(parts) != 3 or "," in (rest := f"{parts[0]} {parts[2]}"):
        return False
    return str(sum(map(int, parts[1].split(",")))) in re.findall("[0-9]+", rest)
