"""Kakuro by hand.

A *game* is a grid with what a player wrote in it: in each white cell an *entry*, which is a digit or pencil *marks*.
An *edit* changes the grid and a *move* the entries; each has a history of its own. A *checkpoint* is a set of
entries to return to. A game is kept under a name.
"""
