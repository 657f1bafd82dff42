import re
import shlex
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import pipeline
from pipeline.storage.folders import Disk
from pipeline.views import report
from tests.browser import PHONE, report_data
from tests.views.grids import ADA, GAP, HOSTILE, HOSTILE_SHOWN, MIXED, TWICE, make_project, with_line
from tests.views.report.pages import ONE_WAY, TWO_WAYS, WIDE, follow, listed

MARKUP = "<img src=x onerror=alert(1)> & co"
STAGES = """
def totals(runs):
    sums = runs.groupby("puzzle", as_index=False)["clue"].sum()
    return sums.assign(share=float("inf"), large=2**62 + 1, note="<b>bold</b>")
"""
CONFIG = """
raw: raw
processed: out
collections:
  grids: {kind: kakuro, files: grids.txt, stages: mine.py}
  tiles: {kind: jigsaw, files: tiles.txt}
"""


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    """Twelve Kakuro, of which the first is ambiguous and the second wide and titled, and one jigsaw."""
    root = tmp_path_factory.mktemp("kinds")
    titled = f"Title: {MARKUP}\nAuthor: {MARKUP}\n{WIDE}"
    make_project(root, {"grids.txt": "\n".join([TWO_WAYS, titled, *[ONE_WAY] * 10])})
    pipeline.generate("jigsaw", root / "raw/tiles.txt", seed=3, size="3x4", monsters=2)
    (root / "mine.py").write_text(STAGES)
    (root / "config.yaml").write_text(CONFIG)
    pipeline.run(root / "config.yaml")
    return root


def rows(page, table):
    return [row.split("\t") for row in page.locator(f".stage[data-table={table}] tr").all_inner_texts()]


def bars(page, title):
    found = page.get_by_role("table", name=title).locator("tr").all_inner_texts()
    return {row.split("\t")[0]: int(row.split()[-1]) for row in found}


def digits_drawn(svg):
    """The large digits, read off the screen from left to right and from the top down."""
    texts = svg.locator('[font-size="24"] text').all()
    placed = [(round(box["y"] / 10), box["x"], text.text_content()) for text in texts for box in [text.bounding_box()]]
    return "".join(digit for *_, digit in sorted(placed))


def test_counts_and_problems_first(opened, mixed):
    page = opened(mixed)
    assert bars(page, "Statuses") == {"solved": 3, "ambiguous": 1, "unsolvable": 1, "undecided": 0, "rejected": 2}
    assert listed(page, "status") == ["rejected"] * 2 + ["unsolvable", "ambiguous"] + ["solved"] * 3
    assert page.locator(".left-out").count() == 0


def test_every_row_opens_with_its_own_rows(opened, mixed):
    page = opened(mixed)
    ids, seen = listed(page, "puzzle"), {}
    page.locator(".list tbody td").first.click()
    for puzzle in ids:
        expect(page.locator("#trail span")).to_have_text(puzzle)
        seen[puzzle] = sorted(row[-1] for row in rows(page, "valid")[1:]) or page.inner_text(".sketch .ink-bad")
        page.keyboard.press("ArrowRight")
    assert seen == {
        **dict.fromkeys([f"{HOSTILE_SHOWN}#1", "mixed.txt#1", "mixed.txt#2", "mixed.txt#3"], ["A", "DA"]),  # noqa: RUF024
        f"{HOSTILE_SHOWN}#2": "<",
        "mixed.txt#4": "x",
        "mixed.txt#5": ["DE", "ED"],
    }


def test_a_link_opens_a_puzzle_with_each_stage_drawn(opened, kinds):
    page = opened(kinds, "#collection=grids&puzzle=grids.txt%231")
    for place in ".answer", ".stage[data-table=solutions]":
        drawn = map(digits_drawn, page.locator(f"{place} figure svg").all())
        assert sorted(drawn) == ["132514124332", "311524214323"]
    assert digits_drawn(page.locator(".stage[data-table=cells] figure svg")) == ""
    assert len(rows(page, "cells")) == 1 + 25
    assert rows(page, "totals")[1] == ["62", "Infinity", str(2**62 + 1), "<b>bold</b>"]


def test_a_jigsaw_opens(opened, kinds):
    page = opened(kinds, "#collection=tiles")
    follow(page, "tiles.txt#1")
    ids = re.findall(r"Tile (\d+)", (kinds / "raw/tiles.txt").read_text())
    assert sorted(page.locator(".stage[data-table=placements] svg text").all_text_contents()) == sorted(ids)
    assert (len(rows(page, "monsters")), len(rows(page, "pattern"))) == (1 + 2, 1 + 8 * 15)


