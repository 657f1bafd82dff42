"""Expected answers, and the table `mismatches`."""

import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from tests.conftest import ROOT
from tests.inputs.samples import archived
from tests.projects import MENDELEEV, Project, grid_with

PUZZLES = f"Id: 007\n{MENDELEEV}\nId: 8\n{grid_with(A=1)}\nId: 9\n{grid_with(A=2)}\n{MENDELEEV[1:]}"
WRONG = [["a.txt#2", "name", "D", "A"]]


def mismatches(project, content, name="key.csv"):
    project.write("a.txt", PUZZLES)
    project.write(name, content)
    project.configure(expected=name)
    project.run()
    return project.table("mismatches").astype(object).fillna("").values.tolist()


@pytest.mark.parametrize(
    "content",
    [
        "puzzle,name\na.txt#1,MENDELEEV\na.txt#2,D\n",
        "puzzle,name\na.txt,MENDELEEV\na.txt#2,D\n",
        "source,position,name,note\na.txt,1,MENDELEEV,fine\na.txt,2,D,\n",
        "position,id,name\n1,007,MENDELEEV\n2,8,D",
        "position,name\n1,MENDELEEV\n2,D",
        "source,position,name\na.txt,,MENDELEEV\na.txt,2.0,D",
        "row,key,puzzle,name\n1,x,a.txt#2,D",
        "id,status,name\n007,solved,MENDELEEV\n8,solved,D\n9,unsolvable,\n",
        "id,name\n007,MENDELEEV\n8.0,D",
        "source,line,name\na.txt,2,MENDELEEV\na.txt,30,D",
        "puzzle,status,name\na.txt#2,solved,D\na.txt#4,rejected,",
        "\ufeffOur answers;;\r\n\r\n ID ; Name ;\r\n007; mendeleev ;\r\n;;\r\n8;D;\r\n",
        '"id"\t"name"\n"8"\t"D"\n',
    ],
)
def test_each_key_and_spelling_finds_the_one_wrong_answer(project, content):
    assert mismatches(project, content) == WRONG


def test_the_whole_cell_is_the_expected_name(project):
    others = ["Dmitri Mendeleev", "Curie, Mendeleev", "Curie/Mendeleev", "Curie|Mendeleev"]
    content = "id;name\n" + "".join(f"007;{name}\n" for name in (*others, "Mend\u00e9l-eev", "men deleev"))
    assert [row[2] for row in mismatches(project, content)] == others


def test_a_key_of_metadata_is_not_silently_taken_for_the_answer(project):
    project.write("b.txt", f"Id: 1\nAnswer: CURIE\n{MENDELEEV}")
    with pytest.raises(pipeline.UsageError, match="nothing would be checked; rename 'id' or 'answer'"):
        mismatches(project, "id,answer\n1,CURIE\n")


def test_an_archive_of_expected_answers_gets_advice_that_can_be_followed(project):
    with pytest.raises(pipeline.UsageError, match="found an archive; unpack it"):
        mismatches(project, archived("key.zip", {"key.csv": "id,name\n8,A"}), "key.zip")


def test_a_parquet_file_keyed_by_fingerprint(project):
    answers = pipeline.solve(project.write("a.txt", PUZZLES))["answers"].drop(columns="puzzle")
    assert mismatches(project, answers.replace({"name": {"A": "D"}}).to_parquet(), "key.parquet") == WRONG


def test_missing_puzzles_blank_answers_and_several_answers_to_one_puzzle(project):
    assert mismatches(project, "id,name\n7,MENDELEEV\n8,\n8,A\n8,E\n9,A") == [
        ["7", "id", "7", ""],
        ["a.txt#2", "name", "", "A"],
        ["a.txt#2", "name", "E", "A"],
        ["a.txt#3", "name", "A", ""],
    ]


def test_a_collection_without_sources_lacks_every_expected_puzzle(project):
    project.write("key.csv", "puzzle,name\na.txt#1,A")
    project.configure(expected="key.csv")
    assert project.run()["mismatches"] == 1


