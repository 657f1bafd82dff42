"""Moved to `pipeline.kakuro.solving`."""

from pipeline.core.schema import STATUSES

SOLVED, AMBIGUOUS, UNSOLVABLE, UNDECIDED = range(len(STATUSES))
