"""Files that are easy to misread, and what each must give. `statuses` is a pattern over the positions of a file."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

import pipeline

CASES = Path(__file__).parent / "cases"
ROWS = {row["file"]: row for row in csv.DictReader((CASES / "cases.csv").read_text().splitlines())}


@pytest.mark.parametrize("name", ROWS)
def test_a_case_gives_its_statuses(name):
    tables = pipeline.solve(CASES / name, kind=ROWS[name]["kind"])
    answers = tables["answers"]
    statuses = dict(zip(answers["position"], answers["status"], strict=True))
    statuses |= dict.fromkeys(tables["rejects"]["position"], "rejected")
    assert re.fullmatch(ROWS[name]["statuses"], " ".join(statuses[place + 1] for place in range(len(statuses))))
    if ROWS[name]["solution"] and len(answers):
        assert set(answers.loc[answers["status"] == "solved", "solution"]) == {ROWS[name]["solution"]}


@pytest.mark.parametrize(
    "name",
    ["janko_page_moves.txt", "janko_page_problem.txt", "lettered_clues.txt", "two_matrices.txt", "white_is_1.txt"],
)
def test_a_format_is_recognised_with_no_kind_given(name):
    assert pipeline.solve(CASES / name)["answers"]["solution"].tolist() == [ROWS[name]["solution"]]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("runs.dzn", "unknown format"),
        ("packed_sums.csv", "the number '1600'"),
        ("url_cut_short.txt", "cut short"),
        ("runs.dzn", "docs/kakuro.md"),
        ("black_cells_listed.txt", "a clue that faces a run"),
    ],
)
def test_a_reject_names_its_cause(name, cause):
    [message] = pipeline.solve(CASES / name, kind="kakuro")["rejects"]["message"]
    assert cause in message


def test_a_top_row_with_a_stray_clue_does_not_join_the_unfinished_grid_above():
    text = "# # 4\\\n\\4 . .\n\\3 . .\n\n5\\ 4\\ 3\\\n\\3 . .\n\\4 . .\n"
    tables = pipeline.solve(io.StringIO(text), "kakuro")
    assert (tables["answers"]["rows"].tolist(), tables["rejects"]["position"].tolist()) == ([3], [2])


def test_a_json_array_of_texts_is_told_what_to_become(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(["# 3\\ 4\\\n\\4 . .\n\\3 . .\n"] * 2))
    assert pipeline.solve(tmp_path / "a.json")["rejects"]["code"].tolist() == ["json"]
