import json
import os

import pytest

import pipeline
from tests.inputs.conftest import own_folder  # noqa: F401
from tests.inputs.samples import KINDS, URL, answered, archived, expected, faults, tabled, texts, written
from tests.projects import MENDELEEV


def ids(*puzzles, **flags):
    return list(pipeline.solve(list(puzzles), **flags)["answers"]["puzzle"])


def joined(kind, count=4):
    return ("---\n" if kind == "jigsaw" else "\n").join(texts(kind, count))


def test_folders_and_globs():
    for name in "d[1]/b.txt", "d[1]/sub/a.txt", "d[1]/.hidden", "e/c.md":
        written(name, texts("names")[0])
    assert ids("d[1]") == ids("d[1]/") == ids("d*") == ids("**/*.txt") == ["d[1]/b.txt#1", "d[1]/sub/a.txt#1"]
    assert ids("e/c.md", "e", "e/c.md#1") == ["e/c.md#1"]
    with pytest.raises(pipeline.UsageError, match="no such file"):
        ids("*.none")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("source", ["a.txt", "a.tgz/d/a.txt", "a.parquet", "a.zip/a.csv"])
def test_positions_come_in_the_order_named(kind, source):
    rows = [{"grid": text, "title": n} for n, text in enumerate(texts(kind), 1)]
    written("a.txt", joined(kind))
    written("a.tgz", archived("a.tgz", {"other": joined(kind), "d/a.txt": joined(kind)}))
    written("a.parquet", tabled("a.parquet", rows))
    written("a.zip", archived("a.zip", {"a.csv": tabled("a.csv", rows)}))
    whole = pipeline.solve(source)["answers"]
    chosen = pipeline.solve([f"{source}#{n}" for n in (4, 1, 3, 1)])
    assert answered(chosen) == [expected(kind)[i] for i in (3, 0, 2)]
    assert chosen["answers"].equals(whole.iloc[[3, 0, 2]].reset_index(drop=True))
    assert pipeline.explain(f"{source}#3").tables["answers"].equals(whole[2:3].reset_index(drop=True))
    with pytest.raises(pipeline.UsageError, match="no puzzle 5: it has 4"):
        ids(f"{source}#5")


def test_positions_across_the_seams_of_a_large_file(small_batches):
    written("a.txt", joined("names", 30))
    assert answered(pipeline.solve([f"a.txt#{n}" for n in range(30, 0, -1)])) == expected("names", 30)[::-1]


def test_parts_of_an_archive():
    written("a.zip", archived("a.zip", dict(zip(["x/1", "x/2", "y/1", "z"], texts("names"), strict=True))))
    assert ids("a.zip/x") == ["a.zip/x/1#1", "a.zip/x/2#1"]
    assert ids("a.zip/*/1") == ["a.zip/x/1#1", "a.zip/y/1#1"]
    assert pipeline.explain("a.zip").puzzle == "a.zip/x/1#1"
    for name, message in ("a.zip#2", "holds files"), ("a.zip/w", "no such file"):
        with pytest.raises(pipeline.UsageError, match=message):
            ids(name)


def test_an_id_is_solved_with_its_collections_options(project):
    project.configure(elements="sodium.csv", column=1)
    project.write("sodium.csv", "symbol\nNa\n")
    source = project.write("a.txt", joined("names"))
    project.run()
    assert pipeline.solve("a.txt#2")["answers"].equals(
        pipeline.read_table("names", "answers")[1:2].reset_index(drop=True)
    )
    assert pipeline.solve("a.txt#2")["answers"]["status"][0] != pipeline.solve("raw/a.txt#2")["answers"]["status"][0]
    source.write_text(texts("names")[3] + "\n" + joined("names"))
    with pytest.raises(pipeline.PuzzlemillError, match="has changed"):
        ids("a.txt#2")


def test_a_url_is_never_fetched():
    assert ids(URL) == ids(f"{URL}#1") == [f"{URL}#1"]
    with pytest.raises(pipeline.UsageError, match="nothing is downloaded"):
        ids("https://puzzles.invalid/a.txt")


