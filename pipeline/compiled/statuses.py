"""The statuses as kernels give them: the codes of the categorical `core.joins.STATUS`."""

from pipeline.core.schema import STATUSES

SOLVED, AMBIGUOUS, UNSOLVABLE, UNDECIDED = range(len(STATUSES))
