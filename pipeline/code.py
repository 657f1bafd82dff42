"""A checksum of the code that a result depends on."""

import re
from functools import cache
from pathlib import Path

import xxhash

ROOT = Path(__file__).parent.parent
# Imports, and the targets of `Lazy`.
MENTION = re.compile(rb'from (pipeline[\w.]*) import \(?([\w,\s]+)|"(pipeline[\w.]+):')


@cache
def code_checksum(*modules: str) -> str:
    """The checksum of the source of these modules of the package and of all that they import from it."""
    sources: dict[str, bytes] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
        if module in sources or not path.is_file():
            continue
        sources[module] = path.read_bytes()
        for package, names, target in MENTION.findall(sources[module]):
            members = [package + b"." + name for name in re.findall(rb"\w+", names)]
            waiting += [name.decode() for name in (package or target, *members)]
    return xxhash.xxh3_64_hexdigest(b"".join(sources[module] for module in sorted(sources)))
