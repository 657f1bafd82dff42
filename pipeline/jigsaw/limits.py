"""The limits are defined in `options`."""

from pipeline.jigsaw.options import MAX_ID_DIGITS, MAX_PATTERN

__all__ = ["MAX_ID_DIGITS", "MAX_PATTERN"]
