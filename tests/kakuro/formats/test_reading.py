import csv
from random import Random

import pytest

from pipeline import solve
from pipeline.core.errors import PuzzlemillError
from pipeline.inputs.files import Input, batches
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell, cells_of, filled, grids
from pipeline.kakuro.formats.writers import WRITERS, collection
from pipeline.kakuro.reader import read
from pipeline.kakuro.record import KIND, recognise
from tests.kakuro.spellings import (
    EXAMPLE,
    SMALL,
    SMALL_GRID,
    SPELLINGS,
    WITH_GIVENS,
    janko_page,
    lettered,
    matrices,
    only,
    parsed,
    random_grid,
)

BOARD = """\
           1     2     3     4
  +-----+-----+-----+-----+-----+
  |XXXXX|XXXXX|11\\XX|10\\XX|XXXXX|
  +-----+-----+-----+-----+-----+
1 |XXXXX| 3\\4 |     |     | 7\\X |
  +-----+-----+-----+-----+-----+
2 |XX\\12|     |     |     |     |
  +-----+-----+-----+-----+-----+
3 |XX\\10|     |     |     |     |
  +-----+-----+-----+-----+-----+
4 |XXXXX|XX\\5 |     |     |XXXXX|
  +-----+-----+-----+-----+-----+
"""
LIST = "[[0,0,11.0,10.0,0], [0,3.4,-1,-1,7.0], [0.12,-1,-1,-1,-1], [0.10,-1,-1,-1,-1], [0,0.5,-1,-1,0]]\n"
PZPR = "pzprv3\nkakuro\n2\n3\n0 0 16 17\n0 17,4 . .\n20 . . .\n"
EVERY_FORMAT = SPELLINGS | WRITERS


def test_cells_holds_every_cell_in_reading_order():
    tables = read(*batches(KIND, [Input("a", b"# 3\\\n\\4 7\n"), Input("b", b"[[0,0],[0,-1]]\n")]), False)
    cells, rejects = tables["cells"], tables["rejects"]
    assert rejects.empty
    assert cells.to_numpy().tolist() == [
        ["a#1", 0, 0, False, 0, 0, 0],
        ["a#1", 0, 1, False, 0, 3, 0],
        ["a#1", 1, 0, False, 0, 0, 4],
        ["a#1", 1, 1, True, 7, 0, 0],
        ["b#1", 0, 0, False, 0, 0, 0],
        ["b#1", 0, 1, False, 0, 0, 0],
        ["b#1", 1, 0, False, 0, 0, 0],
        ["b#1", 1, 1, True, 0, 0, 0],
    ]
    assert list(map(str, cells.dtypes)) == ["category", "int32", "int32", "bool", "int32", "int32", "int32"]
    assert list(grids(cells_of(SMALL_GRID, "p"))) == [("p", SMALL_GRID)]


@pytest.mark.parametrize(("name", "text"), [("tokens", EXAMPLE), ("board", BOARD), ("list", LIST)])
def test_the_example_is_written_to_the_letter(name, text):
    assert WRITERS[name](only(EXAMPLE)) == text
    assert only(text) == only(EXAMPLE)


def test_a_url_is_written_as_puzz_link_writes_it():
    assert WRITERS["url"](SMALL_GRID) == "https://puzz.link/p?kakuro/3/2/4hoghA\n"


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        SMALL.rstrip(),
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace(" ", "\t"),
        SMALL.replace(" ", "\u00a0"),
        "\n\n   \n" + SMALL + "\n\n# the end\n",
        "My puzzles\nof 2020\n\n" + SMALL,
        "# 12\n" + SMALL,
        "# clues are down\\across\n" + SMALL,
        "3x4\n\n" + SMALL,
        "sep=,\n" + lettered(SMALL_GRID).lower(),
        '"*","*","C16","C17"\n"*","F17C4","?","?"\n"F20","?","?","?"\n',
        matrices(SMALL_GRID).replace(",", ", ").replace("\n", "\n,,,\n"),
        matrices(SMALL_GRID).partition("\n")[2].partition("\n")[2].upper().replace(",", "\t"),
        janko_page(SMALL_GRID).replace("problem", "\n[problem]").replace("end", "\n[end]"),
        "1\n" + SMALL,
        f"```text\n{SMALL}```\n",
        SMALL.replace("\n", "\n# a remark\n", 1),
        "# # \\16 \\17\n# 17\\4 . .\n20\\ . . .\n",
        "Title,,,\n,,,\nX,x,16\\,17\\\nx,4\\17,,\n\\20,,,\n,,,\n",
        "| # | # | 16\\ | 17\\ |\n|---|---|---|---|\n| # | 4\\17 | | |\n| \\20 | | | |\n",
        "board = [\n  [0, 0, 16.0, 17.0],\n\n  [0, 4.17, -1, -1],\n  [0.20, -1, -1, -1],\n]\n",
        "[[0,0,16.0,17.0],\n [0.0,4.17,-1,-1],\n [0.20,-1,-1,-1]]\n# done\n",
        "http://pzv.jp/p.html?kakuro/3/2/4hoghA/",
        "https://puzz.link/p?type=player&kakuro_play/3/2/4hoghA",
        "Monday: https://pzprxs.vercel.app/p?kakuro_edit/b/3/2/4hoghA  ",
        "https://puzz.link/p?kakuro%2F3%2F2%2F4hoghA",
        PZPR.replace("0 0 16", "0 -1 16").replace("pzprv3", "pzprv3.1"),
        PZPR
        + '. 9 .[1,2,,]\n+ c .\ninfo:{\n "source": "x",\n "a": [\n  [\n 1]]\n}\nhttp://pzv.jp/p.html?kakuro/1/1/k\n',
        "3\n4\n0 2 -1 16\n0 3 0 17\n1 1 17 4\n2 0 20 0\n\n. . . .\n. . 9 0\n. 0 0 0\n",
    ],
)
def test_ways_of_saving_one_puzzle(text):
    assert only(text) == SMALL_GRID
    assert recognise(text.encode())


