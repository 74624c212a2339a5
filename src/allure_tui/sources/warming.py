"""Have the kernel fetch many files at once. One by one, a disk spends most of its time waiting to be asked."""

import os
import resource
from contextlib import suppress
from threading import Thread

_THREADS = 4


class Warmer:
    """It acts only while reading does go to the disk, since it opens each file once more."""

    def __init__(self) -> None:
        self._blocks_read = _blocks_read()

    def warm(self, directory: str, names: list[str]) -> None:
        before = self._blocks_read
        self._blocks_read = _blocks_read()
        if self._blocks_read - before < len(names) or not hasattr(os, "posix_fadvise"):
            return
        paths = [os.path.join(directory, name) for name in names]
        threads = [Thread(target=_ask_for, args=(paths[turn::_THREADS],)) for turn in range(_THREADS)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _blocks_read() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock


def _ask_for(paths: list[str]) -> None:
    for path in paths:
        with suppress(OSError):  # the reader will say what is wrong with it
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.posix_fadvise(descriptor, 0, 2**20, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)
