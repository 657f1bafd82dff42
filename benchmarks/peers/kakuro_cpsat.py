"""The yardstick for speed and the tests' independent judge: Kakuro by OR-Tools CP-SAT, one worker, uniqueness proven.

Usage: kakuro_cpsat.py TOKEN_GRIDS.txt     prints "status solution" for each puzzle
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

from ortools.sat.python import cp_model

Grid = list[list[str]]
Cell = tuple[int, int]


def read_grids(text: str) -> list[Grid]:
    return [[row.split() for row in block.splitlines()] for block in text.strip().split("\n\n")]


def is_white(token: str) -> bool:
    return token == "." or token.isdigit()


def runs(grid: Grid) -> Iterator[tuple[int | None, list[Cell]]]:
    """Yield each run as (clue or None, cells)."""
    for r, row in enumerate(grid):
        for c, token in enumerate(row):
            if is_white(token):
                continue
            clues = token.split("\\") if "\\" in token else ["", ""]
            for clue, (dr, dc) in zip(clues, [(1, 0), (0, 1)], strict=True):
                cells, i, j = [], r + dr, c + dc
                while i < len(grid) and j < len(row) and is_white(grid[i][j]):
                    cells.append((i, j))
                    i, j = i + dr, j + dc
                if cells:
                    yield int(clue) if clue else None, cells


class FirstTwo(cp_model.CpSolverSolutionCallback):
    def __init__(self, digits: list[cp_model.IntVar]) -> None:
        super().__init__()
        self.digits = digits
        self.found: list[str] = []

    def on_solution_callback(self) -> None:
        self.found.append("".join(str(self.value(digit)) for digit in self.digits))
        if len(self.found) == 2:
            self.stop_search()


def solve(grid: Grid, seconds: float = math.inf) -> tuple[str, str]:
    model = cp_model.CpModel()
    digits = {
        (r, c): model.new_int_var(*((1, 9) if token == "." else (int(token), int(token))), "")
        for r, row in enumerate(grid)
        for c, token in enumerate(row)
        if is_white(token)
    }
    for clue, cells in runs(grid):
        model.add_all_different(digits[cell] for cell in cells)
        if clue is not None:
            model.add(sum(digits[cell] for cell in cells) == clue)
    solver, solutions = cp_model.CpSolver(), FirstTwo(list(digits.values()))
    solver.parameters.num_workers = 1
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.max_time_in_seconds = seconds
    finished = solver.solve(model, solutions) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    if not finished and len(solutions.found) < 2:
        return "undecided", ""
    status = ["unsolvable", "solved", "ambiguous"][len(solutions.found)]
    return status, solutions.found[0] if status == "solved" else ""


if __name__ == "__main__":
    for puzzle in read_grids(Path(sys.argv[1]).read_text()):
        print(*solve(puzzle))
