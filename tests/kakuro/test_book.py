import io

import pandas as pd
import pytest
from pypdf import PdfReader

import pipeline
from pipeline.kakuro.book import Design, Entry, write_book
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell

SOUND = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"  # 2 1 over 1 3
GIVEN = "# 16\\ 17\\\n\\16 7 .\n\\17 . .\n"  # 7 9 over 9 8
TWO_WAYS = "# 3\\ 3\\\n\\3 . .\n\\3 . .\n"
GARBLED = "# 3\\ 4\\\n\\3 . .\n\\4 . ? . .\n"


def words(page):
    """The texts of a page, as they were drawn."""
    return [str(operands[0]) for operands, operator in page.get_contents().operations if operator == b"Tj"]


def book_of(sides, **design):
    entries = []
    for number, side in enumerate(sides, 1):
        grid = [[BLACK] * side, *([Cell(across=9)] + [WHITE] * (side - 1) for _ in range(side - 1))]
        entries.append(Entry(number, "hard", grid, "1" * (side - 1) ** 2))
    stream = io.BytesIO()
    assert write_book(entries, stream, Design(**design)) == len(PdfReader(stream).pages)
    return PdfReader(stream)


def numbers(book, heading):
    pages = [words(page) for page in book.pages]
    return [[int(word[4:]) for word in page if word.startswith("No. ")] for page in pages if heading in page]


def test_puzzles_come_first_and_answers_at_the_back(mill, tmp_path):
    (tmp_path / "a.txt").write_text(f"{SOUND}\n{GIVEN}")
    assert mill("kakuro", "book", "a.txt", "--title", "Café (1) \\ <b>").returncode == 0
    book = PdfReader(tmp_path / "book.pdf")
    first, second = pipeline.solve(tmp_path / "a.txt")["answers"]["level"]
    one, two = ["No. 1", first, *"3434"], ["No. 2", second, "16", "17", "16", "17"]
    assert words(book.pages[0])[1:] == ["Puzzles", "1", *one, *two, "7"]
    assert words(book.pages[1])[1:] == ["Answers", "2", *one, *"2113", *two, *"7998"]
    assert book.metadata.title == "Café (1) \\ <b>"
    assert book.pages[0].extract_text().startswith("Café (1) \\ <b>")
    assert not any(page.images for page in book.pages)


def test_unsound_puzzles_are_reported_and_left_out(mill, tmp_path):
    done = mill("kakuro", "book", "-", input="\n".join([TWO_WAYS, GARBLED, SOUND]))
    assert done.returncode == 3
    assert "left out: -#1  ambiguous" in done.stderr
    assert "left out: -:7: rejected" in done.stderr
    book = PdfReader(tmp_path / "book.pdf")
    assert numbers(book, "Puzzles") == [[1]]
    assert words(book.pages[1])[-4:] == [*"2113"]


def test_no_sound_puzzle_gives_no_file(mill, tmp_path):
    assert mill("kakuro", "book", "-", input=TWO_WAYS).returncode == 1
    assert not any(tmp_path.glob("*.*"))


def test_overwrites_only_when_asked(mill, tmp_path):
    (tmp_path / "book.pdf").write_text("mine")
    assert mill("kakuro", "book", "-", input=SOUND).returncode == 2
    assert (tmp_path / "book.pdf").read_text() == "mine"
    assert mill("kakuro", "book", "-", "--force", input=SOUND).returncode == 0
    assert (tmp_path / "book.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("per_page", range(1, 7))
@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("Letter", (612, 792))])
def test_grids_keep_to_the_page_and_clear_of_each_other(per_page, paper, size):
    sides = [5, 30, 12, 7, 20, 9, 14]
    book = book_of(sides, paper=paper, per_page=per_page)
    assert numbers(book, "Puzzles") == [list(range(1, 8))[at : at + per_page] for at in range(0, 7, per_page)]
    assert [number for page in numbers(book, "Answers") for number in page] == list(range(1, 8))
    remaining = iter(sides * 2)
    for page in book.pages:
        assert (round(page.mediabox.width), round(page.mediabox.height)) == size
        boxes = []
        for operands, operator in page.get_contents().operations:
            if operator == b"cm" and operands[4]:
                scale, _, _, _, left, top = operands
                side = 40 * scale * next(remaining)
                across, down = pd.Interval(left, left + side), pd.Interval(top - side, top)
                assert min(left, down.left, size[0] - across.right, size[1] - top) > 36  # half an inch
                assert not any(across.overlaps(x) and down.overlaps(y) for x, y in boxes)
                boxes.append((across, down))
    assert next(remaining, None) is None


def test_larger_puzzles_get_more_of_a_page():
    pages = numbers(book_of([6] * 6 + [10] * 4 + [13] * 2 + [25]), "Puzzles")
    assert list(map(len, pages)) == [6, 4, 2, 1]


def test_the_same_puzzles_give_the_same_bytes():
    assert book_of([5]).stream.getvalue() == book_of([5]).stream.getvalue()


@pytest.mark.parametrize(
    "design",
    [{"paper": "a5"}, {"per_page": 0}, {"per_page": 7}, {"title": "漢"}, {"title": "a\nb"}, {"title": "a" * 61}],
)
def test_a_design_that_cannot_be_printed_is_refused(design):
    with pytest.raises(pipeline.UsageError):
        Design(**design)
