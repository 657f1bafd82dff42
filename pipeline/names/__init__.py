"""Hidden names.

A *grid* is 26 lines of 26 digits. Its rows and columns are lettered A to Z, and a *position* (r, c) has the
*symbol* made of its two letters, or of the one letter on the main diagonal. A *circle* is a position that holds
a digit other than 0. A circle is *valid* unless its symbol is a chemical element. The symbols of the valid
circles, in the order of their digits, spell the *name*.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.names.single import (
        all_coordinates,
        coordinate2symbol,
        hidden_name,
        symbol2coordinate,
        symbols,
        valid_coordinates,
    )

__all__ = ["all_coordinates", "coordinate2symbol", "hidden_name", "symbol2coordinate", "symbols", "valid_coordinates"]


def __getattr__(name: str) -> Any:
    # pandas loads with the first use of a function, not with the kind's record.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pipeline.names import single

    return getattr(single, name)
