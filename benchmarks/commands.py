"""`gate` beside `allure quality-gate`, at a million results, and `explain` beside `gate`."""

import os
import sys
from pathlib import Path
from statistics import median

from benchmarks.data import warm
from benchmarks.measure import MIB, OURS, Row, peak_memory, seconds, timings
from tests.support.peer import ALLURE

RULE = ("--max-failures", "0")
DROP_CACHES = Path("/proc/sys/vm/drop_caches")


def gate(folder, *rule):
    return [*OURS, "gate", folder, *(rule or RULE)]


def rows(data):
    many = data.folder(100_000)
    yield _beside_allure("10 results", data.folder(10), runs=5)
    yield _beside_allure("100,000 results", many, runs=3)
    yield _beside_a_bare_loop(many)
    yield _memory(many)
    for name, rule in (("maxFailures", RULE), ("successRate", ("--success-rate", "0.97"))):
        judging, explaining = seconds(gate(many, *rule), [*OURS, "explain", many, *rule, "--fast-fail"], runs=3)
        compared = f"{explaining / judging:.1f}× the {judging:.2f} s of `gate`"
        yield Row(f"`explain`, 100,000 results, `{name}`", f"{explaining:.2f} s", compared)


def output_rows(data):
    for name, folder in (("results", data.folder(100_000)), ("JUnit test cases", data.reports(100_000, 1))):
        summary = [*OURS, "summary", folder]
        without, with_it = seconds(summary, [*summary, "--junit", "merged.xml"], runs=3)
        compared = f"{with_it / without:.1f}× the {without:.2f} s without"
        yield Row(f"`summary --junit`, 100,000 {name}", f"{with_it:.2f} s", compared)


def container_rows(data):
    yield _beside_allure("100,000 results with containers", data.folder(100_000, containers=True), runs=1)


def million_rows(data):
    million = gate(data.folder(1_000_000))
    yield Row("`gate`, 1,000,000 results", f"{seconds(million, runs=1)[0]:.1f} s")
    yield Row("its memory", f"{peak_memory(million) / MIB:,.0f} MiB")


def report_rows(data):
    for files in (1, 1000):
        folder = data.reports(100_000, files)
        yield _beside_allure(f"100,000 JUnit test cases in {files:,} file{'s' * (files > 1)}", folder, runs=1)
        yield _beside_junitparser(folder)
        yield _memory(folder)


def cold_rows(data):
    if os.access(DROP_CACHES, os.W_OK):
        yield _beside_allure("100,000 results, cold cache", data.folder(100_000), runs=1, before=_drop_caches)
    else:
        yield Row("`gate` with a cold cache", "not measured", "it needs root, on Linux")


def _drop_caches(folder):
    os.sync()
    DROP_CACHES.write_text("3")


def _allure(folder):
    return [*ALLURE, "quality-gate", folder, *RULE]


def _beside_allure(name, folder, runs, before=warm):
    """The median of our runs, against the quickest of Allure's."""
    commands = (gate(folder), _allure(folder), gate(folder))
    first, theirs, last = timings(*commands, runs=runs, before=lambda: before(folder))
    ours = median(first + last)
    return Row(f"`gate`, {name}", f"{ours:.2f} s", f"Allure {min(theirs):.2f} s: {min(theirs) / ours:.1f}× faster")


def _beside_a_bare_loop(folder):
    ours, bare = seconds(gate(folder), [sys.executable, Path(__file__).with_name("bare_loop.py"), folder], runs=7)
    return Row("the same, beside a bare loop", f"{ours:.2f} s", f"{bare:.2f} s: {ours / bare:.2f}× its time")


def _beside_junitparser(folder):
    """It only looks for a failure, and keeps nothing."""
    verify = [sys.executable, "-m", "junitparser", "verify", *sorted(folder.glob("*.xml"))]
    ours, theirs = seconds(gate(folder), verify, runs=7)
    return Row(
        "the same, beside `junitparser verify`", f"{ours:.2f} s", f"{theirs:.2f} s: {ours / theirs:.2f}× its time"
    )


def _memory(folder):
    ours, theirs = (peak_memory(command) / MIB for command in (gate(folder), _allure(folder)))
    return Row("its memory", f"{ours:.0f} MiB", f"Allure {theirs:,.0f} MiB: {ours / theirs:.0%}")
