"""The working memory of the hint kernel. It is one numpy record, used together with the solver's workspace.

The *pencil marks* of an empty cell are the digits that both of its runs allow, given only their clues and the digits
filled in. Every hint starts from them, so `work.candidates` holds them between hints.
"""

from typing import Annotated, Protocol

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.records import Int8s, Int16s, Int32s, Int64s, record_dtype
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.masks import ALL, MASKS, SHARE
from pipeline.kakuro.solving.propagation import is_open, undo
from pipeline.kakuro.solving.workspace import CELLS, RUNS, Work, cell_range, load

LONGEST_CONTRADICTION = 250
"""The most runs that a contradiction may go through. A longer one counts as trial and error."""
MOST_ELIMINATIONS = 2 * LONGEST_RUN * CELLS
MOST_PHRASES = RUNS
UNKNOWN = -1


class State(Protocol):
    # The position
    pencil_marks: Annotated[Int16s, CELLS]  # in a filled cell, its digit
    filled: Annotated[Int8s, CELLS]
    placed: Annotated[Int16s, RUNS]  # the digits filled in
    allowed: Annotated[Int16s, RUNS]  # the digits of the combinations that are left
    singles: Annotated[Int32s, CELLS]  # the empty cells with one pencil mark
    single_count: int
    medium_solves: int  # whether medium deductions can finish the grid: 1, 0 or UNKNOWN

    # Rounds of deductions
    round: int  # never reset, so that `changed_in` needs no clearing
    changed_in: Annotated[Int64s, RUNS]  # the last round that changed a cell of the run
    narrowed: Annotated[Int16s, CELLS]  # the candidates after all rounds so far
    goals: Annotated[Int32s, CELLS]  # the cells that the last round left one candidate
    goal_count: int

    # The eliminations that those rounds made, in order
    elimination_count: int
    cell: Annotated[Int32s, MOST_ELIMINATIONS]
    removed: Annotated[Int16s, MOST_ELIMINATIONS]
    cause: Annotated[Int32s, MOST_ELIMINATIONS]  # a run, or NONE for a contradiction
    made_in: Annotated[Int64s, MOST_ELIMINATIONS]  # its round
    previous: Annotated[Int32s, MOST_ELIMINATIONS]  # the one before it in the same cell, or NONE
    latest: Annotated[Int32s, CELLS]

    # The chain of eliminations behind one goal
    chain: Annotated[Int32s, MOST_ELIMINATIONS]
    chain_length: int
    needed: Annotated[Int16s, MOST_ELIMINATIONS]  # those of the removed digits that the goal depends on
    used_runs: Annotated[Int32s, LONGEST_CONTRADICTION]  # the runs that one elimination looks at, in order
    used_count: int
    used_cells: Annotated[Int32s, LONGEST_CONTRADICTION * LONGEST_RUN]
    set_aside: Annotated[Int16s, LONGEST_RUN]  # the candidates of a run's cells, while it is tried without them
    ways: Annotated[Int64s, MASKS]  # ways to fill a run, each as a number with a decimal digit for each cell

    # The hint being worded, and the shortest so far
    draft: Annotated[Int64s, MOST_PHRASES]
    draft_size: int
    draft_length: int  # in words, roughly
    draft_technique: int  # the hardest
    best: Annotated[Int64s, MOST_PHRASES]
    best_size: int
    best_length: int
    best_technique: int
    best_cell: int
    best_digit: int  # as a mask


STATE = record_dtype(State)


@helper
def load_position(work: Work, state: State, grids: Grids, index: int) -> None:
    """Load a grid and work out its pencil marks. The solver must have found no contradiction in it."""
    load(work, grids, index)
    undo(work, as_int(0))
    state.single_count, state.medium_solves, work.open_count = 0, UNKNOWN, work.white_count
    for i in range(work.run_count):
        run = uintp(work.runs[i])
        state.placed[run], state.allowed[run] = 0, ALL
    for i in range(work.white_count):
        cell = work.open_cells[i] = work.whites[i]
        digit = int(grids.digit[grids.starts[index] + cell])
        state.filled[cell], state.pencil_marks[cell] = digit > 0, work.candidates[cell] if digit else ALL
        for side in range(2 if digit else 0):
            state.placed[work.run_of[2 * cell + side]] |= work.candidates[cell]
    for i in range(work.run_count):
        _update_marks(work, state, as_int(work.runs[i]))


@helper
def fill(work: Work, state: State, cell: int, digit: int) -> None:
    state.filled[uintp(cell)] = 1
    state.pencil_marks[uintp(cell)] = work.candidates[uintp(cell)] = digit
    for side in range(2):
        run = as_int(work.run_of[uintp(2 * cell + side)])
        state.placed[uintp(run)] |= digit
        _update_marks(work, state, run)


@helper
def remaining(work: Work, state: State, run: int) -> int:
    """What a run's empty cells must make, as a target (see `solving/masks.py`)."""
    return work.target[uintp(run)] - as_int(SHARE[uintp(state.placed[uintp(run)])])


@helper
def _update_marks(work: Work, state: State, run: int) -> None:
    unused = ALL & ~state.placed[uintp(run)]
    allowed = state.allowed[uintp(run)] = work.fits[uintp(remaining(work, state, run)), uintp(unused)] & unused
    cell, end, stride = cell_range(work, run)
    while cell != end:
        before = state.pencil_marks[uintp(cell)]
        after = before if state.filled[uintp(cell)] else before & allowed
        state.pencil_marks[uintp(cell)] = work.candidates[uintp(cell)] = after
        state.singles[uintp(state.single_count)] = cell
        state.single_count += is_open(before) & (not is_open(after))
        cell += stride


@helper
def reset_candidates(work: Work, marks: Int16s) -> None:
    """Give every empty cell its entry in `marks`."""
    for i in range(work.open_count):
        cell = uintp(work.open_cells[uintp(i)])
        work.candidates[cell] = marks[cell]
