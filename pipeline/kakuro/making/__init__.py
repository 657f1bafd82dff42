"""The kernels of `generator.py`: a layout, a filling, and changes until its clues force it."""
