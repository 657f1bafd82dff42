"""The ways in which a Kakuro is written down.

A *spelling* is how a grid of rows writes its black cells, white cells and clues. A *layout* is how a puzzle lies in a
file: as such rows, as a list of lists, as a pzprv3 or Kanpen file, or as a link.
"""
