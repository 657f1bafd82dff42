"""Reading and writing Kakuro as text.

A *format* is the way that a puzzle is written: as a grid of rows, a list of lists, a link, or the file of some program.
A *spelling* is the choice of characters for a grid's black cells, white cells and clues. The *body* of a puzzle is its
text without its title. A *break* is a line that no puzzle continues across, such as the first line of a file.

Many files are read at once, as one array of bytes. So most functions take arrays of line numbers or byte offsets,
with one entry for each puzzle. `kakuro/reader.py` calls them in four steps:

1. `line_types` gives each line a type.
2. `bodies` and `boundaries` find where each puzzle starts and ends, and its format.
3. The module of each format parses its puzzles. Most of them pass their rows to `spelling`.
4. `reading` collects the cells and the errors, and makes the table `cells`.
"""
