"""Tables and archives against the same puzzles in one text file, `export`, and `solve` on a flood of rejects.

Arguments narrow it: a kind and then formats, as in `names zip xz`, or `metadata`, `rejects` or `cores`. SCALE=20
takes twenty times as many puzzles: a million hidden names, and a million rejects.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import timeit
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.csv as pacsv
import pyarrow.json as pajson
import pyarrow.parquet as pq

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, Cost, command_cost, cpu_seconds, report
from pipeline.core.compression import zstd

SCALE = float(os.environ.get("SCALE", 1))
COUNTS = {"names": 50_000, "kakuro": 10_000, "jigsaw": 2_000}
DISTINCT = {"names": 10**7, "kakuro": 2_000, "jigsaw": 10**4}  # more are repeats, which cost as much to solve
ENDINGS = {"names": "\n", "kakuro": "\n", "jigsaw": "---\n"}
FORMATS = ["parquet", "jsonl", "csv", "zip", "tar.gz", "zst"]
CHOSEN, FEW = 60, 100
STREAMS = {"gz": partial(gzip.open, compresslevel=1), "zst": zstd.open, "bz2": bz2.open, "xz": lzma.open}


def generated(kind: str, count: int, folder: Path) -> list[str]:
    pipeline.generate(kind, file := folder / "generated", min(count, DISTINCT[kind]), SEED, force=True)
    texts = [text.strip() + "\n" for text in re.split(rf"(?m)^{ENDINGS[kind]}", file.read_text()) if text.strip()]
    return (texts * (count // len(texts) + 1))[:count]


def packings(kind: str, texts: list[str], raw: Path, formats: list[str]) -> Iterator[tuple[Path, Callable[[], object]]]:
    """Each file in turn, with what its library needs just to unpack it."""
    frame = pd.DataFrame({"grid": texts})
    for name in formats:
        path = raw / f"puzzles.{name}"
        if name == "parquet":
            frame.to_parquet(path)
            yield path, lambda path=path: [len(rows) for rows in pq.ParquetFile(path).iter_batches(use_threads=False)]
        elif name == "jsonl":
            frame.to_json(path, orient="records", lines=True)
            yield path, partial(pajson.read_json, path)
        elif name == "csv":
            frame.to_csv(path, index=False)
            yield path, partial(pacsv.read_csv, path, parse_options=pacsv.ParseOptions(newlines_in_values=True))
        elif name == "zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for number, text in enumerate(texts):
                    archive.writestr(f"{number}.txt", text)
            yield path, partial(unzip, path)
        elif name == "tar.gz":
            with tarfile.open(path, "w:gz", compresslevel=1) as archive:
                for number, text in enumerate(texts):
                    entry = tarfile.TarInfo(f"{number}.txt")
                    entry.size = len(text)
                    archive.addfile(entry, io.BytesIO(text.encode()))
            yield path, partial(untar, path)
        else:
            with STREAMS[name](path, "wb") as stream:
                stream.write(ENDINGS[kind].join(texts).encode())
            yield path, partial(decompress, path)
        path.unlink()


def unzip(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(len(archive.read(entry)) for entry in archive.infolist())


def untar(path: Path) -> int:
    with tarfile.open(path) as archive:
        return sum(len(archive.extractfile(entry).read()) for entry in archive)


def decompress(path: Path) -> int:
    with STREAMS[path.suffix[1:]](path, "rb") as stream:
        return sum(map(len, iter(partial(stream.read, 1 << 20), b"")))


def export_cost(root: Path, kind: str, where: str = "status = 'solved'", *flags: str) -> Cost:
    """The worst case: ordered by a hash, the chosen puzzles are scattered over all the parts."""
    call = "export", kind, "--where", where, "--order-by", "hash(puzzle)", "--limit", CHOSEN, *flags
    return command_cost(*MILL, *call, cwd=root, repeat=2)


def against_few(many: Cost, few: Cost) -> str:
    return f"{many.wall / few.wall:.2f} times {CHOSEN} of {FEW} (at most 2), {many.cpu / few.cpu:.2f} in CPU"


def by_metadata() -> None:
    count, costs = int(COUNTS["names"] * SCALE), []
    choices = {"as text": (), "as parquet": ("--force", "--out", "a.parquet"), "distinct": ("--distinct",)}
    with project("names") as root:
        numbers = pd.Series(range(count))
        facts = {"title": "No. " + numbers.astype("str"), "author": numbers % 50, "year": 1990 + numbers % 36}
        frame = pd.DataFrame({"grid": generated("names", count, root), **facts})
        for rows in FEW, count:
            frame[:rows].to_parquet(root / "raw/a.parquet")
            first_run(root, repeat=1)
            costs.append([export_cost(root, "names", "author <> 3 AND year > 1995", *f) for f in choices.values()])
    for what, few, many in zip(choices, *costs, strict=True):
        report(f"export {CHOSEN} of {count:,} by metadata, {what}", many, against_few(many, few))


def measure(kind: str, formats: list[str]) -> None:
    count = int(COUNTS[kind] * SCALE)
    with project(kind) as root:
        texts, plain = generated(kind, count, root), root / "raw/puzzles.txt"
        plain.write_text(ENDINGS[kind].join(texts[:FEW]))
        first_run(root, repeat=1)
        few = export_cost(root, kind)
        plain.write_text(ENDINGS[kind].join(texts))
        text = first_run(root, repeat=1)
        report(f"{kind}: run, {count:,} in one text file", text)
        many = export_cost(root, kind)
        report(f"{kind}: export {CHOSEN} of them", many, against_few(many, few))
        if formats:
            report(
                f"{kind}: export all as parquet",
                command_cost(*MILL, "export", kind, "--out", "a.parquet", cwd=root, repeat=1),
            )
            frame = pd.DataFrame({"grid": texts})
            seconds = [
                cpu_seconds(partial(pipeline.solve, given, tables="answers"), 1) for given in (plain, plain, frame)
            ]
            report(
                f"{kind}: pipeline.solve(DataFrame)",
                f"{seconds[2]:.2f} s CPU",
                f"{seconds[2] / seconds[1]:.2f} times the text",
            )
        plain.unlink()
        for path, unpack in packings(kind, texts, root / "raw", formats):
            cost, library = first_run(root, repeat=1), cpu_seconds(unpack, 1)
            ratio = (
                f"{(cost.cpu - library) / text.cpu:.2f} times the text beyond {library:.2f} s to unpack (at most 1.5)"
            )
            report(f"{kind}: run, {path.name}", cost, ratio)


def rejects() -> None:
    with project("names") as root:
        (root / "raw/bad.txt").write_text(("x" + ("0" * 26 + "\n") * 26 + "\n") * (count := int(50_000 * SCALE)))
        report(f"run, {count:,} rejects", first_run(root, repeat=1))
        report(f"solve, {count:,} rejects", command_cost(*MILL, "solve", "raw", "--kind", "names", cwd=root, repeat=1))


def unequal_files() -> None:
    with project("kakuro") as root:
        texts = generated("kakuro", 9_000, root)
        for count in 9_000, 3_000, 1_000, 300:
            (root / f"raw/{count}.txt").write_text("\n".join(texts[:count]))
        run = partial(pipeline.run, root / "config.yaml", force=True)
        one, two = (min(timeit.repeat(partial(run, jobs=jobs), number=1, repeat=3)) for jobs in (1, 2))
        report("kakuro: run, four unequal files, two cores", f"{two:.2f} s", f"{one / two:.2f} times one (goal 1.8)")


def main(chosen: str | None = None, *formats: str) -> None:
    parts = {kind: partial(measure, kind, list(formats) or FORMATS) for kind in COUNTS}
    for name, part in (parts | {"metadata": by_metadata, "rejects": rejects, "cores": unequal_files}).items():
        if chosen in (None, name):
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
