"""Typed records for kernels: a class declares the fields for the type checker, and numpy lays them out."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, get_args, get_type_hints

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

Int8s: TypeAlias = np.ndarray[Any, np.dtype[np.int8]]
Int16s: TypeAlias = np.ndarray[Any, np.dtype[np.int16]]
Int32s: TypeAlias = np.ndarray[Any, np.dtype[np.int32]]
Int64s: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]


def record_dtype(fields: type) -> np.dtype[np.void]:
    """The layout of a class whose fields are `int` or, for example, `Annotated[Int16s, shape]`.

    The scalars come first, so that they share cache lines.
    """
    hints = get_type_hints(fields, include_extras=True)
    scalars = [(name, np.int64) for name, hint in hints.items() if hint is int]
    arrays = [(name, *_item_and_shape(*get_args(hint))) for name, hint in hints.items() if hint is not int]
    return np.dtype([*scalars, *arrays], align=True)


def _item_and_shape(array: Any, shape: Any) -> tuple[type, Any]:
    return get_args(get_args(array)[1])[0], shape


def record(records: NDArray[np.void]) -> Any:
    """The record in an array of one, for use in a kernel.

    Uncompiled, its fields are read through memoryviews. These return Python's integers. numpy's narrow integers
    would overflow in sums that numba makes in 64 bits.
    """
    view = _record_class(records.dtype)()
    for name in records.dtype.names or ():
        if records.dtype[name].shape:
            setattr(view, name, records[name][0].data)
        else:
            view.__dict__[name] = records[name].data
    return view


# Not inlined: numba then drops writes through the record as dead code.
@overload(record, strict=False)  # type: ignore[untyped-decorator]
def _compiled_record(records: Any) -> Callable[[Any], Any]:
    return lambda records: records[0]


@cache
def _record_class(dtype: np.dtype[np.void]) -> type:
    return type("Record", (), {name: _scalar_field(name) for name in dtype.names or () if not dtype[name].shape})


def _scalar_field(name: str) -> property:
    """An attribute that reads and writes the one item of the memoryview that the record holds under `name`."""

    def read(view: object) -> Any:
        return view.__dict__[name][0]

    def write(view: object, value: int) -> None:
        view.__dict__[name][0] = value

    return property(read, write)
