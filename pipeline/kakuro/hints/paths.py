"""Solution paths. A grid's path is the sequence of hints that a player gets by following each one in turn."""

import mmap
from typing import NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.compiled.records import record
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.hints.chains import SHORTEST_STEP, search_chains
from pipeline.kakuro.hints.explaining import explain_region, explain_search, explain_single, start_draft
from pipeline.kakuro.hints.phrases import REGION_SUM
from pipeline.kakuro.hints.state import STATE, UNKNOWN, State, fill, load_position
from pipeline.kakuro.solving import SOLVED, UNSOLVABLE
from pipeline.kakuro.solving.masks import COUNT, LOWEST, MASKS
from pipeline.kakuro.solving.propagation import HARD, MEDIUM, NO_LIMIT, enqueue_both, is_open, propagate, undo
from pipeline.kakuro.solving.regions import has_clue, region_sums
from pipeline.kakuro.solving.solver import solve_grids
from pipeline.kakuro.solving.workspace import CELLS, NONE, Work, cell_range, crossing, workspace

PHRASES_PER_CELL = 32
"""The size of the first buffer for phrases. Published puzzles need about a fifth of it."""


class Paths(NamedTuple):
    """An entry for each hint, in the order of the grids."""

    cell: NDArray[np.int64]
    """Its index in the arrays of `Grids`."""
    digit: NDArray[np.int64]
    technique: NDArray[np.int64]
    """The hardest technique that the hint uses."""
    offsets: NDArray[np.int64]
    phrases: NDArray[np.int64]
    """Hint i is phrases[offsets[i] : offsets[i + 1]]."""


def solution_paths(grids: Grids, budget: int, most_hints: int = CELLS) -> Paths:
    """A path ends when the grid is full, or when no digit is certain. A grid with no solution has an empty path."""
    solved = solve_grids(grids, budget)
    statuses, whites = solved.outcomes["status"].copy(), np.count_nonzero(grids.white)
    cell, digit, technique, offsets = np.zeros((4, whites + 1), np.int64)
    room = PHRASES_PER_CELL * whites
    states = np.frombuffer(mmap.mmap(-1, STATE.itemsize, access=mmap.ACCESS_COPY), STATE)
    while True:
        paths = Paths(cell, digit, technique, offsets, np.empty(room, np.int64))
        count = _follow_paths(workspace(), states, grids, statuses, solved.first, most_hints, paths)
        if (size := offsets[count]) <= room:
            return Paths(cell[:count], digit[:count], technique[:count], offsets[: count + 1], paths.phrases[:size])
        room = size


@kernel
def _follow_paths(
    space: NDArray[np.void],
    states: NDArray[np.void],
    grids: Grids,
    statuses: NDArray[np.int8],
    solutions: NDArray[np.int8],
    most_hints: int,
    paths: Paths,
) -> int:
    """Fill `paths` and return the number of hints. Phrases that do not fit the buffer are counted but not written."""
    work: Work = record(space)
    state: State = record(states)
    count = size = 0
    for index in range(len(statuses)):
        if statuses[index] == UNSOLVABLE:
            continue
        start = grids.starts[index]
        load_position(work, state, grids, index)
        for _ in range(most_hints):
            state.best_size, state.best_length = 0, NO_LIMIT
            if state.single_count:
                _draft_single(work, state)
            elif _list_empty(work, state):
                _draft_arguments(work, state)
                if not state.best_size and statuses[index] == SOLVED:
                    cell = _fewest_marks(work)
                    start_draft(state)
                    explain_search(work, state, cell, 1 << (as_int(solutions[start + cell]) - 1))
            if not state.best_size:
                break
            for i in range(min(state.best_size, len(paths.phrases) - size)):
                paths.phrases[uintp(size + i)] = state.best[uintp(i)]
            paths.cell[count], paths.digit[count] = start + state.best_cell, LOWEST[state.best_digit]
            paths.technique[count] = state.best_technique
            count, size = count + 1, size + state.best_size
            paths.offsets[count] = size
            fill(work, state, state.best_cell, state.best_digit)
            if state.best_technique >= REGION_SUM:  # an easier hint adds nothing to what the medium level can deduce
                state.medium_solves = UNKNOWN
    return count


