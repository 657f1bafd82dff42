"""Grading replies to Kakuro: `finding` and `fitting` read a reply, and `marking` checks it against the rules."""

from pipeline.core.kind import Lazy

COLUMN = "solution"
TABLES = frozenset({"cells"})
marks = Lazy("pipeline.kakuro.grading.marking:marks")
