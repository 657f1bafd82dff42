"""numba's decorators and cache, and what the kernels of several kinds share."""
