"""A stored `answers` stands in for `puzzles`, which is not stored."""

import pipeline
from pipeline.jigsaw import stages as jigsaw
from pipeline.kakuro import stages as kakuro
from tests.conftest import ROOT


def test_a_kakuro_with_an_edited_clue_gets_a_new_answer():
    tables = pipeline.solve(ROOT / "data/raw/kakuro/small.txt")
    cells = tables["cells"].replace({"down": {31: 30}})
    again = kakuro.answers(tables["answers"], kakuro.verdicts(cells))
    assert set(again) == set(tables["answers"])
    assert (again["status"][0], again["solution"].count(), again["position"][0]) == ("unsolvable", 0, 1)


def test_a_jigsaw_with_a_monster_less_gets_a_new_answer():
    tables = pipeline.solve(ROOT / "data/raw/jigsaw/example.txt")
    answers, corners = tables["answers"], jigsaw.corners(tables["placements"])
    again = jigsaw.answers(answers, corners, tables["monsters"][1:], answers[["puzzle", "roughness"]], answers)
    assert set(again) == set(answers)
    assert (again["monsters"][0], again["roughness"][0]) == (2, 179)
