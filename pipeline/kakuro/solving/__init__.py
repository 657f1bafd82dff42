"""The solver's kernels: deductions, rung by rung, and then search. `solver.py` is the way in."""
