import gzip
from xml.etree import ElementTree

import pandas as pd
import pytest

import pipeline
from pipeline.core.escaping import UNPRINTABLE
from tests.views.grids import ADA, DEED, HOSTILE, HOSTILE_SHOWN, MIXED, grid, make_project


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_reads_without_colour(mill, mixed):
    text = mill("explain", "mixed.txt#5", cwd=mixed).stdout
    assert text.startswith("mixed.txt#5  solved\n")
    assert "\x1b" not in text
    for line in "A . . 7 . .", "D . . . .[1]. .", "E . . .[2]. . .", "[1] DE  DE ", "[2] ED  DEED ", "name    DEED":
        assert f"\n{line}" in text
    headings = [
        text.index(f"\n{name}") for name in ("symbols: 118 rows", "circles: 4 rows", "valid: 2 rows", "answers")
    ]
    assert headings == sorted(headings)


def test_ignored_circles_are_red_and_kept_ones_green(mill, mixed):
    colour = {"FORCE_COLOR": "1", "NO_COLOR": "", "TERM": "xterm", "COLUMNS": "60"}
    text = mill("explain", "mixed.txt#5", cwd=mixed, env=colour).stdout
    assert "\x1b[31m7\x1b[0m" in text
    assert "\x1b[1;32m[2]\x1b[0m" in text


@pytest.mark.parametrize(("position", "words"), [(2, "A?  <- no circle holds this digit"), (3, "?  <- A or DA")])
def test_shows_where_a_name_fails(mixed, position, words):
    assert words in str(pipeline.explain(f"mixed.txt#{position}", mixed / "config.yaml"))


def test_a_reject_is_marked_even_when_its_file_is_gone(mill, tmp_path):
    pipeline.run(make_project(tmp_path, {"mixed.txt": MIXED}) / "config.yaml")
    (tmp_path / "raw/mixed.txt").unlink()
    done = mill("explain", "mixed.txt#4")
    assert done.stdout.splitlines()[-2:] == ["84 | 00000x00000000000000000000", "   |      ^"]
    assert "has changed or gone" in done.stdout


def test_the_tables_are_the_puzzles_own_rows(long):
    explanation = pipeline.explain("long.txt#25000", long / "config.yaml")
    assert (explanation.status, explanation.verdict) == ("solved", "name DEED")
    for name in "circles", "valid", "answers":
        stored = pd.read_parquet(long / "out/names" / name).query("puzzle == 'long.txt#25000'")
        pd.testing.assert_frame_equal(
            explanation.tables[name], stored.reset_index(drop=True), check_dtype=False, check_categorical=False
        )


def test_solves_again_what_was_not_written(tmp_path, long, long_text):
    config = make_project(tmp_path, {"long.txt": long_text}, ", tables: [answers]") / "config.yaml"
    pipeline.run(config)
    assert (
        pipeline.explain("long.txt#25000", config).svg == pipeline.explain("long.txt#25000", long / "config.yaml").svg
    )
    (tmp_path / "raw/long.txt").write_text(ADA)
    with pytest.raises(pipeline.PuzzlemillError, match=r"long\.txt changed since; run: puzzlemill run names"):
        pipeline.explain("long.txt#1", config)


def test_never_solves_again_with_other_options(tmp_path):
    config = make_project(tmp_path, {"a.txt": ADA, "e.csv": "symbol\nAc\nZn\n"}, ", tables: [valid], elements: e.csv")
    pipeline.run(config := config / "config.yaml")
    assert pipeline.explain("a.txt", config).verdict == "name ADA"
    with pytest.raises(pipeline.UsageError, match="no puzzle"):
        pipeline.explain("a.txt#2", config)
    (tmp_path / "raw/e.csv").write_text("symbol\nAc\nZn\nDa\n")
    with pytest.raises(pipeline.PuzzlemillError, match="the elements file changed"):
        pipeline.explain("a.txt", config)


