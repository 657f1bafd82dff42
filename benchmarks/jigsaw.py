"""Jigsaws beside the plain Python solver, and the paths that nobody tunes."""

import cProfile
import gzip
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import CodeType

import pipeline
from benchmarks.peers import jigsaw_plain
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, SHARED, command_cost, cpu_seconds, report
from pipeline.inputs.batch import Batch
from pipeline.jigsaw import picture
from pipeline.jigsaw.options import SEPARATOR, GeneratorOptions, Options
from pipeline.jigsaw.record import KIND
from pipeline.runner.tables import made_tables
from tests.jigsaw.samples import cut, sheet, shuffled, written

ONE_BATCH, LARGE = KIND.batch_bytes // GeneratorOptions().puzzle_bytes, 10_000
SAMPLE = Path(__file__).parents[1] / "data/raw/jigsaw/example.txt"


def one_in_ten(spoil: Callable[[bytes], bytes]) -> Callable[[bytes], bytes]:
    return lambda text: SEPARATOR.join(p if i % 10 else spoil(p) for i, p in enumerate(text.split(SEPARATOR)))


SPELLINGS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "CRLF": ("a.txt", lambda text: text.replace(b"\n", b"\r\n")),
    "gzip": ("a.txt.gz", partial(gzip.compress, compresslevel=1)),
    "trailing spaces": ("a.txt", lambda text: text.replace(b"#\n", b"#  \n")),
    "one in ten rejected": ("a.txt", one_in_ten(lambda text: text[:-4] + b"x" + text[-3:])),
    "one in ten unsolvable": ("a.txt", one_in_ten(lambda text: text.partition(b"\n\n")[2])),
    "one in ten searched": ("a.txt", one_in_ten(lambda text: re.sub(rb":\n.{10}", b":\n#........#", text, count=1))),
}


def made(count: int, **options: object) -> bytes:
    return KIND.generator.make(GeneratorOptions(**options), SEED, 0, count).removesuffix(SEPARATOR)


def answers_seconds(text: bytes, repeat: int = 5) -> float:
    """From bytes in memory to the checked table `answers`."""
    setup = KIND.setup(Options(), {})
    return cpu_seconds(lambda: list(made_tables(KIND, Batch.of_text(KIND, text), setup, {"answers"})), repeat)


def yardstick_seconds(texts: list[bytes]) -> float:
    return cpu_seconds(lambda: [jigsaw_plain.solve(text.decode("utf-8-sig")) for text in texts]) / len(texts)


def compare(what: str, seconds: float, yardstick: float) -> None:
    report(what, f"{seconds * 1e6:,.1f} µs CPU a puzzle", f"{yardstick / seconds:,.1f} times the yardstick")


