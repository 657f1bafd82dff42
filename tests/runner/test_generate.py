import dataclasses

import pytest

import pipeline
from pipeline.core.registry import KINDS


@pytest.mark.parametrize(("kind", "options"), [("names", {}), ("jigsaw", {"size": "3x3"}), ("kakuro", {"size": "6x6"})])
def test_a_folder_gets_a_file_for_each_puzzle(tmp_path, kind, options):
    pipeline.generate(kind, f"{tmp_path}/new/", 11, **options)
    pipeline.generate(kind, tmp_path / "all.txt", 11, **options)
    files = sorted((tmp_path / "new").iterdir())
    assert [file.name for file in files] == [f"puzzle-{number:04}.txt" for number in range(1, 12)]
    texts = [file.read_text() for file in files]
    assert not any("---" in text for text in texts)
    assert "".join(texts).split() == (tmp_path / "all.txt").read_text().replace("---", "").split()
    assert pipeline.solve(files)["answers"]["status"].tolist() == ["solved"] * 11


def test_a_folder_is_overwritten_only_when_asked(mill, tmp_path):
    (tmp_path / "sheets").mkdir()
    for name in ("puzzle-0002.txt", "notes.txt"):
        (tmp_path / "sheets" / name).write_text("mine")
    done = mill("generate", "names", "--count", 3, "--out", "sheets/")
    assert (done.returncode, "puzzle-0002.txt exists" in done.stderr) == (2, True)
    assert [file.read_text() for file in (tmp_path / "sheets").iterdir()] == ["mine"] * 2
    assert mill("generate", "names", "--count", 3, "--out", "sheets", "--force").returncode == 0
    assert [file.read_text() == "mine" for file in sorted((tmp_path / "sheets").iterdir())] == [True] + [False] * 3


@pytest.fixture
def repeating(monkeypatch):
    """A generator whose puzzles are the numbers 0 to 9, each three times on end."""

    def make(options, seed, first, count):
        numbers = [str(position // 3 % 10) for position in range(first, first + count)]
        return "".join(f"{number}\n\n" for number in numbers).encode(), numbers

    generator = dataclasses.replace(KINDS["names"].generator, make=make, chunk=lambda _: 4, skips_repeats=True)
    monkeypatch.setitem(KINDS, "names", dataclasses.replace(KINDS["names"], generator=generator))


def test_repeats_are_made_up_for(tmp_path, repeating):
    pipeline.generate("names", tmp_path / "a.txt", 7)
    assert (tmp_path / "a.txt").read_text() == "".join(f"{number}\n\n" for number in range(7))


def test_too_few_different_puzzles_leave_no_file(tmp_path, repeating):
    with pytest.raises(pipeline.UsageError, match="only 10 different"):
        pipeline.generate("names", f"{tmp_path}/", 11)
    assert not list(tmp_path.iterdir())
