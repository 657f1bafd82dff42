"""CSV with stray quotes and title lines, and the reader of tables that hold no puzzles."""

import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.core.errors import BadInput
from pipeline.inputs.tables import csv_rows
from pipeline.inputs.tables.whole import read_whole_table
from tests.inputs.samples import URL, answered, expected, facts, faults, texts, written
from tests.kakuro.spellings import SMALL
from tests.projects import MENDELEEV

TYPED_NOTES = ["week 1", '"', '"Best of', '5"', '"a" b', '""', '"a"', 'a "b" c', "", '"a" ', '"""']


@settings(max_examples=60)
@given(st.lists(st.sampled_from(TYPED_NOTES), min_size=1), st.sampled_from(",\t;"), st.booleans(), st.integers(1, 500))
def test_stray_quotes_cost_no_row_of_one_line(monkeypatch, notes, separator, note_first, block):
    monkeypatch.setattr(csv_rows, "BLOCK_BYTES", block)
    rows = [("url", "note"), (URL, "first"), *((URL, note) for note in notes)]
    text = "".join(separator.join(row[::-1] if note_first else row) + "\n" for row in rows)
    made = pipeline.solve(written("t.csv", text))
    assert (made["answers"]["position"].tolist(), faults(made)) == (list(range(1, len(rows))), [])


@settings(max_examples=60)
@given(st.lists(st.sampled_from(TYPED_NOTES), min_size=1), st.booleans(), st.integers(1, 3000))
def test_every_row_of_several_lines_ends_in_an_answer_or_a_reject(monkeypatch, notes, note_first, block):
    monkeypatch.setattr(csv_rows, "BLOCK_BYTES", block)
    grid = f'"{texts("names")[0]}"'
    rows = [("grid", "note"), (grid, "first"), *((grid, note) for note in notes), (grid, "last")]
    made = pipeline.solve(written("t.csv", "".join(",".join(row[::-1] if note_first else row) + "\n" for row in rows)))
    assert sorted([*made["answers"]["position"], *made["rejects"]["position"]]) == list(range(1, len(rows)))
    sound = {n for n, (_, note) in enumerate(rows) if n and note not in ('"', '"Best of', '"a" b', '"""')}
    assert sound <= set(made["answers"]["position"])


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (URL[:25], URL),
        (SMALL.replace("\n", " "), f'"{SMALL}"'),
        ("", f'"{SMALL}"'),
        ("TODO", f'"{SMALL}"'),
        ("0" * 26, f'"{MENDELEEV}"'),
    ],
)
def test_a_bad_first_row_is_not_taken_for_the_header(bad, good):
    made = pipeline.solve(written("t.csv", f"1,{bad}\n2,{good}\n3,{good}\n"))
    assert (made["rejects"]["position"].tolist(), made["answers"]["position"].tolist()) == ([1], [2, 3])


@pytest.mark.parametrize(
    "header", ["id,URL (https://puzz.link),by", "id,grid_2024-01-15,by", "id,20240115,by", "0,1,2"]
)
def test_a_header_may_have_numbers_and_links(header):
    made = pipeline.solve(written("t.csv", f"{header}\n1,{URL},Al\n"))
    assert (made["metadata"]["key"].tolist(), faults(made)) == (header.split(",")[::2], [])


def test_one_column_of_lists_is_a_table():
    lists = pd.DataFrame({"text": ["[[0,0,16.0,17.0], [0,4.17,-1,-1], [0.20,-1,-1,-1]]"] * 2})
    assert pipeline.solve(written("t.csv", lists.to_csv(index=False)))["answers"]["solution"].tolist() == ["98479"] * 2


@pytest.mark.parametrize(
    ("name", "text"), [("t.csv", f"text;title\n{URL};R\u00e4tsel\n"), ("t.txt", f"By: J\u00fcrgen\n{SMALL}")]
)
def test_a_title_or_metadata_that_is_not_utf8_is_named(caplog, name, text):
    pipeline.solve(written(name, text.encode()))
    assert caplog.messages == []
    assert pipeline.solve(written(name, text.encode("cp1252")))["answers"]["solution"].tolist() == ["98479"]
    assert caplog.messages == [f"{name}#1: the title or metadata is not UTF-8; save the file as UTF-8"]


def test_a_quote_in_the_first_row_and_a_file_of_bad_quotes():
    for rows in f'url,note\n{URL},"a\n{URL},b\n', f'note,url\n"a,{URL}\nb,{URL}\n', f'note,url\n",{URL}\n",{URL}\n':
        assert [value[-1] in 'ab"' for _, _, value in facts(pipeline.solve(written("t.csv", rows)))] == [True, True]
    made = pipeline.solve(written("t.csv", f"url,note\n{URL},a\n" + 'x","\n' * 100_000))
    assert faults(made) == [("t.csv#1", "csv")]


