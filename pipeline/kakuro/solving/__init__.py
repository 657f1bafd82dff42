"""The solver's kernels: deductions, level by level, and then search. `solver.py` is the way in."""
