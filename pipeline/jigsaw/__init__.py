"""Tile jigsaws.

A *tile* is a square of *pixels*, `#` or `.`, with an id. Its *edges* are its outer rows and columns, and the rest
is its *inside*. An edge is *lone* if no other tile has it. A *pose* is a tile in one of its eight *orientations*.
An *assembly* is a full rectangle of poses, one for each tile, in which touching edges are equal; the insides then
join into the *picture*. A *monster* is a place where the *pattern*, in any orientation, lies wholly on `#`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.jigsaw.pictures import picture, picture_pixels, tile_pixels

__all__ = ["picture", "picture_pixels", "tile_pixels"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands such as --help do not load pandas.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pipeline.jigsaw import pictures

    return getattr(pictures, name)
