"""The edits that undo one or two slips in typing a grid."""

from collections.abc import Iterable, Iterator
from itertools import product

from pipeline.compiled.statuses import AMBIGUOUS, SOLVED, UNSOLVABLE
from pipeline.kakuro.combinations import DIGITS
from pipeline.kakuro.repair.variants import Edit, Trial, Variants

SLIPS = SWAPPED, TRANSPOSED, OFF_BY_ONE, DROPPED, WRONG_DIGIT, MISSING, OTHER = (
    "down and across swapped",
    "digits transposed",
    "a digit off by one",
    "a digit dropped or added",
    "one wrong digit",
    "a clue left out",
    "another number",
)
"""The likeliest first: the fewer numbers a slip can turn a clue into, the less often it fits by chance."""
MOST_PAIRS = 500_000


def slip(typed: int, meant: int) -> str:
    shorter, longer = sorted([str(typed), str(meant)], key=len)
    if not typed:
        return MISSING
    if len(shorter) < len(longer):
        is_dropped = shorter in (longer[:at] + longer[at + 1 :] for at in range(len(longer)))
        return DROPPED if is_dropped else OFF_BY_ONE if abs(typed - meant) == 1 else OTHER
    if shorter == longer[::-1]:
        return TRANSPOSED
    distances = [abs(int(one) - int(other)) for one, other in zip(shorter, longer, strict=True) if one != other]
    return OFF_BY_ONE if distances == [1] or abs(typed - meant) == 1 else WRONG_DIGIT if len(distances) == 1 else OTHER


def slips_undone(variants: Variants, edit: Edit) -> list[str]:
    if is_swap(variants, edit):
        return [SWAPPED]
    return [slip(variants.values[slot], value) for slot, value in edit.items()]


def is_swap(variants: Variants, edit: Edit) -> bool:
    fields = sorted(slot // variants.size for slot in edit)
    return fields == [0, 1] and [variants.values[slot] for slot in edit] == list(edit.values())[::-1]


def one_slip(variants: Variants) -> list[Trial]:
    """Every change of one clue, of the two halves of one cell, or of one given digit that leaves a solution."""
    gaps = variants.gaps({})
    clues = {run: variants.balancing_clues(run, gaps) for run in variants.cells_of}
    # Where the totals leave a choice, one trial without the clue rules out all its values at once.
    for trial in variants.solve(({run: 0} for run in list(clues) if len(clues[run]) > 1), steps=0):
        if trial.status == UNSOLVABLE:
            del clues[next(iter(trial.edit))]
    edits = [{run: clue} for run in clues for clue in clues[run]]
    halves = {(run % variants.size, run % variants.size + variants.size) for run in variants.cells_of}
    edits += _swaps(variants, sorted(halves))
    if not gaps:
        givens = [slot for slot in map(variants.given_slot, variants.runs_of) if variants.values[slot]]
        edits += [{slot: digit} for slot in givens for digit in DIGITS if digit != variants.values[slot]]
    return [trial for trial in variants.solve(edits) if trial.status in (SOLVED, AMBIGUOUS)]


def two_clues(variants: Variants, suspects: list[int]) -> list[Trial]:
    """Fixes of two clues: any down and across clue swapped, or else any two with one among `suspects`."""
    across, down = ([run for run in variants.cells_of if run // variants.size == field] for field in (0, 1))
    if len(across) * len(down) <= MOST_PAIRS and (found := variants.proven(_swaps(variants, product(across, down)))):
        return found
    found, others = [], set(variants.cells_of)
    for run in suspects:
        if variants.steps_left < 0:
            variants.is_complete = False
            break
        others.remove(run)
        partners = [
            next(reversed(trial.edit))
            for trial in variants.solve(({run: 0, other: 0} for other in sorted(others)), steps=0)
            if trial.status != UNSOLVABLE
        ]
        gaps = {clue: variants.gaps({run: clue}) for clue in variants.sums(run) if clue != variants.values[run]}
        found += variants.proven(
            {run: clue, other: other_clue}
            for clue, other in product(gaps, partners)
            for other_clue in variants.balancing_clues(other, gaps[clue])
        )
    return found


def _swaps(variants: Variants, pairs: Iterable[tuple[int, int]]) -> Iterator[Edit]:
    """The swaps of these slots that give each run a possible clue, and leave no other clue behind."""
    for one, other in pairs:
        edit = {one: variants.values[other], other: variants.values[one]}
        on_runs = {run: clue for run, clue in edit.items() if run in variants.cells_of}
        is_possible = all(clue in variants.sums(slot) if slot in on_runs else not clue for slot, clue in edit.items())
        if edit[one] != edit[other] and is_possible and not variants.gaps(on_runs):
            yield edit
