"""Hidden names beside the Polars script, and the paths that nobody tunes."""

import gzip
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, PEERS, SEED, Cost, command_cost, cpu_seconds, report
from pipeline import names

LARGE = 1_000_000
PUZZLE_BYTES = 26 * 27 + 1
SAMPLES = Path(__file__).parents[1] / "data/raw"


def as_spreadsheet(text: bytes) -> bytes:
    rows = np.frombuffer(text, np.uint8).reshape(-1, PUZZLE_BYTES)[:, :-1].reshape(-1, 26, 27)
    wide = np.full((len(rows), 26, 52), ord(","), np.uint8)
    wide[:, :, ::2], wide[:, :, -1] = rows[:, :, :26], ord("\n")
    return np.column_stack([wide.reshape(len(rows), -1), wide[:, 0, -1]]).tobytes()


def one_in_ten(text: bytes, character: bytes) -> bytes:
    spoiled = np.frombuffer(text, np.uint8).copy()
    spoiled[1 :: 10 * PUZZLE_BYTES] = ord(character)  # at AB, which is no element
    return spoiled.tobytes()


SPELLINGS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "CRLF": ("a.txt", lambda text: text.replace(b"\n", b"\r\n")),
    "gzip": ("a.txt.gz", partial(gzip.compress, compresslevel=1)),
    "spreadsheet": ("a.csv", as_spreadsheet),
    "no blank lines": ("a.txt", lambda text: text.replace(b"\n\n", b"\n")),
    "a title over each": ("a.txt", lambda text: text.replace(b"\n\n", b"\nNext puzzle\n")),
    "one in ten rejected": ("a.txt", partial(one_in_ten, character=b"x")),
    "one in ten ambiguous": ("a.txt", partial(one_in_ten, character=b"1")),
}


def on_every_element(text: bytes) -> bytes:
    """As in the sample. The generator leaves some elements empty, which spares Polars more work than it does melt."""
    puzzles = np.frombuffer(text, np.uint8).reshape(-1, PUZZLE_BYTES).copy()
    random = np.random.default_rng(SEED)
    for r, c in map(names.symbol2coordinate, sorted(names.symbols(SAMPLES / "symbols.csv", 2))):
        puzzles[:, 27 * r + c] = random.integers(ord("1"), ord("9") + 1, len(puzzles), np.uint8)
    return puzzles.tobytes()


def beside_polars(root: Path, what: str) -> Cost:
    peers, script = [], PEERS / "names_polars.py"
    for _ in range(3):
        shutil.rmtree(root / "peer", ignore_errors=True)
        peers.append(command_cost(sys.executable, script, "raw/a.txt", "symbols.txt", "peer", cwd=root, repeat=1))
    peer, ours = min(peers), first_run(root)
    report(f"Polars script, 1,000,000 puzzles, {what}", peer)
    report(f"run, 1,000,000 puzzles, {what}", ours, f"{peer.wall / ours.wall:.2f} times as fast")
    return ours


def one_large_file() -> None:
    with project("names") as root:
        file = root / "raw/a.txt"
        making = command_cost(*MILL, "generate", "names", "--count", LARGE, "--seed", SEED, "--out", file, "--force")
        (root / "symbols.txt").write_text("\n".join(names.symbols(SAMPLES / "symbols.csv", 2)))
        beside_polars(root, "as generated")
        shutil.rmtree(root / "out")
        in_python = command_cost(sys.executable, "-c", "import pipeline; pipeline.run()", cwd=root, repeat=1)
        report("the same by pipeline.run", in_python)
        report("the same with --jobs 1", first_run(root, "--jobs", "1", repeat=1))
        file.write_bytes(on_every_element(file.read_bytes()))
        ours = beside_polars(root, "a circle on every element")
        report("generate, 1,000,000 puzzles", making, f"{making.wall / ours.wall:.2f} of the run's time")
        report("solve --json, 1,000,000 puzzles", command_cost(*MILL, "solve", "--json", file, repeat=1))
        text = file.read_bytes()
        for spelling, (name, respell) in SPELLINGS.items():
            file.unlink()
            (file := root / "raw" / name).write_bytes(respell(text))
            cost = first_run(root, repeat=1)
            report(f"run, 1,000,000 puzzles, {spelling}", cost, f"{cost.wall / ours.wall:.2f} of the clean time")


def ten_times_as_large() -> None:
    with project("names") as root:
        pipeline.generate("names", root / "raw/a.txt", 10 * LARGE, SEED)
        report("run, 10,000,000 puzzles", first_run(root, repeat=1))


def one_puzzle() -> None:
    puzzle, elements = SAMPLES / "names/mendeleev.txt", SAMPLES / "symbols.csv"
    pandas = command_cost(sys.executable, "-c", "import pandas", repeat=10)
    report("import pandas", pandas)
    for arguments in (["solve", puzzle], ["solve", puzzle, "--elements", elements], ["--help"]):
        cost = command_cost(*MILL, *arguments, repeat=10)
        what = " ".join(word for word in arguments if isinstance(word, str))
        report(what, cost, f"{cost.wall / pandas.wall:.2f} of the import")
    invalid = names.symbols(elements, 2)
    calls = [
        partial(names.symbol2coordinate, "Ac"),
        partial(names.coordinate2symbol, (0, 2)),
        partial(names.symbols, elements, 2),
        partial(names.all_coordinates, puzzle),
        partial(names.valid_coordinates, puzzle, invalid),
        partial(names.hidden_name, puzzle, invalid),
        partial(pipeline.solve, puzzle),
    ]
    for call in calls:
        seconds = cpu_seconds(lambda call=call: [call() for _ in range(50)]) / 50
        report(f"{call.func.__name__}() in a loop", f"{seconds * 1e6:,.1f} µs CPU")


def main() -> None:
    one_puzzle()
    one_large_file()
    ten_times_as_large()


if __name__ == "__main__":
    main()
