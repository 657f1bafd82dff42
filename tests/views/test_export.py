import json

import pandas as pd
import pytest

import pipeline
from tests.inputs.conftest import own_folder  # noqa: F401
from tests.inputs.samples import KINDS, answered, expected, facts, tabled, texts

TITLES = ["No. 1", None, 'A "b": c\nd', "Τίτλος"]


def rows(kind, count=4):
    return [
        {"grid": text, "title": TITLES[n % 4], "Author": "AB"[n % 2], "year": 998 + n, "status": "draft"}
        for n, text in enumerate(texts(kind, count))
    ]


def years(**choice):
    pipeline.export("names", "out.jsonl", force=True, **choice)
    with open("out.jsonl") as lines:
        return [int(json.loads(line)["year"]) - 998 for line in lines]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("out", ["a.txt", "a.txt.zst", "a.parquet", "a.jsonl.gz"])
@pytest.mark.parametrize("tables", ["[]", "[answers]"])
def test_what_is_exported_reads_back(project, kind, out, tables):
    project.configure(kind=kind, tables=tables)
    project.write("t.parquet", tabled("t.parquet", rows(kind)))
    project.run()
    assert pipeline.export("names", out, order_by="position DESC", limit=3) == 3
    back = pipeline.solve(out)
    assert answered(back) == expected(kind)[:0:-1]
    assert back["answers"]["title"].fillna("").tolist() == [title or "" for title in TITLES[:0:-1]]
    first = {key: value for puzzle, key, value in facts(back) if puzzle == f"{out}#1"}
    if ".txt" in out:
        assert first == {"Author": "B", "year": "1001", "status": "draft"}
    else:
        assert first.items() >= {"Author": "B", "metadata_status": "draft", "status": "solved"}.items()
        assert first["fingerprint"] == back["answers"]["fingerprint"][0]


def test_choosing_by_answers_and_metadata_across_parts(project, small_batches):
    records = rows("names", 30)
    project.write("t.jsonl", tabled("t.jsonl", records[:10]))
    project.write("u.jsonl", tabled("u.jsonl", [*records[10:], records[3] | {"year": 1028}]))
    project.run()
    assert years() == list(range(31))
    assert years(limit=0) == years(where="false") == []
    assert years(where="author = 'B' AND year < 1003") == [1, 3]
    assert years(order_by="author DESC", limit=16) == [*range(1, 30, 2), 30]
    assert years(order_by="year DESC", limit=30) == list(range(30, 0, -1))
    assert years(distinct=True, where="status = 'solved' AND metadata_status = 'draft'") == list(range(30))
    assert years(distinct=True, order_by="year DESC") == [n for n in range(30, -1, -1) if n != 3]
    assert years(distinct=True, order_by="year = 1001 OR year = 1028 DESC", limit=3) == [3, 0, 1]
    long = [n for n, row in enumerate(expected("names", 30)) if len(row["name"]) > 8]
    assert (
        years(where="year < 1028 AND puzzle IN (FROM valid SELECT puzzle GROUP BY 1 HAVING sum(len(symbol)) > 8)")
        == long
    )


def test_wrong_calls_write_nothing(project, mill, tmp_path):
    project.write("a.txt", texts("names")[0])
    project.run()
    for flags in ("--where", "nothing = 1"), ("--order-by", "("), ("--where", "EXISTS (FROM 'config.yaml')"):
        assert mill("export", "names", "--out", "a.txt", *flags).returncode == 2
    for name in "a.zip", "a.XLSX", "a.d/":
        assert mill("export", "names", "--out", name).returncode == 2
    assert "--force" in mill("export", "names", "--out", "config.yaml").stderr
    assert not list(tmp_path.glob("a.*"))
    assert mill("export", "names").stdout == texts("names")[0] + "\n"


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_that_is_exported_again_has_its_answers_once(project, kind):
    project.write("t.parquet", tabled("t.parquet", [{"grid": text, "year": 1} for text in texts(kind, 4)]))
    columns = []
    for source in "t.parquet", "u.parquet":
        project.configure(kind=kind, files=source)
        project.run(force=True)
        pipeline.export("names", project.raw / "u.parquet", force=True)
        columns.append(set(pd.read_parquet(project.raw / "u.parquet")))
    assert columns[0] ^ columns[1] == {"metadata_puzzle"}


def test_a_key_that_some_puzzles_lack_or_spell_otherwise(project):
    headings = ["Year: 1000\nyear: 1000\n", "", "year: 999\nSize: 1.5\n", "YEAR: 998\nSize: 10\n"]
    project.write("a.txt", "\n".join(map(str.__add__, headings, texts("names"))))
    project.run()

    def chosen(**choice):
        pipeline.export("names", "out.parquet", force=True, **choice)
        return [int(puzzle[-1]) for puzzle in pd.read_parquet("out.parquet")["puzzle"]]

    assert chosen(order_by="year") == [4, 3, 1, 2]
    assert chosen(where="size > 2") == [4]


def test_a_key_that_one_puzzle_has_twice_is_not_taken_for_the_next(project):
    project.write("a.txt", "\n".join(map(str.__add__, ["Year: 1\nyear: 1\n", "", "year: 2\n"], texts("names"))))
    project.run()
    pipeline.export("names", "out.parquet", where="year = 1")
    assert pd.read_parquet("out.parquet")["puzzle"].tolist() == ["a.txt#1"]


@pytest.mark.parametrize(("values", "where"), [((9, 10), "size > 9"), (("a", "b"), "size > 'a'")])
def test_a_key_that_whole_parts_lack(project, values, where):
    first, second, third, fourth = texts("names")
    project.write("a.jsonl", tabled("a.jsonl", [{"grid": first}]))
    project.write(
        "b.jsonl", tabled("b.jsonl", [{"grid": second, "size": values[0]}, {"grid": third, "size": values[1]}])
    )
    project.write("c.jsonl", tabled("c.jsonl", [{"grid": fourth, "by": "me"}]))
    project.run()
    pipeline.export("names", "out.parquet", where=f"{where} OR size IS NULL")
    assert pd.read_parquet("out.parquet")["puzzle"].tolist() == ["a.jsonl#1", "b.jsonl#2", "c.jsonl#1"]