def test_editing_the_file_solves_nothing_again(project):
    mismatches(project, "id,name\n8,D")
    assert not project.run()["changed"]
    project.write("key.csv", "id,name\n8,A")
    figures = project.run()
    assert (figures["mismatches"], figures["batches_reused"], figures["sources"]) == (0, figures["batches"], 1)
    project.configure(files="a.txt")
    assert project.run()["mismatches"] is None
    assert not (project.out / "names/mismatches").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,name\nx,A", "no column says which puzzle"),
        ("puzzle,satus\na.txt,solved", "Did you mean 'status'"),
        ("puzzle,answer\na.txt,WRONG", "nothing would be checked; rename 'answer' to one of: status, reason, name"),
        ("puzzle,name,Name\na.txt,A,A", "there twice"),
        ("puzzle,name\na.txt,A\n,A", "row 2 below the header has no puzzle"),
        ("puzzle,name\na.txt,A,A,A", "2: "),
        (b"\x89PNG\r\n\x1a\n\0", "expected a table"),
        ("", ""),
        ("source,name\na.txt,A", "source 'a.txt' names 4 different puzzles, such as a.txt#1 and a.txt#2"),
    ],
)
def test_a_file_that_cannot_be_used_says_why_and_publishes_nothing(project, content, message):
    with pytest.raises(pipeline.UsageError, match=rf"key\.csv:.*{message}"):
        mismatches(project, content)
    assert not project.out.exists()


@settings(max_examples=25)
@given(st.text('id,name;"\n\r8A\0 #', max_size=30))
def test_any_text_is_a_table_or_a_clear_error(tmp_path_factory, text):
    try:
        found = mismatches(Project(tmp_path_factory.mktemp("expected")), f"id,name\n8,D\n{text}")
    except pipeline.UsageError as error:
        found = WRONG * ("key.csv" in str(error))
    assert found[:1] == WRONG


@pytest.mark.parametrize(
    ("kind", "files", "answers"),
    [
        ("kakuro", "janko.txt", "janko.answers.csv"),
        ("kakuro", "hard.txt", "hard.answers.csv"),
        ("kakuro", "'*/*'", "formats/answers.csv"),
        ("jigsaw", "real/*", "real.answers.csv"),
        ("jigsaw", "hard/*", "hard.answers.csv"),
    ],
)
def test_the_published_answer_files_hold(project, shared, kind, files, answers):
    shutil.copytree((shared / kind / answers).parent, project.raw, dirs_exist_ok=True, copy_function=shutil.copyfile)
    table = pd.read_csv(shared / kind / answers, dtype="str").rename(columns={"file": "source"})
    column = "solution" if kind == "kakuro" else "corner_product"
    at = table[column].last_valid_index()
    right, table.loc[at, column] = table.loc[at, column], f"0{table.loc[at, column]}"
    project.write("key.csv", table.to_csv(index=False))
    project.configure(kind=kind, files=files, expected="key.csv", tables="answers")
    project.run()
    assert project.table("mismatches")[["column", "expected", "found"]].values.tolist() == [
        [column, f"0{right}", right]
    ]


def kakuro_mismatches(project, content):
    project.write("a.txt", "# 4\\ 6\\\n\\3 . .\n\\7 . .\n\n# 3\\ 7\\\n\\4 . .\n\\6 . .\n")
    project.write("key.csv", content)
    project.configure(kind="kakuro", expected="key.csv")
    project.run()
    return project.table("mismatches").values.tolist()


def test_a_fingerprint_needs_only_one_copy_that_agrees(project):
    kakuro_mismatches(project, "puzzle\n")
    [fingerprint] = set(project.table("answers")["fingerprint"])  # the second is the first, transposed
    rows = "".join(f"{fingerprint},{solution}\n" for solution in (1234, 1324, 4321))
    assert kakuro_mismatches(project, f"fingerprint,solution\n{rows}") == [
        ["a.txt#1", "solution", "4321", "1234"],
        ["a.txt#2", "solution", "4321", "1324"],
    ]


def test_a_digit_string_may_be_grouped_or_written_as_a_float(project):
    right, wrong = ["1234.0", "1,234", "1.234", "1\u00a0234", "12\n34"], ["01234", "12340", "1234.5", "1.234E+3"]
    rows = "".join(f'1,"{solution}"\n' for solution in right + wrong)
    assert [row[2] for row in kakuro_mismatches(project, f"position,solution\n{rows}")] == wrong


