"""Typed records for kernels: a class declares the fields for the type checker, and numpy lays them out."""

import ctypes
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

    The scalars come first, so that they share cache lines. `_scalar_fields` relies on this order.
    """
    hints = get_type_hints(fields, include_extras=True)
    scalars = [(name, np.int64) for name, hint in hints.items() if hint is int]
    arrays = [(name, *_item_and_shape(*get_args(hint))) for name, hint in hints.items() if hint is not int]
    return np.dtype([*scalars, *arrays], align=True)


def _item_and_shape(array: Any, shape: Any) -> tuple[type, Any]:
    return get_args(get_args(array)[1])[0], shape


def record(records: NDArray[np.void]) -> Any:
    """The record in an array of one, for use in a kernel.

    Uncompiled, its fields are read through ctypes and memoryviews. These return Python's integers. numpy's narrow
    integers would overflow in sums that numba makes in 64 bits.
    """
    view = _scalar_fields(records.dtype).from_buffer(records.view(np.uint8))
    for name in records.dtype.names or ():
        if records.dtype[name].shape:
            setattr(view, name, records[name][0].data)
    return view


# Not inlined: numba then drops writes through the record as dead code.
@overload(record, strict=False)  # type: ignore[untyped-decorator]
def _compiled_record(records: Any) -> Callable[[Any], Any]:
    return lambda records: records[0]


@cache
def _scalar_fields(dtype: np.dtype[np.void]) -> Any:
    fields = [(name, ctypes.c_int64) for name in dtype.names or () if not dtype[name].shape]
    return type("Record", (ctypes.Structure,), {"_fields_": fields})
