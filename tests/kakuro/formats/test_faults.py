from random import Random

import pytest

from pipeline.kakuro.formats.writers import WRITERS
from tests.kakuro.spellings import (
    SMALL,
    SMALL_GRID,
    SPELLINGS,
    damaged,
    janko_page,
    kanpen,
    matrices,
    only,
    parsed,
    random_grid,
)

URL = "https://puzz.link/p?kakuro/"
FAULTS = [
    # text, code, line, the text at the marker
    (SMALL.replace("17 .", "17 ?"), "bad_cell", 2, "? ."),
    (SMALL.replace("17 .", "17 12"), "bad_cell", 2, "12"),
    (SMALL.replace("17 .", "17 oops"), "bad_cell", 2, "oops"),
    (SMALL.replace("# # 16", "# oops 16"), "bad_cell", 1, "oops"),
    (SMALL.replace("\\20 .", "\\20 -"), "bad_cell", 3, "-"),
    (SMALL.replace("4\\17", "4\\1\\7"), "bad_cell", 2, "4\\1\\7"),
    (SMALL.replace("4\\17", "-4\\17"), "bad_cell", 2, "-4"),
    (SMALL.replace("4\\17", "4\\99999999999999999999"), "bad_cell", 2, "4\\9"),
    (SMALL + "# oops # #\n", "bad_cell", 4, "oops"),
    (SMALL.replace("17 . .", "17 ."), "ragged", 2, "# 4"),
    (SMALL.replace("17 . .", "17 . . ."), "ragged", 2, "# 4"),
    ("|x|3\\|4\\|\n|\\3| |\n", "ragged", 2, "|\\3"),
    ("x,3\\,4\\\n\\3,\n", "ragged", 2, "\\3"),
    (SMALL.split("\n", 1)[1], "white_edge", 1, ". ."),
    (SMALL.replace("\\20", "."), "white_edge", 3, ". . . ."),
    ("\\3 . .\n\\4 . .\n", "bad_corner", 1, "\\3"),
    ("# 3\\ 4\\\n", "one_row", 1, "# 3"),
    ("# 3\\\n\\3 #\n", "no_white_cell", 1, "# 3"),
    ("x x x\nx 3/4 .\nx . .\n", "clue_order", 1, "x x x"),
    ("4 4\n" + SMALL, "wrong_size", 1, "4 4"),
    ("# " * 501 + "\n" + ("# " + ". " * 500 + "\n") * 2, "too_large", 1, "# #"),
    ("[[0,0,11.0,10.0,0], [0.3.4,-1,-1,7.0]]\n", "bad_cell", 1, "0.3.4"),
    ("[[0,0,11.0],\n [0.12.-1,-1]]\n", "bad_cell", 2, "0.12.-1"),
    ("[[0,3.0], [0.3,-1]\n", "bad_list", 1, ""),
    ("[[0,3.0], [0.3,[-1]]]\n", "bad_list", 1, "[0.3"),
    ("[[0,3.0], [0.3,-1,-1]]\n", "ragged", 1, "0.3"),
    ("[[0,3.0,4.0], [0.3,,]]\n", "bad_cell", 1, ","),
    ("[[0,3.0], []]\n", "bad_cell", 1, "]"),
    ("[[]]\n", "one_row", 1, "]"),
    ("https://puzz.link/p?nurikabe/3/2/g\n", "bad_link", 1, "nurikabe"),
    (URL + "3/2/4h!ghA\n", "bad_link", 1, "!ghA"),
    (URL + "3/2/4hoghA77\n", "bad_link", 1, "77"),
    (URL + "0/2/\n", "wrong_size", 1, "https"),
    (URL + "499/499/\n", "wrong_size", 1, "https"),
    (URL + "99999/99999/z\n", "too_large", 1, "https"),
    (URL + "1/1/.\n", "no_white_cell", 1, "."),
    ("pzprv3\nsudoku\n1\n1\n0 3\n3 .\n", "bad_header", 2, "sudoku"),
    ("pzprv3\nkakuro\n3\n1\n0 3\n3 .\n", "bad_header", 3, "3"),
    ("pzprv3\nkakuro\n1\n2\n0 3\n3 .\n", "wrong_size", 4, "2"),
    ("2\n2\n0 1 0 3\n5 0 3 0\n", "bad_cell", 4, "5 0"),
    ("2\n2\n0 1 0 3\n1 0 3\n", "bad_cell", 4, "1 0"),
    ("2\n2\n0 1 0 3\n0 1 0 4\n", "bad_cell", 3, "0 1 0 3"),
    ("9999\n9999\n0 1 0 3\n", "too_large", 1, "9999"),
    ("h = 6;\n0, 1, 1\n", "no_grid", 1, "h = 6"),
    ("#..#\n.##.\n\nTile 2:\n", "no_grid", 1, "#..#"),
    ("-1,-1,1600\n-1,2328,0\n", "bad_cell", 1, "1600"),
    (URL + "3/2/4hogh\n", "cut_short", 1, ""),
    (URL + "3/2/4\n", "cut_short", 1, ""),
    (URL + "v:/3/2/4hoghA\n", "variant", 1, "v:"),
    (kanpen(SMALL_GRID).removesuffix("2 0 20 0\n"), "cut_short", 8, "1 1 17"),
    (janko_page(SMALL_GRID).replace("end\n", ""), "cut_short", 9, ""),
    (janko_page(SMALL_GRID).replace("kakuro", "sudoku"), "variant", 2, "sudoku"),
    (janko_page(SMALL_GRID).replace("rows 3", "rows 5"), "wrong_size", 1, "begin"),
    ("begin\nend\n", "no_grid", 1, "begin"),
    (matrices(SMALL_GRID).partition("Vertical")[0], "cut_short", 6, ""),
    (matrices(SMALL_GRID).replace("#,4,0,0", "#,4,0,#"), "wrong_size", 8, "#,#,16"),
    (matrices(SMALL_GRID).replace("20,0,0,0", "20,0,0"), "ragged", 6, "20,0"),
    ("*,C3,C4\nF3C,?,?\n", "bad_cell", 2, "F3C"),
    ("black black 16/0 17/0\nblack 4/17 white white\n", "one_row", 1, "black"),
    ("https://puzz.link/pkakuro/3/2/4hoghA\n", "no_grid", 1, "https"),
    (SMALL.replace("\n\\20", "\nsmudged row\n\\20"), "bad_cell", 3, "smudged"),
    (f"{URL}3/2/4hoghA {URL}1/1/k33\n", "bad_link", 1, "?kakuro/1"),
    (f"{URL}3/2/4hoghA,http://www.kanpen.net/kakuro.html?problem=2/2/0_1_0_3/\n", "bad_link", 1, "problem"),
    (URL + "3/2/4h)ghA\n", "bad_link", 1, ")ghA"),
]


