"""What a hint says is true and enough: its words are read back, and checked by brute force on plain pencil marks."""

import itertools
import re
import statistics
from collections import Counter
from functools import cache

import pytest

import pipeline
from benchmarks.peers.kakuro_cpsat import read_grids
from pipeline.kakuro.formats.grid import grids
from pipeline.kakuro.hints import hint_path
from pipeline.kakuro.hints.phrases import TECHNIQUES
from tests.kakuro import boards

PLACE = r"\((\d+), (\d+)\)"
DIGITS = r"(\d(?: to \d|(?:(?:,| or| and) \d\b)*))"
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """(level, tokens, hints) of generated puzzles."""
    file, found = tmp_path_factory.mktemp("hints") / "new.txt", []
    for level in "hard", "expert":
        pipeline.generate("kakuro", file, 40, 1, force=True, size="10x10", level=level)
        each = zip(read_grids(file.read_text()), grids(pipeline.solve(file)["cells"]), strict=True)
        found += [(level, tokens, list(hint_path(grid))) for tokens, (_, grid) in each]
    return found


def digits(words):
    numbers = [int(digit) for digit in re.findall(r"\d", words)]
    return set(range(numbers[0], numbers[1] + 1) if "to" in words else numbers)


def stated(pattern, text):
    return {(int(r), int(c)): digits(words) for r, c, words in re.findall(PLACE + pattern + DIGITS, text)}


@cache
def ways(clue, length):
    return [set(each) for each in itertools.combinations(range(1, 10), length) if sum(each) == clue]


def fillings(clue, cells, marks):
    for way in ways(clue, len(cells)):
        partial = [()]
        for cell in cells:
            partial = [(*each, digit) for each in partial for digit in marks[cell] & way if digit not in each]
        yield from partial


def supported(clue, cells, marks):
    """By cell, the digits that some filling of the run puts there."""
    every = list(fillings(clue, cells, marks))
    return {cell: {filling[i] for filling in every} for i, cell in enumerate(cells)}


def pencil_marks(runs, entered):
    marks = {cell: {entered[cell]} if cell in entered else set(range(1, 10)) for cells in runs for cell in cells}
    for cells, clue in runs.items():
        used = {entered[cell] for cell in cells if cell in entered}
        for cell in set(cells) - set(entered):
            marks[cell] &= set().union(*(way for way in ways(clue, len(cells)) if used <= way)) - used
    return marks


def check_run_step(step, clue, marks, entered):
    others = [cell for cell in step.cells if cell not in entered and cell != step.place]
    if need := re.search(r"needs (\d+) in (\w+)", step.premise):
        assert int(need[1]) == clue - sum(entered.get(cell, 0) for cell in step.cells)
        assert need[2] == NUMBERS[len(others) + 1]
    # What the words tell of the other cells must be so, and must be all that the conclusion needs.
    told = stated(" can be ", step.premise)
    assert all(marks[cell] == told[cell] for cell in told)
    if offer := re.search("can hold only " + DIGITS, step.premise):
        assert digits(offer[1]) == set().union(*(marks[cell] for cell in others))
        told = dict.fromkeys(others, digits(offer[1]))
    if shared := re.search(f"take {DIGITS} between", step.premise):
        told = {(int(r), int(c)): digits(shared[1]) for r, c in re.findall(PLACE, step.premise)}
        assert len(told) == len(digits(shared[1]))
    for end, terms, total in re.findall(r"at (least|most) ([\d+]+) = (\d+)", step.premise):
        bounds = dict(zip(others, map(int, terms.split("+")), strict=True))
        assert sum(bounds.values()) == int(total)
        for cell, bound in bounds.items():
            within = set(range(bound, 10) if end == "least" else range(1, bound + 1))
            told[cell] = told.get(cell, within) & within
    assert all(marks[cell] <= told[cell] for cell in told)
    if len(others) < 6:  # longer runs take brute force too long
        known = marks | {cell: set(range(1, 10)) for cell in others} | told
        assert supported(clue, step.cells, known)[step.place] <= set(step.digits)


