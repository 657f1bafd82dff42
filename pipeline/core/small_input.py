"""Whether the work in hand is so small that interpreting its kernels is quicker than compiling them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SMALL_BYTES = 16 << 10

is_small = ContextVar("is_small", default=False)
must_compile = ContextVar("must_compile", default=False)


@contextmanager
def working_on(size: int) -> Iterator[None]:
    before = is_small.get()
    is_small.set(size <= SMALL_BYTES and not must_compile.get())
    try:
        yield
    finally:
        is_small.set(before)  # not `reset`: a generator may be closed from another thread
