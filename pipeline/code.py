"""A checksum of the code that a result depends on."""

import os
import re
from functools import cache
from pathlib import Path

import xxhash

ROOT = Path(__file__).parent.parent
IMPORT = re.compile(rb"from (pipeline[\w.]*) import (\([^)]*\)|.*)")
LAZY = re.compile(rb'"(pipeline[\w.]+):')
DATA = re.compile(rb'__file__\)\.with_name\("(\w+\.csv)"\)')


@cache
def code_checksum(*modules: str) -> str:
    """The checksum of the source of these modules of the package and of all that they import from it."""
    sources: dict[str, bytes] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in sources:
            sources[module], mentioned = _source(module)
            waiting += mentioned
    return xxhash.xxh3_64_hexdigest(b"".join(sources[module] for module in sorted(sources)))


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's text, with the data files that it names, and what may be modules among its imports."""
    stem = os.path.join(ROOT, *module.split("."))
    path = next(filter(os.path.isfile, [f"{stem}.py", f"{stem}/__init__.py"]), None)
    if path is None or module == "pipeline":  # the top of the package only passes calls on
        return b"", []
    text = Path(path).read_bytes()
    mentioned = [target.decode() for target in LAZY.findall(text)]
    for package, names in IMPORT.findall(text):
        mentioned += [package.decode(), *(f"{package.decode()}.{name}" for name in re.findall(r"\w+", names.decode()))]
    return text + b"".join(Path(path).with_name(name.decode()).read_bytes() for name in DATA.findall(text)), mentioned
