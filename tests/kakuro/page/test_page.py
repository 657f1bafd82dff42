"""The page to play on, in Chromium. The solutions here are worked out by hand."""

import io
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from typer.testing import CliRunner

import pipeline
from pipeline.cli.app import app
from tests.browser import PHONE

SMALL = "# 4\\ 11\\ 16\\\n\\13 . 5 .\n\\18 . . .\n"
SOLUTION = {(1, 1): 1, (1, 2): 5, (1, 3): 7, (2, 1): 3, (2, 2): 6, (2, 3): 9}
TURNED = "# # #\n# 18\\ 13\\\n\\4 . .\n\\11 . 5\n\\16 . .\n"
"""The same puzzle after a quarter turn, under one more black row."""
OTHER = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"
TWO_WAYS = "# 3\\ 3\\\n\\3 . .\n\\3 . .\n"
MARKUP = "</script><img src=x onerror=alert(1)> & co"


@pytest.fixture
def convert(tmp_path):
    def write(text, out="play.html", source="puzzles.txt"):
        (tmp_path / source).write_text(text)
        call = ["kakuro", "convert", str(tmp_path / source), "--out", str(tmp_path / out), "--force"]
        CliRunner().invoke(app, call, catch_exceptions=False)
        return tmp_path / out

    return write


@pytest.fixture
def play(visit, convert):
    def open_page(text=SMALL, address="", **device):
        page = visit(convert(text), address, **device)
        page.wait_for_selector("td.cursor, #index:visible")
        return page

    return open_page


def cell(page, r, c):
    return page.locator("#board tbody tr").nth(r).locator("td").nth(c)


def written(page):
    """The text of the white cells, a string a row."""
    rows = page.locator("#board tbody tr:has([data-cell])").all()
    return [" ".join(text or "." for text in row.locator("[data-cell]").all_text_contents()) for row in rows]


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def tap(page, *names):
    for name in names:
        page.get_by_role("button", name=str(name), exact=True).tap()


def test_is_solved_by_keys(play):
    page = play()
    keys(page, "1", "ArrowRight", "2", "End", "7", "ArrowRight", "ArrowDown", "9", "Home", "3", "ArrowRight")
    assert (written(page), page.inner_text("#message")) == (["1 5 7", "3 . 9"], "")
    keys(page, "2")
    expect(page.get_by_role("status")).to_contain_text("full, but not right")
    keys(page, "6")
    expect(page.get_by_role("status")).to_contain_text("Solved!")


def test_pencil_marks_undo_and_redo(play):
    page = play()
    keys(page, "Shift+Digit3", "Shift+Digit1", "ArrowDown", "p", "1", "2", "3", "2", "p")
    marked = ["13 5 .", "13 . ."]
    assert written(page) == marked
    keys(page, "3")
    assert written(page) == ["1 5 .", "3 . ."]
    assert cell(page, 1, 1).locator(".marks").count() == 1
    keys(page, "Control+z")
    assert written(page) == marked
    keys(page, "Control+y", "Backspace")
    assert written(page) == ["1 5 .", "13 . ."]
    keys(page, "0", "r")
    assert written(page) == ["1 5 .", ". . ."]
    keys(page, *"u" * 12)
    assert written(page) == [". 5 .", ". . ."]


def test_the_runs_at_the_cursor_are_lit_with_their_open_combinations(play):
    page = play(**PHONE)
    cell(page, 2, 2).tap()
    assert page.locator("td.lit").count() == 4
    assert page.locator("span.lit").all_inner_texts() == ["11", "18"]
    across, down = (page.locator(f"#runs .{way} .combination") for way in ("across", "down"))
    assert across.all_inner_texts() == ["189", "279", "369", "378", "459", "468", "567"]
    assert down.all_inner_texts() == ["56"]
    tap(page, 3)
    assert across.all_inner_texts() == ["369", "378"]
    assert (down.count(), page.locator(".broken").all_inner_texts()) == (0, ["11"])


def test_check_and_hint_find_a_wrong_digit(play):
    page = play()
    keys(page, "1", "c")
    expect(page.get_by_role("status")).to_contain_text("No mistake so far, and 4 cells to go.")
    keys(page, "End", "9", "Home", "c")
    assert page.locator(".wrong").all_inner_texts() == ["9"]
    keys(page, "h")
    expect(page.get_by_role("status")).to_contain_text("A digit in row 1 is wrong.")
    keys(page, "h", "h")
    assert (written(page), page.locator(".wrong").count()) == (["1 5 7", ". . ."], 0)


def test_hints_come_in_three_steps_and_pass_over_what_is_known(play):
    page = play(**PHONE)
    cell(page, 2, 2).tap()
    tap(page, 6)
    for _ in range(4):
        before = written(page)
        tap(page, "Hint")
        r, c = map(int, re.match(r"Look at \((\d), (\d)\)", page.inner_text("#message")).groups())
        expect(cell(page, r, c)).to_have_class(re.compile("hinted"))
        tap(page, "Why?")
        assert (written(page), cell(page, r, c).inner_text()) == (before, "")
        tap(page, "Show")
        assert cell(page, r, c).inner_text() == str(SOLUTION[r, c])
    expect(page.get_by_role("status")).to_contain_text("Solved!")


