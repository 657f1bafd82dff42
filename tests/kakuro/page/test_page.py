"""The page to play on, in Chromium. The solutions here are worked out by hand."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from typer.testing import CliRunner

import pipeline
from pipeline.cli.app import app
from tests.browser import PHONE
from tests.kakuro.boards import SAMPLES

SMALL = "# 4\\ 11\\ 16\\\n\\13 . 5 .\n\\18 . . .\n"
SOLUTION = {(1, 1): 1, (1, 2): 5, (1, 3): 7, (2, 1): 3, (2, 2): 6, (2, 3): 9}
TURNED = "# # #\n# 18\\ 13\\\n\\4 . .\n\\11 . 5\n\\16 . .\n"
"""The same puzzle after a quarter turn, under one more black row."""
OTHER = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"
TWO_WAYS = "# 3\\ 3\\\n\\3 . .\n\\3 . .\n"
LEVELS = (SAMPLES / "levels.txt").read_text()
EXPERT = LEVELS.split("\n\n")[3]
STORED = Path(__file__).parent / "stored"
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
        page.wait_for_selector("dialog[open], #index:visible")
        page.keyboard.press("Escape")  # closes the rules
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


def fill_in(page, digits):
    """Type a digit into each white cell in reading order, but for a dot."""
    boxes = page.locator("[data-cell]")
    for index, digit in enumerate(digits):
        if digit != ".":
            boxes.nth(index).dispatch_event("click")
            keys(page, digit)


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
    assert across.all_inner_texts() == ["1+8+9", "2+7+9", "3+6+9", "3+7+8", "4+5+9", "4+6+8", "5+6+7"]
    assert down.all_inner_texts() == ["5+6"]
    tap(page, 3)
    assert across.all_inner_texts() == ["3+6+9", "3+7+8"]
    assert (down.count(), page.locator(".broken").all_inner_texts()) == (0, ["11"])


def test_check_and_hint_find_a_wrong_digit(play):
    page = play()
    keys(page, "1", "c")
    expect(page.get_by_role("status")).to_contain_text("No mistake so far, and 4 cells to go.")
    keys(page, "End", "9", "Home", "c")
    assert page.locator(".wrong").all_inner_texts() == ["9"]
    keys(page, "Home", "h")
    expect(page.get_by_role("status")).to_contain_text("A digit in row 1 is wrong.")
    expect(cell(page, 1, 3)).to_be_focused()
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


def test_progress_of_format_1_opens_whole(play):
    page = play()
    key = "puzzlemill.kakuro." + page.get_attribute("#index li a", "data-fingerprint")
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, (STORED / "format_1.json").read_text()])
    page.reload()
    page.wait_for_selector("td.cursor")
    assert written(page) == ["1 5 8", ". . ."]
    keys(page, "r")
    assert written(page) == ["1 5 8", ". . 9"]
    keys(page, *"uuu")
    assert written(page) == [". 5 .", ". . ."]


@pytest.mark.parametrize(
    "fault",
    [
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException() }})",
        "Storage.prototype.setItem = () => { throw new DOMException() }",
    ],
    ids=["switched off", "full"],
)
def test_a_page_that_cannot_save_keeps_saying_so_and_plays_on(play, fault):
    page = play(f"{SMALL}\n{OTHER}", "#1")
    warning = page.get_by_text("does not let the page save").locator("visible=true")
    expect(warning).to_have_count(0)
    page.evaluate(f"() => {{ {fault} }}")
    for key in "1hhhc":
        keys(page, key)
        expect(warning).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="All puzzles").click()
    expect(page.locator(".progress")).to_have_text(["started", ""])
    expect(warning).to_be_in_viewport(ratio=1)
    page.go_back()
    page.wait_for_selector("td.cursor")
    assert written(page) == ["1 5 7", ". . ."]
    page.add_init_script(fault)
    page.reload()
    expect(warning).to_be_visible()


def test_the_rules_show_on_the_first_visit_and_enter_only_closes_them(visit, convert):
    page = visit(convert(SMALL))
    expect(page.get_by_role("dialog")).to_contain_text("add up to its clue")
    keys(page, "Enter", "1", "?", "Enter")
    page.reload()
    page.wait_for_selector("td.cursor")
    assert (page.get_by_role("dialog").count(), written(page)[0]) == (0, "1 5 .")


def test_back_closes_the_help(play):
    page = play(f"{SMALL}\n{OTHER}")
    page.get_by_role("link", name="Kakuro 2").click()
    page.wait_for_selector("dialog[open]")
    page.go_back()
    page.wait_for_selector("#index:visible")
    assert page.get_by_role("dialog").count() == 0


def test_a_solved_puzzle_changes_only_by_starting_again(play):
    page = play(**PHONE)
    fill_in(page, "1.7369")
    for name in "2", "Erase", "Undo", "Hint":
        page.get_by_role("button", name=name, exact=True).tap(force=True)
    keys(page, "Shift+Digit4", "Backspace", "Control+z")
    assert written(page) == ["1 5 7", "3 6 9"]
    tap(page, "Help", "Start again")
    assert written(page) == [". 5 .", ". . ."]
    tap(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("Solved!")


def test_a_pencil_mark_leaves_a_digit_alone(play):
    page = play()
    keys(page, "1", "Shift+Digit3")
    assert written(page)[0] == "1 5 ."
    expect(page.get_by_role("status")).to_contain_text("Only an empty cell")


@pytest.mark.parametrize("key", ["h", "Enter"])
def test_a_held_key_gives_one_part_of_one_hint(play, key):
    page = play()
    page.focus("#hint")
    for _ in range(20):
        page.keyboard.down(key)
    assert (written(page), page.inner_text("#hint")) == ([". 5 .", ". . ."], "Why?")


@pytest.mark.parametrize(("width", "height"), [(320, 500), (390, 664), (844, 340), (1280, 600)])
def test_no_message_moves_a_button_or_hides_the_cursor(play, width, height):
    page = play(EXPERT, **PHONE | {"viewport": {"width": width, "height": height}})
    measure = """() => {
        const box = (each) => each.getBoundingClientRect();
        const cursor = document.querySelector("td.cursor"), text = document.querySelector("#message > div");
        const { left, right, top, bottom } = box(cursor), x = (left + right) / 2;
        return {
            buttons: [...document.querySelectorAll("#pad button, #tools button")].map((each) => box(each).toJSON()),
            cursorShows: [top + 2, bottom - 2].every((y) => document.elementFromPoint(x, y)?.closest("td") === cursor),
            isCut: text?.scrollHeight > text?.clientHeight + 4,
            hasArrow: getComputedStyle(document.querySelector("#message"), "::after").content.includes("▼"),
        };
    }"""
    buttons, cut = page.evaluate(measure)["buttons"], 0
    assert max(button["bottom"] for button in buttons) <= height
    for _ in range(3 * 20):
        page.touchscreen.tap(buttons[-1]["x"] + 20, buttons[-1]["y"] + 20)
        now = page.evaluate(measure)
        assert (now["buttons"], now["cursorShows"], now["hasArrow"]) == (buttons, True, now["isCut"])
        cut += now["isCut"]
    assert cut
    assert len(re.findall(r"\d", "".join(written(page)))) == 20


def test_a_hint_says_nothing_about_filled_cells(play, tmp_path):
    page = play(EXPERT)
    tables = pipeline.solve(tmp_path / "puzzles.txt", tables=["answers", "steps", "solutions"])
    solution, steps = tables["solutions"].set_index(["r", "c"])["digit"], tables["steps"]
    longest = steps.loc[steps["text"].str.len().idxmax()]
    goal, earlier = (longest["r"], longest["c"]), steps[steps["step"] < longest["step"]]
    filled = set(zip(earlier["r"], earlier["c"], strict=True))

    def why(places):
        fill_in(page, [str(digit) if at in places else "." for at, digit in solution.items()])
        keys(page, "h", "h")
        return page.locator("#message p").all_inner_texts()

    def narrowed(paragraphs):
        return [(int(r), int(c)) for r, c in re.findall(r"so \((\d), (\d)\) is not", " ".join(paragraphs))]

    whole = why(filled)
    assert " ".join(whole[:-1]) == longest["text"][: longest["text"].rindex(whole[-1][:-1])].strip()
    first = narrowed(whole)[0]
    shorter = why({first})
    assert first not in narrowed(shorter)
    assert len(shorter) < len(whole)
    [last] = why(set(solution.index) - filled - {goal})
    assert last.startswith("Last cell: ")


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


def test_a_set_shows_its_progress_and_leads_to_the_next_unfinished_puzzle(play, caplog):
    page = play(f"{SMALL}\n{TWO_WAYS}\n{EXPERT}\n\n{OTHER}", "#3", **PHONE)
    assert "puzzles.txt#2 is left out, because it is ambiguous" in caplog.text
    for digits, following in ("2113", "Kakuro 1"), ("1.7369", "Kakuro 2"):
        fill_in(page, digits)
        page.get_by_role("link", name="Next unfinished puzzle").tap()
        expect(page.locator("#title")).to_have_text(following)
    tap(page, 1)
    page.get_by_role("link", name="All puzzles").tap()
    expect(page.locator(".progress")).to_have_text(["solved", "started", "solved"])
    expect(page.locator("#totals")).to_contain_text("2 of 3 solved, 1 started.")
    page.get_by_role("link", name="Next unfinished puzzle").tap()
    page.wait_for_selector("#game:visible")
    assert page.inner_text("#title") == "Kakuro 2"


@pytest.mark.parametrize("copies", [1, 3])
def test_prints_on_one_sheet_either_way_up(play, copies):
    rows = [" ".join([row] * copies) for row in EXPERT.splitlines()] * copies
    page = play("Title: The puzzle of the week\nAuthor: A name\n" + "\n".join(rows))
    for paper in "A4", "Letter":
        for landscape in False, True:
            assert len(PdfReader(io.BytesIO(page.pdf(format=paper, landscape=landscape))).pages) == 1


def test_the_marks_of_check_are_not_printed(play):
    page = play()
    fill_in(page, "5..3")
    keys(page, "c")

    def look(r, c):
        names = "color", "background", "font-weight", "text-decoration", "outline-width"
        return cell(page, r, c).evaluate("(td, names) => names.map((name) => getComputedStyle(td)[name])", list(names))

    assert look(1, 1) != look(2, 1)
    page.emulate_media(media="print")
    assert look(1, 1) == look(2, 1)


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
    page.wait_for_selector("dialog[open]")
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
