raw: raw
processed: out
collections:
  names: {kind: names, files: names/*, expected: expected.csv}
  kakuro: {kind: kakuro, files: kakuro/*, stages: mine.py}
