"""Finding the answer in a reply that a person or a language model wrote.

`final_part` serves every kind. The rest is for an answer that is one word or number. Such a value is *stated* if it
follows a cue such as "the answer is", or stands alone. It is *mentioned* if it only looks like an answer. A reply is
correct if the last stated value and every later mention are right, and no later phrase retracts them. If no value is
stated, the last mention counts, unless its sentence doubts it, as "I ruled out 12" does.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

REPLIES_AT_ONCE = 1000
FINAL_MARKERS = tuple(
    map(re.compile, (r"<(?:/?think(?:ing)?|answer)>", r"\\boxed\{", r'answer(?:[*"]*:|(?<=final answer) is)'))
)
"""Each starts with fixed text, which `re` finds much faster than alternatives."""
ESCAPE = re.compile(r"\\(?:[\\\"]|n(?!e[q ])|r(?=\\n)|t(?![a-z])|u[0-9a-f]{4})")
ESCAPED = {"\\\\": "\\", '\\"': '"', "\\n": "\n", "\\r": "", "\\t": "\t"}
MARKUP = {
    "<": (re.compile(r"</?[a-z_]+ ?/?>"), "\n"),
    "`": (re.compile(r"```\w*"), "\n"),
    "\\": (re.compile(r"\\(?:(?:begin|end)\{\w+\}(?:\{[|lcr ]*\})?|(?:text|math)[a-z]*|[][()])"), ""),
}
"""Tags, code fences and LaTeX by their first character, each with its replacement."""
RETRACTION = (
    r"(?im:\b(?:no|nope)(?:[,.!]|$| wait)"
    r"|\b(?:oops|correction|scratch that|on second thought|on reflection|changed my mind|actually,)"
    r"|(?:^|[.!?,] )(?:actually|ignore that)"
    r"|\b(?:but|however|(?:al)?though)(?-i:[a-z, ]{1,60}) (?:(?:fits|works|is|seems) better|more likely|just as good)"
    r"|\b(?:that|this|it|which|i)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|\b(?:made an?|my) (?:mistake|error|slip)|there is no solution)"
)
"""A phrase that takes back what came before it."""

CUE_REACH = 60
"""How many characters before a value may hold its cue."""
SUBJECTS = "answer|result|solution|output|final|guess|choice|sorry"
VERBS = (
    r"=|\b(?:it is|it's|gives|spells?(?: out)?|get|meant?|choose|pick|prefer|say|go with"
    r"|must be|should be|rather|wait,|make that)"
)
OPENING, CLOSING = "[\\s*_`\"'$([{\u201c\u2018]*", "[*_`\"'$)\\]}\u201d\u2019]*"
SENTENCE_START, LINE_END = rf"(?:^[\s>#]*|[.!?] ){OPENING}", rf"{CLOSING}(?:[\s.,!?$)\]}}]*$| \()"
STARTS_SENTENCE, ENDS_LINE = re.compile(f"{SENTENCE_START}$"), re.compile(LINE_END)
ENDS_CLAUSE = re.compile(rf"{CLOSING}(?:\s*$|[.,;!?)\]}}/|]| [^\w\s]| (?:or|and|because|since|as|which)\b)")
BULLET = re.compile(rf"\s*(?:[-*]|\d{{1,2}}[.)]) {OPENING}")
VERB_CUE = re.compile(rf"(?:{VERBS}){OPENING}$")
WEAK_CUE = re.compile(rf"(?:[:>|\u2192\u21d2]|\*\*|\b(?:is|be|or),?|{VERBS}){OPENING}$")
NEGATED = r"(?:be|spell|give|get|(?:think|believe)(?: that)? (?:it is|it's|the \w+ is))"
NEGATION = re.compile(rf"(?:\bnot|n't|\bthan|\bexcept|\binstead of)(?: {NEGATED})?{OPENING}$")
DENIAL = re.compile(r"[*\"']* (?:is|was|does|did|ca|can|could|would)(?: ?not|n't| wrong| incorrect)")
DOUBT = re.compile(
    r"\b(?:not|cannot|never|but|(?:al)?though|would|rul(?:e|ed|es|ing)\b.*\bout|fail(?:s|ed)?|considered|tried|wrong"
    r"|(?:reject|discard|eliminat|exclud)\w+|at first|first (?:idea|guess|thought))\b|n't|\?",
    re.I,
)
SENTENCE_END = re.compile(r"(?<=[.!?]) ")
ALTERNATIVE = re.compile(r"(?:\bor|maybe|perhaps|possibly|[/>\u2192]) ?$")
LIST_GAP = re.compile(r"[\s*_`\"']*+(?:[,/]|or\b|and\b)(?:[\s*_`\"',/]|or\b|and\b|maybe|perhaps|possibly)*+")


class Value(NamedTuple):
    """A word or number in a line of a reply, which may be its answer."""

    text: str
    start: int
    end: int
    has_form: bool
    """Whether it looks like an answer even without a cue."""


class _Candidate(NamedTuple):
    """A value that is stated or mentioned."""

    text: str
    is_doubted: bool = False


def final_part(reply: str) -> str:
    """The reply from its last explicit answer marker on, without tags, fences and the escapes of JSON."""
    if "\\" in reply and (reply.lstrip().startswith(("{", '"', "[{", '["')) or '":' in reply):
        reply = ESCAPE.sub(lambda escape: ESCAPED.get(escape[0], "\ufffd"), reply)
    lowered = reply.lower() if reply.isascii() else reply.encode("ascii", "replace").decode().lower()
    if markers := [(found.end(), found[0]) for marker in FINAL_MARKERS for found in marker.finditer(lowered)]:
        end, marker = max(markers)
        if marker.startswith("<think"):  # the reply was cut off before its answer
            return ""
        reply = "answer: " * ("think" not in marker) + reply[end:].lstrip("* \r\n")
    for first, (markup, replacement) in MARKUP.items():
        reply = markup.sub(replacement, reply) if first in reply else reply
    return reply.replace("\r", "")


def matching(texts: list[str], pattern: str) -> list[bool]:
    """Whether each text contains `pattern`, which must not look ahead or behind. Arrow is much faster than `re`."""
    import pyarrow as pa
    import pyarrow.compute as pc

    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), pattern)
    return list(found.to_numpy(zero_copy_only=False).tolist())


def flagged_lines(replies: Sequence[str], subject: str, form: str) -> Iterator[list[tuple[str, bool]]]:
    """The lines of each reply's final part, each with a flag that says whether it is worth reading.

    A line is worth reading if it has a cue, a retraction, a lone value or a match for `form`. Most lines have none.
    """
    lone_value = rf"{SENTENCE_START}(?:[-*] +)?\S+(?: [^a-z]*)?{LINE_END}"
    pattern = f"(?i:{SUBJECTS}|{subject}|{VERBS})|{RETRACTION}|{lone_value}|{form}"
    for start in range(0, len(replies), REPLIES_AT_ONCE):
        parts = [final_part(reply).split("\n") for reply in replies[start : start + REPLIES_AT_ONCE]]
        flags = iter(matching(list(chain(*parts)), pattern))
        yield from (list(zip(lines, islice(flags, len(lines)), strict=True)) for lines in parts)


def final_value(
    lines: Sequence[str], right: str, subject: str, values_in: Callable[[str], Iterable[Value]]
) -> str | None:
    """Return the value to grade, or None if the reply gives none. A wrong value that counts goes before `right`.

    `subject` is a pattern for what the reply calls its answer. `values_in` gives the values of one line, in order.
    """
    mentions: list[_Candidate] = []
    for line in reversed(lines):
        *retracted, line = re.split(RETRACTION, line)
        is_stated, values = _last_statement(line.lstrip(",.:! ") if retracted else line, subject, values_in)
        mentions += reversed(values)
        if is_stated:
            return next((each.text for each in mentions if each.text != right), right)
        if retracted or (mentions and mentions[0].text != right and not mentions[0].is_doubted):
            break
    return mentions[0].text if mentions and not mentions[0].is_doubted else None


def _last_statement(
    line: str, subject: str, values_in: Callable[[str], Iterable[Value]]
) -> tuple[bool, list[_Candidate]]:
    """Whether the line states a value, and the last stated value with the mentions that follow it."""
    named_before, named_after = _subject_cues(subject)
    values: list[_Candidate] = []
    stated_end = None
    for text, start, end, has_form in values_in(line):
        before, ends_clause = line[max(start - CUE_REACH, 0) : start].lower(), ENDS_CLAUSE.match(line, end)
        is_named = named_before.search(before) or named_after.match(line, end)
        if not (has_form or ends_clause or is_named):
            continue
        if NEGATION.search(before) or DENIAL.match(line, end):
            continue
        # Lists of symbols and of tiles are remarks, so an item must be a word or look like an answer.
        is_item = BULLET.fullmatch(before)
        may_stand_alone = has_form or (text.isalpha() and len(text) > 2) if is_item else STARTS_SENTENCE.search(before)
        if (
            is_named
            or (may_stand_alone and ENDS_LINE.match(line, end))
            or (stated_end is not None and LIST_GAP.fullmatch(before, max(stated_end - start + len(before), 0)))
            or (WEAK_CUE if has_form else VERB_CUE).search(before)
        ):
            values, stated_end = [_Candidate(text)], end
        elif has_form or (values and ALTERNATIVE.search(before)):
            sentence = SENTENCE_END.split(before)[-1] + SENTENCE_END.split(line[end : end + CUE_REACH])[0]
            values.append(_Candidate(text, bool(DOUBT.search(sentence))))
    return stated_end is not None, values


@cache
def _subject_cues(subject: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for "the name is" before a value, and for "is the name" after it."""
    link = r"[*\"'\s]*(?:\b(?:is|was|are|be|must|should|would|then|thus|therefore|actually)\b ?|[:=|] ?|- )+"
    return (
        re.compile(rf"(?:{SUBJECTS}|{subject})(?: of [a-z ]+(?= is))?{link}{OPENING}$"),
        re.compile(rf"{CLOSING} is (?:the|my) (?:\w+ )?(?:{SUBJECTS}|{subject})\b", re.I),
    )