@pytest.mark.parametrize(("text", "code", "line", "marked"), FAULTS, ids=lambda value: str(value)[:30])
def test_a_bad_puzzle_is_pointed_at_and_costs_no_other(text, code, line, marked):
    found, rejects = parsed(f"{SMALL}\n{text}\n{SMALL}")
    assert found == {1: SMALL_GRID, 3: SMALL_GRID}
    [reject] = rejects.to_dict("records")
    assert (reject["position"], reject["code"], reject["line"]) == (2, code, line + 4)
    assert reject["excerpt"][reject["marker"] - 1 :].startswith(marked)


def test_dots_for_commas_are_named():
    [message] = parsed("[[0,0,11.0,10.0,0], [0.3.4,-1,-1,7.0]]")[1]["message"]
    assert "'0.3.4'" in message
    assert "dot typed for a comma" in message


def test_an_open_list_is_named():
    [message] = parsed("[[0,3.0], [0.3,-1]")[1]["message"]
    assert "a last ]" in message


def test_a_broken_url_among_urls_keeps_its_position():
    url = WRITERS["url"](SMALL_GRID)
    found, rejects = parsed(f"{url}https://puzz.link/p?kak\n{url}")
    assert (list(found), rejects["position"].tolist()) == ([1, 3], [2])


def test_cutting_a_file_moves_no_puzzle():
    random = Random(2)
    text = "\n".join(random.choice([SMALL, "A title\n" + SMALL, random.choice(FAULTS)[0]]) for _ in range(200))
    whole, cut = parsed(text), parsed(text, 200)
    assert whole[0] == cut[0]
    assert whole[1].to_dict("records") == cut[1].to_dict("records")


@pytest.mark.parametrize("name", SPELLINGS | WRITERS)
def test_damaged_text_gives_whole_grids_or_rejects(name):
    random = Random(name)
    texts = [damaged((SPELLINGS | WRITERS)[name](random_grid(random)), random) for _ in range(150)]
    found, rejects = parsed(b"\n\n".join(texts))
    assert sorted([*found, *rejects["position"]]) == list(range(1, len(found) + len(rejects) + 1))
    for grid in found.values():
        assert not any(cell.white for cell in [*grid[0], *(row[0] for row in grid)])
        assert all(min(cell) >= 0 and cell.digit <= 9 for row in grid for cell in row)
        assert only(WRITERS["list"](grid)) == grid
