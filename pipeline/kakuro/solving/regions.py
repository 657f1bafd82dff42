"""Region sums. The runs across a region and the runs down it cover the same cells, so their sums agree.

Where one cell alone ties a region to the rest, that cell holds the difference.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.solving.masks import LOWEST, PER_SUM
from pipeline.kakuro.solving.propagation import is_open, restrict
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range, crossing


@helper
def has_clue(work: Work, run: int) -> bool:
    return work.target[run] < (LARGEST_SUM + 1) * PER_SUM


@helper
def region_sums(work: Work) -> bool:
    """Place each cell that alone ties a region of open cells to the rest. False if a region's sums differ.

    With runs as nodes and open cells as edges those cells are bridges, which one depth-first search finds (Tarjan's).
    Runs with no clue act as a single node, the root, since their sums are unknown.
    """
    before = work.stamp
    visits = 0
    for clued in range(2):
        for i in range(2 * work.open_count):
            root = as_int(work.run_of[2 * work.open_cells[i >> 1] + (i & 1)])
            if work.run_stamp[root] > before or has_clue(work, root) != clued:
                continue
            work.stack[0], work.stack[1], waiting = root, NONE, 2
            while waiting:
                waiting -= 2
                run, parent_cell = as_int(work.stack[waiting]), work.stack[waiting + 1]
                if work.run_stamp[run] > before:
                    continue
                work.stamp += 1
                work.run_stamp[run] = low_link = work.stamp
                work.visited[visits], work.parent_cell[run] = run, parent_cell
                visits += 1
                rest = work.target[run] // PER_SUM
                cell, end, stride = cell_range(work, run)
                while cell != end:
                    digits, other = as_int(work.candidates[cell]), crossing(work, cell, run)
                    if not is_open(digits):
                        rest -= LOWEST[digits]
                    elif cell == parent_cell:
                        pass
                    elif not has_clue(work, other):
                        low_link = before
                    elif work.run_stamp[other] > before:
                        low_link = min(low_link, work.run_stamp[other])
                    else:
                        work.stack[waiting], work.stack[waiting + 1] = other, cell
                        waiting += 2
                    cell += stride
                work.low_link[run], work.excess[run] = low_link, rest

    for i in range(visits - 1, -1, -1):
        run = as_int(work.visited[i])
        cell, difference = as_int(work.parent_cell[run]), work.excess[run]
        work.conflict = run
        if cell == NONE:
            if difference and has_clue(work, run):
                work.imbalance = abs(difference)
                return False
            continue
        parent = crossing(work, cell, run)
        work.excess[parent] -= difference
        work.low_link[parent] = min(work.low_link[parent], work.low_link[run])
        if work.low_link[run] == work.run_stamp[run]:
            restrict(work, cell, 1 << (difference - 1) if 1 <= difference <= LONGEST_RUN else 0)
    return True
