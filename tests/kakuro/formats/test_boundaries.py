"""Where one puzzle ends and the next starts, and what may stand around them."""

from random import Random

import pytest

from pipeline.core.errors import PuzzlemillError
from pipeline.kakuro.formats.grid import BLACK
from pipeline.kakuro.formats.writers import WRITERS, collection
from tests.kakuro.interactive.puzzles import WELL_MADE
from tests.kakuro.spellings import EXAMPLE, SMALL, SMALL_GRID, SPELLINGS, WITH_GIVENS, only, parsed

URL = "https://puzz.link/p?kakuro/3/2/4hoghA"
LIST = "[[0,0,16.0,17.0], [0,4.17,-1,-1], [0.20,-1,-1,-1]]"


def assert_holds(text, grids):
    for batch_bytes in (1 << 20, 1500, 97):
        found, rejects = parsed(text, batch_bytes)
        assert rejects["message"].tolist() == []
        assert found == dict(enumerate(grids, 1))


@pytest.mark.parametrize("name", WRITERS)
def test_a_grid_with_a_black_inner_row_reads_back(name):
    made = [SMALL_GRID * 2, [[BLACK] * 4, *SMALL_GRID, [BLACK] * 4], SMALL_GRID]
    assert_holds("".join(collection((("p", grid) for grid in made), name)), made)
    with pytest.raises(PuzzlemillError, match="no white cell"):
        list(collection([("p", [[BLACK] * 2] * 2)], name))


def test_a_row_without_white_cells_starts_a_grid_unless_a_size_says_otherwise():
    black = [[BLACK] * 4]
    assert_holds(f"# # # #\n{SMALL}{SMALL}# # # #\n", [black + SMALL_GRID, SMALL_GRID + black])
    assert_holds(f"{EXAMPLE}# # # #\n{SMALL}", [only(EXAMPLE), black + SMALL_GRID])
    assert_holds(f"6 4\n{SMALL}{SMALL}{SMALL}", [SMALL_GRID * 2, SMALL_GRID])
    assert_holds(f"17\n{SMALL}{SMALL}", [SMALL_GRID] * 2)


@pytest.mark.parametrize("name", [*WITH_GIVENS, "board"])
def test_an_empty_row_anywhere_in_any_spelling(name):
    write, texts, made = (SPELLINGS | WRITERS)[name], [], []
    for grid in SMALL_GRID, only(EXAMPLE), only(WELL_MADE):
        lines = write(grid).splitlines(True)
        top = next(at for at, line in enumerate(lines) if str(grid[0][2].down) in line)
        for at in range(top + 1, len(lines) - (name in ("boxed", "board"))):
            texts.append("".join([*lines[:at], ",,,\n" if at % 2 else "\n", *lines[at:]]))
            made.append(grid)
    assert_holds("\n".join(texts), made)


@pytest.mark.parametrize("words", ["Tuesday", "(c) 2020 Ann", "by Ann", "by me", "Set on 12 March\nfor Bo"])
@pytest.mark.parametrize("name", ["plain", "csv", "janko", "kanpen", "pzprv3", "list", "board"])
def test_words_take_no_position_and_cost_nothing(name, words):
    text = (SPELLINGS | WRITERS)[name](SMALL_GRID)
    assert_holds(f"{text}\n{words}\n\n{text}{words}\n\n{text}{words}\n{text}\n{words}\n", [SMALL_GRID] * 4)


@pytest.mark.parametrize(
    "text",
    [
        f"[x]({URL})",
        f"[1]({URL}), a hard one",
        f"[{URL}]({URL})",
        f'<a href="{URL}">{URL}</a>',
        f"Try {URL}.",
        f"(see **{URL}**).",
        f"{URL} # like https://puzz.link/p?kakuro/1/1/k33",
        "[x](http://www.kanpen.net/kakuro.html?problem=3/4/0_2_0_16/0_3_0_17/1_1_17_4/2_0_20_0/).",
        f"{LIST} # 2 stars",
        f"{LIST}.",
        LIST.replace("], ", "],  # note\n"),
        SMALL.replace("\n", " # a long remark about this very row\n"),
        SPELLINGS["janko"](SMALL_GRID).replace("\n", "\t# NOTE\n"),
        SPELLINGS["csv"](SMALL_GRID).replace("\n", " #done\n"),
    ],
)
def test_decoration_costs_nothing(text):
    assert_holds(f"{SMALL}\n{text}\n\n{SMALL}", [SMALL_GRID] * 3)


@pytest.mark.parametrize("between", ["\n", "---\n", "\n# title: Two\n", "\nTwo\n"])
@pytest.mark.parametrize("top", ["# # 16\\ 7", "# # 16\\ .", "# # \\16 17\\", "# . 16\\ 17\\"])
def test_a_slip_in_a_top_row_does_not_join_its_grid_to_a_miscopied_one(between, top):
    miscopied = SMALL.replace("20", "21")
    found, rejects = parsed(miscopied + between + top + SMALL[SMALL.index("\n") :] + "\n" + SMALL)
    assert (found[1], found[3], len(found) + len(rejects)) == (only(miscopied), SMALL_GRID, 3)


def test_a_titled_grid_without_its_top_row_is_not_joined_to_a_miscopied_one():
    miscopied = SMALL.replace("20", "21")
    found, rejects = parsed(f"{miscopied}\n# title: Two{SMALL[SMALL.index(chr(10)) :]}")
    assert (found, rejects["position"].tolist()) == ({1: only(miscopied)}, [2])


def test_a_blank_line_and_a_comment_inside_a_grid_change_nothing():
    top, first, last = SMALL.splitlines(True)
    assert_holds(f"{top}{first}\n# last row\n{last}", [SMALL_GRID])


def test_cutting_any_jumble_of_lines_moves_no_puzzle():
    random = Random(3)
    texts = [write(grid) for write in (SPELLINGS | WRITERS).values() for grid in (SMALL_GRID, only(EXAMPLE))]
    lines = [line for text in random.choices(texts, k=300) for line in text.splitlines(True)]
    text = "".join(random.choices([line, "", f"{line}\n", f"{line}by Ann\n"], [12, 1, 4, 1])[0] for line in lines)
    found, rejects = parsed(text)
    for batch_bytes in (150, 700):
        cut = parsed(text, batch_bytes)
        assert cut[0] == found
        assert cut[1].to_dict("records") == rejects.to_dict("records")
