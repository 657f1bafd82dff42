import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline.names import stages
from tests.conftest import ROOT
from tests.projects import LETTERS, MENDELEEV, grid_with, judged

COLUMNS = ["puzzle", "r", "c", "digit"]


def test_valid_is_the_anti_join():
    circles = pd.DataFrame([("a", 13, 0, 4), ("a", 12, 12, 1), ("b", 13, 0, 7), ("b", 0, 13, 1)], columns=COLUMNS)
    symbols = stages.symbols(pd.Series(["Na", "h"]))
    expected = circles.merge(symbols[["r", "c"]], how="left_anti").reset_index(drop=True).assign(symbol=["M", "AN"])
    pd.testing.assert_frame_equal(stages.valid(circles, symbols).astype({"symbol": "str"}), expected)


def test_a_batch_in_which_no_circle_stays(tmp_path):
    (tmp_path / "a.txt").write_text(f"{grid_with(H=1)}\n" * 300)
    assert pipeline.solve(tmp_path / "a.txt")["answers"]["status"].tolist() == ["unsolvable"] * 300


@pytest.mark.parametrize(
    ("digits", "status", "reason"),
    [
        ({"A": 1, "DE": 2, "EN": 2}, "ambiguous", "a digit stays more than once: 2 at DE (3, 4), 2 at EN (4, 13)"),
        ({"DE": 3, "A": 1}, "unsolvable", "no circle holds 2; those left are 1 at A (0, 0), 3 at DE (3, 4)"),
        ({"H": 1}, "unsolvable", "no circle is left once those on element symbols are ignored"),
    ],
)
def test_a_puzzle_without_a_name_says_where(project, digits, status, reason):
    answers = pipeline.solve(project.write("a.txt", MENDELEEV + grid_with(**digits)))["answers"]
    assert answers[["status", "reason", "name"]].fillna("").values.tolist() == [
        ["solved", "", "MENDELEEV"],
        [status, reason, ""],
    ]


SYMBOL = st.tuples(st.sampled_from(LETTERS), st.sampled_from(LETTERS)).map("".join)


@given(st.lists(st.dictionaries(SYMBOL, st.integers(1, 3) | st.integers(1, 9), max_size=5), min_size=1, max_size=8))
def test_random_grids_agree_with_the_definition(tmp_path_factory, circles):
    texts = [grid_with(**digits) for digits in circles]
    (path := tmp_path_factory.mktemp("grids") / "a.txt").write_text("\n".join(texts))
    answers = pipeline.solve(path)["answers"].astype(object)
    assert list(zip(answers["status"], answers["name"].where(answers["name"].notna(), None), strict=True)) == [
        judged(text) for text in texts
    ]


def test_ordinary_pandas_gives_the_ordinary_result_in_an_edited_stage(project, mill):
    shutil.copytree(ROOT / "pipeline", project.root / "pipeline", ignore=shutil.ignore_patterns("__pycache__"))
    path = project.root / "pipeline/names/stages.py"  # `python -m` finds this copy first
    edited = path.read_text().partition("\ndef valid(")
    body = (
        "\ndef valid(circles, symbols):\n"
        "    circles = circles[circles['puzzle'] != 'a.txt#1']\n"
        "    kept = circles[~(circles['r'] * 26 + circles['c']).isin(symbols['r'] * 26 + symbols['c'])]\n"
        "    return kept.merge(POSITIONS).assign(extra=1)\n"
        "def unused(valid): return valid\n"
    )
    path.write_text(edited[0] + body + edited[2][edited[2].index("\ndef answers(") :])
    project.write("a.txt", f"{MENDELEEV}\n{MENDELEEV}")
    warnings = mill("run").stderr
    assert project.table("answers")["name"].fillna("").tolist() == ["", "MENDELEEV"]
    assert "valid has the column 'extra'; to store it, add a Column" in warnings
    assert "unused is never called; to store its table, add a Table" in warnings
