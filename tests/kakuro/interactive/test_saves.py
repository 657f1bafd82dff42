import os
import pickle
import shelve
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.kakuro.interactive import draft, saves
from pipeline.kakuro.interactive.game import Game
from tests.kakuro.interactive.puzzles import WELL_MADE, saved
from tests.kakuro.spellings import SMALL, only


def plant(home, name, data):
    with closing(sqlite3.connect(home / "kakuro.sqlite")) as database, database:
        database.execute("REPLACE INTO shelf VALUES (?, ?)", (name.encode(), data))


def test_undo_and_redo_walk_through_every_state_across_sessions():
    random, states = Random(1), [saved(WELL_MADE).game.frozen().entries.rows]
    for _ in range(40):
        with saves.load("p").changing() as game:
            at = random.choice(list(game.places()))
            (game.put if game.digit(at) else random.choice([game.put, game.mark]))(at, [random.randint(0, 9)])
        if game.entries.rows != states[-1]:
            states.append(game.frozen().entries.rows)
    for step, expected in [("undo", states[-2::-1]), ("redo", states[1:])]:
        for state in expected:
            with saves.load("p").changing() as game:
                getattr(game.entries, step)()
            assert game.entries.rows == state
        with pytest.raises(UsageError, match=f"nothing to {step}"):
            getattr(game.entries, step)()


def test_a_save_of_format_1_opens_whole_and_takes_checkpoints(home):
    shutil.copytree(Path(__file__).parent / "stored/format_1", home)
    for _ in range(2):
        with saves.load("monday").changing() as game:
            assert game.state() == only("# # 16\\ 17\\\n# 4\\17 . .\n\\20 4 . .\n")
            assert (game.entries[1, 2], game.entries[2, 1]) == ((0, "89"), (4, "34"))
            histories = game.cells.done, game.cells.undone, game.entries.done, game.entries.undone
            assert list(map(len, histories)) == [2, 1, 3, 1]
            assert game.set_checkpoint() == 1
    assert (game.entries.redo(), game.digit((2, 2))) == ((2, 2), 7)


def test_a_save_of_format_2_opens_whole_and_is_stored_as_the_same_record(home):
    shutil.copytree(Path(__file__).parent / "stored/format_2", home)

    def record():
        with closing(sqlite3.connect(home / "kakuro.sqlite")) as database:
            return shelve.Shelf(dict(database.execute("SELECT key, value FROM shelf")))["monday"] | {"changed": 0}

    before = record()
    with saves.load("monday").changing() as game:
        assert (game.digit((2, 1)), game.digit((1, 2)), game.entries[1, 3]) == (4, 9, (0, "8"))
        assert game.checkpoints == [{(2, 1): (4, ""), (1, 3): (0, "89")}]
    assert record() == before


def test_a_name_that_is_not_utf_8_is_unknown():
    saved(SMALL)
    with pytest.raises(UsageError, match="saved game"):
        saves.load(os.fsdecode(b"\xff"))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pickle.dumps(Trap()), "only plain data"),
        (pickle.dumps({"version": 3}), "later release"),
        (pickle.dumps([1]), "cannot be read"),
        (b"\x80\x04junk", "cannot be read"),
    ],
)
def test_a_bad_save_is_refused_and_harms_no_other(home, data, cause):
    saved(SMALL)
    plant(home, "bad", data)
    with pytest.raises(PuzzlemillError, match=cause):
        saves.load("bad")
    assert not os.path.exists("sprung")
    assert [line.split()[0] for line in saves.listing()] == ["bad", "p"]
    saves.delete(["bad"])
    assert saves.names() == ["p"]


def test_a_damaged_store_is_named_and_left_alone(home):
    home.mkdir()
    (home / "kakuro.sqlite").write_text("not a database" * 100)
    with pytest.raises(PuzzlemillError, match=r"kakuro\.sqlite"):
        saved(SMALL)
    assert (home / "kakuro.sqlite").read_text() == "not a database" * 100


def test_writers_at_once_lose_nothing():
    saves.create("p", draft.blank("5x16"))

    def fill(r):
        save = saves.load("p")
        for c in range(1, 16):
            with save.changing() as game:
                game.put((r, c), [r])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(1, 5)))
    game = saves.load("p").game
    assert (game.progress(), len(game.entries.done)) == ("60 of 60 filled", 60)


def test_a_kill_keeps_every_move_that_was_answered():
    saved(WELL_MADE)
    command = [sys.executable, "-m", "pipeline", "kakuro", "play", "p"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as player:
        player.stdin.write("mark 1 2 7\n" * 2000)
        player.stdin.flush()
        answered = [player.stdout.readline() for _ in range(20)]
        player.kill()
    game = saves.load("p").game
    assert all(answered)
    assert len(game.entries.done) >= 20
    assert game.entries[1, 2] == (0, "7" * (len(game.entries.done) % 2))


def test_a_name_in_use_is_kept():
    first = saved(SMALL)
    with pytest.raises(UsageError, match="in use"):
        saves.create("p", Game.of(only(WELL_MADE)), resume=True)
    saves.create("p", Game.of(only(WELL_MADE)), overwrite=True)
    with pytest.raises(PuzzlemillError, match="another puzzle"), first.changing() as game:
        game.put((1, 2), [1])
    assert saves.load("p").game == Game.of(only(WELL_MADE))


@pytest.mark.parametrize("name", ["../up", "a b", "Ünï", "P", "a'; DROP TABLE shelf"])
def test_a_name_is_only_a_name(home, name):
    saved(SMALL)
    saved(WELL_MADE, name)
    assert sorted(saves.names()) == sorted(["p", name])
    assert [path.name for path in home.parent.rglob("*")] == ["home", "kakuro.sqlite"]
