"""`grade` as a command and as a function: its tables in and out."""

import dataclasses
import json
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

import pipeline
from pipeline.core.grading import Mark
from pipeline.core.registry import KINDS
from tests.checks.replies import EXAMPLE, SOLUTIONS
from tests.checks.test_stated_values import JIGSAW
from tests.conftest import ROOT
from tests.projects import MENDELEEV, grid_with

EASY, TRANSPOSED = "# 4\\ 6\\\n\\3 . .\n\\7 . .\n", "# 3\\ 7\\\n\\4 . .\n\\6 . .\n"
REPLIES = pd.DataFrame(
    {
        "model": ["b", "a", "b", "a"],
        "text": [EASY, EXAMPLE, EASY, EASY],
        "answer": ["1 2\n3 4", SOLUTIONS[1], "1235", "=no idea"],
        "tokens": [7, 8, 9, 10],
    }
)
GRADES = ["correct", "correct", "wrong", "unreadable"]


def test_the_rows_columns_and_index_are_kept():
    frame = REPLIES.set_axis([9, 3, 3, 1])
    graded = pipeline.grade(frame)
    pd.testing.assert_frame_equal(graded.drop(columns=["grade", "score", "why"]), frame)
    assert (graded["grade"].tolist(), graded["score"].tolist()) == (GRADES, [1, 1, 0.75, 0])
    pd.testing.assert_frame_equal(pipeline.grade(graded), graded)
    pd.testing.assert_frame_equal(pipeline.grade(frame[:0]), graded[:0])


CHATS = [
    lambda reply, other: [{"role": "assistant", "content": reply, "reasoning_content": other}],
    lambda reply, other: [{"role": "assistant", "content": reply}, {"role": "user", "content": f"Answer: {other}"}],
    lambda reply, other: [{"role": "user", "content": f"{other} <think>"}, {"role": "assistant", "content": reply}],
    lambda reply, other: [{"type": "text", "text": reply}, {"type": "thinking", "thinking": other}],
    lambda reply, other: {"choices": [{"message": {"content": reply}}], "usage": {"total_tokens": int(other)}},
    lambda reply, other: {"role": "assistant", "content": [{"type": "text", "text": reply}], "id": other},
]


@pytest.mark.parametrize("chat", CHATS)
@pytest.mark.parametrize("written", [lambda value: value, json.dumps, repr])
def test_only_the_assistants_last_text_in_a_chat_is_graded(chat, written):
    pairs = ("1 2\n3 4", "2143"), ("1 2\n3 5", "1234"), ("I give up", "1234")
    rows = pd.DataFrame({"text": EASY, "answer": [written(chat(*pair)) for pair in pairs]})
    assert pipeline.grade(rows)["grade"].tolist() == ["correct", "wrong", "unreadable"]


def test_json_that_is_no_chat_is_a_reply():
    replies = ['{"type": "kakuro", "answer": "1234"}', '{"content": [[1, 2], [3, 4]]}', '{"type": "cut off", 1234']
    assert set(pipeline.grade(pd.DataFrame({"text": EASY, "answer": replies}))["grade"]) == {"correct"}


def test_a_column_that_could_be_the_replies_or_the_key_is_refused():
    with pytest.raises(pipeline.UsageError, match="could be in 'roughness' or 'answer'"):
        pipeline.grade(pd.DataFrame({"text": [JIGSAW], "roughness": 179, "answer": "5"}), answer_column="roughness")


def test_each_kind_takes_its_own_options_and_an_undecided_jigsaw_is_not_graded():
    hard = (ROOT / "tests/cases/random_edges_6x6.txt").read_text()
    rows = pd.DataFrame({"text": [EASY, MENDELEEV, hard, EASY], "answer": ["1234", "MENDELEEV", "12345678", "1235"]})
    graded = pipeline.grade(rows, budget=1)
    assert graded["grade"].fillna("").tolist() == ["correct", "correct", "", "wrong"]
    assert graded["why"][2].startswith("the puzzle was undecided")
    assert pipeline.grade(rows, by="puzzle")[["puzzle", "replies"]].values.tolist() == [
        [f"table#{row}", count] for row, count in ((1, 2), (2, 1), (3, 1))
    ]