def test_a_url_writes_a_dash_for_no_clue():
    grid = [[BLACK] * 4, [Cell(across=5), WHITE, Cell(across=3), WHITE]]
    assert WRITERS["url"](grid) == "https://puzz.link/p?kakuro/3/1/k-3k--5\n"


@pytest.mark.parametrize("width", [40, 60, 76])
def test_a_wrapped_url_is_one_puzzle(width):
    made = [random_grid(Random(seed)) for seed in range(60)]
    wrapped = (
        "".join(url[at : at + width].strip() + "\n" for at in range(0, len(url), width))
        for url in map(WRITERS["url"], made)
    )
    text = "".join(f"Q{number}\n{url}" for number, url in enumerate(wrapped))
    for batch_bytes in (1 << 20, 333):
        assert parsed(text, batch_bytes)[0] == dict(enumerate(made, 1))


@pytest.mark.parametrize(("printed", "across"), [("0.2", 20), ("0.1", 10), ("0.02", 2), ("0.4", 4), ("0.6", 6)])
def test_the_length_of_a_run_restores_a_dropped_zero(printed, across):
    grid = only(f"[[0,0,16.0,17.0], [0,4.17,-1,-1], [{printed},-1,-1,-1]]")
    assert grid[2][0].across == across
    assert only(WRITERS["list"](grid)) == grid


def test_a_list_that_keeps_a_zero_elsewhere_has_dropped_none():
    assert only("[[0,0,16.0,17.0], [0,4.10,-1,-1], [0.2,-1,-1,-1]]")[2][0].across == 2


@pytest.mark.parametrize(
    "text", ["- - - -\n- - 9 8\n- 4 7 9\n", "[[0,0,0,0],[0,0,9,8],[0,4,7,9]]", SMALL.replace(".", "1")]
)
def test_a_solution_alone_or_white_cells_spelled_1_give_the_empty_puzzle(text):
    assert only(text) == SMALL_GRID


def test_a_full_grid_with_clues_keeps_its_digits():
    assert only("# # 16\\ 17\\\n# 4\\17 9 8\n\\20 4 7 9\n") == filled(SMALL_GRID, "98479")


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_collection_reads_back_however_the_file_is_cut(name):
    random = Random(name)
    made = [random_grid(random, name in (*WITH_GIVENS, "tokens", "list", "board")) for _ in range(60)]
    texts = [EVERY_FORMAT[name](grid) for grid in made]
    assert all(recognise(text.encode()) for text in texts)
    for batch_bytes in (1 << 20, 3000):
        found, rejects = parsed("\n".join([*texts, ""]), batch_bytes)
        assert rejects["message"].tolist() == []
        assert found == dict(enumerate(made, 1))


@pytest.mark.parametrize("name", ["janko", "tab", "pzprv3", "kanpen", "kanpen, played", "list", "board", "url"])
def test_formats_with_a_head_need_no_blank_line(name):
    made = [random_grid(Random(seed)) for seed in range(20)]
    assert parsed("".join(map(EVERY_FORMAT[name], made)))[0] == dict(enumerate(made, 1))


