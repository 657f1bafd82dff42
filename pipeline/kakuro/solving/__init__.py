"""The solver. `solver.py` runs its phases, and `tables.py` connects it to the stages."""

from pipeline.core.schema import STATUSES

SOLVED, AMBIGUOUS, UNSOLVABLE, UNDECIDED = range(len(STATUSES))
"""The statuses as kernels return them: the codes of the categorical column `status`."""
