"""Recognising files that are not text by their first bytes, so that each gets one reject that says what to do."""

import re

from pipeline.core.errors import BadInput

HEAD_BYTES = 1024
CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])
BOM = rb"(?:\xef\xbb\xbf)?"
ZIP = rb"PK\x03\x04"
AS_TEXT = "puzzlemill reads only text, so type the puzzle in, or get it as text from where it came"
AS_CSV = "save each sheet as CSV in UTF-8"
JSON_TABLE = (
    'an array of objects, or one object a line, with each puzzle as text in one field: [{"text": "..."}, ...]. '
    'In pandas, use to_json(orient="records")'
)

# In order: (signature, code, what it is and what to do).
TYPES = [
    (rb"%PDF-", "pdf", f"a PDF; {AS_TEXT}"),
    (
        rb"\x89PNG\r?\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftyp(?:hei|avif|mif1)"
        + rb"|%b(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE svg|<svg\b)" % BOM,
        "picture",
        f"a picture; {AS_TEXT}",
    ),
    (ZIP + rb"(?=.*(?:xl/|opendocument\.spreadsheet))", "workbook", f"a workbook; {AS_CSV}"),
    (
        ZIP + rb"(?=.*(?:word/|opendocument\.text))|\{\\rtf",
        "document",
        "a word processor's document; save it as plain text",
    ),
    (
        ZIP + rb"(?=.*(?:\[Content_Types\]\.xml|docProps/|_rels/))|\xd0\xcf\x11\xe0",
        "workbook",
        f"a workbook or another office document; {AS_CSV}, or a document as plain text",
    ),
    (ZIP, "misnamed", "a zip archive; give it a name that ends in .zip"),
    (rb".{257}ustar[ \0]", "misnamed", "a tar archive; give it a name that ends in .tar"),
    (rb"\x1f\x8b\x08", "misnamed", "gzip data; add .gz to the file's name"),
    (rb"BZh[1-9]1AY&SY", "misnamed", "bzip2 data; add .bz2 to the file's name"),
    (rb"\xfd7zXZ\0", "misnamed", "xz data; add .xz to the file's name"),
    (rb"\x28\xb5\x2f\xfd", "misnamed", "zstd data; add .zst to the file's name"),
    (rb"PAR1\x15", "misnamed", "a parquet table; give it a name that ends in .parquet"),
    (rb"7z\xbc\xaf|Rar!\x1a", "archive", "a 7z or RAR archive; unpack it, or pack it as zip or tar"),
    (
        BOM + rb'\s*(?:\[\s*){0,3}\{\s*"',
        "json",
        f"JSON; give it a name that ends in .json, and let it hold {JSON_TABLE}",
    ),
    (rb"\xff\xfe|\xfe\xff", "binary", "UTF-16; save the file as UTF-8"),
]
SIGNATURES = re.compile(b"|".join(b"(%b)" % signature for signature, _, _ in TYPES), re.DOTALL)
ZIP_NAMES_BYTES = 1 << 14


def refuse_other_types(raw: bytes, expected: str = "puzzles as text") -> None:
    """Raise `BadInput` unless a file that starts with `raw` may be text."""
    has_nul = 0 in raw[:HEAD_BYTES]
    if raw.startswith((b"0", b"#", b"T")) and not has_nul:  # most puzzles, of which there may be a million files
        return
    if found := SIGNATURES.match(raw, 0, ZIP_NAMES_BYTES):
        assert found.lastindex
        _, code, what = TYPES[found.lastindex - 1]
        raise BadInput(f"expected {expected}, found {what}", code)
    head = raw[:HEAD_BYTES]
    # One stray NUL is a fault of one puzzle; many control bytes are another sort of file.
    if has_nul and len(head) - len(head.translate(None, CONTROL_BYTES)) > len(head) // 50:
        raise BadInput("expected UTF-8 text, found binary data or UTF-16; save the file as UTF-8", "binary")
