import json

from tests.kakuro.interactive.puzzles import WELL_MADE, saved


def test_check_prints_a_line_of_json_for_each_puzzle(mill, tmp_path):
    with saved(WELL_MADE).changing() as game:
        game.mark((3, 1), [1, 9])
    (tmp_path / "wrong.txt").write_text(WELL_MADE.replace(".", "8", 1))
    marked, wrong = map(json.loads, mill("kakuro", "check", "p", "wrong.txt", "--json").stdout.splitlines())
    assert marked == {
        "puzzle": "p",
        "status": "unfinished",
        "summary": "0 of 16 filled; no wrong digit so far; impossible marks in 1 cell",
        "mistakes": [],
        "marks": [{"text": "(3, 1) is marked 9, which its runs rule out", "cells": [[3, 1]]}],
    }
    assert (wrong["puzzle"], wrong["status"]) == ("wrong.txt#1", "wrong")
    assert wrong["mistakes"] == [{"text": "(1, 2) holds 8, which is not in the solution", "cells": [[1, 2]]}]


def test_a_hint_tells_as_many_steps_as_are_asked_for(mill):
    saved(WELL_MADE)
    first, whole = (mill("kakuro", "hint", "p", "--step", step).stdout.splitlines() for step in (1, 3))
    assert first == whole[:1] == ["Look at (5, 3), by way of row 5 across and column 3 down."]
    assert whole[2:] == ["So (5, 3) holds 7."]
    assert mill("kakuro", "hint", "p", "--step", 1, "--all").returncode == 2


def test_a_pattern_with_no_clues_opens_in_the_editor(mill, tmp_path):
    (tmp_path / "draft.txt").write_text("# # #\n# . .\n# . .\n")
    done = mill("kakuro", "edit", "draft.txt", input="clues 3 4 3 4\nrules\n")
    assert (done.returncode, "one solution" in done.stdout) == (0, True)
