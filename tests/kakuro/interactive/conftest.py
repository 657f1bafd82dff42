import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Saved games go where the fixture `mill` keeps them."""
    monkeypatch.setenv("PUZZLEMILL_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"
