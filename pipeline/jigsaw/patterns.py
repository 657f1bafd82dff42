"""Read the pattern to look for."""

import re

import numpy as np
import pandas as pd

from pipeline.core.errors import UsageError
from pipeline.inputs.text import plain
from pipeline.jigsaw.options import MAX_PATTERN, MAX_PATTERN_MARKS, SEA_MONSTER, Options
from pipeline.jigsaw.pictures import Pixels


def prepare(options: Options, files: dict[str, bytes]) -> dict[str, pd.DataFrame]:
    """`marks` has a row (r, c) for each `#` of the pattern."""
    pixels = read_pattern(files.get("pattern"), options.pattern)
    return {"marks": pd.DataFrame(np.argwhere(pixels), columns=["r", "c"])}


def read_pattern(content: bytes | None = None, name: str | None = None) -> Pixels:
    """The pattern in a file, or the sea monster, cut to the smallest box around its `#`."""
    text = "\n".join(SEA_MONSTER) if content is None else plain(content).decode(errors="replace")
    # A tab has no one width, so it may only trail.
    lines = [line.rstrip(" \t.") for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        if stray := re.search(r"[^#. ]", line):
            raise UsageError(f"pattern: {name}, line {number}: expected '#', '.' or a space, found {stray[0]!r}")
    filled = [r for r, line in enumerate(lines) if line]
    if not filled:
        raise UsageError(f"pattern: {name} holds no '#'")
    left = min(lines[r].index("#") for r in filled)
    height, width = filled[-1] + 1 - filled[0], max(map(len, lines)) - left
    if max(height, width) > MAX_PATTERN:
        found = f"{height:,} x {width:,}"
        raise UsageError(f"pattern: {name}: expected at most {MAX_PATTERN} x {MAX_PATTERN} pixels, found {found}")
    if (marks := text.count("#")) > MAX_PATTERN_MARKS:
        raise UsageError(f"pattern: {name}: expected at most {MAX_PATTERN_MARKS:,} '#', found {marks:,}")
    box = [line[left:].ljust(width) for line in lines[filled[0] : filled[-1] + 1]]
    return np.array([[mark == "#" for mark in line] for line in box], np.uint8)
