"""Books are read back from their PDF, as text and boxes with their places on the page."""

import math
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
FILLINGS = [(1, *others) for others in combinations(range(2, 10), 3)]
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
        self.type_sizes, self.line_widths = [], []
        matrix, grey, saved, path, font_size, weight = np.eye(3), 0, [], [], 0, 1

        def on_page(x, y):
            return (np.array([x, y, 1.0]) @ matrix)[:2].tolist()

        for operands, operator in page.get_contents().operations:
            scale = math.hypot(*matrix[0, :2])
            match operator:
                case b"q":
                    saved.append((matrix, font_size, weight))
                case b"Q":
                    matrix, font_size, weight = saved.pop()
                case b"cm":
                    matrix = np.column_stack([np.array(operands, float).reshape(3, 2), [0, 0, 1]]) @ matrix
                case b"Tm":
                    place = on_page(*operands[4:])
                case b"Tf":
                    font_size = operands[1]
                case b"w":
                    [weight] = operands
                case b"Tj":
                    self.words.append((*place, str(operands[0])))
                    self.type_sizes.append(scale * font_size)
                case b"g":
                    [grey] = operands
                case b"re":
                    x, y, width, height = operands
                    path.append(np.sort([on_page(x, y), on_page(x + width, y + height)], axis=0).ravel().tolist())
                case b"f" | b"S" | b"B":
                    self.boxes += [Box(*sides, None if operator == b"S" else grey) for sides in path]
                    self.line_widths += [scale * weight] * (operator != b"f")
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


def sized(*sizes):
    """Different solved Kakuro, nearly all black. Each size is a side or (rows, columns)."""
    texts = []
    for (a, b, c, d), size in zip(FILLINGS, sizes, strict=False):
        rows, cols = np.broadcast_to(size, 2)
        corner = [["#", f"{a + c}\\", f"{b + d}\\"], [f"\\{a + b}", str(a), "."], [f"\\{c + d}", ".", "."]]
        lines = [row + ["#"] * (cols - 3) for row in corner] + [["#"] * cols] * (rows - 3)
        texts.append(f"{rows} {cols}\n" + "".join(" ".join(line) + "\n" for line in lines))
    return table(*texts)


def test_a_book_has_a_title_page_rules_puzzles_and_answers(book):
    front, rules, puzzles, answers = book("kakuro", table(SOUND, GIVEN), title="Café (1) \\ <b>", author="The club")
    assert front.text.splitlines() == ["Café (1) \\ <b>", "The club", "2 puzzles"]
    assert "digit from 1 to 9" in rules.text
    assert [puzzles.written_in(frame) for frame in puzzles.frames] == [[*"3434"], ["16", "17", "16", "7", "17"]]
    one, two = (answers.written_in(frame) for frame in answers.frames)
    assert (one, two) == ([*"2113"], [*"7998"])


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
    pages = book("kakuro", sized(5, 30, 12, 7, (9, 24), 9, 14), paper=paper, gutter="1in", per_page=per_page)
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
    pages = book("kakuro", sized(*[6] * 6, *[10] * 4, 13, 13, 25))
    assert [len(page.numbers) for page in headed(pages, "puzzles")] == [6, 4, 2, 1]


@pytest.mark.parametrize("kind", ["kakuro", "names", "jigsaw"])
@pytest.mark.parametrize(("paper", "gutter"), [("6x9in", "8mm"), ("a4", "0mm")])
def test_type_has_7_points_and_lines_three_quarters_of_one(book, tmp_path, caplog, kind, paper, gutter):
    if kind == "kakuro":
        puzzles = sized(5, 10, 10, 14, 21, (30, 21), (21, 30))
    else:
        pipeline.generate(kind, puzzles := tmp_path / "a.txt")
    pages = book(kind, puzzles, paper=paper, gutter=gutter)
    assert min(size for page in pages for size in page.type_sizes) >= 7
    assert min(width for page in pages for width in page.line_widths) >= 0.75
    assert not caplog.messages


@pytest.mark.parametrize(("per_page", "too_small"), [(None, [3]), (4, [2, 3])])
def test_a_puzzle_with_smaller_type_is_named_with_the_size(book, caplog, per_page, too_small):
    pages = book("kakuro", sized(6, 14, 30), paper="6x9in", per_page=per_page)
    found = [re.match(r"No. (\d) on page (\d) has type of ([\d.]+) pt", text).groups() for text in caplog.messages]
    assert [int(number) for number, _, _ in found] == too_small
    _, page, size = found[-1]
    assert float(size) <= min(pages[int(page) - 1].type_sizes) < float(size) + 0.1
    assert min(size for page in headed(pages, "answers") for size in page.type_sizes) >= 7