def check_listed_ways(step, clue, marks, entered):
    """An exact fit lists all the fillings of its empty cells, or else all their combinations. Returns which."""
    form, listed = re.search(r"(cells must be|that fit are) (.*)", step.premise).groups()
    empty = [i for i, cell in enumerate(step.cells) if cell not in entered]
    every = [tuple(filling[i] for i in empty) for filling in fillings(clue, step.cells, marks)]
    assert (len(every) <= 8) == (form == "cells must be")
    expected = every if len(every) <= 8 else {tuple(sorted(filling)) for filling in every}
    assert sorted(tuple(map(int, way.split("+"))) for way in re.split(", | or ", listed)) == sorted(expected)
    return form


def check_contradiction(step, runs, marks):
    supposition, story = step.premise.split(": ")
    marks = marks | stated(" is ", supposition)
    assert marks[step.place].isdisjoint(step.digits)
    for clause in story.split("; "):
        way, line, clue = re.search(r"(row|column) (\d+) \w+, clue (\d+)", clause).groups()
        named = [run for run in runs if runs[run] == int(clue) and {at[way == "column"] for at in run} == {int(line)}]
        outcomes = [supported(int(clue), run, marks) for run in named if set(run) & set(step.cells)]
        if clause.endswith("cannot be filled"):
            assert any(not any(outcome.values()) for outcome in outcomes)
        else:
            told = stated(" ", clause)
            assert told
            assert any(all(outcome.get(cell, {0}) <= told[cell] for cell in told) for outcome in outcomes)
            marks |= told


def check_region(step, runs, entered):
    count, covering, other = re.search(
        r"of (\d+) empty.*need (?:\S+ = )?(\d+);.*need (?:\S+ = )?(\d+)", step.premise
    ).groups()
    assert (int(count), int(covering) - int(other)) == (len(step.cells), *step.digits)
    inside = [run for run in runs if set() < set(run) - set(entered) <= set(step.cells)]
    assert sum(runs[run] - sum(entered.get(at, 0) for at in run) for run in inside) == int(covering) + int(other)


def test_each_step_follows_from_what_it_says_and_the_steps_before_it(paths):
    seen = Counter()
    for _, tokens, hints in paths:
        runs, entered = {tuple(cells): clue for *_, clue, cells in boards.heads(tokens) if cells}, {}
        for hint in hints:
            marks = pencil_marks(runs, entered)
            for step in hint.steps:
                seen[step.technique] += 1
                if step.level == "easy":
                    assert marks[step.place] == {hint.digit}
                    continue
                if step.technique == "contradiction":
                    check_contradiction(step, runs, marks)
                elif step.technique == "region sum":
                    check_region(step, runs, entered)
                elif step.technique != "trial and error":
                    check_run_step(step, runs[step.cells], marks, entered)
                if step.technique == "exact fit":
                    seen[check_listed_ways(step, runs[step.cells], marks, entered)] += 1
                if outcome := re.search(f"(could be|is not) {DIGITS}", step.conclusion):
                    assert digits(outcome[2]) | set(step.digits) == marks[step.place]
                assert set(step.digits) < marks[step.place]
                marks[step.place] = set(step.digits)
            entered[hint.place] = hint.digit
    assert set(seen) >= {*TECHNIQUES, "cells must be", "that fit are"} - {"trial and error"}


def test_only_the_last_part_gives_the_digit(paths):
    for hint in (hint for *_, hints in paths for hint in hints):
        where, why, digit = hint.parts
        assert hint.place in where.cells
        assert where.text.startswith(f"Look at {hint.place}")
        assert " holds " not in where.text + why.text
        assert re.fullmatch(rf"So {re.escape(str(hint.place))}.* holds {hint.digit}\.", digit.text)


def test_the_longest_hint_of_a_hard_puzzle_is_short(paths):
    longest = [max(len(" ".join(hint.lines).split()) for hint in hints) for level, _, hints in paths if level == "hard"]
    assert statistics.median(longest) < 130
