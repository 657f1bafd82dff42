"""What a scheduled job adds to a run: expected answers and the record of changes."""

import os

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, command_cost, cpu_seconds, report

SIZES = 100, int(1_000_000 * float(os.environ.get("SCALE", 1)))


def main(count: int) -> None:
    with project("names") as root:
        file, config = root / "raw/a.txt", root / "config.yaml"
        plain_config = config.read_text()

        def once(what: str, *command: str) -> None:
            cost = command_cost(*MILL, *command, cwd=root, repeat=1)
            report(f"{count:,} names: {what}", cost, f"{cost.wall / plain.wall:.2f} of the first run")

        pipeline.generate("names", file, count, SEED)
        report(f"{count:,} names: the first run", plain := first_run(root, repeat=1))
        pipeline.generate("names", root / "raw/b.txt", 1, SEED + 1)
        once("one file added", "run")
        file.write_bytes((root / "raw/b.txt").read_bytes() + file.read_bytes())
        once("one inserted at the top", "run")
        once("diff", "diff")

        answers = pipeline.read_table("names", "answers", config, columns=["puzzle", "name"])
        config.write_text(plain_config.replace("}", ", expected: ../expected.csv}"))
        for rows in dict.fromkeys([min(1000, count), min(10**6, count)]):
            answers[:rows].to_csv(root / "expected.csv", index=False)
            once(f"{rows:,} expected answers", "run")
        once("nothing to do", "run", "--quiet", "--fail-on", "mismatch")
        report(f"{count:,} names: the same in Python", f"{cpu_seconds(lambda: pipeline.run(config)):.3f} s CPU")


if __name__ == "__main__":
    for size in SIZES:
        main(size)
