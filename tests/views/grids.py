"""Small projects of hidden names, written by hand so that the expected answers owe nothing to the product."""

from pathlib import Path

CONFIG = "raw: raw\nprocessed: {processed}\ncollections:\n  names: {{kind: names, files: '*'{more}}}\n"
HOSTILE = "=1+1 <script>alert(1)<\\script> \"q\" 'r' [bold red]x[_] \x1b[31m\u202e.txt"
HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
HOSTILE_LINE = "0" * 26 + "</script><img src=x>\x1b[2J"


def grid(**circles):
    """The text of a grid with a digit at each symbol, and with decoys on the elements Ac and Zn."""
    rows = [["0"] * 26 for _ in range(26)]
    for symbol, digit in ({"AC": 7, "ZN": 1} | circles).items():
        rows[ord(symbol[0]) - 65][ord(symbol[-1]) - 65] = str(digit)
    return "".join("".join(row) + "\n" for row in rows)


def with_line(text, number, line):
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines) + "\n"


ADA, DEED, GAP, TWICE = grid(A=1, DA=2), grid(DE=1, ED=2), grid(A=1, DA=3), grid(A=1, DA=1)
MIXED = "\n".join([ADA, GAP, TWICE, with_line(ADA, 3, "00000x" + "0" * 20), DEED])
"""Solved, unsolvable, ambiguous, rejected at line 84, and solved."""


def make_project(root: Path, files, more="", processed="out"):
    (root / "raw").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (root / "raw" / name).write_text(text)
    (root / "config.yaml").write_text(CONFIG.format(more=more, processed=processed))
    return root
