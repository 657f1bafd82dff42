"""Builds an HTML page as a single file, with its style sheet, scripts and data inlined."""

import base64
import gzip
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pipeline.core.escaping import printable
from pipeline.core.messages import counted

SHARED = Path(__file__).parent
IMPORT = re.compile(r'^(?:import \{[^}]*\} from|@import) "(.+)";\n', re.MULTILINE)


def templates(folder: Path) -> Environment:
    loader = FileSystemLoader([folder, SHARED])
    made = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    made.filters |= {"counted": counted, "number": "{:,}".format, "printable": printable}
    return made


def assets(stem: Path) -> dict[str, str]:
    """The variables of `head.html`: STEM.css, STEM.js, and a content security policy that allows only those two."""
    style, script = (_inlined(stem.with_suffix(suffix), set()) for suffix in (".css", ".js"))
    sources = f"style-src {_hash_source(style)}; script-src {_hash_source(script)}"
    return {"style": Markup(style), "script": Markup(script), "policy": f"default-src 'none'; {sources}"}


def packed(value: Any) -> str:
    """A value as gzipped JSON in base 64. `unpacked` in dom.js reads it back."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False, check_circular=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _inlined(path: Path, seen: set[Path]) -> str:
    """A file's text, with each import replaced by the imported file. The modules then share one scope."""
    if path.resolve() in seen:
        return ""
    seen.add(path.resolve())
    return IMPORT.sub(lambda match: _inlined(path.parent / match[1], seen), path.read_text("utf-8"))


def _hash_source(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
