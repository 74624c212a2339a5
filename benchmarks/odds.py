"""The odds that `explain` gives, beside how often Allure's real commands are red."""

import json
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_results import make_results
from benchmarks.measure import OURS
from tests.support.peer import ALLURE

RUNS = 20
BUSY_PROCESSES = 4
SHAPES = [(18, 2, False), (100, 2, False), (30, 3, True), (250, 2, False), (130, 2, True), (1000, 1, False)]
"""Tests, flaky ones among them, and whether each result has three containers and three attachments."""
GAPS_MS = (5, 100, 200, 1200)
CONFIG = {"qualityGate": {"rules": [{"maxFailures": 0, "fastFail": True}]}}
FLAKY_RUNNER = """
import json, pathlib, random, sys, time

time.sleep(0.7 + random.random() * 0.6)
for number, (name, status, seconds) in enumerate([("a", "failed", 0), ("a", "passed", int(sys.argv[1]) / 1000),
                                                  ("b", "passed", 0.5)]):
    start = time.time()
    time.sleep(seconds)
    result = {"uuid": str(number), "name": name, "fullName": name, "status": status}
    times = {"start": int(start * 1000) + number, "stop": int(time.time() * 1000) + number}
    pathlib.Path(f"allure-results/{number}-result.json").write_text(json.dumps(result | times))
"""


def tables():
    yield "| Tests | Flaky | Files | `explain` says | Red when idle | Red when busy |\n|---|---|---|---|---|---|"
    for shape in SHAPES:
        yield _quality_gate_row(*shape)
    yield "\n| The retry ends after | `explain` says | Red |\n|---|---|---|"
    for gap in GAPS_MS:
        yield _run_row(gap)


@contextmanager
def _project():
    with TemporaryDirectory() as name:
        Path(name, "allurerc.json").write_text(json.dumps(CONFIG))
        yield Path(name)


def _real_odds(project):
    done = subprocess.run([*OURS, "explain", "--json"], cwd=project, capture_output=True, check=True)
    return json.loads(done.stdout)["real_odds"]


def _is_red(project, *words):
    return subprocess.run([*ALLURE, *words], cwd=project, capture_output=True).returncode == 1


def _quality_gate_row(tests, flaky, containers):
    with _project() as project:
        results = project / "allure-results"
        make_results(results, tests, flaky, containers)
        odds = _real_odds(project)["quality_gate"]
        idle = _reds_under_new_names(project)
        with _busy_machine():
            busy = _reds_under_new_names(project)
        files = len(list(results.iterdir()))
    said = f"{odds['low']:.0%} to {odds['high']:.0%}"
    return f"| {tests:,} | {flaky} | {files:,} | {said} | {idle} of {RUNS} | {busy} of {RUNS} |"


def _reds_under_new_names(project):
    reds = 0
    for _ in range(RUNS):
        for file in list((project / "allure-results").iterdir()):
            file.rename(file.with_name(f"{uuid.uuid4()}-{file.name.rpartition('-')[2]}"))
        reds += _is_red(project, "quality-gate")
    return reds


@contextmanager
def _busy_machine():
    with ExitStack() as stack:
        for _ in range(BUSY_PROCESSES):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        yield


def _run_row(gap):
    runner = [sys.executable, "-c", FLAKY_RUNNER, str(gap)]
    reds = 0
    for _ in range(RUNS):
        with _project() as project:
            (project / "allure-results").mkdir()
            reds += _is_red(project, "run", "--", *runner)
    with _project() as project:  # `allure run` cuts a run short, so ours explains one that ran to its end
        (project / "allure-results").mkdir()
        subprocess.run(runner, cwd=project, check=True)
        said = _real_odds(project)["run"]
    return f"| {gap:,} ms | {said} | {reds} of {RUNS} |"
