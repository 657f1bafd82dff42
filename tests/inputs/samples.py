"""Puzzles of every kind, and ways to pack them that owe nothing to the package."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

import pipeline

KINDS = ["names", "kakuro", "jigsaw"]
SMALL = {"names": {}, "kakuro": {"size": "6x6"}, "jigsaw": {"size": "2x3"}}
URL = "https://puzz.link/p?kakuro/3/2/4hoghA"
COMPRESS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
COMPRESS["zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)
IDENTITY = ["puzzle", "source", "position", "line", "title"]


@cache
def texts(kind, count=4):
    with TemporaryDirectory() as scratch:
        pipeline.generate(kind, file := Path(scratch, "a.txt"), count, 1, **SMALL[kind])
        found = re.split(r"^---\n" if kind == "jigsaw" else r"\n\n", file.read_text(), flags=re.MULTILINE)
    return tuple(text.strip() + "\n" for text in found[:count])


def answered(tables):
    """The answers, without where each puzzle was found."""
    return tables["answers"].drop(columns=IDENTITY).astype(object).fillna(0).to_dict("records")


@cache
def expected(kind, count=4):
    return answered(pipeline.solve([io.StringIO(text) for text in texts(kind, count)], kind))


def faults(tables, *columns):
    return list(tables["rejects"][list(columns or ("puzzle", "code"))].itertuples(index=False, name=None))


def facts(tables):
    return list(tables["metadata"].itertuples(index=False, name=None))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return sink.getvalue()


def archived(name, files):
    if name.endswith(".zip"):
        return zipped(files)
    suffix = name.rpartition(".")[2].replace("tgz", "gz")
    return COMPRESS.get(suffix, bytes)(tarred(files))


def tabled(name, records, **dialect):
    """The bytes of a table in the format that `name` says."""
    if ".parquet" in name:
        data = pd.DataFrame(records).to_parquet()
    elif ".jsonl" in name:
        data = "".join(json.dumps(record) + "\n" for record in records).encode()
    else:
        writer = csv.DictWriter(sink := io.StringIO(), list(records[0]), **dialect)
        writer.writeheader()
        writer.writerows(records)
        data = sink.getvalue().encode()
    return COMPRESS.get(name.rpartition(".")[2], bytes)(data)


def written(name, content):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name
