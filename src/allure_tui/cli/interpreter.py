"""All tuning of the interpreter. It is for speed and memory, and changes no result."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Collect garbage seldom. Imports and results make many objects and no garbage, and a collection walks them all."""
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.freeze()  # spares the collections that Python makes as it exits


def never_free(large: object) -> None:
    """Keep an object until the process ends, since freeing a million attempts one by one would take a second."""
    cycle = [large]
    cycle.append(cycle)
    gc.freeze()


def tune_for_the_explorer() -> None:
    import ctypes
    import platform

    gc.freeze()
    sys.setswitchinterval(0.001)  # a key waits this long for each turn that a worker takes
    if platform.libc_ver()[0] == "glibc":  # it would keep the arrays that each thread has freed, 200 MiB of them
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**20)
        mallopt(_M_ARENA_MAX, 1)