@pytest.mark.parametrize("tables", ["[]", "[answers]"])
def test_members_and_rows_in_a_run(project, small_batches, mill, tables):
    project.configure(tables=tables, text_column="b")
    names = texts("names", 30)
    members = {f"{(i * 7) % 12}.txt": text for i, text in enumerate(names[:12])}
    members = {**dict(list(members.items())[:5]), "large": joined("names", 30), **members, "bad": "?"}
    rows = [{"a": names[0], "b": text, "n": n} for n, text in enumerate(names)]
    project.write("a.tgz", archived("a.tgz", members))
    project.write("t.jsonl", tabled("t.jsonl", rows))
    project.write("z.txt", names[0])
    assert project.run()["solved"] == 73
    for row in pipeline.read_table("names", "answers").iloc[::3].itertuples():
        assert pipeline.explain(row.puzzle).tables["answers"]["name"][0] == row.name
        assert pipeline.solve(row.puzzle)["answers"]["name"][0] == row.name
    assert pipeline.explain("a.tgz/bad").status == "rejected"
    assert pipeline.explain("a.tgz").puzzle == "a.tgz/0.txt#1"
    shown = mill("show", "names", "answers", "--puzzle", "a.tgz/large#29", "--format", "json").stdout
    assert json.loads(shown)["name"] == expected("names", 30)[28]["name"]

    assert not project.run()["changed"]
    rows[-1]["n"] = 77
    project.write("t.jsonl", tabled("t.jsonl", rows))
    project.write("a.tgz", archived("a.tgz", members | {"bad": names[0]}))
    figures = project.run()
    assert (figures["batches"] - figures["batches_reused"], figures["solved"], figures["rejects"]) == (2, 74, 0)
    project.write("a.tgz", archived("a.tgz", members)[:-9])
    assert project.run()["solved"] == 31
    assert faults({"rejects": project.table("rejects")}) == [("a.tgz#1", "gzip")]


def test_every_kakuro_command_takes_every_name(project, mill):
    project.configure(kind="kakuro")
    project.write("set.zip", archived("set.zip", {"a.txt": joined("kakuro")}))
    project.run()
    mill("kakuro", "play", "set.zip/a.txt#2")
    names = ["set.zip/a.txt#3", "a-2", URL, "raw/set.zip/a.txt#1", "-"]
    piped = {"input": texts("kakuro")[3]}
    solved = [json.loads(line)["solution"] for line in mill("solve", *names, "--json", **piped).stdout.splitlines()]
    assert solved[:2] + solved[3:] == [expected("kakuro")[i]["solution"] for i in (2, 1, 0, 3)]
    converted = mill("kakuro", "convert", *names, **piped).stdout
    assert [
        json.loads(line)["solution"] for line in mill("solve", "-", "--json", input=converted).stdout.splitlines()
    ] == solved
    for command in "print", "rules", "check", "hint":
        assert mill("kakuro", command, *names, **piped).stdout.count("# puzzle ") == 5
    assert mill("kakuro", "book", *names, **piped).returncode == 0
    assert solved[1] in mill("explain", "a-2").stdout
    assert mill("kakuro", "play", URL).returncode == 0


def test_the_ids_of_a_name_that_is_not_utf_8_and_of_a_pipe_are_found(project):
    project.write("a.txt", MENDELEEV)
    project.write("b.jsonl", json.dumps({"text": MENDELEEV}))  # a table has a part of its own
    project.write(os.fsdecode(b"\xe9.txt"), MENDELEEV)
    os.mkfifo(project.raw / "pipe")
    project.run()
    for puzzle in project.table("answers")["puzzle"]:
        assert pipeline.explain(puzzle, project.config).puzzle == puzzle
    assert pipeline.solve("pipe#1", config=project.config)["rejects"]["code"].tolist() == ["not_a_file"]
