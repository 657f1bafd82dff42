"""Kakuro and jigsaws, drawn. The drawings are read back and compared with the puzzles' known answers."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import pipeline
from pipeline.drawing.shapes import Box, Ink, Label
from pipeline.jigsaw import picture_pixels

TWO_WAYS = "# # 11\\ 10\\ #\n# 3\\4 . . 7\\\n\\12 . . . .\n\\10 . . . .\n# \\5 . . #\n"
SOLUTIONS = "132514124332", "311524214323"
ONE_WAY = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"


@pytest.fixture
def explained(tmp_path):
    def explain(text):
        (tmp_path / "puzzle.txt").write_text(text)
        explanation = pipeline.explain(tmp_path / "puzzle.txt")
        ElementTree.fromstring(explanation.svg)
        return explanation

    return explain


@pytest.fixture
def jigsaw(tmp_path):
    def make(**options):
        pipeline.generate("jigsaw", tmp_path / "made.txt", seed=3, **options)
        return (tmp_path / "made.txt").read_text()

    return make


def labels(panel, size, *inks):
    """The texts of one size, by the cell of 40 pixels that each lies in."""
    found = [shape for shape in panel.shapes if isinstance(shape, Label) and shape.style.size == size]
    found.sort(key=lambda label: (label.y, label.x))
    return {(label.y // 40, label.x // 40): label.text for label in found if not inks or label.style.ink in inks}


def test_both_solutions_are_drawn_with_their_differences(explained):
    explanation = explained(TWO_WAYS)
    panels = explanation.drawing.panels
    assert sorted("".join(labels(panel, 24).values()) for panel in panels) == list(SOLUTIONS)
    differing = {(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2), (4, 2), (4, 3)}
    assert [labels(panel, 24, Ink.DOUBT).keys() for panel in panels] == [differing] * 2
    assert "2 |XX\\12| *2* |  5  | *1* |  4  |" in str(explanation)
    assert "2 |XX\\12| *1* |  5  | *2* |  4  |" in str(explanation)


def test_across_clues_lie_above_the_diagonal_and_down_clues_below(explained):
    shapes = explained(TWO_WAYS).drawing.panels[0].shapes
    clues = [shape for shape in shapes if isinstance(shape, Label) and shape.style.ink == Ink.ON_SOLID]
    assert [clue.text for clue in clues if clue.x % 40 > clue.y % 40] == ["4", "12", "10", "5"]
    assert [clue.text for clue in clues if clue.x % 40 < clue.y % 40] == ["11", "10", "3", "7"]


def test_a_broken_rule_is_marked_at_its_cell(explained):
    explanation = explained(ONE_WAY)
    assert "  +-----+!4---+-----+\n1 |XX\\3 |" in re.sub(r"(?<=\+) {4}.*", "", str(explanation))
    assert labels(explanation.drawing.panels[0], 10) == {(1, 1): "4"}
    assert [meaning for _, meaning in explanation.drawing.legend] == ["rule 4: (1, 1) is not black (style only)"]


def test_an_unsolvable_kakuro_shows_its_totals_and_no_digit(explained):
    explanation = explained(ONE_WAY.replace("\\4 .", "\\5 ."))
    assert explanation.status == "unsolvable"
    assert "8 across, 7 down" in str(explanation)
    assert labels(explanation.drawing.panels[0], 24) == {}


def painted(panel, shape):
    """The picture that a panel's boxes make: 1 for a wave, 2 for a monster."""
    pixels, scale = np.zeros(shape, int), panel.width // shape[1]
    for box in panel.shapes:
        if isinstance(box, Box) and box.style.fill:
            pixels[box.y // scale, box.x // scale : (box.x + box.width) // scale] = 1 + (box.style.fill == Ink.GOOD)
    return pixels


def test_a_jigsaw_shows_its_assembly_and_its_monsters(explained, jigsaw):
    explanation = explained(jigsaw(size="3x4", monsters=2))
    answer, text = explanation.tables["answers"].iloc[0], str(explanation)
    pixels = painted(explanation.drawing.panels[1], (24, 32))
    assert ((pixels == 2).sum(), (pixels == 1).sum()) == (30, answer["roughness"])
    assert (pixels == picture_pixels(explanation.tables)).all()
    assert text.partition("\nmonsters:")[2].partition("\nPicture")[0].partition("\n")[2].count("O") == 30
    assert math.prod(map(int, re.findall(r"\[ *(\d+)\]", text))) == int(answer["corner_product"])


def test_a_large_jigsaw_is_drawn_in_part_and_says_so(explained, jigsaw):
    explanation = explained(jigsaw(size="24x24", tile_size=20))
    assembly, picture = explanation.drawing.panels
    assert assembly.caption == "Assembly: the top left 20 x 20 of 24 x 24 tiles"
    assert picture.caption == "Picture: the top left 192 x 192 of 432 x 432 pixels"
    assert (painted(picture, (192, 192)) == picture_pixels(explanation.tables)[:192, :192]).all()


def test_the_tiles_beside_a_gap_are_marked(explained, jigsaw):
    text = jigsaw(size="3x3")
    assembly = explained(text).tables["placements"]["tile"].to_numpy().reshape(3, 3)
    broken = explained(re.sub(rf"Tile {assembly[1, 1]}:\n[#.\n]*", "", text))
    shapes = broken.drawing.panels[0].shapes
    marked = {int(shape.text) for shape in shapes if isinstance(shape, Label) and shape.style.ink == Ink.BAD}
    assert marked == {assembly[0, 1], assembly[1, 0], assembly[1, 2], assembly[2, 1]}


def test_every_published_oddity_can_be_drawn(shared):
    for path in [*(shared / "jigsaw/hard").iterdir(), *(shared / "kakuro/formats").iterdir()]:
        explanation = pipeline.explain(path, kind=path.parts[-3])
        assert explanation.status in str(explanation)
        assert ElementTree.fromstring(explanation.svg).get("aria-label").startswith(str(path))