def test_groups_of_bands_large_integers_and_new_grades():
    seeds = pd.array([2**60 + 1, 2**60 + 2, None, 2**60 + 1], "Int64")
    rows = REPLIES.assign(band=pd.cut([1, 5, 11, 12], [0, 5, 10, 15]), seed=seeds)
    assert pipeline.grade(rows, by="seed")["replies"].tolist() == [2, 1, 1]
    assert pipeline.grade(rows, by="band")[["band", "correct"]].values.tolist() == [["(0, 5]", 2], ["(10, 15]", 0]]
    assert pipeline.grade(pipeline.grade(REPLIES).assign(answer=""), by="grade")["grade"].tolist() == ["unreadable"]


def test_columns_may_have_numbers_for_names():
    assert pipeline.grade(pd.DataFrame([[EASY, "1234"]]), text_column=0, answer_column=1)["grade"].item() == "correct"


def test_a_column_that_parquet_cannot_hold_is_a_usage_error(mill, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": EASY, "answer": "1234", "meta": {}}))
    done = mill("grade", tmp_path / "a.jsonl", "--out", tmp_path / "a.parquet")
    assert (done.returncode, "write .jsonl" in done.stderr, (tmp_path / "a.parquet").exists()) == (2, True, False)


def test_accuracy_by_a_column_of_the_frame_or_of_the_answers():
    assert pipeline.grade(REPLIES, by="model").to_dict("list") == {
        "model": ["a", "b"],
        "replies": [2, 2],
        "correct": [1, 1],
        "wrong": [0, 1],
        "unreadable": [1, 0],
        "accuracy": [0.5, 0.5],
        "score": [0.5, 0.875],
    }
    assert pipeline.grade(REPLIES, by="score")["replies"].tolist() == [1, 1, 2]
    by_level = pipeline.grade(REPLIES, by=["level"])
    assert (by_level["level"][0], by_level["accuracy"].tolist()) == ("easy", [1 / 3, 1])


def test_kinds_may_be_mixed_and_a_bad_puzzle_costs_no_other_row_its_grade():
    jigsaw = next((ROOT / "data/raw/jigsaw").iterdir()).read_text()
    texts = [None, EASY, MENDELEEV[1:], MENDELEEV, jigsaw, "words", EASY]
    graded = pipeline.grade(pd.DataFrame({"grid": texts, "answer": ["1", "1234", "A", "Mendeleev", "7", "1", "4321"]}))
    assert graded["grade"].fillna("").tolist() == ["", "correct", "", "correct", "wrong", "", "wrong"]
    assert graded["why"][graded["grade"].isna()].str.startswith("the puzzle was rejected: ").all()


def test_options_of_the_kind_decide_the_right_answer(project):
    table = project.write("table.csv", "number,symbol\n1,A\n")
    frame = pd.DataFrame({"text": [grid_with(A=1, H=1)], "answer": "H"})
    assert pipeline.grade(frame)["grade"][0] == "wrong"
    assert pipeline.grade(frame, elements=str(table))["grade"][0] == "correct"
    project.write("a.txt", MENDELEEV)
    project.configure(elements="table.csv")
    project.run()
    assert pipeline.grade(frame, "names", config=project.config)["grade"][0] == "correct"


def test_each_row_says_which_element_table_its_puzzle_was_made_for():
    tables = [None, "without CU NA with XY", None]
    graded = pipeline.grade(pd.DataFrame({"text": MENDELEEV, "Element_Table": tables, "answer": "MENDELEEV"}))
    assert graded["grade"].fillna("").tolist() == ["correct", "", "correct"]
    assert "made for the element table without CU NA with XY" in graded["why"][1]


@pytest.mark.parametrize(
    ("frame", "more", "message"),
    [
        (REPLIES.drop(columns="answer"), {}, "name the column of replies with --answer-column"),
        (REPLIES.drop(columns="text"), {}, "give the collection"),
        (REPLIES.assign(text="words"), {}, "no known kind"),
        (REPLIES.assign(score=1), {}, "adds the column 'score'"),
        (REPLIES, {"by": "modle"}, "Did you mean 'model'"),
        ([EASY], {}, "expected a DataFrame"),
    ],
)
def test_a_table_that_cannot_be_graded_says_why(frame, more, message):
    with pytest.raises(pipeline.UsageError, match=message):
        pipeline.grade(frame, **more)


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_the_command_reads_and_writes_each_format(mill, tmp_path, suffix):
    name, more = ("json", {"orient": "records", "lines": True}) if suffix == "jsonl" else (suffix, {})
    getattr(REPLIES.rename(columns={"answer": "reply"}), f"to_{name}")(tmp_path / f"in.{suffix}", index=False, **more)
    done = mill("grade", f"in.{suffix}", "--answer-column", "reply", "--by", "model", "--out", f"out.{suffix}")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert {"4 2 1 1 50.0% 0.688", "easy 3 1 1 1 33.3% 0.583", "b 2 1 1 0 50.0% 0.875"} <= set(lines)
    written = getattr(pd, f"read_{name}")(tmp_path / f"out.{suffix}", **more)
    assert list(written) == ["model", "text", "reply", "tokens", "grade", "score", "why"]
    assert (written["grade"].tolist(), written["tokens"].tolist()) == (GRADES, [7, 8, 9, 10])
    assert written["reply"][3] == "'" * (suffix == "csv") + "=no idea"


def test_rows_that_name_the_puzzles_of_a_collection(project, mill):
    project.write("a.txt", f"Id: 1\n{EASY}\nId: 2\n{TRANSPOSED}\nId: 3\n{EXAMPLE}")
    project.configure(kind="kakuro")
    project.run()
    frame = pd.DataFrame({"id": [3.0, 2, 9, 1, 2], "answer": [SOLUTIONS[1], "1234", "1234", "1234", "1324"]})
    graded = pipeline.grade(frame, "names", config=project.config)
    assert graded["grade"].fillna("").tolist() == ["correct", "wrong", "", "correct", "correct"]

    frame.to_csv(project.root / "replies.csv", index=False)
    done = mill("grade", "replies.csv", "names")
    assert (done.returncode, "75.0%" in done.stdout) == (3, True)
    assert "replies.csv: row 3: not found in names: id 9" in done.stderr


def test_a_kind_is_graded_by_the_module_that_its_record_names(monkeypatch):
    def marks(replies, tables):
        circles = replies["puzzle"].map(tables["valid"].groupby("puzzle").size())
        return [
            Mark("correct", 1.0) if same else Mark("wrong", 0.0) for same in replies["reply"] == circles.astype("str")
        ]

    frame = pd.DataFrame({"text": MENDELEEV, "answer": [5, 6]})
    monkeypatch.setitem(sys.modules, "counting", SimpleNamespace(COLUMN="name", TABLES={"valid"}, marks=marks))
    monkeypatch.setitem(KINDS, "names", dataclasses.replace(KINDS["names"], grading="counting"))
    assert pipeline.grade(frame)["grade"].tolist() == ["correct", "wrong"]
    monkeypatch.setitem(KINDS, "names", dataclasses.replace(KINDS["names"], grading=None))
    with pytest.raises(pipeline.UsageError, match="cannot be graded"):
        pipeline.grade(frame)


def test_the_package_and_its_grading_modules_import_no_pandas():
    modules = ", ".join(KINDS[name].grading for name in ("names", "kakuro", "jigsaw"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'pandas' not in sys.modules"], check=True)
