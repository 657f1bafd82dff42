"""A relaxation for the search: can all sums be met at once, each cell between its lowest and highest candidate?

Guesses often close off a region whose sums no longer agree, which no single run shows. This is a feasible flow problem
with runs as nodes and cells as edges. Each cell carries a *flow* within its bounds, and when bounds tighten, augmenting
paths bring each run's total back to its clue. Taking a guess back only loosens bounds, so the flows need no undoing.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.masks import COUNT, HIGHEST, LOWEST, MASKS, PER_SUM
from pipeline.kakuro.solving.propagation import is_open
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range, crossing

MIDDLE_DIGIT = 5


@helper
def start_flows(work: Work) -> None:
    for i in range(work.run_count):
        run = work.unbalanced[i] = work.runs[i]
        work.flow_total[run], work.is_unbalanced[run] = MIDDLE_DIGIT * work.length[run], 1
    work.unbalanced_count = work.run_count
    for i in range(work.white_count):
        work.flow[work.whites[i]] = MIDDLE_DIGIT
        clamp(work, as_int(work.whites[i]))


@helper
def clamp(work: Work, cell: int) -> None:
    """Bring a cell's flow within its bounds."""
    digits, flow = work.candidates[cell], work.flow[cell]
    change = min(max(flow, LOWEST[digits]), HIGHEST[digits]) - flow
    work.flow[cell] += change
    for side in range(2):
        run = as_int(work.run_of[2 * cell + side])
        if change or not has_clue(work, run):
            work.flow_total[run] += change
            work.unbalanced[work.unbalanced_count] = run
            work.unbalanced_count += 1 - work.is_unbalanced[run]
            work.is_unbalanced[run] = 1


@helper
def _misses_by(work: Work, run: int, total: int) -> int:
    """`total` minus the run's clue. For a run with no clue, it is measured from the nearest sum that is possible."""
    if has_clue(work, run):
        return total - work.target[run] // PER_SUM
    placed = offered = 0
    cell, end, stride = cell_range(work, run)
    while cell != end:
        digits = work.candidates[cell]
        offered |= digits
        if not is_open(digits):
            placed |= digits
            total -= LOWEST[digits]
        cell += stride
    low = high = offered & ~placed
    least = most = 0
    for _ in range(work.length[run] - COUNT[placed]):
        least, most = least + LOWEST[low], most + HIGHEST[high]
        low, high = low & (low - 1), high & ~(1 << HIGHEST[high] >> 1)
    return total - min(max(total, least), most)


@helper
def balance_flows(work: Work, since: int) -> bool:
    """Update the flows for the changes on the trail from index `since`. False if no flows can meet the clues."""
    for i in range(since, work.trail_size):
        clamp(work, work.trail[i] // MASKS)
    while work.unbalanced_count:
        source = as_int(work.unbalanced[work.unbalanced_count - 1])
        surplus = _misses_by(work, source, as_int(work.flow_total[source]))
        if not surplus:
            work.is_unbalanced[source] = 0
            work.unbalanced_count -= 1
            continue
        # The flows change by `shift` in runs with the source's direction, and by `-shift` in the runs between them.
        shift = -1 if surplus > 0 else 1
        work.stamp += 1
        work.run_stamp[source], work.visited[0] = work.stamp, source
        done, found, sink = 0, 1, NONE
        while sink == NONE and done < found:
            run = as_int(work.visited[done])
            done += 1
            change = -shift if (run ^ source) & 1 else shift
            cell, end, stride = cell_range(work, run)
            while cell != end:
                digits, other = work.candidates[cell], crossing(work, cell, run)
                has_room = LOWEST[digits] <= work.flow[cell] + change <= HIGHEST[digits]
                if has_room and work.run_stamp[other] != work.stamp:
                    work.run_stamp[other], work.parent_cell[other], work.visited[found] = work.stamp, cell, other
                    found += 1
                    if _misses_by(work, other, work.flow_total[other] + change) * change <= 0:
                        sink = other
                        break
                cell += stride
        work.steps += done
        if sink == NONE:
            work.conflict = source
            return False
        while sink != source:
            cell = as_int(work.parent_cell[sink])
            change = shift if (sink ^ source) & 1 else -shift
            work.flow[cell] += change
            work.flow_total[sink] += change
            sink = crossing(work, cell, sink)
            work.flow_total[sink] += change
    return True
