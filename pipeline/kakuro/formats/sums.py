"""What a run of a given length can add up to. These take numbers or arrays."""

from typing import Any


def least_sum(length: Any) -> Any:
    return length * (length + 1) // 2


def greatest_sum(length: Any) -> Any:
    return length * (19 - length) // 2


def lacks_zero(across: Any, length: Any) -> Any:
    """Whether a run cannot have this sum but can have ten times it, as when 0.20 is printed as the number 0.2."""
    return (across < least_sum(length)) & (least_sum(length) <= 10 * across) & (10 * across <= greatest_sum(length))
