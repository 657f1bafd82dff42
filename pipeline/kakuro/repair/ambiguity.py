"""Edits that make an ambiguous grid unique."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from math import comb, dist

import numpy as np

from pipeline.kakuro.combinations import DIGITS
from pipeline.kakuro.repair.variants import Edit, Trial, Variants
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED, UNSOLVABLE

DIFFERING_CELLS = 8
GIVENS_REPLACED = 4
SIDEWAYS_MOVES = 10
MOST_SUBSETS = 20_000


def changed_clues(variants: Variants, trial: Trial) -> list[Trial]:
    """Hill climbing. A move writes another digit into a solution and changes the two clues of that cell to match.

    So the grid always has a solution. The best move is the one after which the fewest givens would make it unique.
    """
    distance, _ = _fewest_rounds(variants, [trial.edit])
    seen, sideways = {frozenset(trial.edit.items())}, 0
    while sideways <= SIDEWAYS_MOVES:
        moves = {frozenset(edit.items()): edit for edit in _moves(variants, trial)}
        new_distance, nearest = _fewest_rounds(variants, [edit for key, edit in moves.items() if key not in seen])
        seen |= moves.keys()
        if not new_distance:
            return nearest
        clues = [{slot: value for slot, value in each.edit.items() if slot in variants.cells_of} for each in nearest]
        if not (solved := list(variants.solve(sorted(clues, key=len)[:1]))):
            break
        sideways = 0 if new_distance < distance else sideways + 1
        trial, distance = solved[0], min(distance, new_distance)
    return []


def fewest_givens(variants: Variants, clues: Edit) -> list[Trial]:
    """Add givens to the edit `clues` until the solution is unique. Returns every smallest set, or one small set."""
    _, best = _fewest_rounds(variants, [clues])
    count = len(variants.values)
    while best and len(best[0].edit) < count:
        count = len(best[0].edit)
        for slot in best[0].edit.keys() - clues.keys():
            best = _replaced_near(variants, best[0], clues, slot) or best
    digits_of: dict[int, list[int]] = {}
    for trial in variants.solve(_with_a_given(variants, clues, variants.runs_of)):
        slot, digit = next(reversed(trial.edit.items()))
        if trial.status != UNSOLVABLE:
            digits_of.setdefault(slot, []).append(digit)
    choices = [(slot, digit) for slot, digits in digits_of.items() if len(digits) > 1 for digit in digits]
    for size in range(1, max(2, count - len(clues))) if best else ():
        if comb(len(choices), size) > MOST_SUBSETS:
            variants.is_complete = False
            break
        subsets = (givens for givens in map(dict, combinations(choices, size)) if len(givens) == size)
        if smallest := variants.proven(clues | givens for givens in subsets):
            return smallest
    return best


def _replaced_near(variants: Variants, trial: Trial, clues: Edit, slot: int) -> list[Trial]:
    """Remove the givens nearest to `slot`, and try to make the grid unique again with no more givens than before."""
    givens = sorted(trial.edit.keys() - clues.keys(), key=lambda other: dist(*map(variants.place, (slot, other))))
    rest = clues | {other: trial.edit[other] for other in givens[GIVENS_REPLACED:]}
    for loosened in variants.solve([rest]):
        cells = _near_ambiguity(variants, loosened) if loosened.status == AMBIGUOUS else []
        _, unique = _fewest_rounds(variants, list(_with_a_given(variants, rest, cells)) or [rest])
        return [each for each in unique if len(each.edit) <= len(trial.edit)]
    return []


def _with_a_given(variants: Variants, edit: Edit, cells: Iterable[int]) -> Iterator[Edit]:
    empty = (slot for slot in map(variants.given_slot, cells) if not variants.values[slot] and slot not in edit)
    return (edit | {slot: digit} for slot in empty for digit in DIGITS)


def _near_ambiguity(variants: Variants, trial: Trial) -> list[int]:
    """The cells that share a run with the first few in which the two solutions differ."""
    differing = np.flatnonzero(trial.first != trial.second)[:DIFFERING_CELLS].tolist()
    return sorted({cell for each in differing for run in variants.runs_of[each] for cell in variants.cells_of[run]})


def _fewest_rounds(variants: Variants, edits: list[Edit]) -> tuple[int, list[Trial]]:
    """Add one given to every edit until some have one solution. Return the number of rounds, and those trials."""
    rounds = 0
    while trials := list(variants.solve(edits)):
        if unique := [trial for trial in trials if trial.status == SOLVED]:
            return rounds, unique
        differing = [
            (trial, int(np.argmax(trial.first != trial.second))) for trial in trials if trial.status == AMBIGUOUS
        ]
        edits = [trial.edit | {variants.given_slot(cell): int(trial.first[cell])} for trial, cell in differing]
        rounds += 1
    return rounds, []


def _moves(variants: Variants, trial: Trial) -> Iterator[Edit]:
    for solution in trial.first.tolist(), trial.second.tolist():
        for cell in _near_ambiguity(variants, trial):
            runs = variants.runs_of[cell]
            clues = {run: trial.edit.get(run, variants.values[run]) for run in runs if variants.values[run]}
            used = {solution[other] for run in runs for other in variants.cells_of[run]}
            for digit in () if variants.values[variants.given_slot(cell)] else sorted(set(DIGITS) - used):
                edit = trial.edit | {run: clue + digit - solution[cell] for run, clue in clues.items()}
                yield {run: clue for run, clue in edit.items() if clue != variants.values[run]}
