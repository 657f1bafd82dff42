"""Grids that hide given names or random ones, among decoys on the elements."""

import logging
from collections import Counter
from hashlib import shake_128
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.inputs.headings import heading
from pipeline.names.alphabet import DIGITS, SIDE, SYMBOL_AT
from pipeline.names.elements import TABLE_KEY, table_description
from pipeline.names.name_list import read_names
from pipeline.names.options import GeneratorOptions
from pipeline.names.record import KIND
from pipeline.names.spelling import Spelling, Unspellable, elements_in_the_way, folded, longest_start, shortest_spelling

log = logging.getLogger("puzzlemill")

EMPTY = np.frombuffer((b"0" * SIDE + b"\n") * SIDE + b"\n", np.uint8)
OFFSET_OF = {symbol: cell + cell // SIDE for cell, symbol in enumerate(SYMBOL_AT)}
NUMERALS = np.frombuffer(b"123456789", np.uint8)
# The decoy digit for each random byte. A quarter are 0, so that comparing two grids does not reveal a name.
DECOYS = np.resize(np.frombuffer(b"000123456789", np.uint8), 256)
FEWEST_DECOYS = 20
VOWELS = "AEIOU"
FEWEST_SYLLABLES = 3
SHOWN_LETTERS = 40


class Plan(NamedTuple):
    elements: frozenset[str]
    spellings: list[Spelling]
    """The names to hide. If there are none, the puzzles hide random syllables."""
    namesakes: list[int]
    """For each name, how many times it occurs earlier in the list."""
    left_out: list[str]
    """A message for each listed name that cannot be hidden."""


def prepare(options: GeneratorOptions, files: dict[str, bytes], count: int) -> tuple[Plan, int]:
    elements = frozenset(KIND.setup(options, files)["symbols"]["symbol"])
    if len(elements) < FEWEST_DECOYS:
        log.warning("%s has only %s, too few decoys to hide a name", options.elements, counted(len(elements), "symbol"))
    if options.names is not None:
        names = [(f"{options.names}:{line}: ", name) for line, name in read_names(files["names"], options.names)]
    else:
        names = [] if options.name is None else [("", options.name)]
    if not names and len(_syllables(elements)) < DIGITS:
        raise UsageError(f"{options.elements} leaves fewer than {DIGITS} syllables for random names")
    spellings, left_out = _spellings(names, elements)
    uses: Counter[Spelling] = Counter()
    namesakes = []
    for spelling in spellings:
        namesakes.append(uses[spelling])
        uses[spelling] += 1
    return Plan(elements, spellings, namesakes, left_out), count * max(len(spellings), 1)


def make(plan: Plan, seed: int, first: int, count: int) -> bytes:
    """The text of `count` puzzles, each followed by a blank line."""
    description = table_description(plan.elements)
    record = heading(None, {TABLE_KEY: description} if description else {}).encode()
    return np.hstack([np.tile(np.frombuffer(record, np.uint8), (count, 1)), _grids(plan, seed, first, count)]).tobytes()


def _grids(plan: Plan, seed: int, first: int, count: int) -> NDArray[np.uint8]:
    """The text of each grid, as one row of bytes."""
    text = np.tile(EMPTY, (count, 1))
    decoy_offsets = _offsets(sorted(plan.elements))
    if plan.spellings:
        for position, grid in enumerate(text, first):
            turn, index = divmod(position, len(plan.spellings))
            spelling = plan.spellings[index]
            # Keyed by the name and not by its line, so that editing a list changes no other name's puzzle.
            key = f"{seed} {turn} {plan.namesakes[index]} {'-'.join(spelling)} ".encode() + decoy_offsets.tobytes()
            grid[decoy_offsets] = DECOYS[np.frombuffer(shake_128(key).digest(len(decoy_offsets)), np.uint8)]
            grid[_offsets(list(spelling))] = NUMERALS[: len(spelling)]
        return text
    # Each choice has its own random stream, so that a longer collection starts with the puzzles of a shorter one.
    decoys, lengths, picks = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[first])).spawn(3)
    text[:, decoy_offsets] = DECOYS.take(decoys.integers(0, 256, (count, len(decoy_offsets)), np.uint8))
    used = np.arange(DIGITS) < lengths.integers(FEWEST_SYLLABLES, DIGITS + 1, (count, 1))
    syllables = _random_syllables(_syllables(plan.elements), picks, count)
    np.put_along_axis(text, syllables, np.where(used, NUMERALS, np.uint8(ord("0"))), axis=1)
    return text


def _spellings(names: list[tuple[str, str]], elements: frozenset[str]) -> tuple[list[Spelling], list[str]]:
    """Spell each (place, name). Returns the spellings, and a message for each name that has none."""
    spellings, faults = [], []
    to_drop: set[str] = set()
    for place, name in names:
        letters = ""
        try:
            letters = folded(name)
            if spelling := shortest_spelling(letters, elements):
                spellings.append(spelling)
                continue
            to_drop |= elements_in_the_way(letters, elements - to_drop)
            obstacles = sorted(elements_in_the_way(letters, elements))
            why = " and ".join(f"{symbol} is an element" for symbol in obstacles)
        except Unspellable as fault:
            why = str(fault)
        offer = f"; the longest start that works is {start}" if (start := longest_start(letters, elements)) else ""
        faults.append(f"{place}cannot hide {name[:SHOWN_LETTERS]!r}: {why}{offer}")
    report = [*faults]
    if faults and len(names) > 1:
        outcome = "left out" if spellings else "nothing is written"
        report.insert(0, f"{outcome}: {len(faults):,} of {counted(len(names), 'name')} cannot be hidden")
    if to_drop:
        table = f"a table without {', '.join(sorted(to_drop))}"
        report.append(f"To hide the names that elements block, pass --elements with {table}.")
    if faults and not spellings:
        raise UsageError("\n".join(report))
    for line in report:
        log.warning("%s", line)
    return spellings, faults


def _offsets(symbols: list[str]) -> NDArray[np.int16]:
    return np.array([OFFSET_OF[symbol] for symbol in symbols], np.int16)


def _syllables(elements: frozenset[str]) -> list[str]:
    return [
        symbol for symbol in SYMBOL_AT if symbol[0] not in VOWELS and symbol[-1] in VOWELS and symbol not in elements
    ]


def _random_syllables(syllables: list[str], random: np.random.Generator, count: int) -> NDArray[np.int16]:
    """For each puzzle, the offsets of nine different syllables."""
    deck = np.tile(_offsets(syllables), (count, 1))
    puzzles, draws = np.arange(count), random.random((count, DIGITS))
    for place in range(DIGITS):  # the first steps of a Fisher-Yates shuffle, for all puzzles at once
        other = place + (draws[:, place] * (len(syllables) - place)).astype(np.intp)
        deck[puzzles, other], deck[:, place] = deck[:, place].copy(), deck[puzzles, other]
    return deck[:, :DIGITS]