@pytest.mark.parametrize(("count", "gutter", "advice"), [(140, "0mm", []), (150, "0mm", ["2mm"]), (150, "2mm", [])])
def test_a_thick_book_needs_a_wider_inner_margin(tmp_path, caplog, count, gutter, advice):
    pipeline.generate("names", tmp_path / "a.txt", count)
    printed = pipeline.book("names", tmp_path / "a.txt", tmp_path / "a.pdf", paper="6x9in", gutter=gutter)
    assert (printed.pages > 150) == (count == 150)
    assert re.findall(r"inner margin .* --gutter (\w+)", caplog.text) == advice  # 0.5 in is 10.9 + 1.8 mm


def test_a_worksheet_stands_alone_and_does_not_show_the_answer(book, tmp_path):
    pipeline.generate("names", tmp_path / "a.txt", 2, name="Mendeleev")
    others = (tmp_path / "a.txt").read_text().strip().split("\n\n")
    titles = ["For Dmitri Mendeléev", "Mendel", "Week 3"]
    _, rules, *sheets, key = book("names", table(MENDELEEV, *others, title=titles))
    assert "chemical elements" in rules.text
    assert all(words in sheets[0].text for words in ("Your name:", "row letter", "Cross out circles"))
    assert ["mendel" in sheet.text.lower() for sheet in sheets] == [False] * 3
    assert "Week 3" in sheets[2].text
    listed = " ".join(f"No. {number} MENDELEEV (M EN DE LE EV) {title}" for number, title in enumerate(titles, 1))
    assert listed in " ".join(key.text.split())
    assert not key.boxes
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
    _, rules, sheet, key = book("names", "b.txt#1", config=config)
    assert "element" not in rules.text + sheet.text
    assert "Ev" in sheet.text.split()
    assert "MENDELE" in key.text.split()
    with pytest.raises(pipeline.UsageError, match="different symbols"):
        book("names", ["a.txt#1", "b.txt#1"], config=config)


def printed_tiles(pages, size):
    tiles = {}
    for page in pages:
        for frame, card in zip(page.frames[::2], page.frames[1::2], strict=True):
            pixels, unit = np.zeros((size, size), np.uint8), (frame.right - frame.left) / size
            for box in page.boxes:
                r, c = (round(distance / unit) for distance in (frame.top - box.top, box.left - frame.left))
                if box.grey is not None and 0 <= r < size and 0 <= c < size:
                    pixels[r, c : c + round((box.right - box.left) / unit)] = 1
            [tile] = page.written_in(card)
            [(baseline, height)] = [
                (y, points) for (_, y, text), points in zip(page.words, page.type_sizes, strict=True) if text == tile
            ]
            assert frame.top < baseline < card.top - 0.72 * height  # the id is on the card, and above every pixel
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


def test_a_transposed_copy_is_named_and_left_out(mill, tmp_path):
    puzzle, transposed = "# 4\\ 11\\\n\\3 . .\n\\12 . .\n", "# 3\\ 12\\\n\\4 . .\n\\11 . .\n"
    done = mill("kakuro", "book", "-", input="\n".join([puzzle, SOUND, transposed]))
    assert (done.returncode, done.stderr.splitlines()[0]) == (3, "left out: -#3  duplicate of -#1")
    assert Page(PdfReader(tmp_path / "book.pdf").pages[2]).numbers == [1, 2]


def test_a_puzzle_with_a_missing_or_stray_clue_is_printed_and_named(book, caplog):
    missing, stray = SOUND.replace("\\4 .", "# ."), GIVEN.replace("\\17 .", "9\\17 .")
    pages = book("kakuro", table(SOUND, missing, stray), keep_order=True)
    assert pages[2].numbers == [1, 2, 3]
    one, two = caplog.messages
    assert re.fullmatch(r"check No. 2, .*#2: at \(2, 0\), the across run has no clue", one)
    assert re.fullmatch(r"check No. 3, .*#3: at \(2, 0\), the down clue .* no white cell follows it", two)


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
        *({"title": title} for title in ("漢", "שלום", "a" * 121)),
        {"colour": "red"},
    ],
)
def test_a_design_that_cannot_be_printed_is_refused(tmp_path, options):
    with pytest.raises(pipeline.UsageError):
        pipeline.book("kakuro", table(SOUND), tmp_path / "a.pdf", **options)
    assert not list(tmp_path.iterdir())
