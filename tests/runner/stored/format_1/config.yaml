raw: raw
processed: out
collections:
  names: {kind: names, files: '*'}