def test_a_file_needs_no_project(mill, tmp_path, long):
    (tmp_path / "two#1.txt.gz").write_bytes(gzip.compress(f"{ADA}\n{DEED}".encode()))
    first = mill("explain", "two#1.txt.gz").stdout
    assert "name    ADA" in first
    assert "two#1.txt.gz#2" in first
    assert "name    DEED" in mill("explain", "two#1.txt.gz#2").stdout
    assert "name    DEED" in mill("explain", "-", input=DEED).stdout
    assert "name    DEED" in mill("explain", f"{long}/raw/long.txt#25000").stdout
    assert "has no puzzle 3: it has 2" in mill("explain", "two#1.txt.gz#3").stderr


def test_a_source_file_is_solved_with_its_collections_options(tmp_path):
    files = {"a.txt": grid(A=1, DA=2), "e.csv": "symbol\nAc\nZn\nDa\n"}
    config = make_project(tmp_path, files, ", elements: e.csv") / "config.yaml"
    (tmp_path / "a.txt").write_text(files["a.txt"])
    assert pipeline.explain(tmp_path / "raw/a.txt", config).verdict == "name A"
    assert pipeline.explain(tmp_path / "a.txt", config).verdict == "name ADA"
    assert pipeline.explain(tmp_path / "a.txt", config, elements=tmp_path / "raw/e.csv").verdict == "name A"


def test_asks_which_collection(tmp_path):
    config = make_project(tmp_path, {"a.txt": ADA}) / "config.yaml"
    config.write_text(config.read_text() + "  again: {kind: names, files: a.txt}\n")
    pipeline.run(config)
    with pytest.raises(pipeline.UsageError, match="is in names and again"):
        pipeline.explain("a.txt#1", config)
    assert "collection again" in str(pipeline.explain("a.txt#1", config, collection="again"))


@pytest.mark.parametrize("puzzle", ["mixed.txt#x", "other.txt#1", "", "#" + "9" * 30])
def test_an_unknown_puzzle_gets_an_example(mixed, puzzle):
    with pytest.raises(pipeline.UsageError, match="an id is source#position, such as"):
        pipeline.explain(puzzle, mixed / "config.yaml")


@pytest.mark.parametrize("position", [0, 30_001])
def test_a_position_outside_a_file_gets_the_count(long, position):
    for name in "long.txt", long / "raw/long.txt":
        with pytest.raises(pipeline.UsageError, match="has 30,000" if position else "start at 1"):
            pipeline.explain(f"{name}#{position}", long / "config.yaml")


def test_saves_the_drawing_that_a_notebook_shows(mill, mixed, tmp_path):
    call = "explain", "mixed.txt#5", "--out", tmp_path / "a.svg"
    assert mill(*call, cwd=mixed).returncode == 0
    svg = (tmp_path / "a.svg").read_text()
    assert svg == pipeline.explain("mixed.txt#5", mixed / "config.yaml")._repr_svg_()
    assert {"mixed.txt#5", "solved: name DEED", "DE", "ED", "7"} <= set(texts_of(svg))
    assert "exists" in mill(*call, cwd=mixed).stderr
    assert mill(*call, "--force", cwd=mixed).returncode == 0


@pytest.mark.parametrize("position", [1, 2])
def test_hostile_text_stays_text(mill, mixed, position):
    puzzle = f"{HOSTILE}#{position}"
    text = mill("explain", puzzle, cwd=mixed).stdout
    assert text.startswith(HOSTILE_SHOWN)
    assert not UNPRINTABLE.search(text.replace("\n", ""))
    drawing = ElementTree.fromstring(pipeline.explain(puzzle, mixed / "config.yaml").svg)
    assert {element.tag.rpartition("}")[2] for element in drawing.iter()} == {"svg", "rect", "g", "path", "text"}
    assert drawing.get("aria-label").startswith(HOSTILE_SHOWN)


def test_another_programs_config_does_not_stop_a_file(mill, tmp_path):
    (tmp_path / "config.yaml").write_text("port: 80\n")
    done = mill("explain", "-", input=DEED)
    assert "name    DEED" in done.stdout
    assert "without the config" in done.stderr
