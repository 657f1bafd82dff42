import json

import pytest
from reportlab.pdfgen.canvas import Canvas

import pipeline
from tests.inputs.samples import COMPRESS, KINDS, faults, tabled, tarred, written, zipped

OTHERS = {
    "a PDF": Canvas("").getpdfdata(),
    "a picture": b"\x89PNG\r\n\x1a\n" + bytes(50),
    "a picture; ": '<?xml version="1.0"?>\n<svg>\n\n<g/>\n\n</svg>',
    "a workbook; ": zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}),
    "document": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    "JSON": json.dumps({"grid": [[{"down": 3}] * 3] * 3}, indent=2),
    "ends in .zip": zipped({"a.txt": "0"}),
    "ends in .tar": tarred({"0.txt": "0"}),
    "ends in .parquet": tabled(".parquet", [{"a": 1}]),
    "UTF-16": "0 0".encode("utf-16"),
    **{f"add .{suffix}": compress(b"0") for suffix, compress in COMPRESS.items()},
    "expected": "def f(x):\n    return 1, 2, 3\n\n\n[1, 2]\n[3, 4]\n\nwords\n\n1 2 3\n4 5 6\n\n---\nmore\n",
}


@pytest.mark.parametrize("kind", [None, *KINDS])
@pytest.mark.parametrize("said", OTHERS)
def test_any_other_file_is_one_reject_that_says_what_it_is(kind, said):
    tables = pipeline.solve(written("file", OTHERS[said]), kind)
    [(message,)] = faults(tables, "message")
    assert said in message
    assert tables["answers"].empty


@pytest.mark.parametrize(
    ("name", "code"),
    [("cells.json", "json"), ("book.pdf", "pdf"), ("picture.png", "picture"), ("sheet.xlsx", "workbook")],
)
def test_real_files(shared, name, code):
    assert faults(pipeline.solve(shared / "cases" / name, "kakuro"), "code") == [(code,)]
