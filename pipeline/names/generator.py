"""Grids that hide a given name or random ones, among a decoy on every element."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pipeline.core.errors import UsageError
from pipeline.names import stages
from pipeline.names.alphabet import DIGITS, SIDE, SYMBOL_AT
from pipeline.names.elements import built_in_symbols
from pipeline.names.options import GeneratorOptions

EMPTY = np.frombuffer((b"0" * SIDE + b"\n") * SIDE + b"\n", np.uint8)
OFFSET_OF = {symbol: cell + cell // SIDE for cell, symbol in enumerate(SYMBOL_AT)}
VOWELS = "AEIOU"
FEWEST_SYLLABLES = 3


def make(options: GeneratorOptions, seed: int, first: int, count: int) -> bytes:
    """The text of `count` puzzles, each followed by a blank line."""
    # A stream for each choice, so that a longer collection starts with the puzzles of a shorter one.
    decoys, lengths, picks = np.random.default_rng([seed, first]).spawn(3)
    text = np.tile(EMPTY, (count, 1))
    elements = _offsets(sorted(_elements()))
    text[:, elements] = decoys.integers(ord("1"), ord("9") + 1, (count, len(elements)), np.uint8)
    digits = np.arange(ord("1"), ord("9") + 1, dtype=np.uint8)
    if options.name is not None:
        places = _offsets(spelling(options.name))
        text[:, places] = digits[: len(places)]
    else:
        used = np.arange(DIGITS) < lengths.integers(FEWEST_SYLLABLES, DIGITS + 1, (count, 1))
        np.put_along_axis(text, _random_syllables(picks, count), np.where(used, digits, np.uint8(ord("0"))), axis=1)
    return text.tobytes()


@cache
def spelling(name: str) -> list[str]:
    """The fewest different symbols, none an element, that spell `name`."""
    if not (name.isascii() and name.isalpha()):
        raise UsageError(f"cannot hide {name!r}: a name is made of the letters A to Z alone")
    name = name.upper()
    too_long = UsageError(f"cannot hide {name}: it needs more than {DIGITS} positions, and the digits end at {DIGITS}")
    if len(name) > 2 * DIGITS:
        raise too_long
    free = OFFSET_OF.keys() - _elements()
    ways: list[list[list[str]]] = [[[]]]  # the spellings of each beginning of the name
    for end in range(1, len(name) + 1):
        endings = [name[start:end] for start in (end - 2, end - 1) if start >= 0 and name[start:end] in free]
        ways.append([[*way, symbol] for symbol in endings for way in ways[end - len(symbol)]])
    if not ways[-1]:
        stuck = max(end for end, found in enumerate(ways) if found)
        faults = [_why_not(symbol) for symbol in dict.fromkeys([name[stuck], name[stuck : stuck + 2]])]
        raise UsageError(f"cannot hide {name}: no symbol can start at letter {stuck + 1}, as {' and '.join(faults)}")
    distinct = [way for way in ways[-1] if len(set(way)) == len(way)]
    if not distinct:
        raise UsageError(f"cannot hide {name}: every spelling uses a position twice, as {'-'.join(ways[-1][0])} does")
    if len(shortest := min(distinct, key=len)) > DIGITS:
        raise too_long
    return shortest


def _why_not(symbol: str) -> str:
    return f"{symbol} is an element" if symbol in OFFSET_OF else f"{symbol} is no position"


@cache
def _elements() -> frozenset[str]:
    return frozenset(stages.symbols(built_in_symbols())["symbol"])


def _offsets(symbols: list[str]) -> NDArray[np.int16]:
    return np.array([OFFSET_OF[symbol] for symbol in symbols], np.int16)


def _random_syllables(random: np.random.Generator, count: int) -> NDArray[np.int16]:
    """For each puzzle, the offsets of nine different symbols of a consonant and a vowel."""
    syllables = [s for s in SYMBOL_AT if s[0] not in VOWELS and s[-1] in VOWELS and s not in _elements()]
    deck = np.tile(_offsets(syllables), (count, 1))
    puzzles, draws = np.arange(count), random.random((count, DIGITS))
    for place in range(DIGITS):  # the first steps of a shuffle, for all puzzles at once
        other = place + (draws[:, place] * (len(syllables) - place)).astype(np.intp)
        deck[puzzles, other], deck[:, place] = deck[:, place].copy(), deck[puzzles, other]
    return deck[:, :DIGITS]
