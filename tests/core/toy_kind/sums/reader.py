import re

import numpy as np
import pandas as pd

from pipeline.core.checksums import fingerprints
from pipeline.inputs.batch import Fault
from pipeline.inputs.headings import identities

SUM = re.compile(rb" *([0-9]{1,9}) \+ \? = ([0-9]{1,9}) *\n")


def split(text):
    """Every line is a puzzle, except a blank line or a line of a heading, which starts with #."""
    return np.array([line.start() for line in re.finditer(rb"(?m)^ *[^#\s]", text.data)], np.int64)


def read(batch):
    """`identities` gives each puzzle the title and the `Key: value` lines above it."""
    sums = [SUM.match(batch.data, start) for start in batch.starts]
    good, bad = np.flatnonzero([bool(found) for found in sums]), np.flatnonzero([not found for found in sums])
    numbers = [(int(sums[at][1]), int(sums[at][2])) for at in good]
    return identities(batch, good, fingerprints(b"%d %d" % pair for pair in numbers)) | {
        "terms": pd.DataFrame(numbers, columns=["term", "total"], dtype="int64").assign(puzzle=batch.ids(good)),
        "rejects": batch.rejects({at: Fault(batch.starts[at], "no_sum", "expected a sum") for at in bad}),
    }
