"""Grading replies whose answer is one whole number."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark
from pipeline.inputs.replies import CUE_REACH, ENDS_CLAUSE, Value, final_value, flagged_lines

DIGIT_GROUP = r"(?:[,.'_ \u00a0\u202f]|\{,\}|\\,)[0-9]{3}(?![0-9])"
NUMERAL = rf"(?:[0-9]{{1,3}}(?:{DIGIT_GROUP})+|[0-9]+)(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?"
OPERATOR = r"(?: ?(?:[-+*/x^\u00d7\u00b7]|\\times|\\cdot) ?| )"
NUMBER = re.compile(rf"(?<![\w.])([-\u2212]?{NUMERAL})(?:{OPERATOR}{NUMERAL}| thousand| \w+illion)*(?![^\W_]|%)")
"""A number with any arithmetic that follows it, since "12 + 1" and "12 million" are not 12."""
WHOLE_NUMBER = re.compile(r"(-?[0-9]+|-?[0-9]{1,3}(?:(?:[^0-9.a-z+*/-]+[0-9]{3})+|(?:\.[0-9]{3}){2,}))(?:[.,]00?)?")
SURE_DIGITS = 7
"""A number this long is not a count, a year or the id of a tile."""


def number_marks(replies: list[str], answers: list[str], subject: str, other_subjects: Sequence[str]) -> Iterator[Mark]:
    """Grade each reply against its answer, which is empty if the puzzle has none.

    `subject` is a pattern for what a reply calls the number. Numbers that it gives for `other_subjects` are ignored.
    """
    others = "|".join(other_subjects) or "(?!)"
    other_before = re.compile(rf"(?:{others})(?:\W|\bis\b|\bof\b){{1,12}}$", re.I)
    own_after, other_after = (  # as in "2 sea monsters"
        re.compile(rf"\**(?: is the)?(?: (?!and|with)\w+)? (?:{each})\b(?![:\"]| is| =)", re.I)
        for each in (subject, others)
    )

    def numbers_in(length: int, line: str) -> Iterator[Value]:
        for match in NUMBER.finditer(line):
            (start, end), number, first = match.span(), whole_number(match[0]), whole_number(match[1])
            if own_after.match(line, end):
                yield Value(number or match[0], start, end, True)
            elif not (other_before.search(line, max(start - CUE_REACH, 0), start) or other_after.match(line, end)):
                is_similar = abs(len(first or match[1]) - length) <= 1
                is_long = len(number or "") >= SURE_DIGITS or (is_similar and length >= SURE_DIGITS)
                has_form = is_long or (is_similar and match[0] == match[1] and bool(ENDS_CLAUSE.match(line, end)))
                yield Value(number or match[0], start, end, has_form)

    fewest = min([SURE_DIGITS, *(len(right) - 1 for right in answers if right)])
    digits = rf"[0-9](?:[^0-9a-z]{{0,3}}[0-9]){{{max(fewest - 1, 0)}}}"
    for lines, right in zip(flagged_lines(replies, subject, digits), answers, strict=True):
        found = final_value([line for line, flag in lines if flag], right, subject, partial(numbers_in, len(right)))
        if found is None:
            yield Mark(UNREADABLE, 0.0, "found no number that is given as the answer")
        else:
            yield (
                FULL_MARKS
                if found == right
                else Mark(WRONG, 0.0, f"expected {right or 'no answer'}, found {found[:60]}")
            )


def whole_number(text: str) -> str | None:
    """The digits of 1576, 1,576 or 1576.0. None for anything else, including 1.576, which could mean two things."""
    match = WHOLE_NUMBER.fullmatch(text)
    return re.sub("[^-0-9]", "", match[1]) if match else None
