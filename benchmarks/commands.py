"""`gate` beside `allure quality-gate`, at a million results, and `explain` beside `gate`."""

from benchmarks.measure import MIB, OURS, Row, peak_memory, seconds
from tests.support.peer import ALLURE

RULE = ("--max-failures", "0")


def gate(folder, *rule):
    return [*OURS, "gate", folder, *(rule or RULE)]


def rows(data):
    yield from _beside_allure("10 results", data.folder(10), faster=4, runs=9)
    for name, containers in (("100,000 results", False), ("100,000 results with containers", True)):
        yield from _beside_allure(name, data.folder(100_000, containers), faster=15, runs=3, memory=0.25)

    many, million = data.folder(100_000), data.folder(1_000_000)
    short, long = seconds(gate(many), gate(million), runs=3)
    compared = f"{long / short:.1f}× the {short:.2f} s of 100,000"
    yield Row("`gate`, 1,000,000 results", f"{long:.1f} s", compared, "at most 12×", long <= 12 * short)
    peak = peak_memory(gate(million)) / MIB
    yield Row("its memory", f"{peak:,.0f} MiB", "", "under 1,024 MiB", peak < 1024)

    for name, rule in (("maxFailures", RULE), ("successRate", ("--success-rate", "0.97"))):
        judging, explaining = seconds(gate(many, *rule), [*OURS, "explain", many, *rule, "--fast-fail"])
        compared, met = f"{explaining / judging:.1f}× the {judging:.2f} s of `gate`", explaining <= 3 * judging
        yield Row(f"`explain`, 100,000 results, `{name}`", f"{explaining:.2f} s", compared, "at most 3×", met)


def report_rows(data):
    for files in (1, 1000):
        name = f"100,000 JUnit test cases in {files:,} file{'s' * (files > 1)}"
        yield from _beside_allure(name, data.reports(100_000, files), faster=5, runs=3, memory=0.5)


def _beside_allure(name, folder, faster, runs, memory=None):
    commands = gate(folder), [*ALLURE, "quality-gate", folder, *RULE]
    ours, theirs = seconds(*commands, runs=runs)
    compared = f"Allure {theirs:.2f} s: {theirs / ours:.1f}× faster"
    yield Row(f"`gate`, {name}", f"{ours:.2f} s", compared, f"{faster}× faster", theirs >= faster * ours)
    if memory:
        ours, theirs = (peak_memory(command) / MIB for command in commands)
        compared = f"Allure {theirs:,.0f} MiB: {ours / theirs:.0%}"
        yield Row("its memory", f"{ours:.0f} MiB", compared, f"at most {memory:.0%}", ours <= memory * theirs)
