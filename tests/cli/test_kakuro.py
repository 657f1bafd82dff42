import gzip
import re

import pytest

import pipeline
from tests.kakuro.interactive.puzzles import SOLUTION, SOLVING_LINES, WELL_MADE
from tests.kakuro.spellings import EXAMPLE, SMALL, SMALL_GRID, only, parsed


@pytest.fixture
def kakuro(mill, tmp_path):
    (tmp_path / "daily.txt").write_text(WELL_MADE)
    (tmp_path / "three.txt").write_text(f"{SMALL}\n# 3\\\n\\3 ?\n\n{EXAMPLE}")

    def run(*args, status=0, **more):
        done = mill("kakuro", *args, **more)
        assert done.returncode == status, done.stderr
        return done

    return run


def digits_on(board):
    return "".join(str(cell.digit) for row in only(board) for cell in row if cell.white)


def test_print(kakuro):
    assert digits_on(kakuro("print", "-", "--solved", input=WELL_MADE).stdout) == SOLUTION
    done = kakuro("print", "three.txt", status=3)
    assert parsed(done.stdout)[0] == {1: SMALL_GRID, 2: only(EXAMPLE)}
    assert "three.txt:6: rejected" in done.stderr
    assert "is ambiguous" in kakuro("print", "three.txt#3", "--solved").stderr
    assert "it has 3" in kakuro("print", "three.txt#4", status=2).stderr
    assert "no such file or saved game" in kakuro("print", "nothing", status=2).stderr


def test_rules(kakuro):
    lines = kakuro("rules", "three.txt", status=3).stdout.splitlines()
    assert re.findall(r"^rule (\d)", "\n".join(lines), re.MULTILINE) == ["1", "2", "9"]
    assert lines[-1] == "breaks rule 9; ambiguous"


def test_combos(kakuro):
    assert kakuro("combos", 5, 2).stdout == "1 4\n2 3\n"
    assert kakuro("combos", 15, 3, "--with", 5, "--without", "1,2", "--without", 3).stdout == "4 5 6\n"
    assert "between 3 and 17" in kakuro("combos", 18, 2).stderr
    kakuro("combos", 5, 2, "--with", 10, status=2)


@pytest.mark.parametrize("form", ["tokens", "board"])
def test_convert_keeps_titles_and_metadata(kakuro, tmp_path, form):
    path = tmp_path / "titled.txt"
    path.write_text(f"Monday\nLevel: 3\n{SMALL}\n{WELL_MADE}\nTuesday\n{SMALL}")
    kakuro("convert", path, "--to", form, "--out", path, "--force")
    tables = pipeline.solve(path)
    assert tables["answers"]["title"].fillna("").tolist() == ["Monday", "", "Tuesday"]
    assert tables["metadata"][["key", "value"]].values.tolist() == [["Level", "3"]]
    assert len(kakuro("convert", path, "--to", "url").stdout.splitlines()) == 3


def test_convert_loses_nothing(kakuro, tmp_path):
    kakuro("convert", "daily.txt", "--to", "url", "--out", "link")
    assert only((tmp_path / "link").read_text()) == only(WELL_MADE)
    kakuro("convert", "daily.txt", "--out", "link", status=2)
    before = (tmp_path / "three.txt").read_text()
    kakuro("convert", "three.txt", "--out", "three.txt", "--force", status=3)
    assert (tmp_path / "three.txt").read_text() == before
    refused = kakuro("convert", "-", "--to", "url", input=f"{SMALL}\n{SMALL.replace('.', '9', 1)}", status=1)
    assert (refused.stdout, "given digit, as at (1, 2)" in refused.stderr) == ("", True)


def test_a_game_over_several_days(kakuro):
    done = kakuro("play", "daily.txt", input="1 2 7 4\nnonsense\n2 1 3\n", status=3)
    assert "line 2: unknown command" in done.stderr
    assert "(2, 1) holds 3" in kakuro("check", "daily").stdout
    kakuro("play", "daily.txt", input="undo\n")
    kakuro("put", "daily", 3, 1, 1, 3)
    assert digits_on(kakuro("print", "daily").stdout) == "7400001300000000"
    assert kakuro("play", "daily", "--plain", input=SOLVING_LINES).stdout.startswith("done")
    assert kakuro("check", "-", input=kakuro("saves", "export", "daily", "--entries").stdout).stdout.startswith("done")


