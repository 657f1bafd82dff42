"""A toy kind: each line, such as `2 + ? = 5`, is a puzzle."""
