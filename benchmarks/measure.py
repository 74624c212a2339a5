"""Time and memory of a process, and the rows in which they are reported."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from threading import Event, Thread
from typing import NamedTuple

import psutil

OURS = [str(Path(sys.executable).with_name("allure-tui"))]
MIB = 2**20
HEADER = "| Measure | allure-tui | Compared with |\n|---|---|---|"


class Row(NamedTuple):
    measure: str
    ours: str
    other: str = ""

    def __str__(self):
        return f"| {' | '.join(self)} |"


def timings(*commands, runs, before=lambda: None):
    """The seconds of each, which must exit 0. They take turns, so a slow spell of the machine hits all alike."""

    def once(command):
        before()
        began = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    return list(zip(*([once(command) for command in commands] for _ in range(runs)), strict=True))


def seconds(*commands, runs=5):
    return list(map(median, timings(*commands, runs=runs)))


def resident(process):
    """Bytes, with all its children."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_info().rss
    return total


@contextmanager
def memory_samples(pid):
    samples, process, done = [], psutil.Process(pid), Event()

    def sample():
        while not done.wait(0.02):
            samples.append(resident(process))

    (thread := Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def peak_memory(command):
    """In a run of its own, since sampling takes time."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, memory_samples(process.pid) as samples:
        assert process.wait() == 0
    return max(samples)
