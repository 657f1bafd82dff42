raw: raw
processed: out
collections:
  names: {kind: names, files: names/*}
  kakuro: {kind: kakuro, files: kakuro/*}
  jigsaw: {kind: jigsaw, files: jigsaw/*}