@pytest.mark.parametrize("between", ["\n", "---\n", "Puzzle 7\n", "\nNo. 7\n\n", "\nA hard one\n", ",,,\n", "\n#7\n"])
def test_what_may_stand_between_grids(between):
    found, rejects = parsed(SMALL + between + SMALL)
    assert (found, len(rejects)) == ({1: SMALL_GRID, 2: SMALL_GRID}, 0)


def test_one_file_may_mix_formats():
    random = Random(1)
    made = [random_grid(random) for _ in range(400)]
    found, rejects = parsed("\n".join(random.choice(list(EVERY_FORMAT.values()))(grid) for grid in made))
    assert rejects["message"].tolist() == []
    assert found == dict(enumerate(made, 1))


@pytest.mark.parametrize("name", [*WRITERS, "kanpen", "pzprv3"])
def test_a_large_grid(name):
    grid = [[BLACK if r % 9 == 0 or c % 9 == 0 else WHITE for c in range(200)] for r in range(200)]
    assert only(EVERY_FORMAT[name](grid)) == grid


@pytest.mark.parametrize(
    ("text", "cause"),
    [("# 3\\\n\\3 3\n", "given digit"), ("# 46\\\n\\3 .\n", "above 45"), ("# 3\\ 4\\\n\\3 . #\n", "no run")],
)
def test_a_url_refuses_what_it_cannot_hold(text, cause):
    with pytest.raises(PuzzlemillError, match=f"^p: .*{cause}"):
        list(collection([("p", only(text))], "url"))


@pytest.mark.parametrize(
    "text", ["", "hello, world\n", "0" * 26 + "\n", "Tile 1:\n#..#\n####\n", "a,b\n1,2\n3,4\n", ", " * 900]
)
def test_other_text_is_not_recognised(text):
    assert not recognise(text.encode())


def test_real_files_give_their_listed_answers(shared):
    folder = shared / "kakuro" / "formats"
    listed = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
    tables = solve(sorted({folder / row["file"] for row in listed}))
    assert tables["rejects"].empty
    answers = tables["answers"].set_index("puzzle")
    assert len(answers) == len(listed)
    for row in listed:
        answer = answers.loc[f"{folder / row['file']}#{row['position']}"]
        assert answer["status"] == row["status"], row
        if row["status"] == "solved":
            assert [str(answer[key]) for key in ("rows", "cols", "solution")] == [
                row["rows"],
                row["cols"],
                row["solution"],
            ]


@pytest.mark.parametrize("batch_bytes", [64, KIND.batch_bytes])
@pytest.mark.parametrize("after", [[1], [2], [3], [4], [1, 2, 3, 4]])
@pytest.mark.parametrize("empty", ["\n", " ,,, \n\n"])
def test_empty_lines_inside_a_grid_change_nothing(after, empty, batch_bytes):
    text = "".join(row + empty * (number in after) for number, row in enumerate(EXAMPLE.splitlines(True), 1))
    found, rejects = parsed(f"{SMALL}\n{text}\n{text}\n{SMALL}", batch_bytes)
    assert (found, len(rejects)) == ({1: SMALL_GRID, 2: only(EXAMPLE), 3: only(EXAMPLE), 4: SMALL_GRID}, 0)


def test_a_grid_without_its_top_row_does_not_spoil_the_one_above():
    found, rejects = parsed(SMALL + "\n" + SMALL.partition("\n")[2])
    assert (found, rejects["position"].tolist()) == ({1: SMALL_GRID}, [2])


@pytest.mark.parametrize(
    "grid", ["# # #\n# . .\n# . .\n", "# \\3 \\4\n3\\ . .\n4\\ . .\n# 3\\ 3\\3\n", "[[0,0,0],[0,1,1]]"]
)
def test_a_grid_in_which_no_clue_faces_a_run_is_only_for_an_editor(grid):
    text = f"{SMALL}\n{grid}\n\n# 3\\\n# .\n\n# #\n\\3 .\n".encode()
    [batch] = batches(KIND, [Input("a", text)])
    tables = batch.read()
    assert tables["rejects"][["position", "code"]].to_numpy().tolist() == [[2, "no_clue"]]
    assert [puzzle for puzzle, _ in grids(tables["cells"])] == ["a#1", "a#3", "a#4"]
    assert len(batch.read({"needs_clues": False})["puzzles"]) == 4


@pytest.mark.parametrize("token", ["º", "à", "1º", "é" * 99])
def test_a_reject_quotes_whole_characters(token):
    _, rejects = parsed(f"# 3\\ 4\\ 5\\ 6\\ 7\\ 8\\\n\\4 . . . . . {token}\n\\3 . . . . . .\n")
    assert len(rejects) == 1
    assert "\ufffd" not in rejects["message"][0] + rejects["excerpt"][0]
