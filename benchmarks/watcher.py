"""Runs a command and prints its status, wall seconds, CPU seconds and peak megabytes.

A child's peak memory starts from its parent's, so this small process in between does the measuring.
"""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

SAMPLE_SECONDS = 0.25  # a sample takes a few milliseconds


def shared_kilobytes(pid: int) -> int:
    """The memory of a process and its workers, with each shared page counted once. 0 with no workers."""
    with suppress(OSError, TypeError):  # one of them has just ended
        if workers := [
            each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()
        ]:
            maps = [Path(f"/proc/{each}/smaps_rollup").read_text() for each in (pid, *workers)]
            return sum(int(re.search(r"Pss: +(\d+)", text)[1]) for text in maps)
    return 0


def main() -> None:
    def sample() -> None:
        while True:
            time.sleep(SAMPLE_SECONDS)
            samples.append(shared_kilobytes(process.pid))

    samples, start = [], time.perf_counter()
    process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    threading.Thread(target=sample, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds, peak = time.perf_counter() - start, max([usage.ru_maxrss, *samples])
    print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, peak / 1024)


if __name__ == "__main__":
    main()
