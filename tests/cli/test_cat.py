"""Text files that puzzlemill writes read back, and can be joined as they are."""

import pytest

import pipeline
from pipeline.kakuro.formats.writers import WRITERS


def fingerprints(*paths):
    tables = pipeline.solve(paths)
    assert tables["rejects"].empty
    return tables["answers"]["fingerprint"].tolist()


def assert_can_be_joined(folder, paths):
    (folder / "joined.txt").write_bytes(b"".join(path.read_bytes() for path in paths * 2))
    assert fingerprints(folder / "joined.txt") == fingerprints(*paths) * 2


@pytest.mark.parametrize("kind", ["names", "kakuro", "jigsaw"])
def test_generated_and_exported_files(mill, tmp_path, kind):
    (tmp_path / "raw").mkdir()
    (tmp_path / "config.yaml").write_text(
        f"raw: raw\nprocessed: out\ncollections:\n  c: {{kind: {kind}, files: [a.txt]}}\n"
    )
    pipeline.generate(kind, tmp_path / "raw/a.txt", 2, 1)
    assert mill("run").returncode == mill("export", "c", "--out", "b.txt").returncode == 0
    assert_can_be_joined(tmp_path, [tmp_path / "raw/a.txt", tmp_path / "b.txt"])


def test_converted_files(mill, tmp_path):
    pipeline.generate("kakuro", tmp_path / "a.txt", 2, 1)
    for name in WRITERS:
        assert mill("kakuro", "convert", "a.txt", "--to", name, "--out", name).returncode == 0
    assert_can_be_joined(tmp_path, [tmp_path / name for name in WRITERS])


@pytest.mark.parametrize(
    ("command", "name"),
    [("generate names", "a.parquet"), ("kakuro convert - --to list", "a.jsonl.gz"), ("kakuro repair -", "a.ZIP")],
)
def test_text_is_not_written_under_a_name_that_would_not_read_back(mill, tmp_path, command, name):
    done = mill(*command.split(), "--out", name, input="# 3\\ 4\\\n\\4 . .\n\\3 . .\n")
    assert (done.returncode, "expected a name for text" in done.stderr) == (2, True)
    assert not (tmp_path / name).exists()
