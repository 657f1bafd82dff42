"""Finding the answer in a reply that a person or a language model wrote, where the answer is one word or number.

A value is *stated* if it follows a cue such as "the answer is", or stands alone on its line. It is *mentioned* if it
only has the form of an answer. A reply is correct if the last stated value and every later mention are right.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark

FINAL_MARKERS = (
    "</think>",
    "</thinking>",
    "<answer>",
    "\\boxed{",
    "answer:",
    'answer":',
    "answer**:",
    "final answer is",
    "there is no solution",
)
ESCAPE = re.compile(r"\\(?:[\\\"]|n(?!e[q ])|r(?=\\n)|t(?![a-z])|u[0-9a-f]{4})")
ESCAPED = {"\\\\": "\\", '\\"': '"', "\\n": "\n", "\\r": "", "\\t": "\t"}
MARKUP = re.compile(r"</?[a-z_]+ ?/?>|```\w*|\\(?:begin|end)\{\w+\}(?:\{[|lcr ]*\})?|\\(?:text|math)[a-z]*|\\[][()]")

CUE_REACH = 60
"""How many characters before a value may hold its cue."""
SUBJECTS = "answer|result|solution|correction|final|guess|choice|sorry|scratch that"
TWO_WORDS = re.compile(" [a-z]+ [a-z]")
OPENING = r"[\s*_`\"'$([{\u201c\u2018]*"
ALONE = re.compile(rf"[\s>#]*(?P<bullet>[-*] |\d{{1,2}}[.)] )?{OPENING}")
END_OF_LINE = re.compile(r"[\s*_`\"'$)\]}.,!?\u201d\u2019]*$")
END_OF_CLAUSE = re.compile(r"[*_`\"'$\u201d\u2019]*(?:$|[.,;!?)\]}/|]| [^\w\s]| (?:or|and|because|since|as|which)\b)")
WEAK_CUE = re.compile(rf"(?:[:=>|\u2192\u21d2]|\*\*|\b(?:is|be|get|gives|spells|means?|or|no|wait),?){OPENING}$", re.I)
NEGATION = re.compile(rf"(?:\bnot|n't|\bthan|\binstead of)(?: be)?{OPENING}$", re.I)
DENIAL = re.compile(r"[*\"']* (?:is|was)(?: not|n't| wrong| incorrect)")
ALTERNATIVE = re.compile(r"(?:\bor|maybe|perhaps|possibly|/) ?$")
LIST_GAP = re.compile(r"(?:[\s*_`\"',/]|or\b|and\b|maybe|perhaps|possibly)+")

DIGIT_GROUP = r"(?:[,.'_ \u00a0\u202f]|\{,\}|\\,)[0-9]{3}(?![0-9])"
NUMERAL = rf"(?:[0-9]{{1,3}}(?:{DIGIT_GROUP})+|[0-9]+)(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?"
OPERATOR = r" ?(?:[-+*/x^\u00d7\u00b7]|\\times|\\cdot) ?"
NUMBER = re.compile(rf"(?<![\w.])[-\u2212]?{NUMERAL}(?P<expression>(?:{OPERATOR}{NUMERAL})+)?(?![^\W_])")
WHOLE_NUMBER = re.compile(r"(-?[0-9]+|-?[0-9]{1,3}(?:(?:[^0-9.]+[0-9]{3})+|(?:\.[0-9]{3}){2,}))(?:[.,]00?)?")
SURE_DIGITS = 7
"""A number this long is not a count, a year or the id of a tile."""


class Value(NamedTuple):
    """A word or number in a line of a reply, which may be its answer."""

    text: str
    start: int
    end: int
    has_form: bool
    """Whether it looks like an answer even without a cue."""


def final_part(reply: str) -> str:
    """The reply from its last explicit answer marker on, without tags, fences and the escapes of JSON."""
    if reply.lstrip().startswith(("{", '"', "[{", '["')) or '":' in reply:
        reply = ESCAPE.sub(lambda escape: ESCAPED.get(escape[0], "\ufffd"), reply)
    lowered = reply.lower() if reply.isascii() else reply.encode("ascii", "replace").decode().lower()
    start, marker = max((lowered.rfind(marker), marker) for marker in FINAL_MARKERS)
    if start >= 0:
        reply = "answer: " * ("think" not in marker) + reply[start + len(marker) :].lstrip("* \n")
    return MARKUP.sub(lambda markup: "\n" * (markup[0][0] in "<`"), reply.replace("\r\n", "\n"))


def final_values(reply: str, subject: str, values_in: Callable[[str], Iterator[Value]]) -> list[str]:
    """The last stated value and all later mentions, the last first. If nothing is stated, the last mention.

    `subject` is a pattern for what the reply calls its answer. `values_in` gives the values of one line, in order.
    """
    strong_cue = _strong_cue(subject)
    mentions: list[str] = []
    for line in filter(None, reversed(final_part(reply).split("\n"))):
        found: list[str] = []
        is_stated, list_end = False, None
        for value in values_in(line):
            before = line[max(value.start - CUE_REACH, 0) : value.start]
            if NEGATION.search(before) or DENIAL.match(line, value.end):
                continue
            if (
                (list_end is not None and LIST_GAP.fullmatch(line, list_end, value.start))
                or _stands_alone(value, line)
                or (value.has_form and WEAK_CUE.search(before))
                or strong_cue.search(before)
            ):
                found, is_stated, list_end = [value.text], True, value.end
            elif value.has_form or (found and ALTERNATIVE.search(before)):
                found.append(value.text)
        mentions += reversed(found)
        if is_stated:
            return mentions
    return mentions[:1]


def _stands_alone(value: Value, line: str) -> bool:
    """Lists of symbols and of tiles are remarks, so an item of a list must be a word or have the form of an answer."""
    opening = ALONE.fullmatch(line, 0, value.start) if value.start < CUE_REACH else None
    if opening is None or not END_OF_LINE.match(line, value.end):
        return False
    return not opening["bullet"] or value.has_form or (value.text.isalpha() and len(value.text) > 2)


def may_state(line: str, subject: str) -> bool:
    """A quick test that is true of every line that can state a value which has no form of its own."""
    return _cue_words(subject).search(line.lower()) is not None or TWO_WORDS.search(line) is None


@cache
def _cue_words(subject: str) -> re.Pattern[str]:
    return re.compile(f"{SUBJECTS}|{subject}|it is|it's|actually|mean|choose")


@cache
def _strong_cue(subject: str) -> re.Pattern[str]:
    link = r"[*\"'\s]*(?:\b(?:is|was|are|be|must|should|would|then|thus|therefore|actually)\b ?|[:=|] ?)+"
    return re.compile(
        rf"(?:(?:{SUBJECTS}|{subject}){link}|\bit(?: is|'s)|actually,?|\bmeant?|\bchoose){OPENING}$", re.I
    )


def number_mark(reply: str, right: str | None, subject: str, other_subjects: Sequence[str] = ()) -> Mark:
    """Grade a reply that should give the whole number `right`. Numbers that it gives for other subjects are ignored."""
    length = len(right or "")
    long_enough = re.compile(rf"[0-9](?:[\W_]{{0,3}}[0-9]){{{max(min(length - 1, SURE_DIGITS) - 2, 0)}}}")
    own, other = _label(subject), _label("|".join(other_subjects) or "(?!)")

    def values_in(line: str) -> Iterator[Value]:
        if not (long_enough.search(line) or may_state(line, subject)):
            return  # most lines of a long reply
        for match in NUMBER.finditer(line):
            start, end = match.span()
            before, number = line[max(start - CUE_REACH, 0) : start], whole_number(match[0]) or match[0]
            is_long = len(number) >= SURE_DIGITS and not match["expression"] and "e" not in number
            is_labelled = own.after.match(line, end) is not None
            if not (is_labelled or is_long or END_OF_CLAUSE.match(line, end)):
                continue
            if is_labelled or not (other.before.search(before) or other.after.match(line, end)):
                is_similar = abs(len(number) - length) <= 1 and not match["expression"]
                yield Value(number, start, end, is_labelled or is_long or is_similar)

    if not (numbers := final_values(reply, subject, values_in)):
        return Mark(UNREADABLE, 0.0, "found no number that is given as the answer")
    wrong = next((number for number in numbers if number != right), None)
    return FULL_MARKS if wrong is None else Mark(WRONG, 0.0, f"expected {right or 'no answer'}, found {wrong[:60]}")


class _Label(NamedTuple):
    """Patterns for a subject next to its number, as in "monsters: 2" and "2 sea monsters"."""

    before: re.Pattern[str]
    after: re.Pattern[str]


@cache
def _label(subject: str) -> _Label:
    before = rf"(?:{subject})(?:\W|\bis\b|\bof\b){{1,12}}$"
    return _Label(
        re.compile(before, re.I),
        re.compile(rf"\**(?: is the)?(?: (?!and|with)\w+)? (?:{subject})\b(?![:\"]| is| =)", re.I),
    )


def whole_number(text: str) -> str | None:
    """The digits of 1576, 1,576 or 1576.0. None for anything else, including 1.576, which could mean two things."""
    match = WHOLE_NUMBER.fullmatch(text)
    return re.sub("[^-0-9]", "", match[1]) if match else None
