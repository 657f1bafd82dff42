"""Reading and writing Kakuro as text.

A *format* is the way that a puzzle is written: as a grid of rows, a list of lists, a link, or the file of some program.
A *spelling* is how a grid of rows writes its black cells, white cells and clues. The *body* of a puzzle is its text
without its heading. A *front* is the first line of a file, where several files are concatenated.

Reading takes four steps:

1. `line_types` gives each line a type.
2. `bodies` and `boundaries` find where each puzzle starts and ends, and its format.
3. The module of each format parses its puzzles. Most of them pass their rows to `spelling`.
4. `reading` collects the cells and the faults, and makes the table `cells`.
"""
