"""Grading replies to hidden names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark
from pipeline.inputs.replies import CUE_REACH, END_OF_CLAUSE, Value, final_values, may_state

if TYPE_CHECKING:
    import pandas as pd

COLUMN = "name"
TABLES: frozenset[str] = frozenset()

# A name may be spelled out in symbols or letters, as in M-EN-DE-LE-EV.
WORD = re.compile(
    r"(?<![^\W_])(?:(?P<spelled>[A-Z]{1,2}(?:(?:, | ?[-+] ?| )[A-Z]{1,2}\b)+)|[^\W_]+(?:[-_][^\W_]+)*)(?!'[a-z])"
)
CAPITALS = re.compile(rf"[A-Z](?:[A-Z]{{2}}|[a-z]{{2,}}+{END_OF_CLAUSE.pattern})")
NOUN_PHRASE = re.compile(r"\b(?:the|an?|from|in) (?:[A-Z][a-z]+ )?$")
"""What stands before a capitalised word that is not an answer, as in "the Periodic Table"."""
SUBJECT = "name|word|spells|spelling"
NOT_NAMES = frozenset(
    "answer name result solution explanation reasoning verification check steps summary note json ok okay done thanks "
    "yes no none null nan sorry wait hmm unknown unclear unique ambiguous unsolvable impossible correct right wrong "
    "valid hidden above below it this that final the".upper().split()
)
"""Common words that stand where a name could."""


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    return map(_mark, replies["reply"].tolist(), replies[COLUMN].fillna("").tolist())


def _mark(reply: str, name: str) -> Mark:
    if not (words := final_values(reply, SUBJECT, partial(_words, name))):
        return Mark(UNREADABLE, 0.0, "found no name that is given as the answer")
    if (word := next((word for word in words if word != name), None)) is None:
        return FULL_MARKS
    if not name:
        return Mark(WRONG, 0.0, "the puzzle hides no single name")
    letters = list(zip_longest(name, word, fillvalue="nothing"))
    wrong = [at for at, (right, given) in enumerate(letters) if right != given]
    right, given = letters[wrong[0]]
    return Mark(
        WRONG, 1 - len(wrong) / len(letters), f"letter {wrong[0] + 1} of {word[:40]}: expected {right}, found {given}"
    )


def _words(name: str, line: str) -> Iterator[Value]:
    """The words of a line that could be a name: those in capitals, those like `name`, and those that end a clause."""
    half, letters = len(name) // 2, line.upper().replace("-", "")
    if not (CAPITALS.search(line) or name[:half] in letters or name[-half:] in letters or may_state(line, SUBJECT)):
        return  # most lines of a long reply
    for match in WORD.finditer(line):
        text, (start, end) = match[0], match.span()
        word = re.sub(r"\W", "", text).upper() if not text.isalnum() else text.upper()
        if text.isdigit() or (word in NOT_NAMES and word != name):
            continue
        ends_clause = END_OF_CLAUSE.match(line, end) is not None
        if match["spelled"]:
            yield Value(word, start, end, _resembles(word, name))
        elif (len(word) > 2 and text.isupper()) or (_resembles(word, name) and (ends_clause or text != name.lower())):
            yield Value(word, start, end, True)
        elif ends_clause:
            yield Value(
                word,
                start,
                end,
                len(word) > 2 and text.istitle() and not NOUN_PHRASE.search(line, max(start - CUE_REACH, 0), start),
            )


def _resembles(word: str, name: str) -> bool:
    """Whether `word` could be `name` with one slip, which leaves one of its halves as it was."""
    half = len(name) // 2
    return (
        half > 1 and abs(len(word) - len(name)) <= 2 and (word.startswith(name[:half]) or word.endswith(name[-half:]))
    )
