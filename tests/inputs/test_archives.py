import gzip
import io
import lzma
import resource
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from tests.inputs.samples import (
    COMPRESS,
    KINDS,
    answered,
    archived,
    expected,
    faults,
    tabled,
    tarred,
    texts,
    written,
    zipped,
)

ARCHIVES = ["a.zip", "a.tar", "a.tar.gz", "a.tgz", "a.tar.bz2", "a.tar.xz", "a.tar.zst"]


def files(kind="names"):
    return {f"set/{9 - i}.txt": text for i, text in enumerate(texts(kind))}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ARCHIVES)
def test_each_member_is_a_source_in_the_archives_order(kind, name):
    tables = pipeline.solve(written(name, archived(name, files(kind))))
    assert answered(tables) == expected(kind)
    assert list(tables["answers"]["puzzle"]) == [f"{name}/set/{n}.txt#1" for n in (9, 8, 7, 6)]
    assert faults(tables) == []
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize("suffix", COMPRESS)
def test_compressed_files_that_were_joined_read_as_one(suffix, small_batches):
    data = b"".join(COMPRESS[suffix](f"{text}\n".encode()) for text in texts("names", 12))
    assert answered(pipeline.solve(written(f"a.txt.{suffix.upper()}", data))) == expected("names", 12)


@pytest.mark.parametrize("suffix", ["xz", "bz2", "gz"])
@pytest.mark.parametrize("padding", [4, 200_000])
def test_padding_between_streams_is_skipped(suffix, padding):
    data = b"".join(COMPRESS[suffix](f"{text}\n".encode()) + bytes(padding) for text in texts("names"))
    assert answered(pipeline.solve(written(f"a.txt.{suffix}", data))) == expected("names")


@settings(max_examples=60)
@given(
    st.sampled_from(list(COMPRESS)), st.integers(0, 3), st.integers(0, 30) | st.integers(0, 999), st.integers(1, 255)
)
def test_every_stream_ends_in_answers_or_a_reject(suffix, damaged, at, flip):
    streams = [bytearray(COMPRESS[suffix](f"{text}\n".encode())) for text in texts("names")]
    streams[damaged][at % len(streams[damaged])] ^= flip
    tables = pipeline.solve(written(f"a.txt.{suffix}", b"".join(streams)), "names")
    assert len(tables["answers"]) == 4 or faults(tables)


def test_names_in_a_zip_are_read_as_their_writers_meant_them():
    text = texts("names")[0]
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        for name in "UTF8", "DOS", "win\\a.txt", "win\\Thumbs.db", "win\\.hidden":
            archive.writestr(name, text)
        archive.writestr("win\\", "")
        entry, field = zipfile.ZipInfo("___"), struct.pack("<BL", 1, zlib.crc32(b"___")) + "три".encode()
        entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
        archive.writestr(entry, text)
    data = sink.getvalue().replace(b"UTF8", "äö".encode()).replace(b"DOS", "für".encode("cp437"))
    tables = pipeline.solve(written("a.zip", data))
    assert tables["answers"]["source"].tolist() == ["a.zip/äö", "a.zip/für", "a.zip/win/a.txt", "a.zip/три"]
    assert faults(tables) == []


def test_a_tar_with_too_many_members_is_refused(monkeypatch):
    monkeypatch.setattr("pipeline.inputs.archives.MOST_TAR_MEMBERS", 3)
    assert faults(pipeline.solve(written("a.tar", tarred(files())))) == [("a.tar#1", "too_large")]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz"])
def test_members_may_be_large_compressed_tables_or_of_other_kinds(name, small_batches):
    names = texts("names", 12)
    content = {"large.txt": "\n".join(names), "one.txt.gz": gzip.compress(names[0].encode()), "k": texts("kakuro")[0]}
    content |= {table: tabled(table, [{"grid": names[1], "n": 1}]) for table in ("t.parquet", "t.csv", "t.jsonl.gz")}
    tables = pipeline.solve(written(name, archived(name, content | {"inner.zip": zipped(files())})))
    assert list(tables["answers"]["status"]) == ["solved"] * 17
    assert list(tables["answers"]["name"][:16]) == [expected("names", 12)[i]["name"] for i in [*range(12), 0, 1, 1, 1]]
    assert faults(tables) == [(f"{name}/inner.zip#1", "archive")]


def test_odd_members_of_a_tar():
    text = texts("names")[0]
    odd = ["./a", "a", "/b", "../c", "__MACOSX/._a", "d/.DS_Store", "caf\udce9"]
    data = io.BytesIO(tarred([(name, text) for name in odd]))
    with tarfile.open(fileobj=data, mode="a") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, written("outside.txt", text)
        archive.addfile(link)
    tables = pipeline.solve(written("t.tar", data.getvalue()))
    assert list(tables["answers"]["source"]) == ["t.tar/a", "t.tar/a~2", "t.tar/b", "t.tar/c", "t.tar/caf\\xe9"]
    assert faults(tables) == [("t.tar/link#1", "not_a_file")]


