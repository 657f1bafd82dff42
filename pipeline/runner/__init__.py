"""Planning, building and publishing a run. No code here is specific to one kind of puzzle.

The docstring of `storage` defines the terms that these modules use.
"""
