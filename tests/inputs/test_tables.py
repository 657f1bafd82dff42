import csv
import gzip
import io
import json
import math
import shutil
import uuid

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.inputs import stream
from pipeline.inputs.tables import csv_rows, json_rows
from tests.inputs.samples import KINDS, URL, answered, expected, facts, faults, tabled, texts, written, zipped

TABLES = ["t.parquet", "t.jsonl", "t.csv"]


def records(kind="names", count=4):
    return [{"id": f"00{i}", "Title": f"No. {i}", "grid": text} for i, text in enumerate(texts(kind, count), 1)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", [*TABLES, "t.csv.gz", "t.jsonl.zst"])
def test_a_row_is_a_position_and_other_columns_are_metadata(kind, name):
    made = pipeline.solve(written(name, tabled(name, records(kind))))
    assert answered(made) == expected(kind)
    assert made["answers"][["puzzle", "line", "title"]].values.tolist() == [
        [f"{name}#{i}", i, f"No. {i}"] for i in (1, 2, 3, 4)
    ]
    assert facts(made) == [(f"{name}#{i}", "id", f"00{i}") for i in (1, 2, 3, 4)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", TABLES)
def test_a_bad_cell_is_one_reject_and_moves_no_other_row(kind, name):
    good = texts(kind)
    two = good[0] + ("---\n" if kind == "jigsaw" else "\n") + good[1]
    cells = [None, good[0], " ", two, good[1].replace("\n", "\r\n").strip(), "hello", good[2]]
    made = pipeline.solve(written(name, tabled(name, [{"n": n, "grid": cell} for n, cell in enumerate(cells, 1)])))
    assert answered(made) == expected(kind)[:3]
    assert list(made["answers"]["position"]) == [int(value) for _, _, value in facts(made)] == [2, 5, 7]
    assert faults(made, "position", "line") == [(1, 1), (3, 3), (4, 4), (6, 6)]
    assert made["rejects"]["code"][2] == "several_puzzles"


@pytest.mark.parametrize("name", TABLES)
def test_the_text_column_is_named_where_it_is_not_plain(name):
    written(name, tabled(name, [{"a": texts("names")[0], "b": texts("names")[1]}]))
    [(code, message)] = faults(pipeline.solve(name), "code", "message")
    assert (code, "'a', 'b'" in message) == ("text_column", True)
    assert answered(pipeline.solve(name, text_column="b")) == expected("names")[1:2]
    assert "'c'" in pipeline.solve(name, text_column="c")["rejects"]["message"][0]


@pytest.mark.parametrize("dialect", [{"delimiter": ";"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}])
@pytest.mark.parametrize("above", [b"", b"\xef\xbb\xbf", b"My puzzles\r\n\r\n"])
def test_csv_as_spreadsheets_save_it(dialect, above):
    empty = dict.fromkeys(records()[0], "")
    data = above + tabled("t.csv", [empty, *records()[:2], empty, *records()[2:], empty], **dialect)
    made = pipeline.solve(written("t.csv", data.replace(b"No. 2", b"N\xba 2")))
    assert (answered(made), faults(made)) == (expected("names"), [])
    assert facts(made) == [(f"t.csv#{i}", "id", f"00{i}") for i in (1, 2, 3, 4)]


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("kind", ["names", "kakuro"])
def test_a_csv_that_is_one_grid_is_no_table(kind, quote):
    rows = (row.split() if kind == "kakuro" else row for row in texts(kind)[0].splitlines())
    written("g.csv", "".join(",".join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in rows))
    assert (
        answered(pipeline.solve("g.csv", text_column="grid")) == answered(pipeline.solve("g.csv")) == expected(kind)[:1]
    )


def test_puzzles_of_one_line_and_tables_with_no_header():
    made = pipeline.solve(written("u.csv", f"author,link\nA,{URL}\n\n\n ,,\nB,{URL},extra\n\nC,{URL}\n"))
    assert facts(made) == [("u.csv#1", "author", "A"), ("u.csv#3", "author", "C")]
    assert faults(made, "position", "message") == [(2, "expected 2 cells, found 3")]
    made = pipeline.solve(written("h.csv", tabled("h.csv", records()).partition(b"\n")[2]))
    assert answered(made) == expected("names")


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("more", [{}, {"n": 1}])
def test_a_table_of_something_else_is_one_reject(name, more):
    written(name, tabled(name, [{"file": "a/pzprv3/a.txt", **more}] * 9))
    assert len(faults(pipeline.solve(name, "kakuro"))) == 1


def test_json_lines_with_a_bad_line_and_fields_that_differ():
    first, second = texts("names")[:2]
    lines = [json.dumps({"id": 1, "grid": first, "tags": ["é", 2]}), "", '{"grid": "0', "[]"]
    made = pipeline.solve(written("t.jsonl", "\ufeff" + "\r\n".join([*lines, json.dumps({"id": "b", "grid": second})])))
    assert facts(made) == [("t.jsonl#1", "id", "1"), ("t.jsonl#1", "tags", '["é", 2]'), ("t.jsonl#4", "id", "b")]
    assert faults(made) == [("t.jsonl#2", "json"), ("t.jsonl#3", "json")]


def test_frames_series_and_open_files():
    frame = pd.DataFrame(
        {"grid": texts("names"), "day": pd.Timestamp(2020, 1, 2), "mixed": [1, "a", None, 2.5], "png": b"\0"}
    )
    frame.index = pd.Index([7, 5, 3, 1], name="id")
    made = pipeline.solve(frame.astype({"grid": "category"}))
    assert facts(made)[:4] == [
        ("table#1", "id", "7"),
        ("table#1", "day", "2020-01-02"),
        ("table#1", "mixed", "1"),
        ("table#2", "id", "5"),
    ]
    text = "\n".join(texts("names"))
    written("a.txt.gz", gzip.compress(text.encode()))
    with gzip.open("a.txt.gz") as unpacked, open("a.txt.gz", "rb") as packed:
        for given_ in frame, frame["grid"], io.StringIO(text), io.BytesIO(text.encode()), unpacked, packed:
            assert answered(pipeline.solve(given_)) == expected("names")
    assert list(pipeline.solve([frame[:1], frame[:1]])["answers"]["puzzle"]) == ["table#1", "table~2#1"]
    assert faults(pipeline.solve(frame[:0])) == [("table#1", "no_puzzle")]
    with pytest.raises(pipeline.UsageError, match="found int"):
        pipeline.solve(7)


NOTES = st.text(st.sampled_from('ab",;\n é\\'), max_size=8)


@settings(max_examples=60)
@given(st.sampled_from(TABLES), st.lists(st.tuples(st.integers(0, 4), NOTES), max_size=25), st.integers(1, 3000))
def test_any_table_reads_back_whatever_the_seams(small_batches, monkeypatch, name, rows, block):
    monkeypatch.setattr(csv_rows, "BLOCK_BYTES", block)
    monkeypatch.setattr(json_rows, "BLOCK_BYTES", block)
    monkeypatch.setattr(stream, "ROWS_AT_ONCE", 3)
    monkeypatch.setattr(csv_rows, "HEAD_BYTES", 500 + block)
    rows, cells = [(0, "a"), *rows], [*texts("names"), "junk"]
    made = pipeline.solve(written(name, tabled(name, [{"note": note, "grid": cells[i]} for i, note in rows])))
    assert answered(made) == [expected("names")[i] for i, _ in rows if i < 4]
    assert list(made["rejects"]["position"]) == [n for n, (i, _) in enumerate(rows, 1) if i == 4]
    notes = [(f"{name}#{n}", "note", note.strip()) for n, (i, note) in enumerate(rows, 1) if i < 4 and note.strip()]
    assert facts(made) == notes


@settings(max_examples=200)
@given(st.sampled_from(TABLES), st.sampled_from(["names", None]), st.data())
def test_a_damaged_table_gives_answers_and_rejects_and_never_raises(name, kind, draw):
    data = bytearray(tabled(name, records()))
    noise = st.sampled_from([b"", b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"\\ud800", b"{"]) | st.binary(max_size=3)
    for _ in range(draw.draw(st.integers(1, 3))):
        at, new = draw.draw(st.integers(0, len(data))), draw.draw(noise)
        data[at : at + draw.draw(st.sampled_from([0, len(new), 9000]))] = new
    made = pipeline.solve(written(name, data), kind)
    ids = [*made["answers"]["puzzle"], *made["rejects"]["puzzle"]]
    assert len(set(ids)) == len(ids) > 0


@pytest.mark.parametrize("stored", [False, True])
def test_time_spans_and_periods_are_metadata_as_pandas_prints_them(tmp_path, stored):
    frame = pd.DataFrame({"grid": [URL] * 2, "took": pd.to_timedelta([90, None], unit="s")})
    frame["issue"] = pd.PeriodIndex([None, "2020-03"], freq="M")
    frame.to_parquet(tmp_path / "t.parquet")
    metadata = pipeline.solve(tmp_path / "t.parquet" if stored else frame)["metadata"]
    assert metadata[["key", "value"]].values.tolist() == [["took", "0 days 00:01:30"], ["issue", "2020-03"]]


def test_a_text_column_of_lists_says_what_it_is():
    [message] = pipeline.solve(pd.Series([["a", "b"]]))["rejects"]["message"]
    assert "expected text in the column 'text', found list" in message


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("options", [{}, {"indent": 2}, {"lines": True}])
def test_json_is_an_array_of_records_or_json_lines(name, options):
    made = pipeline.solve(written(name, pd.DataFrame(records()).to_json(orient="records", **options)))
    assert (answered(made), faults(made)) == (expected("names"), [])
    assert facts(made) == [(f"{name}#{i}", "id", f"00{i}") for i in (1, 2, 3, 4)]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("value", [{"puzzles": [{"url": URL}]}, {"url": {"0": URL}}, [{"cells": [[{"down": 3}]]}]])
def test_other_json_is_told_what_to_become(value, indent):
    [(code, message)] = faults(pipeline.solve(written("t.json", json.dumps(value, indent=indent))), "code", "message")
    assert (code, '[{"text": "..."}, ...]' in message) == ("json", True)


def test_a_list_of_lists_is_a_puzzle_in_json_and_in_python():
    grid = [[0, 0, 16.0, 17.0], [0, 4.17, -1, -1], [0.20, -1, -1, -1]]
    files = written("a.json", json.dumps(grid)), written("b.json", json.dumps([{"grid": grid}]))
    for given_ in *files, grid, [grid], tuple(map(tuple, grid)):
        assert answered(pipeline.solve(given_)) == answered(pipeline.solve(io.StringIO(str(grid)))) != []
    assert pipeline.solve([grid, grid])["answers"]["puzzle"].tolist() == ["list#1", "list~2#1"]


@pytest.mark.parametrize("kind", ["names", None])
def test_an_empty_part_of_a_data_set_is_no_reject(kind):
    written("set/a.parquet", tabled("a.parquet", records()))
    pd.DataFrame(records())[:0].to_parquet("set/b.parquet")
    empty = {"part-1.json": "", "c.json": "[]", "part-2.csv": "", "data_3.csv": "id,grid\n", "y=1/d.csv": ""}
    for name, content in (empty | {"Thumbs.db": "\0" * 9, "y=1_$folder$": ""}).items():
        written(f"set/{name}", content)
    for given_ in "set", shutil.make_archive("set", "zip", "set"):
        made = pipeline.solve(given_, kind)
        assert (answered(made), faults(made)) == (expected("names"), [])
    for name in "failed.csv", "failed.jsonl":
        assert faults(pipeline.solve(written(name, ""), kind)) == [(f"{name}#1", "no_puzzle")]


@pytest.mark.parametrize("stored", [False, True])
def test_typed_columns_reach_metadata_as_they_are(monkeypatch, stored):
    monkeypatch.setattr(stream, "ROWS_AT_ONCE", 1)
    key = uuid.UUID(bytes=b"0123456789abcdef")
    frame = pd.DataFrame({"grid": URL, "key": [key] * 2, "file": [{"is_binary": 1}] * 2, "png": [{"bytes": b"a"}] * 2})
    frame.index = pd.RangeIndex(10, 20, 5, name="id")
    frame.to_parquet("t.parquet")
    found = [(key, value) for _, key, value in facts(pipeline.solve("t.parquet" if stored else frame))]
    assert found == [
        pair for n in ("10", "15") for pair in [("id", n), ("key", str(key)), ("file", '{"is_binary": 1}')]
    ]


@settings(max_examples=20)
@given(st.sampled_from(TABLES), st.lists(st.floats(allow_infinity=False), min_size=1), st.integers(-(2**63), 2**63 - 1))
@example("t.parquet", [1e-7, 1e22, 0.1 + 0.2, math.nan], 2**53 + 1)
def test_numbers_read_back_from_metadata(name, floats, integer):
    rows = [{"grid": URL, "x": None if math.isnan(x) and "csv" in name else x, "n": integer} for x in floats]
    found = facts(pipeline.solve(written(name, tabled(name, rows))))
    assert [float(value) for _, key, value in found if key == "x"] == [x for x in floats if not math.isnan(x)]
    assert {int(value) for _, key, value in found if key == "n"} == {integer}


@pytest.mark.parametrize("packed", [False, True])
def test_a_partitioned_data_set_keeps_its_keys(project, packed):
    authors = ["A/B c", "Δ=1", None, "A/B c"]
    frame = pd.DataFrame({"grid": texts("names"), "author": authors, "year": [1999, 1999, 2000, 2001], "n": range(4)})
    frame.to_parquet(project.root / "set", partition_cols=["year", "author"])
    for marker in "_SUCCESS", "_common_metadata":
        (project.root / "set" / marker).touch()
    if packed:
        shutil.make_archive(project.raw / "set", "zip", project.root / "set")
    else:
        (project.root / "set").rename(project.raw / "set")
    project.configure(files="'**'")
    assert project.run()["rejects"] == 0
    for metadata in project.table("metadata"), pipeline.solve(project.raw)["metadata"]:
        found = metadata.pivot(index="puzzle", columns="key", values="value").sort_values("n")
        assert found["year"].tolist() == ["1999", "1999", "2000", "2001"]
        assert found["author"].fillna("").tolist() == [author or "" for author in authors]


def test_partition_keys_give_way_to_columns_and_markers_are_only_files(project):
    row = {"grid": texts("names")[0], "Year": 5, "by": "me", "by ": "you"}
    project.write("_metadata/year=1/ =2/a.parquet", tabled("a.parquet", [row]))
    project.write("a.zip", zipped({"_SUCCESS/a.txt": row["grid"]}))
    project.configure(files="'**'")
    assert project.run()["solved"] == 2
    assert project.table("metadata")[["key", "value"]].to_numpy().tolist() == [["Year", "5"], ["by", "me"]]
