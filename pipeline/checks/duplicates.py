"""Counting the puzzles that repeat another, by fingerprint.

Each part's fingerprints are cached in the state folder as 64-bit keys, so a run that changed one part reads eight
bytes for each other puzzle.
"""

from binascii import unhexlify
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.core.checksums import verified, with_checksum
from pipeline.core.parallel import in_parallel
from pipeline.storage.manifest import Part
from pipeline.storage.stores.base import Store

KEYS_AT_ONCE = 1 << 23


def count_duplicates(store: Store, collection: str, parts: list[Part], answers: Callable[[Part], pa.Buffer]) -> int:
    """Puzzles less distinct fingerprints. `answers` gives a part's file of that table."""
    folder = f"cache/{collection}/fingerprints"
    parts = [part for part in parts if "answers" in part.rows]
    names = {part.key: f"{folder}/{part.checksums['answers']}" for part in parts}
    passes = sum(part.rows["answers"] for part in parts) // KEYS_AT_ONCE + 1

    def keys_of(part: Part) -> NDArray[np.uint64]:
        if (data := verified(store.state.get(names[part.key]) or b"")) is None:
            data = _keys(answers(part))
            store.state.put(names[part.key], with_checksum(data))
        return np.frombuffer(data, np.uint64)

    # Equal keys leave the same remainder, so each pass can take a share that fits in memory.
    count = 0
    for remainder in range(passes):
        found = in_parallel(keys_of, parts, max(store.state.reads_at_once, 2))
        shares = (keys[keys % passes == remainder] if passes > 1 else keys for keys in found)
        share = np.concatenate([np.empty(0, np.uint64), *shares])
        share.sort()
        count += int(np.count_nonzero(share[1:] == share[:-1]))
    store.remove_state(list(store.state.files(folder).keys() - names.values()))
    return count


def _keys(answers: pa.Buffer) -> bytes:
    """The first half of each fingerprint. The chance of a false match among a million is below 1 in 10 million."""
    column = pq.ParquetFile(pa.BufferReader(answers)).read(["fingerprint"], use_threads=False)[0]
    digits = column.drop_null().cast(pa.binary(32)).combine_chunks()
    return unhexlify(np.frombuffer(digits.buffers()[1], "V16", 2 * len(digits))[::2].tobytes())
