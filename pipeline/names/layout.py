"""The old name of `blocks.find_blocks`, until the reader imports the new one."""

from pipeline.names.blocks import find_blocks as layout

__all__ = ["layout"]
