"""Text files that puzzlemill writes can be joined as they are."""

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
