"""The numba kernels of jigsaws, on tiles packed as bits. `solver.py`, one folder up, calls most of them."""
