"""Grading replies to hidden names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark
from pipeline.inputs.replies import CUE_REACH, ENDS_CLAUSE, Value, final_value, flagged_lines

if TYPE_CHECKING:
    import pandas as pd

COLUMN = "name"
TABLES: frozenset[str] = frozenset()
METADATA = ("element_table",)

SUBJECT = "name|word|spelling"
NOT_NAMES = frozenset(
    "answer name result solution explanation reasoning verification check steps summary note json ok okay done thanks "
    "yes no none null nan sorry wait hmm unknown unclear unique ambiguous unsolvable impossible correct right wrong "
    "valid hidden above below it this that final the is not of in to or and also still from "
    "indeed therefore thus hence finally overall "
    "what which who here there given written spelt".upper().split()
)
"""Common words that stand where a name could."""
SPELLED = r"[A-Z]{1,2}(?:(?:, | ?[-+] ?| )[A-Z]{1,2}\b)+"
"""A name in symbols or letters, as in M-EN-DE-LE-EV."""
WORD = re.compile(rf"(?<![^\W_])(?:(?!IT IS)(?P<spelled>{SPELLED})|[^\W_]++(?:[-_][^\W_]++)*+)(?!'[a-z])")
SUFFIX = re.compile(rf"(?:(?!,? (?i:{'|'.join(sorted(NOT_NAMES))})\b| I [a-z'])(?: [A-Z]\w*+|,? \w\w?(?=\.|$)))*+")
"""What makes a longer name of a word, as in MENDELEEV CURIE or Mendeleev, jr."""
CAPITALS = rf"[A-Z]{{3}}|[A-Z][a-z]{{2,}}{ENDS_CLAUSE.pattern}|{SPELLED}"
NOUN_PHRASE = re.compile(r"\b(?:the|an?|from|in) (?:[A-Z][a-z]+ )?$")
"""What stands before a capitalised word that is not an answer, as in "the Periodic Table"."""
NOT_A_NOUN = re.compile(r"\w{1,2}|[a-z]+(?:ed|ly)")
"""A word that continues a sentence, as in "the name is formed by"."""
SHORTEST_HALF = 3
ONE_SLIP = 5 / 6
"""The similarity of the shortest name that has halves to itself with one wrong letter."""


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    return map(_mark, flagged_lines(replies["reply"].tolist(), SUBJECT, CAPITALS), replies[COLUMN].fillna("").tolist())


def _mark(lines: list[tuple[str, bool]], name: str) -> Mark:
    head, tail = _halves(name)
    kept = [line for line, flag in lines if flag or head in (upper := line.upper()) or tail in upper]
    if (word := final_value(kept, name, SUBJECT, partial(_words, name))) is None:
        return Mark(UNREADABLE, 0.0, "found no name that is given as the answer")
    if word == name:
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
    """The words of a line that could be a name. Those in capitals and those that resemble `name` look like answers."""
    (head, tail), at = _halves(name), 0
    while match := WORD.search(line, at):
        text, (start, at) = match[0], match.span()
        word = text.upper() if text.isalnum() else re.sub(r"\W", "", text).upper()
        if text.isdigit() or (word in NOT_NAMES and word != name):
            continue
        resembles = abs(len(word) - len(name)) <= 2 and (word.startswith(head) or word.endswith(tail))
        resembles = resembles and (not text.islower() or SequenceMatcher(None, word, name).ratio() >= ONE_SLIP)
        ends_clause = ENDS_CLAUSE.match(line, at) is not None
        if match["spelled"]:
            yield Value(word, start, at, resembles)
        elif (len(word) > 2 and text.isupper()) or (resembles and (ends_clause or text != name.lower())):
            suffix = more[0] if (more := SUFFIX.match(line, at)) else ""
            at += len(suffix)
            yield Value(word + re.sub(r"\W", "", suffix).upper(), start, at, True)
        elif ends_clause:
            is_titled = len(word) > 2 and text.istitle()
            yield Value(word, start, at, is_titled and not NOUN_PHRASE.search(line, max(start - CUE_REACH, 0), start))
        elif not NOT_A_NOUN.fullmatch(text):
            yield Value(word, start, at, False)


def _halves(name: str) -> tuple[str, str]:
    """One slip in a name leaves one of its halves as it was. The halves of a short name are too common to tell."""
    half = len(name) // 2
    return (name[:half], name[-half:]) if half >= SHORTEST_HALF else (name or "\n", name or "\n")
