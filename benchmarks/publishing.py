"""Lists of names, folders of generated puzzles, and books."""

from functools import partial
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import pipeline
from benchmarks.timing import MILL, SEED, command_cost, cpu_seconds, report

BOOKS = {"kakuro": 10_000, "names": 1000, "jigsaw": 30}
NAMES = 10_000


def names(folder: Path) -> None:
    words = map("".join, product(["DE", "JO", "KA", "MI", "RO", "VE", "ZU", "PE", "TO", "WA", "HI", "BO"], repeat=5))
    hideable = (word for word in words if len({word[at : at + 2] for at in range(0, 10, 2)}) == 5)
    every = list(islice(hideable, NAMES))
    for count, out in (30, "a.txt"), (NAMES, "a.txt"), (NAMES, "sheets/"):
        (folder / "list.txt").write_text("\n".join(every[:count]))
        command = *MILL, "generate", "names", "--names", "list.txt", "--out", out, "--force"
        report(f"generate names --names, {count:,} to {out}", command_cost(*command, cwd=folder, repeat=1))
    in_python = partial(pipeline.generate, "names", folder / "a.txt", names=folder / "list.txt", force=True)
    report(f"pipeline.generate, {NAMES:,} names", f"{cpu_seconds(in_python, repeat=2):.2f} s CPU")


def books(folder: Path) -> None:
    for kind, count in BOOKS.items():
        pipeline.generate(kind, small := folder / "small.txt", 10, SEED, force=True)
        pipeline.generate(kind, large := folder / "large.txt", count, SEED, force=True)
        in_python = partial(pipeline.book, kind, small, folder / "a.pdf", force=True)
        report(f"pipeline.book, 10 {kind}", f"{cpu_seconds(in_python, repeat=2):.2f} s CPU")
        for number, file in (10, small), (count, large):
            command = *MILL, kind, "book", file, "--out", folder / "a.pdf", "--force"
            report(f"{kind} book, {number:,}", command_cost(*command, repeat=1))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        names(Path(scratch))
        books(Path(scratch))
