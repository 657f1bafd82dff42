"""Kakuro.

A *run* is an unbroken line of white cells, *across* or *down*. Its digits differ and add up to its *clue*, which
stands in the black cell before it. A *combination* is a set of digits that could fill a run. A cell's *candidates* are
the digits not yet ruled out for it; with one candidate the cell is *placed*, with more it is *open*. A *region* is a
group of cells that runs join. Deductions come in *levels*, and a puzzle has the lowest level that solves it.
"""

from pipeline.kakuro.combinations import COMBINATIONS, combinations

__all__ = ["COMBINATIONS", "combinations"]
