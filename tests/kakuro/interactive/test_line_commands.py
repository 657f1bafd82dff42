from random import Random

import pytest

from pipeline.core.errors import PuzzlemillError
from pipeline.kakuro.formats.grid import BLACK, WHITE
from pipeline.kakuro.interactive import draft, saves
from pipeline.kakuro.interactive.line_commands import Editing, Playing
from tests.kakuro.interactive.puzzles import SOLVING_LINES, WELL_MADE, saved
from tests.kakuro.spellings import SMALL, only


def obeyed(commands, script):
    return [commands.obey(line) for line in script.splitlines()][-1]


def test_a_puzzle_by_pattern_and_clues():
    editing = Editing(saves.create("p", draft.blank("6x6")))
    reply = obeyed(
        editing, "black 1 1 4 5\nblack 2 5\nBlack (3, 3)\nclues 21 5 5 11 10 17\nclues 10 4 16 3 23 9\nrules"
    )
    assert reply.startswith("well made: keeps all nine rules; one solution")
    assert saves.load("p").game.grid == only(WELL_MADE)


def test_a_puzzle_by_rows():
    editing = Editing(saves.create("p", draft.blank("3x4")))
    obeyed(editing, "\n".join(f"{r} 0 {row}" for r, row in enumerate(SMALL.splitlines())))
    obeyed(editing, 'write "my puzzle.txt" list')
    with open("my puzzle.txt") as file:
        assert only(file.read()) == only(SMALL)


def test_a_clue_goes_with_its_run_and_undo_brings_both_back():
    editing = Editing(saved(WELL_MADE))
    obeyed(editing, "mirror off\nblack 1 2")
    grid = editing.save.game.grid
    assert (grid[0][2], grid[1][1].across, grid[1][1].down, grid[5][4]) == (BLACK, 0, 5, WHITE)
    editing.obey("undo")
    assert editing.save.game.grid == only(WELL_MADE)


def test_playing_to_the_end():
    playing = Playing(saved(WELL_MADE))
    assert obeyed(playing, "1 2 7\nmark 2 1 4 3\ncell 2 1").splitlines() == [
        "(2, 1) is empty; pencil marks: 3 4; digits that fit: 1 2 3 4",
        "row 2 across, clue 17: 1259 1268 1349 1358 1367 1457 2348 2357 2456",
        "column 1 down, clue 5: 14 23",
    ]
    assert obeyed(playing, SOLVING_LINES).startswith("done")
    assert obeyed(playing, "restart\ncheck").startswith("unfinished: 0 of 16")


def test_a_hint_comes_in_three_parts_and_a_move_starts_the_next():
    playing = Playing(saved(WELL_MADE))
    where, why, digit, again = (playing.obey("hint") for _ in range(4))
    assert where == again == "Look at (5, 3), by way of row 5 across and column 3 down. Type hint again for the reason."
    assert "column 3 down needs 16 in two, which is 7+9" in why
    assert digit == "So (5, 3) holds 7."
    assert playing.obey("hint all").endswith(", so (5, 3) holds 7.")
    assert obeyed(playing, "5 3 7\nhint").startswith("Look at (5, 4)")


def test_a_digit_leaves_the_marks_of_its_runs_and_undo_brings_them_back():
    playing = Playing(saved(WELL_MADE))
    places = list(playing.save.game.places())
    obeyed(playing, "\n".join(f"mark {r} {c} 1 3" for r, c in places) + "\n3 2 3")
    entries = playing.save.game.entries
    assert {place for place in places if entries[place][1] == "1"} == {(3, 1), (1, 2), (2, 2), (4, 2)}
    playing.obey("undo")
    assert {playing.save.game.entries[place] for place in places} == {(0, "13")}


def test_checkpoints_nest_and_outlast_the_session():
    playing, boards = Playing(saved(WELL_MADE)), []
    for script in "1 2 7\nmark 2 1 3 4\ncheckpoint", "2 1 3\n1 2 0\ncheckpoint\ncheckpoint", "2 2 9":
        obeyed(playing, script)
        boards.append(saves.load("p").game.frozen())
    playing = Playing(saves.load("p"))
    for line, reply, board in [
        ("back", "Back at checkpoint 2, with 1 of 16 filled.", boards[1]),
        ("undo", None, boards[2]),
        ("back", "Back at checkpoint 2, with 1 of 16 filled.", boards[1]),
        ("back", "Back at checkpoint 1, with 1 of 16 filled.", boards[0]),
        ("forget", "Checkpoint 1 is forgotten.", boards[0]),
    ]:
        assert (playing.obey(line), saves.load("p").game.frozen()) == (reply, board)
    with pytest.raises(PuzzlemillError, match="no checkpoint"):
        playing.obey("back")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 3 1 2", r"\(1, 4\) is off the board"),
        ("1 1 5", "black cell"),
        ("2 1 10", "digit from 1 to 9"),
        ("2 1 4 7 1", "given digit 9"),
        ("2 1", "ROW COL DIGIT"),
        ("2 -1 4", "a number"),
        ("chek", "Did you mean 'check'"),
    ],
)
def test_a_bad_move_changes_nothing(line, cause):
    playing = Playing(saved(SMALL.replace(". . .", ". . 9")))
    with pytest.raises(PuzzlemillError, match=cause):
        playing.obey(line)
    assert saves.load("p").game.entries.done == []


@pytest.mark.parametrize("kind", [Editing, Playing])
def test_any_line_is_obeyed_or_refused(kind):
    commands, random = kind(saved(WELL_MADE)), Random(2)
    names = [line.split()[0] for line in commands.obey("help").splitlines()]
    words = [*"0112233445567", "#", ".", "4\\17", "99", "-1", "²", "on", "'", "9" * 30]
    for _ in range(400):
        before = commands.save.game.frozen()
        try:
            commands.obey(" ".join([random.choice([*names, *"1234"]), *random.choices(words, k=random.randint(0, 4))]))
        except PuzzlemillError:
            assert saves.load("p").game.frozen() == before
    assert saves.load("p").game == commands.save.game
