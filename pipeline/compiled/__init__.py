"""Running kernels, the functions that numba compiles: the decorators, the cache on disk and the interpreter."""
