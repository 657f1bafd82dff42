"""The numba kernels of jigsaws, on tiles packed as bits. `tilesets.py`, one folder up, calls most of them."""