def in_memory(yardstick: float) -> None:
    text = made(ONE_BATCH)
    each = answers_seconds(text) / ONE_BATCH
    compare(f"answers from memory, {ONE_BATCH:,} distinct puzzles", each, yardstick)
    if published := [file.read_text("utf-8-sig").encode() for file in sorted(SHARED.glob("jigsaw/real/[0-9]*.txt"))]:
        repeated = [text.strip() + b"\n" for text in published] * (ONE_BATCH // len(published))
        seconds = answers_seconds(SEPARATOR.join(repeated)) / len(repeated)
        compare(f"answers from memory, {len(published)} published, repeated", seconds, yardstick_seconds(published))
    for size, tile_size in (("30x30", 16), ("95x95", 32), ("300x300", 32)):
        options = GeneratorOptions(size, tile_size)
        count, (rows, cols) = max(1, KIND.batch_bytes // options.puzzle_bytes), options.shape
        pixel = answers_seconds(made(count, size=size, tile_size=tile_size), 3) / (count * rows * cols * tile_size**2)
        ratio = f"{pixel / (each / 14_400):.2f} of the small puzzles' time"
        report(f"answers from memory, {size} tiles of {tile_size}", f"{pixel * 1e9:.2f} ns CPU a pixel", ratio)


def profile(yardstick: float) -> None:
    """Where the time of one batch goes, from bytes in memory to every checked table."""
    text, setup = made(ONE_BATCH), KIND.setup(Options(), {})
    laps: list[tuple[str, float]] = []

    def build() -> None:
        laps[:] = [("", time.thread_time())]
        batch, tables = Batch.of_text(KIND, text), set(KIND.default_tables)
        list(made_tables(KIND, batch, setup, tables, finished=lambda step: laps.append((step, time.thread_time()))))

    cpu_seconds(build)
    for (_, start), (step, end) in pairwise(laps):
        report(f"stage {step}", f"{(end - start) / ONE_BATCH * 1e6:.1f} µs CPU a puzzle")
    with cProfile.Profile(time.thread_time) as profiler:
        build()
    calls = [(entry.code, entry.inlinetime) for entry in profiler.getstats() if isinstance(entry.code, CodeType)]
    seconds = sum(own for code, own in calls if Path(code.co_filename).parent.name == "kernels")
    seconds += sum(entry.inlinetime for entry in profiler.getstats() if "argsort" in str(entry.code))  # of tile ids
    compare("of all that, the kernels", seconds / ONE_BATCH, yardstick)


def random_edges(count: int = 1000) -> None:
    """Edges that are left to chance match in many ways, so each of these puzzles needs a search and a proof."""
    random = Random(SEED)
    for side in 12, 15:
        text = written(*(shuffled(random, cut(sheet(random, side, side, 10), 10)) for _ in range(count)))
        with TemporaryDirectory() as scratch:
            (file := Path(scratch, "a.txt")).write_text(text)
            start = time.process_time()
            statuses = Counter(pipeline.solve(file)["answers"]["status"])
            each = f"{(time.process_time() - start) / count * 1e3:.1f} ms CPU a puzzle"
        found = f"{statuses['undecided']} undecided, {statuses['ambiguous']} ambiguous"
        report(f"random edges, {count:,} puzzles of {side}x{side} tiles", each, found)


def run_seconds(root: Path, repeat: int = 2) -> float:
    shutil.rmtree(root / "out", ignore_errors=True)  # or the run would also compare and keep the earlier tables
    return cpu_seconds(lambda: pipeline.run(root / "config.yaml", force=True), repeat) / LARGE


def whole_runs(yardstick: float) -> None:
    with project("jigsaw") as root:
        file = root / "raw/a.txt"
        making = cpu_seconds(lambda: pipeline.generate("jigsaw", file, LARGE, SEED, force=True), 1) / LARGE
        compare("generate", making, yardstick)
        compare(f"run, all tables, {LARGE:,} puzzles in one file", clean := run_seconds(root), yardstick)
        report("the same as a command", first_run(root, repeat=1))
        text = file.read_bytes().removesuffix(SEPARATOR)
        for spelling, (name, respell) in SPELLINGS.items():
            file.unlink()
            (file := root / "raw" / name).write_bytes(respell(text))
            seconds = run_seconds(root, repeat=1)
            report(
                f"run, {spelling}", f"{seconds * 1e6:,.1f} µs CPU a puzzle", f"{seconds / clean:.2f} of the clean time"
            )
        file.unlink()
        for i, puzzle in enumerate(text.split(SEPARATOR)):
            (root / f"raw/{i}.txt").write_bytes(puzzle)
        compare("run, all tables, a file each", run_seconds(root, repeat=5), yardstick)
    with project("jigsaw") as root:
        (root / "raw/a.txt").write_bytes(text)
        config = root / "config.yaml"
        config.write_text(config.read_text().replace("}", ", tables: [answers]}"))
        compare("run, answers alone, one file", run_seconds(root), yardstick)


def one_huge_puzzle() -> None:
    with project("jigsaw") as root:
        (root / "raw/a.txt").write_bytes(made(1, size="300x300", tile_size=32))
        report("run, 300x300 tiles of 32", first_run(root, repeat=2))


def one_small_puzzle() -> None:
    tables = pipeline.solve(SAMPLE)
    for what, call in {"solve": partial(pipeline.solve, SAMPLE), "picture": partial(picture, tables)}.items():
        report(f"{what}() in a loop", f"{cpu_seconds(call, 20) * 1e3:.1f} ms CPU")
    report("solve --picture", command_cost(*MILL, "solve", "--picture", SAMPLE))


def main() -> None:
    yardstick = yardstick_seconds(made(50).split(SEPARATOR))
    report("plain Python yardstick, 144 tiles", f"{yardstick * 1e6:,.0f} µs CPU a puzzle")
    one_small_puzzle()
    in_memory(yardstick)
    profile(yardstick)
    random_edges()
    whole_runs(yardstick)
    one_huge_puzzle()


if __name__ == "__main__":
    main()