def test_filters_and_order_survive_back_and_reload(opened, kinds):
    page = opened(kinds, "#collection=grids")
    page.get_by_role("searchbox").fill("cols < 6")
    page.get_by_role("textbox", name="Filter by rating").fill(">=1 <2")
    for _ in range(2):
        page.get_by_role("button", name="puzzle", exact=True).click()
    wanted = [f"grids.txt#{position}" for position in range(12, 2, -1)]
    follow(page, wanted[0])
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#trail span")).to_have_text(wanted[1])
    page.go_back()
    for again in page.go_back, page.reload:
        again()
        expect(page.locator(".list:visible tbody th")).to_have_text(wanted)
        expect(page.get_by_role("searchbox")).to_have_value("cols < 6")


def test_charts_count_puzzles_and_lead_to_them(opened, kinds):
    page = opened(kinds, "#collection=grids")
    assert bars(page, "Levels") == {"easy": 11}
    assert sum(bars(page, "Ratings").values()) == 11
    assert bars(page, "Broken rules") == {
        "rule 3: cut off from the rest": 1,
        "rule 4: (1, 1) is not black": 11,
        "rule 9: no proven unique solution": 1,
    }
    page.get_by_role("link", name="3 \N{MULTIPLICATION SIGN} 6").click()
    expect(page.locator(".list:visible tbody th")).to_have_text(["grids.txt#2"])
    assert listed(page, "size") == ["3x6"]
    page.get_by_role("link", name="rule 9").click()
    expect(page.locator(".list:visible tbody th")).to_have_text(["grids.txt#1"])
    page.get_by_role("link", name="rule 4").click()
    expect(page.locator("output:visible")).to_have_text("11 of 12 listed.")


def test_duplicates_lead_to_their_first_copy(opened, kinds):
    page = opened(kinds, "#collection=grids")
    page.get_by_role("link", name="9 duplicates", exact=True).click()
    expect(page.locator(".list:visible tbody th")).to_have_text([f"grids.txt#{n}" for n in range(4, 13)])
    follow(page, "grids.txt#12")
    assert page.locator(".origin a").inner_text() == "grids.txt#3"


def test_the_bins_of_a_chart_agree_with_the_list(opened, tmp_path):
    (tmp_path / "config.yaml").write_text("raw: raw\nprocessed: out\ncollections:\n  k: {kind: kakuro, files: '*'}\n")
    for level in "easy", "medium":
        pipeline.generate("kakuro", tmp_path / f"raw/{level}.txt", 20, seed=1, level=level)
    pipeline.run(tmp_path / "config.yaml")
    page, ratings = opened(tmp_path), pipeline.read_table("k", "answers", tmp_path / "config.yaml")["rating"]
    bins = bars(page, "Ratings")
    assert bins == {label: ratings.between(*map(float, label.split(" to ")), inclusive="left").sum() for label in bins}
    assert sum(bins.values()) == 40
    page.get_by_role("link", name=(fullest := max(bins, key=bins.get))).click()
    expect(page.locator("output")).to_contain_text(f"{bins[fullest]} of 40")


def test_the_graph_has_a_users_stage_which_opens(opened, kinds):
    page = opened(kinds, "#collection=grids")
    expect(page.locator(".graph [data-table=totals]")).to_have_text(re.compile(r"totalsfrom runs12 rows[\d.]+ m?s"))
    follow(page, "totals")
    columns, first = page.locator("#opened tbody").all()
    assert columns.locator("td:first-child").all_inner_texts() == ["puzzle", "clue", "share", "large", "note"]
    assert first.locator("tr").count() == 12


def test_text_stays_text(opened, mixed, kinds):
    page = opened(mixed)
    follow(page, f"{HOSTILE_SHOWN}#2")
    assert "0000</script><img src=x>\\x1b[2J" in page.inner_text(".sketch")
    assert page.locator("img").count() == 0
    page = opened(kinds, "#collection=grids")
    assert listed(page, "title")[1] == MARKUP
    follow(page, "grids.txt#2")
    assert page.inner_text("#opened h2") == f"{MARKUP} solved"
    assert MARKUP in page.inner_text(".fields")
    assert page.locator("img, b").count() == 0


def test_on_a_phone_nothing_sticks_out_and_the_top_is_a_tap_away(opened, kinds):
    page = opened(kinds, **PHONE)
    for link, shown in ("grids 12 puzzles", ".list:visible"), ("grids.txt#1", "#opened h2"):
        page.get_by_role("link", name=link).first.tap()
        page.wait_for_selector(shown)
        assert page.evaluate("scrollTo(0, 1e6), [document.documentElement.scrollWidth, scrollY > 0]") == [390, True]
        page.get_by_role("button", name="Top").tap()
        assert page.evaluate("scrollY") == 0