@pytest.mark.parametrize("name", ["set.parquet", "set.csv"])
def test_a_data_set_that_files_names_in_full_may_be_its_own_expected_answers(project, name):
    rows = pd.DataFrame({"id": ["07", "08"], "grid": [MENDELEEV, grid_with(A=1)], "name": ["MENDELEEV", "D"]})
    project.write(name, rows.to_csv(index=False) if name.endswith("csv") else rows.to_parquet())
    project.configure(files=name, expected=name)
    project.run()
    assert project.table("mismatches").values.tolist() == [[f"{name}#2", "name", "D", "A"]]


@pytest.mark.parametrize("keys", [["source", "position", "id"], ["source", "id"], ["source", "title"], ["book", "id"]])
def test_ids_that_restart_in_each_file_are_joined_with_the_other_keys(project, keys):
    rows = pd.DataFrame({"source": list("aabb"), "position": [1, 2] * 2, "name": list("ADEG")})
    rows = rows.assign(id=rows["position"], book=rows["source"], title="Puzzle " + rows["position"].astype("str"))
    rows = rows.assign(source=rows["source"] + ".jsonl", text=[grid_with(**{name: 1}) for name in rows["name"]])
    for source, own in rows.groupby("source"):
        project.write(source, own[["id", "book", "title", "text"]].to_json(orient="records", lines=True))
    project.write("key.csv", rows[[*keys, "name"]].replace("E", "J").to_csv(index=False))
    project.configure(expected="key.csv")
    project.run()
    assert project.table("mismatches").values.tolist() == [["b.jsonl#1", "name", "J", "E"]]

    project.write("key.csv", rows[["id", "name"]].to_csv(index=False))
    with pytest.raises(pipeline.UsageError, match="id '1' names 2 different puzzles"):
        project.run()


@pytest.mark.parametrize(
    "solutions",
    [[[[1, 2], [3, 4]], [[1, 2], [3, 4]]], [b"1234", b"1234"], ["3 3\n- - -\n- 1 2\n- 3 4"] * 2, [1234.0] * 2],
)
def test_a_solution_of_any_type_is_compared(project, solutions):
    kakuro_mismatches(project, "puzzle\n")
    project.write("key.parquet", pd.DataFrame({"position": [1, 2], "solution": solutions}).to_parquet())
    project.configure(kind="kakuro", files="a.txt", expected="key.parquet", tables="answers")
    project.run()
    assert project.table("mismatches")[["puzzle", "found"]].values.tolist() == [["a.txt#2", "1324"]]


def test_a_comma_in_a_whole_number_separates_thousands(project):
    project.write("a.txt", next((ROOT / "data/raw/jigsaw").iterdir()).read_text())
    roughness = pipeline.solve(project.raw / "a.txt")["answers"]["roughness"][0]
    right, wrong = [f"{roughness:,}", f"{roughness}.0"], [f"{roughness},000", f"{roughness}.000", f"{roughness}.5"]
    project.write("key.jsonl", "".join(f'{{"position": 1, "roughness": "{each}"}}\n' for each in right + wrong))
    project.configure(kind="jigsaw", expected="key.jsonl")
    project.run()
    assert project.table("mismatches")["expected"].tolist() == wrong


@pytest.mark.parametrize("expected", ["set.parquet", "copy.jsonl"])
def test_an_export_holds_its_own_expected_answers(project, expected):
    kakuro_mismatches(project, "puzzle\n")
    project.write("b.txt", (ROOT / "data/raw/kakuro/example.txt").read_text())
    project.run()
    for name in "set.parquet", "copy.jsonl":
        pipeline.export("names", project.raw / name, project.config, order_by="puzzle DESC")
    project.configure(kind="kakuro", files="set.parquet", expected=expected)
    figures = project.run()
    assert (figures["solved"], figures["ambiguous"], figures["mismatches"]) == (2, 1, 0)


def test_the_summary_says_which_columns_were_compared(project, mill):
    assert mismatches(project, "id,status,answer\n8,solved,WRONG") == []
    assert "key.csv: matched by id; compared status; not compared: answer" in mill("run").stdout
