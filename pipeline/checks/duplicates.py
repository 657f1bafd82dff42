"""Counting the puzzles that repeat another, by fingerprint."""

from binascii import unhexlify

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.core.parallel import in_parallel
from pipeline.storage.output import Output

KEYS_AT_ONCE = 1 << 25


def count_duplicates(output: Output) -> int:
    """The number of puzzles minus the number of distinct fingerprints."""
    passes = output.manifest.rows("answers") // KEYS_AT_ONCE + 1
    count = 0
    # Equal keys leave the same remainder, so each pass can take a share that fits in memory.
    for remainder in range(passes):
        found = in_parallel(lambda file: _keys(output, file), output.manifest.files("answers"))
        share = np.concatenate([keys[keys % passes == remainder] for keys in found])
        share.sort()
        count += int(np.count_nonzero(share[1:] == share[:-1]))
    return count


def _keys(output: Output, file: str) -> NDArray[np.uint64]:
    """The first half of each fingerprint. The chance of a false match among a million is below 1 in 10 million."""
    digits = output.read_file(file, ["fingerprint"])[0].drop_null().cast(pa.binary(32)).combine_chunks()
    halves = np.frombuffer(digits.buffers()[1], "V16", 2 * len(digits))[::2]
    return np.frombuffer(unhexlify(halves.tobytes()), np.uint64)
