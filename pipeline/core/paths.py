"""What a file's name says."""

CONFIG = "config.yaml"


def is_compressed(name: str) -> bool:
    return name.endswith((".gz", ".GZ"))


def source_name(path: str) -> str:
    """A path as the column `source` holds it: bytes that are not UTF-8 become escapes."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")
