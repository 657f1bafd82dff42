"""The numba kernels of jigsaws, which work on tiles packed as bits. "By tile" means an array indexed by tile."""
