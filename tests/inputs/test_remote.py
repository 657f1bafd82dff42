"""Archives and tables on a moto server and real Dask workers, all on 127.0.0.1."""

import errno
import io
from contextlib import nullcontext

import pandas as pd
import pytest

import pipeline
from pipeline.core.registry import KINDS
from pipeline.inputs.files import Input, batches
from tests.inputs.samples import answered, archived, expected, tabled, texts
from tests.servers import cluster


def test_workers_read_members_and_rows_from_s3(s3, project):
    names, prefix = texts("names", 12), f"puzzles/{project.root.name}"
    rows = [{"grid": text, "n": n} for n, text in enumerate(names)]
    files = {name: archived(name, {f"{n}.txt": text for n, text in enumerate(names)}) for name in ("a.tgz", "b.zip")}
    files |= {"c.parquet": tabled("c.parquet", rows), "d.csv": tabled("d.csv", rows * 1300)}  # more than a batch
    for name, data in files.items():
        s3.pipe_file(f"{prefix}/raw/{name}", data)
    project.configure(raw=f"s3://{prefix}/raw", processed=f"s3://{prefix}/out", tables="[answers]")
    with cluster() as (address, _):
        project.run(scheduler=address)
    assert answered({"answers": pipeline.read_table("names", "answers")}) == expected("names", 12) * 1303
    for puzzle in "a.tgz/11.txt#1", "b.zip/11.txt#1", "c.parquet#12", "d.csv#15600":
        assert (
            answered(pipeline.explain(puzzle).tables) == answered(pipeline.solve(puzzle)) == expected("names", 12)[11:]
        )
    pipeline.export("names", "a.parquet", where="source = 'c.parquet'")
    assert pd.read_parquet("a.parquet")[["text", "n"]].values.tolist() == [[t, n] for n, t in enumerate(names)]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.bz2", "a.parquet", "a.csv.gz", "a.jsonl"])
def test_a_failing_disk_is_no_reject(name):
    class Failing(io.BufferedReader):
        def read(self, size=-1):
            raise OSError(errno.EIO, "Input/output error")

    stream = Failing(io.BytesIO(bytes(10_000)))
    with pytest.raises(pipeline.PuzzlemillError, match="Input/output error"):
        list(batches(KINDS["names"], [Input(name, lambda: nullcontext(stream))]))
