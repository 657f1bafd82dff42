raw: data/raw                # relative to this file
processed: data/processed
collections:
  names:
    kind: names
    files: names/*           # a glob or a list of globs, relative to raw
    elements: symbols.csv    # relative to raw; default: the built-in table of 118 elements
    column: 2                # a number from 1, or a header name
  kakuro:
    kind: kakuro
    files: kakuro/*
  jigsaw:
    kind: jigsaw
    files: jigsaw/*
