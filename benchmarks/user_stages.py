"""A user's own stages: adding one, editing it, and a run in which nothing changed."""

import os
import sys

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, command_cost, report

SIZES = 100, int(1_000_000 * float(os.environ.get("SCALE", 1)))
STAGES = {
    "a total over answers": 'def mine(answers):\n    return (answers["name"].str.len() + {}).value_counts()\n',
    "a row for each answer": 'def mine(answers):\n    return answers[["puzzle"]].assign(n=answers.line + {})\n',
    "per_puzzle over valid": (
        'import pipeline\n@pipeline.per_puzzle\ndef mine(valid):\n    return valid.groupby("puzzle")["r"].max() + {}\n'
    ),
}


def main(count: int) -> None:
    with project("names") as root:
        config = root / "config.yaml"

        def once(what: str, *command: object) -> None:
            cost = command_cost(*(command or (*MILL, "run")), cwd=root, repeat=1)
            report(f"{count:,} names: {what}", cost, f"{cost.wall / first.wall:.2f} of the first run")

        pipeline.generate("names", root / "raw/a.txt", count, SEED)
        report(f"{count:,} names: the first run", first := first_run(root, repeat=1))
        once("nothing to do, no stages")
        config.write_text(config.read_text().replace("}", ", stages: stages.py}"))
        for what, source in STAGES.items():
            for edit, step in enumerate(["added", "edited"]):
                (root / "stages.py").write_text(source.format(edit))
                once(f"{what}, {step}")
            once(f"{what}, unchanged")
            (root / "stages.py").write_text(source.format(2))
            once(f"{what}, edited, in Python", sys.executable, "-c", "import pipeline; pipeline.run()")


if __name__ == "__main__":
    for size in SIZES:
        main(size)
