"""The ways in which a Kakuro is written down.

A *spelling* is how a grid of rows writes its black cells, white cells and clues. A *layout* is how a puzzle lies in a
file: as such rows, as a list of lists, as a link, or in the format of some program.

Reading goes from `line_types` to `layout` and `joining`, which find the puzzles; then to the module of each layout,
most of which hand their rows to `spelling`; and ends in `reading`, which makes the table.
"""