@pytest.mark.parametrize(
    "title", ["Puzzles, 2020", "Mine, all of them, by day, in order", "Puzzles,2020,May", "By,me,,"]
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_title_with_commas_is_not_the_header(title, separator):
    rows = "".join(f'"{text}"{separator}{n}\n' for n, text in enumerate(texts("names")))
    made = pipeline.solve(written("t.csv", f"{title}\ngrid{separator}n\n{rows}"))
    assert (answered(made), faults(made), {key for _, key, _ in facts(made)}) == (expected("names"), [], {"n"})


def test_a_bad_first_row_is_not_the_header():
    made = pipeline.solve(written("t.csv", f"Mine, 2020\nid,url\na,none\n2,\nc,{URL}\n"))
    assert (faults(made, "position"), facts(made)) == ([(1,), (2,)], [("t.csv#3", "id", "c")])


def test_backslash_escapes_are_named_as_the_cause():
    grid = texts("kakuro")[0].replace("\\", "\\\\")
    made = pipeline.solve(written("t.csv", f'grid,note\n{URL},a\n"{grid}",b\n{URL},"say \\"hi\\""\n{URL},c\n'))
    assert made["answers"]["position"].tolist() == [1, 4]
    assert ["Spark" in message for message in made["rejects"]["message"]] == [True, True]


CELLS = st.text(' ,;"\n\r\0\ufeffa\xe9', max_size=40).map(lambda text: f"<{text}")


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3)), st.sampled_from([0, csv.QUOTE_ALL]), st.integers(1, 500))
def test_cells_are_read_as_the_csv_module_wrote_them(monkeypatch, rows, quoting, block):
    monkeypatch.setattr(csv_rows, "BLOCK_BYTES", block)
    csv.writer(text := io.StringIO(), quoting=quoting, delimiter="\t").writerows(rows)
    chunks = csv_rows.csv_chunks(io.BytesIO(text.getvalue().encode()), csv_rows.Header("\t", list("abc"), 0, 1), 10**6)
    assert [list(row.values()) for chunk in chunks for row in chunk.table.to_pylist()] == rows


def test_a_long_cell_is_read_without_raising_the_limit_of_the_csv_module():
    limit, note = csv.field_size_limit(), "a" * 200_000
    made = pipeline.solve(written("t.csv", f'url,note\n{URL},b\n{URL},{note}\n{URL}, "{note}"\n'))
    assert [value for _, _, value in facts(made)] == ["b", note, note]
    assert csv.field_size_limit() == limit < len(note)


ANSWERS = {"id": ["007", "b"], "answer": ["1,2\n3", ""]}


@pytest.mark.parametrize("known", [(), ("ID", "answer")])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("above", ["", "\ufeff", "Answers\n\n", "Answers, all of them, by id\n"])
def test_a_whole_csv_is_text(above, separator, known):
    content = (above + pd.DataFrame(ANSWERS).to_csv(index=False, sep=separator, lineterminator="\r\n")).encode()
    assert read_whole_table("a.csv", content, known).to_pydict() == ANSWERS
    assert read_whole_table("a.tsv.gz", gzip.compress(content), known).to_pydict() == ANSWERS


def test_a_whole_table_keeps_its_types():
    columns = {"n": [1, None], "list": [[1, 2], []], "text": ["a", "b"]}
    frame = pd.DataFrame(columns).astype({"n": "Int64"})
    files = {"a.parquet": frame.to_parquet(), "a.json": frame.to_json(orient="records").encode()}
    files["a.jsonl"] = frame.to_json(orient="records", lines=True).encode()
    assert [read_whole_table(*file).to_pydict() for file in files.items()] == [columns] * 3
    assert read_whole_table("a.parquet", frame[:0].to_parquet()).column_names == list(columns)
    assert read_whole_table("a.jsonl", json.dumps({"n": 10**30}).encode()).to_pydict() == {"n": [str(10**30)]}
    assert read_whole_table("a.csv", b"Title\nname\nAda\n", ["name"]).to_pydict() == {"name": ["Ada"]}
    assert [len(read_whole_table(name, b"")) for name in ("a.csv", "a.jsonl")] == [0, 0]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", b'Title\na,b\n1,2\n1,"2\n3,4\n', 4),
        ("a.csv", b'a,b\n1,2\n1,"\n3,4\n5,"\n', 3),
        ("a.csv", b"a,b\n1,2\n\n1,2,3\n1,2\n", 4),
        ("a.csv", b"\n" * 60 + b"a\n1\n", 61),
        ("a.jsonl", b'{"a": 1}\n\n{"a": \n', 3),
        ("a.json", b'[{"a": 1},\n{"a" 1}]', 2),
        ("a.parquet", b"a,b\n", 1),
        ("a.csv.gz", b"a,b\n", 1),
        ("a.csv", b"%PDF-1.4", 1),
    ],
)
def test_a_bad_whole_table_names_the_line(name, content, line):
    with pytest.raises(BadInput) as raised:
        read_whole_table(name, content)
    assert raised.value.line == line
