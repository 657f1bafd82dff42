"""The reader's kernels as plain Python, where each index and each stored value is checked."""

import os
import pickle
import subprocess
import sys
from random import Random

from pipeline.kakuro.formats.writers import WRITERS
from tests.conftest import ROOT
from tests.kakuro.formats.test_faults import FAULTS
from tests.kakuro.spellings import SMALL, SPELLINGS, damaged, parsed, random_grid

READ = """
import pickle, sys
from tests.kakuro.spellings import parsed
pickle.dump(parsed(sys.stdin.buffer.read()), sys.stdout.buffer)
"""


def test_uncompiled_kernels_read_the_same_and_give_no_warning():
    random = Random(5)
    texts = [write(random_grid(random)) for write in (SPELLINGS | WRITERS).values() for _ in range(3)]
    texts += [fault[0] for fault in FAULTS] + [SMALL * 2, SMALL.replace(".", "1"), "- - -\n- 9 8 # a remark\n- 7 9\n"]
    text = b"\n\n".join([*map(str.encode, texts), *(damaged(text, random) for text in texts)])
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", READ],
        input=text,
        cwd=ROOT,
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    (found, rejects), (expected, expected_rejects) = pickle.loads(done.stdout), parsed(text)
    assert found == expected
    assert rejects.to_dict("records") == expected_rejects.to_dict("records")
    assert min(len(found), len(rejects)) > 50
