import shutil

import pytest

import pipeline
from tests.views.grids import ADA, GAP, HOSTILE_SHOWN, MIXED, TWICE, make_project, with_line

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is absent")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser, look, tmp_path):
    """Open the report of a project. A test fails if the page logs an error, opens a dialog or asks for a file."""
    page, events, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    for event in "console", "pageerror":
        page.on(event, lambda what: events.append(str(what)))
    page.on("dialog", lambda dialog: events.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))

    def open_report(project):
        assert look("report", "--out", path, cwd=project).returncode == 0
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


def listed(page, column):
    return page.locator(f".list tbody td:nth-child({column})").all_inner_texts()


def test_counts_times_and_problems_first(opened, mixed):
    page = opened(mixed)
    counts = dict(row.split() for row in page.locator(".counts tr").all_inner_texts())
    assert counts == {"solved": "3", "ambiguous": "1", "unsolvable": "1", "undecided": "0", "rejected": "2"}
    assert {"read", "circles", "write"} <= set(page.locator(".stages th").all_inner_texts())
    assert listed(page, 2) == ["rejected"] * 2 + ["unsolvable", "ambiguous"] + ["solved"] * 3
    assert page.locator("article .badge").all_inner_texts() == ["unsolvable", "ambiguous"] + ["solved"] * 3
    assert page.locator(".rejects mark").all_inner_texts() == ["<", "x"]
    assert page.locator(".left-out").count() == 0


def test_search_leads_to_the_drawing(opened, mixed):
    page = opened(mixed)
    page.select_option("select", "solved")
    assert len(listed(page, 1)) == 3
    page.fill("input", "deed MIXED")
    assert listed(page, 1) == ["mixed.txt#5"]
    page.click(".list a")
    assert {"DE", "ED"} <= set(page.locator("article:target svg text").all_text_contents())
    page.fill("input", "nowhere")
    assert (listed(page, 1), page.inner_text("output")) == ([], "Nothing in this list matches")


def test_hostile_text_stays_text(opened, mixed):
    page = opened(mixed)
    assert f"{HOSTILE_SHOWN}#1" in listed(page, 1)
    assert f"{HOSTILE_SHOWN}#1" in page.locator("article .id").all_text_contents()
    assert page.locator("pre").first.inner_text().endswith("0000</script><img src=x>\\x1b[2J")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_nothing_sticks_out_on_a_phone(opened, mixed):
    page = opened(mixed)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_finds_the_last_problem_and_says_what_it_left_out(opened, long):
    page = opened(long)
    assert listed(page, 1)[:2] == ["long.txt#30000", "long.txt#1"]
    drawings, entries = page.locator(".left-out").all_inner_texts()
    assert f"drawings of {30_000 - page.locator('article').count():,} puzzles" in drawings
    assert "19,999 solved" in entries
    page.click(".list button")
    assert page.inner_text("output") == "Showing 215 of 10,001"
    page.get_by_role("link", name="long.txt#12", exact=True).click()
    assert page.locator("article:target").is_visible()


def test_an_answers_only_collection_is_drawn_while_its_source_stands(opened, tmp_path):
    pipeline.run(make_project(tmp_path, {"a.txt": MIXED}, ", tables: [answers]") / "config.yaml")
    assert opened(tmp_path).locator("article").count() == 4
    (tmp_path / "raw/a.txt").write_text(ADA)
    page = opened(tmp_path)
    assert (page.locator("article").count(), len(listed(page, 1))) == (0, 5)
    stale, gap = page.locator(".notice").all_inner_texts()
    assert stale.startswith("Out of date: changed: a.txt")
    assert gap.startswith("No drawings")


def test_stays_small_with_many_problems_under_a_long_name(look, tmp_path):
    text = "\n".join([GAP, TWICE, with_line(ADA, 2, "x" * 26), ADA] * 4_000)
    pipeline.run(make_project(tmp_path, {"<" * 240: text}) / "config.yaml")
    assert look("report").returncode == 0
    html = (tmp_path / "report.html").read_text()
    assert len(html.encode()) < 10**7
    assert all(f'"{status}", ' in html for status in ("rejected", "unsolvable", "ambiguous", "solved"))


def test_replaces_only_its_own_file(look, mixed, tmp_path):
    call = "report", "--out", tmp_path / "mine.html"
    (tmp_path / "mine.html").write_text("mine")
    assert look(*call, cwd=mixed).returncode == 2
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert look(*call, "--force", cwd=mixed).returncode == 0
    assert look(*call, cwd=mixed).returncode == 0


def test_says_what_to_run_first(look, tmp_path):
    make_project(tmp_path, {"a.txt": ADA})
    for call in ["report"], ["show", "names"], ["explain", "a.txt#1"], ["sql", "from names.answers"]:
        done = look(*call)
        assert done.returncode in (1, 2)
        assert "run: puzzlemill run" in done.stderr
    assert not (tmp_path / "report.html").exists()
