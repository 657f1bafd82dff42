"""How soon the editor and the player answer on a 30 x 30 board, in a real terminal of 80 x 24. The target is 50 ms."""

import os
import pty
import select
import statistics
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from benchmarks.timing import MILL, SEED, SHARED, command_cost, report
from pipeline import solve
from pipeline.kakuro.formats.grid import filled, grids
from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.game import Game

RIGHT, DOWN = "\x1b[C", "\x1b[B"
QUIET_SECONDS = 0.2


def last_output(terminal: int, quiet: float = QUIET_SECONDS) -> float:
    """When the last byte came before the screen fell quiet."""
    last = time.perf_counter()
    while select.select([terminal], [], [], quiet)[0]:
        os.read(terminal, 1 << 16)
        last = time.perf_counter()
    return last


@contextmanager
def screen(*arguments: str) -> Iterator[int]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"TERM": "xterm-256color"}
    with subprocess.Popen(
        [*MILL, "kakuro", *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as app:
        try:
            select.select([ours], [], [])
            last_output(ours, 3)
            yield ours
        finally:
            app.kill()
    os.close(ours)
    os.close(theirs)


def time_keys(terminal: int, what: str, keys: list[str], before: str = "") -> None:
    """From each key to the end of all that it draws. `before` is typed ahead of each, untimed."""
    times = []
    for key in keys:
        if before:
            os.write(terminal, before.encode())
            last_output(terminal)
        start = time.perf_counter()
        os.write(terminal, key.encode())
        times.append((last_output(terminal) - start) * 1000)
    report(what, f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def half_played() -> Game:
    tables = solve(SHARED / "kakuro" / "grandgames.txt")
    answers = tables["answers"].query("rows == 30 and cols == 30")
    answer = answers.iloc[Random(SEED).randrange(len(answers))]
    [(_, grid)] = grids(tables["cells"][tables["cells"]["puzzle"] == answer["puzzle"]])
    game, solution = Game.of(grid), filled(grid, answer["solution"])
    places = list(game.places())
    for r, c in places[: len(places) // 2]:
        game.put((r, c), [solution[r][c].digit])
    report("puzzle", f"grandgames.txt#{answer['position']}, {answer['level']}", f"seed {SEED}")
    return game


def main() -> None:
    with tempfile.TemporaryDirectory() as os.environ["PUZZLEMILL_HOME"]:
        saves.create("big", half_played())
        with screen("play", "big") as terminal:
            time_keys(terminal, "play: arrow, scrolling", [RIGHT, DOWN] * 8)
            time_keys(terminal, "play: hint", ["h"] * 6, before="ur")
            time_keys(terminal, "play: checkpoint, a guess and back", ["k", "1", "b"] * 3 + ["x"])
            time_keys(terminal, "play: check", ["c"] * 6, before="ur")
            time_keys(terminal, "play: digit, saved, with automatic marks", ["a", *"123456789"])
        for command in ("print big", "check big", "check big --json", "hint big"):
            report(f"kakuro {command}", command_cost(*MILL, "kakuro", *command.split()))
        with screen("edit", "big") as terminal:
            time_keys(terminal, "edit: arrow", [RIGHT, DOWN] * 5)
            time_keys(terminal, "edit: toggle, until the nine rules are checked", [" "] * 10)
            time_keys(terminal, "edit: clue, until the nine rules are checked", ["\t", *"98765"])


if __name__ == "__main__":
    main()