@helper
def _draft_single(work: Work, state: State) -> None:
    """Explain a cell with one pencil mark. A run's last cell comes first, then the most constrained cell."""
    best, best_rank = 0, NO_LIMIT
    for i in range(state.single_count):
        cell = state.singles[uintp(i)]
        across = COUNT[uintp(state.allowed[uintp(work.run_of[uintp(2 * cell)])])]
        down = COUNT[uintp(state.allowed[uintp(work.run_of[uintp(2 * cell + 1)])])]
        rank = ((min(across, down) > 1) * MASKS + across + down) * CELLS + cell
        if rank < best_rank:
            best, best_rank = i, rank
    cell = as_int(state.singles[best])
    state.single_count -= 1
    state.singles[best] = state.singles[state.single_count]
    if state.pencil_marks[cell]:
        start_draft(state)
        explain_single(work, state, cell)


@helper
def _list_empty(work: Work, state: State) -> int:
    count = 0
    for i in range(work.open_count):
        cell = work.open_cells[uintp(count)] = work.open_cells[uintp(i)]
        count += not state.filled[uintp(cell)]
    work.open_count = count
    return count


@helper
def _draft_arguments(work: Work, state: State) -> None:
    """Draft hints that need deductions. Hard ones are tried only if medium ones cannot finish the grid."""
    search_chains(work, state, as_int(MEDIUM))
    if state.best_length > 2 * SHORTEST_STEP and not _medium_solves(work, state):
        _draft_regions(work, state)
        search_chains(work, state, as_int(HARD))


@helper
def _medium_solves(work: Work, state: State) -> bool:
    if state.medium_solves != UNKNOWN:
        return state.medium_solves > 0
    for i in range(work.open_count):
        enqueue_both(work, work.open_cells[uintp(i)], work.open_count > 0)
    solves = propagate(work, as_int(MEDIUM), as_int(NO_LIMIT))
    for i in range(work.open_count):
        solves &= not is_open(work.candidates[uintp(work.open_cells[uintp(i)])])
    undo(work, as_int(0))
    state.medium_solves = solves
    return solves


@helper
def _draft_regions(work: Work, state: State) -> None:
    bridges = work.trail_size if region_sums(work) else 0
    for i in range(2 * bridges):
        cell = work.trail[i >> 1] // MASKS
        runs = _region_behind(work, state, cell, as_int(work.run_of[2 * cell + (i & 1)]))
        if runs and work.candidates[cell]:
            start_draft(state)
            explain_region(work, state, cell, as_int(work.candidates[cell]), runs)
    undo(work, as_int(0))


@helper
def _region_behind(work: Work, state: State, bridge: int, first: int) -> int:
    """List in `work.visited` the runs that empty cells other than `bridge` join to `first`, and count them.

    Returns 0 if one of those runs has no clue, or if there are too many of them to give the shortest hint.
    """
    work.stamp += 1
    work.visited[0], work.run_stamp[first] = first, work.stamp
    done, found = 0, 1
    while done < found:
        run = as_int(work.visited[done])
        done += 1
        if not has_clue(work, run) or found > state.best_length:
            return 0
        cell, end, stride = cell_range(work, run)
        while cell != end:
            other = crossing(work, cell, run)
            if cell != bridge and not state.filled[cell] and work.run_stamp[other] != work.stamp:
                work.visited[found], work.run_stamp[other] = other, work.stamp
                found += 1
            cell += stride
    return found


@helper
def _fewest_marks(work: Work) -> int:
    best = NONE
    for i in range(work.open_count):
        cell = work.open_cells[i]
        if best == NONE or COUNT[work.candidates[cell]] < COUNT[work.candidates[best]]:
            best = cell
    return best
