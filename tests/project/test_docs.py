"""The manual is true: its `sh` and `python` blocks and its notebook run, and what it quotes equals the code."""

import os
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import pipeline
from pipeline.checks.changes import changes_schema
from pipeline.core.registry import KINDS
from pipeline.core.schema import METADATA, MISMATCHES, PUZZLE, REJECTS, TEXTS, answers_table
from pipeline.storage.log import RUNS
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOK = ROOT / "docs/tour.ipynb"
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_commands_on_a_page_work(mill, tmp_path, page):
    assert mill("init").returncode == 0
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PUZZLEMILL_HOME": str(tmp_path / "home")}
    python = ""
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":  # later blocks use the names of earlier ones
            python += code
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", python]
        done = subprocess.run(command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_the_notebook_is_committed_without_outputs_and_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.execute(env=os.environ | {"IPYTHONDIR": str(tmp_path), "TMPDIR": str(tmp_path)})
    assert any("image/svg+xml" in output.get("data", ()) for cell in code for output in cell.outputs)


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, NOTEBOOK, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_there(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text())
    assert [link for link in links if not is_there(*link)] == []


def test_the_changelog_starts_with_this_version():
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == pipeline.__version__


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_the_cron_line_works(mill, tmp_path):
    mill("init")
    line = re.search(r"^\*/15 \* \* \* \* (.*)", (ROOT / "docs/scheduling.md").read_text(), re.MULTILINE)[1]
    line = line.replace("/srv/puzzles/.venv", sys.prefix).replace("/srv/puzzles", str(tmp_path))
    environment = {key: value for key, value in os.environ.items() if key in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
    first, second = (subprocess.run(line, shell=True, env=environment, capture_output=True, text=True) for _ in "12")
    assert "kakuro/example.txt#1  ambiguous" in first.stdout
    assert (second.returncode, second.stdout, second.stderr) == (0, "", "")
    assert (tmp_path / "data/processed/names/answers").is_dir()


def assert_reads(page, text):
    """Run with UPDATE_DOCS=1 to write the page anew."""
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(text)
    assert page.read_text() == text


def test_the_readme_shows_what_the_first_run_prints(mill):
    mill("init")
    assert mill("run").stdout in (ROOT / "README.md").read_text()


def printed(tables, name, columns):
    rows = tables[name][columns].to_string(index=False, max_rows=5).splitlines()
    return [f"{name} ({len(tables[name])})", *rows]


def test_the_readme_has_the_stages_and_the_tables_of_the_code():
    page = ROOT / "README.md"
    source = (ROOT / "pipeline/names/stages.py").read_text()
    tables = pipeline.solve(ROOT / "data/raw/names/mendeleev.txt")
    shown = [
        printed(tables, "symbols", ["symbol", "r", "c"]),
        printed(tables, "circles", ["r", "c", "digit"]),
        printed(tables, "valid", ["r", "c", "digit", "symbol"]),
        printed(tables, "answers", ["status", "name"]),
    ]
    side_by_side = ["".join(cell.ljust(26) for cell in row).rstrip() for row in zip_longest(*shown, fillvalue="")]
    before, between, after = re.fullmatch(
        r"(.*?```py\n).*?(```.*?```text\n).*?(```.*)", page.read_text(), re.S
    ).groups()
    assert_reads(page, before + source[source.index("\ndef ") + 1 :] + between + "\n".join([*side_by_side, after]))


def reference(heading, table, left_out=()):
    columns = [column for column in table.columns if column not in left_out]
    rows = [f"| `{c.name}` | {c.type}{'?' * c.nullable} | {c.description} |\n" for c in columns]
    return f"### {heading}\n\n{table.description}.\n\n| column | type | meaning |\n|---|---|---|\n{''.join(rows)}\n"


def test_the_table_reference_is_that_of_the_schemas():
    page = ROOT / "docs/tables.md"
    answers = answers_table()
    common = answers, REJECTS, METADATA, TEXTS, MISMATCHES, changes_schema(answers)
    text = page.read_text().partition("## Every kind")[0] + "## Every kind\n\n"
    text += "".join(reference(table.name, table, [PUZZLE]) for table in common)
    text += "Each answer column of the kind has such a pair too.\n\n"
    for kind in KINDS.values():
        tables = [table for table in kind.schemas if table not in common]
        text += f"## {kind.name}\n\n" + "".join(reference(f"{kind.name}.{t.name}", t, answers.columns) for t in tables)
    assert_reads(page, text + reference("The log of runs", RUNS)[1:-1])
