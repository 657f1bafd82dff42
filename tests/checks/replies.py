"""Kakuro answers in the forms that people and language models write, made with no help from the package."""

import json

EXAMPLE = "# # 11\\ 10\\ #\n# 3\\4 . . 7\\\n\\12 . . . .\n\\10 . . . .\n# \\5 . . #\n"
SOLUTIONS = "132514124332", "311524214323"


def filled(text, digits):
    """The puzzle's rows of tokens, with one of `digits` in each white cell."""
    left = iter(digits)
    return [[next(left) if is_white(cell) else cell for cell in line.split()] for line in text.strip().splitlines()]


def is_white(cell):
    return cell != "#" and "\\" not in cell


def marked(rows, mark, border=True):
    rows = [[cell if is_white(cell) else mark for cell in row] for row in rows]
    return rows if border else [row[1:] for row in rows[1:]]


def lines(rows, separator=" "):
    return "\n".join(separator.join(row) for row in rows)


def whites(rows):
    return [(r, c, cell) for r, row in enumerate(rows) for c, cell in enumerate(row) if is_white(cell)]


def by_row(rows):
    return [[cell for cell in row if is_white(cell)] for row in rows[1:]]


def nested(rows, mark, border=True):
    return [[int(cell) if cell != "#" else mark for cell in row] for row in marked(rows, "#", border)]


def markdown(rows, heading):
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def labelled(rows, label="{}", first=0):
    return [[label.format(r), *row] for r, row in enumerate(rows, first)]


def board(rows):
    rule = "  " + "+-----" * len(rows[0]) + "+\n"
    boxes = [[cell.center(5, " " if is_white(cell) else "X").replace("#", "X") for cell in row] for row in rows]
    heading = " " * 9 + "".join(f"{c:^6}" for c in range(1, len(rows[0])))
    return f"{heading}\n{rule}" + "".join(f"{r or ' '} |{'|'.join(row)}|\n{rule}" for r, row in enumerate(boxes))


def dotted(cell):
    return cell if is_white(cell) else "0" if cell == "#" else ".".join(side or "0" for side in cell.split("\\"))


FORMS = {
    "digits": lambda rows: "".join(digit for _, _, digit in whites(rows)),
    "spaced digits": lambda rows: " ".join(digit for _, _, digit in whites(rows)),
    "flat list": lambda rows: str([int(digit) for _, _, digit in whites(rows)]),
    "digits by row": lambda rows: lines(by_row(rows), ""),
    "rows with slashes": lambda rows: " / ".join(map(" ".join, by_row(rows))),
    "named rows": lambda rows: lines(labelled(by_row(rows), "- **Row {}:**", 1)),
    "numbered rows": lambda rows: lines(labelled(by_row(rows), "{}.", 1)),
    "own grid": lines,
    "hashes": lambda rows: lines(marked(rows, "#")),
    "compact": lambda rows: lines(marked(rows, "#", False), ""),
    "compact zeros": lambda rows: lines(marked(rows, "0"), ""),
    "crosses": lambda rows: lines(marked(rows, "X", False)),
    "dots": lambda rows: lines(marked(rows, ".")),
    "stars": lambda rows: lines(marked(rows, "*", False)),
    "squares": lambda rows: lines(marked(rows, "\u25a0")),
    "blanks": lambda rows: lines(marked(rows, " ")),
    "zeros": lambda rows: lines(marked(rows, "0", False)),
    "size and dashes": lambda rows: f"{len(rows)} {len(rows[0])}\n" + lines(marked(rows, "-")),
    "commas in clues": lambda rows: lines(rows).replace("\\", ",").replace("#", "-"),
    "csv": lambda rows: lines(marked(rows, ""), ","),
    "tabs": lambda rows: lines(marked(rows, "B"), "\t"),
    "lists with zeros": lambda rows: str(nested(rows, 0)),
    "lists with -1": lambda rows: str(nested(rows, -1, False)),
    "lists with None": lambda rows: str(nested(rows, None, False)),
    "indented lists": lambda rows: json.dumps(nested(rows, 0), indent=2),
    "lists of tokens": json.dumps,
    "own list of lists": lambda rows: "[" + ",\n ".join(f"[{','.join(map(dotted, row))}]" for row in rows) + "]",
    "board": board,
    "markdown": lambda rows: markdown(rows[1:], rows[0]),
    "markdown with numbers": lambda rows: markdown(labelled(rows), ["", *map(str, range(len(rows[0])))]),
    "markdown with names": lambda rows: markdown(
        labelled(marked(rows, "0", False), "**R{}**", 1), ["", *(f"C{c}" for c in range(1, len(rows[0])))]
    ),
    "latex": lambda rows: (
        f"\\begin{{array}}{{{'c' * len(rows[0])}}}\n"
        + " \\\\\n".join(map(" & ".join, marked(rows, "\\blacksquare")))
        + "\n\\end{array}"
    ),
    "pairs": lambda rows: "\n".join(f"({r}, {c}): {digit}" for r, c, digit in whites(rows)),
    "pairs from 1": lambda rows: ", ".join(f"R{r + 1}C{c + 1}={digit}" for r, c, digit in whites(rows)),
    "pairs from 0": lambda rows: "\n".join(f"- Cell ({r - 1},{c - 1}) = **{d}**" for r, c, d in whites(rows)),
    "pairs as keys": lambda rows: json.dumps({f"{r},{c}": int(digit) for r, c, digit in whites(rows)}),
    "pairs as records": lambda rows: json.dumps([{"row": r, "col": c, "value": int(d)} for r, c, d in whites(rows)]),
}
WRAPPERS = {
    "bare": "{}".format,
    "prose": "After 3 attempts, here is the solution to puzzle 7:\n{}\nAll 16 runs add up, so I am 100% sure.".format,
    "fence": "### Attempt 2\n\n```text\n{}\n```\n\n1. Each run was checked.".format,
    "tags": "<answer>{}</answer>".format,
    "json": lambda answer: json.dumps({"grid": answer, "confidence": 0.95}),
    "boxed": "**Final Answer**\n$$\\boxed{{{}}}$$".format,
    "windows": lambda answer: f"Solution (5x5):\n{answer}\n".replace("\n", "\r\n"),
}
REASONING = (
    "Let me work through this step by step.\n\n"
    "**Step 1.** The clue 3 in 2 cells must be {1, 2}, and 4 in 2 cells is {1, 3}. So (1,2) = 1 or 3.\n"
    "For 11 in 4 cells the only set is 1+2+3+5 = 11, while 10 needs 1, 2, 3, 4.\n"
    "If R2C1 = 2, then R3C1 = 1, and the remaining cells of row 2 add up to 12 - 2 = 10.\n"
    "Candidates for the next cell: [1, 2, 4, 5]. Trying 5 gives 17, which is more than 16, so 5 is out.\n\n"
)
REMARKS = (
    "\n\nCheck:\n- Row 1: 1 + 3 = 4 \u2713\n- Row 2: 2+5+1+4=12 \u2713\n- Column 1: 2, 1 (sum 3)\n"
    "The clues 11, 10, 12, 10 and 7 all hold, and only the digits 1-9 are used. It took 45 seconds."
)
