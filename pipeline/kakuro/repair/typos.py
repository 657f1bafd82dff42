"""The edits that undo one or two slips in typing a grid."""

from collections.abc import Iterable, Iterator
from itertools import product

from pipeline.kakuro.combinations import DIGITS, LARGEST_SUM
from pipeline.kakuro.repair.variants import ACROSS, DOWN, WHITE, Edit, Trial, Variants
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED

SLIPS = SWAPPED, BLACKENED, TRANSPOSED, OFF_BY_ONE, DROPPED, WRONG_DIGIT, MISSING, STRAY, OTHER, WHITENED = (
    "down and across swapped",
    "a white cell typed as black",
    "digits transposed",
    "a digit off by one",
    "a digit dropped or added",
    "one wrong digit",
    "a clue left out",
    "a stray clue",
    "another number",
    "a black cell typed as white",
)
"""The likeliest comes first: the fewer ways there are to undo a slip, the less often one of them fits by chance."""
MOST_PAIRS = 500_000


def slip(typed: int, meant: int) -> str:
    shorter, longer = sorted([str(typed), str(meant)], key=len)
    if not typed or not meant:
        return STRAY if typed else MISSING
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
    for slot, is_white in edit.items():
        if slot // variants.size == WHITE:
            return [BLACKENED if is_white else WHITENED]
    return [slip(variants.values[slot], value) for slot, value in edit.items()]


def is_swap(variants: Variants, edit: Edit) -> bool:
    fields = sorted(slot // variants.size for slot in edit)
    return fields == [ACROSS, DOWN] and [variants.values[slot] for slot in edit] == list(edit.values())[::-1]


def one_number(variants: Variants, runs: list[int]) -> list[Trial]:
    """The edits that change one clue of `runs` or one given, or swap a cell's two clues, and leave a solution."""
    gaps = variants.gaps({})
    clues = {run: variants.balancing_clues(run, gaps) for run in runs}
    # Where the totals leave a choice, one trial without the clue can rule out all its values at once.
    possible = {run for (run,) in variants.possible({run: 0} for run in runs if len(clues[run]) > 1)}
    edits = [{run: clue} for run in runs if run in possible or len(clues[run]) == 1 for clue in clues[run]]
    halves = {(run % variants.size, run % variants.size + variants.size) for run in variants.cells_of}
    edits += _swaps(variants, sorted(halves))
    if not gaps:
        givens = [slot for slot in map(variants.given_slot, variants.runs_of) if variants.values[slot]]
        edits += [{slot: digit} for slot in givens for digit in DIGITS if digit != variants.values[slot]]
    return [trial for trial in variants.solve(edits) if trial.status in (SOLVED, AMBIGUOUS)]


def colour_suspects(variants: Variants) -> tuple[list[int], list[int], list[int]]:
    """Three lists of cells that may have the wrong colour: the likely ones, other black ones and other white ones."""
    size, cols, flaws, asymmetric = variants.size, variants.cols, variants.flaws({}), variants.asymmetric_cells({})
    inner = {cell for cell in range(cols, size) if cell % cols}
    if not any(flaws):  # only the centre can change without a loss of symmetry
        inner = {cell for cell in inner if 2 * cell == size + cols}
    # A black cell without clues can turn white. That changes no clue, so the totals must agree already.
    can_whiten = flaws.bad_clues or not sum(variants.gaps({}).values())
    black = {cell for cell in inner if can_whiten and not any(variants.values[cell::size])}
    white = inner & variants.runs_of.keys()
    likely = {cell for cell in black if variants.flaws({variants.slot(WHITE, cell): 1}) < flaws}
    likely |= white & set(asymmetric if len(asymmetric) == 2 else ())
    return sorted(likely), sorted(black - likely), sorted(white - likely)


def one_colour(variants: Variants, cells: list[int], must_improve: bool) -> list[Trial]:
    """The changes of colour among `cells` that leave one solution. A cell that turns black gets the clues it needs.

    A change may not add to the grid's flaws. With `must_improve`, it has to reduce them.
    """
    before, size, edits = variants.flaws({}), variants.size, []
    for cell in cells:
        white, given = variants.slot(WHITE, cell), variants.given_slot(cell)
        edits.append({white: 1 - variants.values[white]} | ({given: 0} if variants.values[given] else {}))
    clued = (each for edit in variants.possible(edits) for each in _with_clues(variants, edit, min(edit) % size))
    return variants.proven(
        edit for edit in clued if (after := variants.flaws(edit)) < before or (after == before and not must_improve)
    )


def one_clue_cell(variants: Variants) -> list[Trial]:
    """The changes that leave one solution and either remove a stray clue, or give a cell both its missing clues."""
    bad = variants.bad_clues({})
    missing = {slot for slot in bad if slot in variants.cells_of}
    edits = [{slot: 0} for slot in bad if slot not in missing]
    for cell in sorted(slot for slot in missing if slot + variants.size in missing):
        edits += _with_clues(variants, {}, cell)
    return variants.proven(edits)


def _with_clues(variants: Variants, edit: Edit, cell: int) -> list[Edit]:
    """`edit` with each possible choice of the clues that `cell` then lacks."""
    edits = [edit]
    for slot in variants.bad_clues(edit):
        if slot % variants.size == cell:
            edits = variants.possible(each | {slot: clue} for each in edits for clue in range(1, LARGEST_SUM + 1))
    return edits


def two_clues(variants: Variants, suspects: list[int]) -> list[Trial]:
    """The edits of two clues that leave one solution. Swaps come first; other pairs must include one of `suspects`."""
    across, down = ([run for run in variants.cells_of if run // variants.size == field] for field in (ACROSS, DOWN))
    if len(across) * len(down) <= MOST_PAIRS and (found := variants.proven(_swaps(variants, product(across, down)))):
        return found
    found, others = [], set(variants.cells_of)
    for run in suspects:
        if variants.steps_left < 0:
            variants.is_complete = False
            break
        others.remove(run)
        partners = [other for _, other in variants.possible({run: 0, other: 0} for other in sorted(others))]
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
