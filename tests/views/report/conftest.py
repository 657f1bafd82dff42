import pytest


@pytest.fixture
def opened(visit, look, tmp_path):
    def open_report(project, address="", flags=(), **device):
        done = look("report", "--out", tmp_path / "report.html", *flags, cwd=project)
        assert done.returncode == 0, done.stderr
        page = visit(tmp_path / "report.html", address, **device)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    return open_report
