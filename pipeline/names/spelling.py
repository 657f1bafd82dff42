"""Splitting a name into the symbols that hide it, and explaining why a name cannot be split."""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import cache

from pipeline.names.alphabet import DIGITS, SYMBOL_AT

Spelling = tuple[str, ...]

POSITIONS = frozenset(SYMBOL_AT)
LONGEST_NAME = 2 * DIGITS
# Unicode does not decompose such letters as Ø, Ł and Æ, but their names hold the plain ones.
LATIN_LETTER = re.compile(r"LATIN CAPITAL (?:LETTER|LIGATURE) ([A-Z]{1,2})(?: WITH .*)?")
IRREGULAR_LETTERS = {"Þ": "TH", "Ð": "D", "ẞ": "SS"}
UNSPOKEN = {"Mn", "Cf", "Zs", "Pd", "Pi", "Pf", "Lm", "Sk"}
"""The Unicode categories of accents, spaces, hyphens and apostrophes."""


class Unspellable(ValueError):
    """A name that cannot be hidden, whatever the element table."""


def folded(name: str) -> str:
    """`name` in the letters A to Z: 'Zoë-Ann' is 'ZOEANN'."""
    letters = "".join(map(_plain, unicodedata.normalize("NFKD", name).upper()))
    if not letters:
        raise Unspellable("it has no letters")
    return letters


@cache
def _plain(character: str) -> str:
    if character in "'.\t" or unicodedata.category(character) in UNSPOKEN:
        return ""
    if character in IRREGULAR_LETTERS:
        return IRREGULAR_LETTERS[character]
    if match := LATIN_LETTER.fullmatch(unicodedata.name(character, "")):
        return match[1]
    raise Unspellable(f"{character!r} is not one of the letters A to Z, with or without an accent")


def shortest_spelling(letters: str, elements: Set[str]) -> Spelling | None:
    return min(_spellings(letters, elements), key=len, default=None)


def longest_start(letters: str, elements: Set[str]) -> str:
    """The longest start of `letters` that can be hidden, which may be empty."""
    starts = (letters[:end] for end in range(min(len(letters), LONGEST_NAME), -1, -1))
    return next(start for start in starts if shortest_spelling(start, elements) is not None)


def elements_in_the_way(letters: str, elements: Set[str]) -> set[str]:
    """The fewest symbols to take out of `elements` so that `letters` can be hidden."""
    if len(letters) > LONGEST_NAME:
        raise Unspellable(f"it needs more than {DIGITS} positions, and the digits end at {DIGITS}")
    obstacles = [{symbol for symbol in spelling if symbol in elements} for spelling in _spellings(letters, set())]
    if not obstacles:
        raise Unspellable(f"every spelling uses a position twice, or more than {DIGITS}")
    return min(obstacles, key=len)


def _spellings(letters: str, elements: Set[str], chosen: Spelling = ()) -> Iterator[Spelling]:
    """Every split of `letters` into at most nine different symbols, none of which is an element."""
    if not letters:
        yield chosen
    elif len(letters) <= 2 * (DIGITS - len(chosen)):
        for symbol in dict.fromkeys([letters[:2], letters[0]]):
            if symbol in POSITIONS and symbol not in elements and symbol not in chosen:
                yield from _spellings(letters[len(symbol) :], elements, (*chosen, symbol))
