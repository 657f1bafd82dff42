"""What can be told from a file's name: its compression, its format and its partition keys."""

import re
from collections.abc import Iterator
from posixpath import normpath
from urllib.parse import unquote

CONFIG = "config.yaml"
COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
COMPRESSED_TARS = {".tgz": "gzip", ".tbz2": "bzip2", ".txz": "xz", ".tzst": "zstd"}
ARCHIVES = {".zip": "zip", ".tar": "tar"}
TABLES = {
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    ".json": "json",
}
MARKER_FILES = (
    r"_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_\d+|(?i:thumbs\.db|desktop\.ini)|[^/]*_\$folder\$"
)
"""A pattern for the names of files that are never puzzles: markers of Spark, Dask, Windows and S3 folders."""
DATA_SET_PART = re.compile(r"(?:^|/)(?:(?:part|data|export)[-._]\d|[^/]*\d-of-\d)[^/]*$")
"""How Spark, Dask, pyarrow, DuckDB and others name the files of a data set."""
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
CSV_SEPARATORS = ",;\t|"
_FORMATS = ARCHIVES | TABLES
_SUFFIXES = {*COMPRESSIONS, *COMPRESSED_TARS, *_FORMATS}


def is_plain_text(name: str) -> bool:
    """Whether a file is neither compressed, nor an archive, nor a table."""
    return name.endswith(".txt") or name[name.rfind(".") :].lower() not in _SUFFIXES


def formats_of(name: str) -> tuple[str | None, str | None]:
    """Return a file's compression, and the type of archive or table inside. A .csv file may also be one grid."""
    if is_plain_text(name):
        return None, None
    stem, suffix = _without_suffix(name.lower())
    if suffix in COMPRESSED_TARS:
        return COMPRESSED_TARS[suffix], "tar"
    if suffix in COMPRESSIONS:
        return COMPRESSIONS[suffix], _FORMATS.get(_without_suffix(stem)[1])
    return None, _FORMATS[suffix]


def _without_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return stem, dot + suffix


def is_compressed(name: str) -> bool:
    return formats_of(name)[0] is not None


def is_archive(name: str) -> bool:
    return formats_of(name)[1] in ARCHIVES.values()


def files_holding(source: str) -> Iterator[str]:
    """The files that `source` may stand for: itself, or an archive on its path, as set.zip for set.zip/a.txt."""
    yield source
    yield from (source[:at] for at, character in enumerate(source) if character == "/" and is_archive(source[:at]))


def partition_keys(source: str) -> dict[str, str]:
    """The Hive partition keys in a path, such as year in year=1999/part-0.parquet."""
    pairs = (folder.partition("=") for folder in normpath(source).split("/")[:-1])
    return {unquote(key): unquote(value) for key, _, value in pairs if key.strip() and value not in ("", HIVE_NULL)}


def is_data_set_part(source: str) -> bool:
    return bool(DATA_SET_PART.search(source) or partition_keys(source))


def source_name(path: str) -> str:
    """A path as the column `source` holds it: bytes that are not UTF-8 become escapes."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")
