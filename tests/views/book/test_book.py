"""Books are read back from their PDF, as text and boxes with their places on the page."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import pipeline
from pipeline.drawing.book import MM
from pipeline.jigsaw.pictures import tile_pixels
from tests.conftest import ROOT
from tests.projects import ELEMENTS, LETTERS, MENDELEEV

SOUND = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"  # 2 1 over 1 3
GIVEN = "# 16\\ 17\\\n\\16 7 .\n\\17 . .\n"  # 7 9 over 9 8
TWO_WAYS = "# 3\\ 3\\\n\\3 . .\n\\3 . .\n"
GARBLED = "# 3\\ 4\\\n\\3 . .\n\\4 . ? . .\n"
SAMPLES = ROOT / "data/raw"


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    grey: float | None
    """None if it is only outlined."""


class Page:
    def __init__(self, page):
        self.size = float(page.mediabox.width), float(page.mediabox.height)
        self.words, self.boxes = [], []
        """(x, y, text) of what is written in ASCII, and the rectangles."""
        self.text = page.extract_text()
        scale, x, y, grey, saved, path = 1, 0, 0, 0, [], []
        for operands, operator in page.get_contents().operations:
            match operator:
                case b"q":
                    saved.append((scale, x, y))
                case b"Q":
                    scale, x, y = saved.pop()
                case b"cm":
                    scale, x, y = scale * operands[0], x + scale * operands[4], y + scale * operands[5]
                case b"Tm":
                    place = x + scale * operands[4], y + scale * operands[5]
                case b"Tj":
                    self.words.append((*place, str(operands[0])))
                case b"g":
                    [grey] = operands
                case b"re":
                    left, top, width, height = (scale * value for value in operands)
                    path.append((x + left, y + top + height, x + left + width, y + top))
                case b"f" | b"S" | b"B":
                    self.boxes += [Box(*sides, None if operator == b"S" else grey) for sides in path]
                    path = []

    @property
    def numbers(self):
        return [int(text[4:]) for *_, text in self.words if text.startswith("No. ")]

    @property
    def frames(self):
        return [box for box in self.boxes if box.grey is None]

    def written_in(self, box):
        return [text for x, y, text in self.words if box.left < x < box.right and box.bottom < y < box.top]


@pytest.fixture
def book(tmp_path):
    def make(kind, puzzles, **options):
        printed = pipeline.book(kind, puzzles, tmp_path / "a.pdf", force=True, **options)
        pages = [Page(page) for page in PdfReader(tmp_path / "a.pdf").pages]
        assert printed.pages == len(pages)
        return pages

    return make


def table(*texts, **columns):
    return pd.DataFrame({"text": texts, **columns})


def headed(pages, heading):
    return [page for page in pages[1:] if any(text.lower().endswith(heading) for *_, text in page.words)]


def square(side):
    """A solved Kakuro of this size, nearly all black."""
    rows = [row.split() + ["#"] * (side - 3) for row in SOUND.splitlines()] + [["#"] * side] * (side - 3)
    return f"{side} {side}\n" + "".join(" ".join(row) + "\n" for row in rows)


def test_a_book_has_a_title_page_rules_puzzles_and_answers(book):
    front, rules, puzzles, answers = book("kakuro", table(SOUND, GIVEN), title="Café (1) \\ <b>", author="The club")
    assert front.text.splitlines() == ["Café (1) \\ <b>", "The club", "2 puzzles"]
    assert "digit from 1 to 9" in rules.text
    assert [puzzles.written_in(frame) for frame in puzzles.frames] == [[*"3434"], ["16", "17", "16", "7", "17"]]
    one, two = (answers.written_in(frame) for frame in answers.frames)
    assert (one[4:], two[5:]) == ([*"2113"], [*"998"])


def test_the_example_in_the_rules_is_solved_rightly(book):
    rules = book("kakuro", table(SOUND))[1]
    down_1, down_2, across_1, across_2, *digits = rules.written_in(rules.frames[0])
    example = f"# {down_1}\\ {down_2}\\\n\\{across_1} . .\n\\{across_2} . .\n"
    assert pipeline.solve(table(example))["answers"]["solution"].item() == "".join(digits)


def test_sections_follow_the_levels_unless_the_order_is_kept(book):
    puzzles = [f"{SAMPLES}/kakuro/levels.txt#{number}" for number in (4, 2, 1, 3)]
    levels = pipeline.solve(puzzles)["answers"]["level"].tolist()
    in_order = ["easy", "medium", "hard", "expert"]
    assert levels != in_order
    sections = headed(book("kakuro", puzzles), "puzzles")
    assert [re.search(r"(\w+) puzzles", page.text)[1].lower() for page in sections] == in_order
    assert [page.numbers for page in sections] == [[1], [2], [3], [4]]
    kept = headed(book("kakuro", puzzles, keep_order=True), "puzzles")
    assert [text for page in kept for *_, text in page.words if text in in_order] == levels


def test_every_font_is_embedded_and_has_three_scripts(book, tmp_path):
    title, author = "Łódź Κακούρο", "Клуб «Сумма»"
    pages = book("kakuro", table(SOUND, title=[title], Author=[author], solution=["secret"]), title=author)
    assert title in pages[2].text
    assert f"by {author}" in pages[2].text
    assert "secret" not in pages[2].text
    fonts = PdfReader(tmp_path / "a.pdf").pages[2]["/Resources"]["/Font"].values()
    assert {"/FontFile2" in font.get_object()["/FontDescriptor"] for font in fonts} == {True}


def test_a_caption_outside_the_font_or_too_long_stays_text_on_its_page(book, caplog):
    page = book("kakuro", table(SOUND, GIVEN, title=["a漢b\x1b) Tj", "long " * 500]))[2]
    assert "a?b\\x1b) Tj" in page.text
    assert "#1: the book's font lacks 漢" in caplog.text
    assert 3 < page.text.count("long") < 30


@pytest.mark.parametrize("per_page", [None, 1, 3, 6])
@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("6x9in", (432, 648)), ("25 x 15.5 cm", (709, 439))])
def test_grids_keep_clear_of_the_edges_the_gutter_and_each_other(book, per_page, paper, size):
    pages = book("kakuro", table(*map(square, [5, 30, 12, 7, 20, 9, 14])), paper=paper, gutter="1in", per_page=per_page)
    assert len(pages) % 2 == 0
    for heading in ("puzzles", "answers"):
        assert [number for page in headed(pages, heading) for number in page.numbers] == list(range(1, 8))
        assert pages.index(headed(pages, heading)[0]) % 2 == 0
    assert not per_page or len(headed(pages, "puzzles")[0].numbers) == per_page
    for number, page in enumerate(pages, 1):
        assert tuple(map(round, page.size)) == size
        left, right = (72 + 9.9 * MM, 9.9 * MM)[:: 1 if number % 2 else -1]
        for x, y in [(x, y) for x, y, _ in page.words] + [
            corner for box in page.boxes for corner in (box[:2], box[2:4])
        ]:
            assert left < x < size[0] - right
            assert 9.9 * MM < y < size[1] - 9.9 * MM
        for one, other in combinations(page.frames, 2):
            assert one.right < other.left or other.right < one.left or other.top < one.bottom


def test_larger_puzzles_get_more_of_a_page(book):
    pages = book("kakuro", table(*map(square, [6] * 6 + [10] * 4 + [13] * 2 + [25])))
    assert [len(page.numbers) for page in headed(pages, "puzzles")] == [6, 4, 2, 1]


def test_a_worksheet_shows_the_grid_and_the_elements_but_not_the_answer(book):
    titles = ["For Dmitri Mendeléev", "Mendel", "Week 3"]
    _, _, *sheets, key = book("names", table(*[MENDELEEV] * 3, title=titles))
    assert ["mendel" in sheet.text.lower() for sheet in sheets] == [False] * 3
    assert "Week 3" in sheets[2].text
    assert key.text.count("MENDELEEV") == 3
    assert titles[0] in key.text
    words = sheets[0].words
    columns, rows = (
        [x for x, _, text in words if text in LETTERS][:26],
        [y for _, y, text in words if text in LETTERS][26:],
    )
    grid = [["0"] * 26 for _ in range(26)]
    for x, y, text in words:
        if text.isdigit() and y > rows[-1] - 5:
            grid[np.abs(np.array(rows) - y).argmin()][np.abs(np.array(columns) - x).argmin()] = text
    assert list(map("".join, grid)) == MENDELEEV.split()
    assert set(sheets[0].text.upper().split()) >= ELEMENTS


def test_one_book_does_not_mix_tables_of_elements(book, tmp_path):
    (tmp_path / "raw").mkdir()
    for name, text in ("a.txt", MENDELEEV), ("b.txt", MENDELEEV), ("more.csv", "\n".join(["symbol", *ELEMENTS, "EV"])):
        (tmp_path / "raw" / name).write_text(text)
    collections = "a: {kind: names, files: a.txt}, b: {kind: names, files: b.txt, elements: more.csv}"
    (config := tmp_path / "config.yaml").write_text(f"raw: raw\nprocessed: out\ncollections: {{{collections}}}\n")
    pipeline.run(config)
    _, _, sheet, key = book("names", "b.txt#1", config=config)
    assert "Ev" in sheet.text.split()
    assert "MENDELE" in key.text.split()
    with pytest.raises(pipeline.UsageError, match="different symbols"):
        book("names", ["a.txt#1", "b.txt#1"], config=config)


def printed_tiles(pages, size):
    tiles = {}
    for page in pages:
        for frame in page.frames:
            pixels, unit = np.zeros((size, size), np.uint8), (frame.right - frame.left) / size
            for box in page.boxes:
                r, c = (round(distance / unit) for distance in (frame.top - box.top, box.left - frame.left))
                if box.grey is not None and 0 <= r < size and 0 <= c < size:
                    pixels[r, c : c + round((box.right - box.left) / unit)] = 1
            [tile] = page.written_in(frame)
            tiles[int(tile)] = pixels, round(unit, 2)
    return tiles


def test_cut_out_tiles_have_one_size_and_fit_without_being_turned_over(book, tmp_path):
    pipeline.generate("jigsaw", tmp_path / "a.txt", size="6x7")
    tables = pipeline.solve(tmp_path / "a.txt")
    pages = book("jigsaw", tmp_path / "a.txt", paper="a6", gutter="5mm")
    sheets = headed(pages, "puzzles")
    assert len(sheets) > 1
    assert not any(pages[pages.index(sheet) + 1].words for sheet in sheets)
    tiles = printed_tiles(sheets, 10)
    assert len({unit for _, unit in tiles.values()}) == 1
    for tile, given in zip(tables["tiles"]["tile"], tile_pixels(tables["tiles"]), strict=True):
        assert tiles[tile][0].tolist() in (given.tolist(), given[:, ::-1].tolist())
    # Read clockwise, touching edges are each other's reverse; a tile that had to be turned over would give equal ones.
    edges = [tuple(np.rot90(pixels, turns)[0]) for pixels, _ in tiles.values() for turns in range(4)]
    assert len(set(edges)) == len(edges) == 4 * 42
    assert sum(edge[::-1] in edges for edge in edges) == 2 * (5 * 7 + 6 * 6)
    [answer] = tables["answers"].itertuples()
    expected = f"corner product {answer.corner_product}, {answer.monsters} monsters, roughness {answer.roughness}"
    assert expected in headed(pages, "answers")[0].text


def test_unsound_puzzles_are_reported_and_left_out(mill, tmp_path):
    done = mill("kakuro", "book", "-", input="\n".join([TWO_WAYS, GARBLED, SOUND]))
    assert done.returncode == 3
    assert "left out: -#1  ambiguous" in done.stderr
    assert "left out: -:7: rejected" in done.stderr
    assert [Page(page).numbers for page in PdfReader(tmp_path / "book.pdf").pages] == [[], [], [1], [1]]


def test_no_sound_puzzle_gives_no_file(mill, tmp_path):
    assert mill("kakuro", "book", "-", input=TWO_WAYS).returncode == 1
    assert not any(tmp_path.glob("*.*"))


def test_overwrites_only_when_asked_and_never_a_puzzle_file(mill, tmp_path):
    for name in ("book.pdf", "a.txt"):
        (tmp_path / name).write_text(MENDELEEV)
    assert mill("names", "book", "a.txt").returncode == 2
    assert mill("names", "book", "a.txt#1", "--out", "a.txt", "--force").returncode == 2
    assert (tmp_path / "book.pdf").read_text() == (tmp_path / "a.txt").read_text() == MENDELEEV
    assert mill("names", "book", "a.txt", "--force").returncode == 0
    pipeline.book("names", tmp_path / "a.txt", tmp_path / "again.pdf")
    assert (tmp_path / "book.pdf").read_bytes() == (tmp_path / "again.pdf").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        *({"paper": paper} for paper in ("a9", "6x9", "5x5mm", "3000x200mm")),
        *({"gutter": gutter} for gutter in ("8", "-1mm", "150mm")),
        *({"per_page": count} for count in (0, 7)),
        *({"title": title} for title in ("漢", "a" * 121)),
        {"colour": "red"},
    ],
)
def test_a_design_that_cannot_be_printed_is_refused(tmp_path, options):
    with pytest.raises(pipeline.UsageError):
        pipeline.book("kakuro", table(SOUND), tmp_path / "a.pdf", **options)
    assert not list(tmp_path.iterdir())
