"""Grading replies of a few KB, beside solving their puzzles. SCALE=0.1 makes the large case smaller."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import pipeline
from benchmarks.timing import MILL, SEED, command_cost, cpu_seconds, report

SIZES = 10, int(10_000 * float(os.environ.get("SCALE", 1)))
KINDS = {"names": ("\n\n", {}), "kakuro": ("\n\n", {"level": "easy"}), "jigsaw": ("---\n", {})}
REASONING = {
    "names": "Row M, column A holds the digit 4. MA is not an element, so it stays, while NA (sodium) is ignored.\n",
    "kakuro": "The clue 11 in 4 cells needs 1+2+3+5, and the run down allows {1, 3}. So (2, 3) = 1, which leaves 10.\n",
    "jigsaw": "Tile 2311 matches tile 1951 on its left and tile 3079 on its right, so it has 3 neighbours, not 2.\n",
}
LINES = 30
"""About 3 KB of reasoning."""


def final_answer(kind: str, text: str, answer: dict[str, str]) -> str:
    if kind == "kakuro":
        grid = text.replace(".", "{}").format(*answer["solution"])
        return f"The solved grid:\n\n```\n{grid}\n```\n\nAll runs add up."
    return f"So the answer is **{answer['name' if kind == 'names' else 'corner_product']}**. I checked it twice."


def main(kind: str, count: int, folder: Path) -> None:
    separator, options = KINDS[kind]
    pipeline.generate(kind, file := folder / "puzzles.txt", count, SEED, force=True, **options)
    texts = pd.Series(file.read_text().strip().removesuffix("---").split(separator))
    answers = pipeline.solve(texts, kind)["answers"].to_dict("records")
    finals = pd.Series([final_answer(kind, text, answer) for text, answer in zip(texts, answers, strict=True)])
    replies = pd.DataFrame({"text": texts, "answer": REASONING[kind] * LINES + "\n" + finals})

    solving = cpu_seconds(lambda: pipeline.solve(texts, kind))
    report(f"{count:,} {kind}: pipeline.solve", f"{solving:.3f} s CPU")
    cases = {
        "": replies,
        # Reasoning that names a cell would correct the answer, so here it names one outside the grid.
        ", answer first": replies.assign(answer=finals + "\n\n" + REASONING[kind].replace("(2,", "(20,") * LINES),
        ", no final answer": replies.assign(answer=REASONING[kind] * LINES),
    }
    for what, rows in cases.items():
        correct = (pipeline.grade(rows)["grade"] == "correct").sum()
        seconds = cpu_seconds(partial(pipeline.grade, rows), repeat=2)
        remark = f"{seconds / solving:.1f} times solving, {correct:,} correct"
        report(f"{count:,} {kind}: pipeline.grade{what}", f"{seconds:.3f} s CPU", remark)

    replies.to_parquet(table := folder / "replies.parquet")
    solve, grade = command_cost(*MILL, "solve", file, repeat=1), command_cost(*MILL, "grade", table, repeat=1)
    report(f"{count:,} {kind}: puzzlemill grade", grade, f"{grade.cpu / solve.cpu:.1f} times puzzlemill solve")
    if count == SIZES[0]:
        for kilobytes in 100, 1000:
            long = replies[:1].assign(answer=REASONING[kind] * (10 * kilobytes))
            seconds = cpu_seconds(partial(pipeline.grade, long))
            report(f"{kind}: {kilobytes:,} KB with no final answer", f"{seconds:.3f} s CPU")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for name in KINDS:
            for size in SIZES:
                main(name, size, Path(scratch))