@pytest.mark.parametrize("kind", ["names", None])
def test_a_damaged_member_of_a_zip_is_one_reject(kind, small_batches):
    large = "\n".join(texts("names", 30))
    data = bytearray(zipped({"large": large, **files()}, zipfile.ZIP_STORED))
    for text in large, texts("names")[1]:
        data[data.rindex(text.encode()) + len(text) - 3] ^= 1
    tables = pipeline.solve(written("a.zip", data), kind)
    assert answered(tables) == [expected("names")[i] for i in (0, 2, 3)]
    assert faults(tables) == [("a.zip/large#1", "member"), ("a.zip/set/8.txt#1", "member")]


def test_a_compressed_tar_stands_or_falls_with_its_checksum(small_batches):
    data = bytearray(archived("a.tgz", {str(i): text for i, text in enumerate(texts("names", 12))}))
    data[-6] ^= 1
    tables = pipeline.solve([written("good.txt", texts("names")[0]), written("a.tgz", data)], "names")
    assert list(tables["answers"]["source"]) == ["good.txt"]
    assert faults(tables) == [("a.tgz#1", "gzip")]


@pytest.mark.parametrize("spoil", [lambda data: data[:3072], lambda data: data[:3072] + b"?" + data[3073:]])
def test_a_plain_tar_keeps_what_comes_before_the_damage_and_tells_of_the_rest(spoil):
    tables = pipeline.solve(written("a.tar", spoil(tarred(files()))))
    assert answered(tables) == expected("names")[:2]
    assert faults(tables) == [("a.tar/...#1", "tar")]


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_with_no_files_is_one_reject(name):
    assert faults(pipeline.solve(written(name, archived(name, {})))) == [(f"{name}#1", "no_puzzle")]


@settings(max_examples=60)
@given(st.sampled_from(["a.zip", "a.tar", "a.tgz", "a.tar.bz2", "a.tar.xz"]), st.data())
def test_damage_never_gives_a_wrong_answer_or_a_silent_loss(name, draw):
    data = bytearray(archived(name, files()))
    at = draw.draw(st.integers(0, len(data) - 1))
    if name == "a.tar" or draw.draw(st.booleans()):  # a plain tar has no checksum of its content
        del data[at:]
    else:
        data[at] ^= draw.draw(st.integers(1, 255))
    tables = pipeline.solve(written(name, data), draw.draw(st.sampled_from(["names", None])))
    assert all(answer in expected("names") for answer in answered(tables))
    assert len(tables["answers"]) == 4 or faults(tables)


@pytest.mark.parametrize("name", ["a.txt.xz", "a.tar.zst"])
def test_a_file_that_packs_very_well_is_read_below_the_limit(name):
    data = f"{texts('names')[0]}\n".encode() * 30_000
    data = COMPRESS[name.rpartition(".")[2]](tarred({"a": data}) if "tar" in name else data)
    assert len(data) < 5000
    assert pipeline.solve(written(name, data), tables="answers")["answers"]["status"].eq("solved").sum() == 30_000


def test_compressed_members_count_together_against_the_limit(monkeypatch):
    monkeypatch.setattr("pipeline.inputs.archives.SMALL_BYTES", 100_000)
    monkeypatch.setattr("pipeline.inputs.archives.RATIO", 2)
    member = lzma.compress(f"{texts('names')[0]}\n".encode() * 60)
    for count, rejects in (2, []), (3, [("a.zip#1", "too_large")]):
        tables = pipeline.solve(written("a.zip", zipped({f"{n}.xz": member for n in range(count)})))
        assert (faults(tables), len(tables["answers"])) == (rejects, 0 if rejects else 120)


def test_small_files_that_unpack_past_the_limit_are_refused_in_little_memory(mill):
    written("a.txt.xz", lzma.compress(f"{texts('names')[0]}\n".encode() * 20_000, preset=0) * 10_000)
    lying = tarfile.TarInfo("a")
    lying.size = 10**12
    written("a.tgz", gzip.compress(lying.tobuf()))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a", "0")
        archive.filelist[0].file_size = 10**12
    cap = 3 << 30
    done = mill(
        "solve", "a.txt.xz", "a.tgz", "a.zip", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    )
    assert (done.returncode, done.stdout, done.stderr.count("unpacks to at most")) == (3, "", 3)


def test_a_zip_with_too_long_a_list_of_members_is_refused(monkeypatch):
    monkeypatch.setattr("pipeline.inputs.archives.DIRECTORY_BYTES", 500)
    for count, rejects in (9, []), (11, [("a.zip#1", "too_large")]):  # 47 or 48 bytes each
        tables = pipeline.solve(written("a.zip", zipped(dict.fromkeys(map(str, range(count)), texts("names")[0]))))
        assert (faults(tables), len(tables["answers"])) == (rejects, 0 if rejects else count)


def test_names_that_are_escaped_alike_are_told_apart():
    tables = pipeline.solve(written("a.tar", tarred(dict(zip(["\udcff", "\\xff"], texts("names", 2), strict=True)))))
    assert tables["answers"]["source"].tolist() == ["a.tar/\\xff", "a.tar/\\xff~2"]
    assert answered(tables) == expected("names", 2)
