"""How every benchmark measures and prints."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).parents[2] / "shared" / "data"
PEERS = Path(__file__).parent / "peers"
WATCHER = Path(__file__).with_name("watcher.py")
MILL = [sys.executable, "-m", "pipeline"]
SEED = int(os.environ.get("SEED") or secrets.randbelow(10**6))


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB"


def cpu_seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The least CPU time of `repeat` calls in this process, all threads counted."""
    times = []
    for _ in range(repeat):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def command_cost(*command: object, repeat: int = 3, cwd: Path | None = None, **env: str) -> Cost:
    """The fastest of `repeat` runs of a command, which must end with status 0 or 3."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"} | env
    costs = []
    for _ in range(repeat):
        watched = [sys.executable, "-P", WATCHER, *map(str, command)]
        done = subprocess.run(watched, cwd=cwd, env=environment, input="", capture_output=True, text=True, check=True)
        status, *figures = done.stdout.split()
        if status not in ("0", "3"):
            raise RuntimeError(f"{command} ended with status {status}: {done.stderr}")
        costs.append(Cost(*map(float, figures)))
    return min(costs)


def report(what: str, figure: object, remark: str = "") -> None:
    print(f"{what:<58} {figure!s:<34} {remark}".rstrip(), flush=True)