def test_names(kakuro, tmp_path):
    (tmp_path / "daily.csv.gz").write_bytes(gzip.compress(SMALL.encode()))
    kakuro("play", "daily.txt", input="1 2 7\n")
    assert "in use" in kakuro("play", "daily.csv.gz", status=2).stderr
    assert "in use" in kakuro("edit", "daily", "--size", "4x4", status=2).stderr
    kakuro("play", "three.txt#3")
    kakuro("play", "three.txt")
    assert [line.split()[:2] for line in kakuro("saves").stdout.splitlines()] == [
        ["daily", "6x6"],
        ["three", "3x4"],
        ["three-3", "5x5"],
    ]
    kakuro("saves", "delete", "daily", "nobody", status=2)
    kakuro("saves", "delete", "three", "three-3")
    assert kakuro("saves", "list").stdout.endswith("1 of 16 filled\n")


def test_edit_writes_on_leaving(kakuro):
    done = kakuro("edit", "new", "--size", "3x4", "--to", "url", input="1 1 #\nclues 16 17 4 17 20\n")
    assert done.stdout == "https://puzz.link/p?kakuro/3/2/4hoghA\n"
    assert "--size" in kakuro("edit", "newer", status=2).stderr
    kakuro("edit", "newer", "--size", "501x3", status=2)
    kakuro("edit", "newer", "--size", "3x3", "--out", "daily.txt", status=2)


def test_written_files_can_be_joined(kakuro, mill):
    texts = [mill("generate", "kakuro", "--size", "6x6").stdout, kakuro("convert", "daily.txt").stdout]
    assert all(text.endswith("\n\n") for text in texts)
    assert list(parsed("".join(texts))[0].values()) == list(map(only, texts))


def test_what_is_written_compressed_reads_back(kakuro, tmp_path):
    kakuro("convert", "daily.txt", "--out", "s.gz")
    kakuro("play", "s.gz")
    kakuro("saves", "export", "s", "--out", "m.gz")
    assert only(gzip.decompress((tmp_path / "m.gz").read_bytes())) == only(WELL_MADE)


def test_a_book_never_replaces_its_input(kakuro, tmp_path):
    (tmp_path / "link.txt").symlink_to("daily.txt")
    for out in "daily.txt", "link.txt":
        assert "one of the puzzle files" in kakuro("book", "daily.txt", "--out", out, "--force", status=2).stderr
    assert (tmp_path / "daily.txt").read_text() == WELL_MADE


def test_slips_are_named(kakuro, tmp_path):
    assert "start at 1" in kakuro("print", "daily.txt#0", status=2).stderr
    kakuro("play", "daily.txt")
    for args in ("put", "daily", -1, 2, 3), ("put", "daily", 1, 2, -3), ("combos", -5, 2):
        assert "No such option" not in kakuro(*args, status=2).stderr
    for home in "daily.txt", "daily.txt/below":
        done = kakuro("play", "daily.txt", env={"PUZZLEMILL_HOME": str(tmp_path / home)}, status=1)
        assert "set PUZZLEMILL_HOME" in done.stderr


@pytest.mark.parametrize("drawn", ["html", "svg"])
def test_a_drawing_never_replaces_its_input(kakuro, tmp_path, drawn):
    done = kakuro("convert", "daily.txt", "--to", drawn, "--out", "daily.txt", "--force", status=2)
    assert "one of the puzzle files" in done.stderr
    assert (tmp_path / "daily.txt").read_text() == WELL_MADE


def test_an_output_in_the_home_folder_is_protected_like_any_other(kakuro, tmp_path):
    text, home = f"{WELL_MADE}\n\n# 3\\ 4\\\n\\4 . oops .\n", {"HOME": str(tmp_path)}
    (tmp_path / "mixed.txt").write_text(text)
    kakuro("convert", "mixed.txt", "--out=~/mixed.txt", "--force", env=home, status=3)
    assert (tmp_path / "mixed.txt").read_text() == text
    kakuro("edit", "new", "--size", "3x3", "--out=~/mixed.txt", env=home, status=2)
    assert kakuro("saves").stdout == ""
