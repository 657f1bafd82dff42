"""Arrays as kernels take them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def read_only(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Flat and read-only. numba compiles a kernel anew for each sort of array, and pandas hands out several."""
    array = np.ascontiguousarray(values, dtype).reshape(-1).view()
    array.flags.writeable = False
    return array