def test_progress_follows_the_fingerprint(play, convert):
    page = play()
    keys(page, "1", "End", "Shift+Digit8", "ArrowDown", "9")
    page.reload()
    page.wait_for_selector("td.cursor")
    assert written(page) == ["1 5 8", ". . 9"]
    for text, shown in (OTHER, [". .", ". ."]), (TURNED, [". 1", ". 5", "9 8"]):
        convert(text)
        page.reload()
        page.wait_for_selector("td.cursor")
        assert written(page) == shown
    keys(page, "u")
    assert written(page)[2] == ". 8"


def test_plays_on_where_it_cannot_save(play):
    page = play()
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new DOMException() }})")
    page.reload()
    page.wait_for_selector("td.cursor")
    keys(page, "1")
    assert written(page)[0] == "1 5 ."
    expect(page.get_by_role("status")).to_contain_text("does not let the page save")


def test_a_20_by_20_grid_is_solved_by_touch_at_390_pixels(play, tmp_path):
    pipeline.generate("kakuro", tmp_path / "large.txt", seed=1, size="20x20", level="easy")
    solution = pipeline.solve(tmp_path / "large.txt")["answers"]["solution"].item()
    page = play((tmp_path / "large.txt").read_text(), **PHONE)
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [390, 664]
    pad = {button.inner_text(): button.bounding_box() for button in page.locator("#pad button").all()}
    whites = page.locator("[data-cell]").all()
    assert min(min(box["width"], box["height"]) for box in [*pad.values(), whites[0].bounding_box()]) >= 40
    for white in whites[0], whites[-1]:
        white.tap()
        expect(white).to_be_focused()
    tap(page, "Whole grid")
    expect(page.locator("#board")).to_be_in_viewport(ratio=1)
    boxes = page.locator("[data-cell]").evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    for white, digit in zip(boxes, solution, strict=True):
        for box in white, pad[digit]:
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("status")).to_contain_text("Solved!")


def test_a_screen_reader_is_told_each_cell_and_its_runs(play):
    page = play()
    keys(page, "ArrowDown", "Shift+Digit1", "Shift+Digit3")
    grid = page.get_by_role("grid", name="Kakuro")
    name = "pencil marks 1 3; row 2, column 1; across, 18 in 3; down, 4 in 2"
    expect(grid.get_by_role("gridcell", name=name, selected=True)).to_be_focused()
    assert grid.get_by_role("gridcell", name="5, given; row 1, column 2").count() == 1
    assert grid.get_by_role("gridcell", name="clue 13 across").count() == 1
    assert grid.locator("[tabindex='0']").count() == 1
    keys(page, "s")
    expect(page.locator("[aria-live]")).to_contain_text("down, 4 in 2: empty, empty. Open: 1 3.")


def test_a_set_lists_its_puzzles_with_their_progress(play, caplog):
    page = play(f"{OTHER}\n{TWO_WAYS}\n{SMALL}", **PHONE)
    assert "puzzles.txt#2 is left out, for it is ambiguous" in caplog.text
    page.get_by_role("link", name="Kakuro 1").tap()
    page.wait_for_selector("td.cursor")
    keys(page, "2", "ArrowRight", "1", "ArrowDown", "3", "ArrowLeft", "1")
    page.get_by_role("link", name="Next puzzle").tap()
    expect(page.locator("#title")).to_have_text("Kakuro 2")
    tap(page, 1)
    page.get_by_role("link", name="All puzzles").tap()
    expect(page.locator(".progress")).to_have_text(["solved", "started"])


def test_prints_the_grid_alone_on_one_light_page(play):
    page = play(color_scheme="dark")

    def brightness_of_ink():
        return max(map(int, re.findall(r"\d+", cell(page, 1, 2).evaluate("e => getComputedStyle(e).color"))))

    assert brightness_of_ink() > 200
    page.emulate_media(media="print")
    assert brightness_of_ink() < 60
    [sheet] = PdfReader(io.BytesIO(page.pdf())).pages
    assert "18" in sheet.extract_text()
    assert "Hint" not in sheet.extract_text()


def test_titles_stay_text_and_the_answer_is_not_on_show(visit, convert):
    table = f'title,author,digits,grid\n{MARKUP},{MARKUP},157369,"{SMALL}"\n'
    path = convert(table, source="puzzles.csv")
    page = visit(path)
    page.get_by_role("button", name="Help").click()
    assert (page.title(), page.inner_text("#title"), page.inner_text("#facts dd")) == (MARKUP,) * 3
    assert page.locator("img").count() == 0
    assert not re.search(r"157369|holds \d", path.read_text() + page.content())


def test_without_one_solution_nothing_is_written(convert, tmp_path):
    with pytest.raises(pipeline.PuzzlemillError, match="exactly one solution"):
        convert(TWO_WAYS)
    assert not (tmp_path / "play.html").exists()


def test_svg_is_the_blank_grid(convert):
    def texts(text):
        return sorted(each.text for each in ElementTree.parse(convert(text, "grid.svg")).iterfind(".//{*}text"))

    assert texts(SMALL) == ["11", "13", "16", "18", "4", "5"]
    assert texts(f"{OTHER}\n{TWO_WAYS}") == [*"33333344", "Kakuro 1", "Kakuro 2"]
