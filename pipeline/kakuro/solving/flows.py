"""A check for the search: can all sums be met at once, each cell between its lowest and highest candidate?

Guesses often close off a region whose sums no longer agree, which no single run shows. So each cell carries a *flow*,
a number within its bounds, such that every clue is met. When bounds tighten, the difference is passed along a chain
of crossing runs. Taking a guess back only loosens bounds, so the flows need no undoing.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.masks import HIGHEST, LOWEST, MASKS, PER_SUM
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range, crossing

MIDDLE_DIGIT = 5


@helper
def start_flows(work: Work) -> None:
    for i in range(work.run_count):
        run = work.unbalanced[i] = work.runs[i]
        work.excess[run], work.is_unbalanced[run] = -(work.target[run] // PER_SUM), 1
    work.unbalanced_count = work.run_count
    for i in range(work.white_count):
        cell = work.whites[i]
        work.flow[cell] = MIDDLE_DIGIT
        for side in range(2):
            work.excess[work.run_of[2 * cell + side]] += MIDDLE_DIGIT
        clamp(work, as_int(cell))


@helper
def clamp(work: Work, cell: int) -> None:
    """Bring a cell's flow within its bounds."""
    digits, flow = work.candidates[cell], work.flow[cell]
    change = min(max(flow, LOWEST[digits]), HIGHEST[digits]) - flow
    if change:
        work.flow[cell] += change
        for side in range(2):
            run = work.run_of[2 * cell + side]
            work.excess[run] += change
            work.unbalanced[work.unbalanced_count] = run
            work.unbalanced_count += 1 - work.is_unbalanced[run]
            work.is_unbalanced[run] = 1


@helper
def mend_flows(work: Work, since: int) -> bool:
    """Bring the flows within the changes on the trail from `since`. False if no flows can meet the clues."""
    for i in range(since, work.trail_size):
        clamp(work, work.trail[i] // MASKS)
    while work.unbalanced_count:
        source = work.unbalanced[work.unbalanced_count - 1]
        if not work.excess[source] or not has_clue(work, source):
            work.is_unbalanced[source] = 0
            work.unbalanced_count -= 1
            continue
        # Cells of runs that lie like the source move by `shift`, and cells of the runs between them the other way.
        shift = -1 if work.excess[source] > 0 else 1
        work.stamp += 1
        work.run_stamp[source], work.visited[0] = work.stamp, source
        done, found, sink = 0, 1, NONE
        while sink == NONE and done < found:
            run = work.visited[done]
            done += 1
            change = -shift if (run ^ source) & 1 else shift
            cell, end, stride = cell_range(work, run)
            while cell != end:
                digits, other = work.candidates[cell], crossing(work, cell, run)
                if (
                    work.run_stamp[other] != work.stamp
                    and LOWEST[digits] <= work.flow[cell] + change <= HIGHEST[digits]
                ):
                    work.run_stamp[other], work.parent_cell[other], work.visited[found] = work.stamp, cell, other
                    found += 1
                    if work.excess[other] * change < 0 or not has_clue(work, other):
                        sink = other
                        break
                cell += stride
        work.steps += done
        if sink == NONE:
            work.conflict = source
            return False
        while sink != source:
            cell = work.parent_cell[sink]
            change = shift if (sink ^ source) & 1 else -shift
            work.flow[cell] += change
            work.excess[sink] += change
            sink = crossing(work, cell, sink)
            work.excess[sink] += change
    return True
