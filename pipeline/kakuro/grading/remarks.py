"""Deciding whether the text after a Kakuro answer withdraws it."""

import re
from collections.abc import Iterator, Sequence

from pipeline.inputs.replies import RETRACTION, matching
from pipeline.kakuro.grading.fitting import BLACK, Reading, Shape, digits_of

THREE_DIGITS = r"[1-9](?:[ \t/#.*,]*[1-9]){2}"
LISTED_DIGITS = re.compile(r"[1-9](?<![\w\\.{].)(?<!, .)(?:(?:(?:, ?| +)[1-9]){2,}|[1-9]{4,})(?![\w\\}])")
"""Digits that are listed in order, which those of a set in braces are not."""
LONE_DIGITS = re.compile(r"\n(?:[ \t/#.*]*+[1-9]){3,}+[ \t/#.*]*+(?=\n)")
"""Digits that fill a line, as an answer would."""


def withdrawn(answers: Sequence[Reading | None], shapes: Sequence[Shape]) -> Iterator[bool]:
    """Whether each answer is retracted and not corrected, or is followed by digits that could be another answer."""
    remarks = [answer.remarks if answer else "" for answer in answers]
    found = zip(answers, shapes, matching(remarks, RETRACTION), matching(remarks, THREE_DIGITS), strict=True)
    for answer, shape, is_retracted, has_digits in found:
        yield answer is not None and (
            (is_retracted and not answer.is_corrected) or (has_digits and _lists_other_digits(answer, shape))
        )


def _lists_other_digits(answer: Reading, shape: Shape) -> bool:
    """Whether the remarks list digits that are not a run, row or column of `answer`, nor clues, nor a sorted set."""
    remarks = answer.remarks.replace("answer is", "\n").replace("final:", "\n")
    lone, listed = ({digits_of(each) for each in set(form.findall(remarks))} for form in (LONE_DIGITS, LISTED_DIGITS))
    if not (listed := lone | {each for each in listed if list(each) != sorted(set(each))}):
        return False
    digits = iter(answer.digits)
    grid = "".join(cell if cell == BLACK else next(digits) for cell in shape.cells)
    lines = [grid[at : at + shape.cols] for at in range(0, len(grid), shape.cols)]
    lines += [grid[c :: shape.cols] for c in range(shape.cols)]
    own = {*BLACK.join(lines).split(BLACK), *(line.replace(BLACK, "") for line in lines), answer.digits}
    clues = set(map(str, [*shape.down.tolist(), *shape.across.tolist()]))
    return any(each in lone or not set(each) <= clues for each in listed - own)