def test_finds_the_last_problem_and_says_what_it_left_out(opened, long, look):
    page = opened(long)
    assert listed(page, "puzzle")[:2] == ["long.txt#30000", "long.txt#1"]
    unlisted, unopened = page.locator(".left-out").all_inner_texts()
    assert "19,999 solved" in unlisted
    page.get_by_role("searchbox").fill("name = 'DEED'")
    assert page.inner_text(".tally").startswith("0 of 10,001 listed. Not in this list, and not searched: 19,999 solved")
    page.get_by_role("button", name="Clear").click()
    assert "stages of 3,334" in unopened
    follow(page, "long.txt#30000")
    assert rows(page, "valid")[1:] == [["0", "0", "2", "A"]]
    page.go_back()
    page.get_by_role("searchbox").fill("long.txt#9000")
    follow(page, "long.txt#9000")
    assert "ADA" in page.inner_text(".fields")
    assert "long.txt#9000  solved" in look(*shlex.split(page.inner_text(".command"))[1:], cwd=long).stdout


def test_an_answers_only_collection_opens_while_its_source_stands(opened, tmp_path):
    pipeline.run(make_project(tmp_path, {"a.txt": MIXED, HOSTILE: ADA}, ", tables: [answers]") / "config.yaml")
    page = opened(tmp_path, "#puzzle=a.txt%235")
    assert sorted(row[-1] for row in rows(page, "valid")[1:]) == ["DE", "ED"]
    (tmp_path / "raw" / HOSTILE).unlink()
    page = opened(tmp_path)
    stale, gap = page.locator(".notice:visible").all_inner_texts()
    assert (stale.startswith("Out of date"), "are not shown" in gap) == (True, True)
    follow(page, f"{HOSTILE_SHOWN}#1")
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {page.inner_text('.command')}"], text=True)
    assert words.split("\n")[-2] == f"{HOSTILE}#1"


def test_reads_the_log_once(look, kinds, tmp_path, monkeypatch):
    reads, get = [], Disk.get
    monkeypatch.setattr(Disk, "get", lambda folder, name: reads.append(Path(name).suffix) or get(folder, name))
    assert look("report", "--out", tmp_path / "report.html", cwd=kinds).returncode == 0
    assert reads.count(".jsonl") == 1


def contents(path):
    """The listed statuses of a report of one collection, and those of the puzzles that open."""
    data = report_data(path.read_text())
    statuses = data["columns"]["status"]
    return statuses, [statuses[row] for chunk in data["opened"] for row in chunk]


def test_with_little_room_every_status_is_listed_and_problems_open_first(look, tmp_path, monkeypatch):
    text = "\n".join([GAP, TWICE, with_line(ADA, 2, "x" * 26), ADA] * 2_000)
    pipeline.run(make_project(tmp_path, {"<" * 240: text}) / "config.yaml")
    monkeypatch.setattr(report, "CONTENT_BYTES", 200_000)
    assert look("report").returncode == 0
    assert (tmp_path / "report.html").stat().st_size < 250_000
    statuses, opening = contents(tmp_path / "report.html")
    assert set(statuses) == {"rejected", "unsolvable", "ambiguous", "solved"}
    assert set(opening) == {"rejected", "unsolvable", "ambiguous"}


def test_every_published_kakuro_opens(look, shared, tmp_path):
    sources = "{kind: kakuro, files: [janko.txt, grandgames.txt]}"
    (tmp_path / "config.yaml").write_text(f"raw: {shared}/kakuro\nprocessed: out\ncollections:\n  all: {sources}\n")
    pipeline.run(tmp_path / "config.yaml")
    assert look("report").returncode == 0
    assert (tmp_path / "report.html").stat().st_size < 10**7
    assert len(contents(tmp_path / "report.html")[1]) == 7_258


def test_replaces_only_its_own_file(look, mixed, tmp_path):
    call = "report", "--out", tmp_path / "mine.html"
    (tmp_path / "mine.html").write_text("mine")
    assert look(*call, cwd=mixed).returncode == 2
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert look(*call, "--force", cwd=mixed).returncode == 0
    assert look(*call, cwd=mixed).returncode == 0


def test_says_what_to_run_first(look, tmp_path):
    make_project(tmp_path, {"a.txt": ADA})
    for call in ["show", "names"], ["explain", "a.txt#1"], ["sql", "from names.answers"]:
        done = look(*call)
        assert done.returncode in (1, 2)
        assert "run: puzzlemill run" in done.stderr
