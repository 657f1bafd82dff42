"""Reading and writing Kakuro in each format, and what a format, or a heading of any kind, costs a whole `solve`."""

import tempfile
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.timing import MILL, SEED, SHARED, command_cost, cpu_seconds, report
from pipeline import generate, solve
from pipeline.inputs.files import batches
from pipeline.inputs.headings import heading
from pipeline.kakuro.formats.grid import Grid, grids
from pipeline.kakuro.formats.writers import WRITERS
from pipeline.kakuro.reader import read
from pipeline.kakuro.record import KIND
from tests.kakuro.spellings import SPELLINGS

COUNT = 3000


def read_all(path: Path) -> int:
    """Open, split and read; the number of rejects."""
    return sum(len(read(batch)["rejects"]) for batch in batches(KIND, [path]))


def texts(sample: list[Grid]) -> dict[str, str]:
    made = {name: "\n".join(map(write, sample)) for name, write in (SPELLINGS | WRITERS).items()}
    puzzles = made["plain"].split("\n\n")
    spoiled = (text.replace(" .", " ?", 1) if i % 10 == 0 else text for i, text in enumerate(puzzles))
    return made | {"CRLF": made["plain"].replace("\n", "\r\n"), "one in ten bad": "\n\n".join(spoiled)}


def time_headings(path: Path) -> None:
    for kind, count, ending in (("names", 50_000, "\n\n"), ("kakuro", 1000, "\n\n"), ("jigsaw", 500, "---\n")):
        generate(kind, path.with_name(kind), count, SEED)
        bodies = path.with_name(kind).read_text().split(ending)[:-1]
        seconds = []
        for above in (lambda i: "", "Puzzle {}\n".format, lambda i: heading(f"Puzzle {i}", {"id": str(i), "set": "A"})):
            path.write_text("".join(above(i) + body + ending for i, body in enumerate(bodies)))
            seconds.append(cpu_seconds(partial(solve, path, kind)))
        ratios = ", ".join(f"{each / seconds[0]:.2f}" for each in seconds[1:])
        report(f"{kind}: a title, a title and two fields", ratios, "times no heading")


def main() -> None:
    source = SHARED / "kakuro" / "grandgames.txt"
    published = [grid for batch in batches(KIND, [source]) for _, grid in grids(read(batch)["cells"])]
    sample = Random(SEED).sample([grid for grid in published if not any(c.digit for row in grid for c in row)], COUNT)
    report("format", "µs a puzzle: read, whole solve", f"seed {SEED}")
    with tempfile.TemporaryDirectory() as folder:
        path, plain = Path(folder, "puzzles.txt"), 0.0
        for name, text in texts(sample).items():
            path.write_bytes(text.encode())
            assert read_all(path) == (COUNT // 10 if name == "one in ten bad" else 0), name
            reading = cpu_seconds(partial(read_all, path)) / COUNT * 1e6
            whole = cpu_seconds(partial(solve, path, "kakuro")) / COUNT * 1e6
            plain = plain or whole
            report(name, f"{reading:.1f}, {whole:.0f}", f"{whole / plain:.2f} times the token grid")
        time_headings(path)
    for name in WRITERS:
        report(
            f"convert --to {name}, {len(published):,} puzzles",
            command_cost(*MILL, "kakuro", "convert", source, "--to", name),
        )


if __name__ == "__main__":
    main()
