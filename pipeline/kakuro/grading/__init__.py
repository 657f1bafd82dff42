"""Grading replies to Kakuro: `finding`, `fitting` and `positions` read a reply, and `marking` checks it."""

from pipeline.core.kind import Lazy

COLUMN = "solution"
TABLES = frozenset({"cells"})
marks = Lazy("pipeline.kakuro.grading.marking:marks")
