"""Runs and configs that are large in some other way than by their number of results."""

import json
import time
from pathlib import Path

import psutil

from benchmarks.commands import gate
from benchmarks.make_results import attempt, make_results
from benchmarks.measure import OURS, Row, seconds
from tests.support.terminal import Terminal

IDLE_SECONDS = 15


def rows(data):
    yield from _many_groups(data.made("10000-flaky", lambda folder: make_results(folder, 5000, 5000)))
    yield _one_name(data.made("100000-namesakes", _make_namesakes))
    yield _many_patterns(data.folder(100_000, failing=True))
    yield from _many_directories(data.made("2000-directories", _make_directories))


def _config(name, groups, **others):
    Path(name).write_text(json.dumps({"qualityGate": {"rules": groups}} | others))
    return name


def _many_groups(folder):
    for rule, limit in (
        ("maxFailures", lambda number: 2500 + number),
        ("successRate", lambda number: 0.6 - number / 500),
    ):
        groups = [{"id": f"g{number}", "fastFail": True, rule: limit(number)} for number in range(50)]
        commands = ([*OURS, "explain", folder, "-c", _config(f"{size}.json", groups[:size])] for size in (1, 50))
        one, many = seconds(*commands, runs=3)
        name = f"`explain`, 5,000 flaky tests, 50 fast-fail groups of `{rule}`"
        yield Row(name, f"{many:.2f} s", f"{many / one:.1f}× the {one:.2f} s of one group")


def _make_namesakes(folder):
    folder.mkdir()
    for test in range(100_000):
        result = attempt(test, "failed" if test % 20 == 0 else "passed", 1_760_000_000_000 + 50 * test, f"u{test}")
        (folder / f"{test}-result.json").write_text(json.dumps(result | {"name": "works"}))


def _one_name(folder):
    rule = ("--max-failures", "5000")
    judging, explaining = seconds(gate(folder, *rule), [*OURS, "explain", folder, *rule, "--fast-fail"], runs=1)
    compared = f"{explaining / judging:.1f}× the {judging:.2f} s of `gate`"
    return Row("`explain`, 100,000 tests with one name", f"{explaining:.2f} s", compared)


def _many_patterns(folder):
    rules = [{"resolution": "muted", "messageRegexp": rf"service_{n} got \d+", "comment": "known"} for n in range(50)]
    groups = [{"maxFailures": 10**6}]
    configs = _config("none.json", groups), _config("patterns.json", groups, resolutions={"rules": rules})
    none, many = seconds(*(gate(folder, "-c", config) for config in configs), runs=1)
    compared = f"{many / none:.1f}× the {none:.2f} s with none"
    return Row("`gate`, 100,000 failures, 50 `messageRegexp` rules", f"{many:.2f} s", compared)


def _make_directories(root):
    for number in range(2000):
        folder = root / f"shard-{number}" / "allure-results"
        folder.mkdir(parents=True)
        for test in range(5 * number, 5 * number + 5):
            result = attempt(test, "passed", 1_760_000_000_000 + test, f"u{test}")
            (folder / f"{test}-result.json").write_text(json.dumps(result))


def _many_directories(root):
    for flags, how in (((), ""), (("--poll",), ", with `--poll`")):
        with Terminal(f"{root}/*/allure-results", *flags, size=(120, 36), command=OURS) as terminal:
            terminal.wait_for(" days ago", 60)
            time.sleep(4)
            share = psutil.Process(terminal.child.pid).cpu_percent(IDLE_SECONDS)
        yield Row(f"The idle explorer on 2,000 directories{how}", f"{share:.1f}% of a core")
