"""`gate … -- pytest` beside `allure run -- pytest`, on a flaky suite and on one with a real failure."""

import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import OURS, Row
from tests.support.peer import ALLURE
from tests.support.suites import suite_command

SUITE = """
import time, pytest

def test_first(request):
    time.sleep(1)
    assert request.node.execution_count > {failures}

@pytest.mark.parametrize("number", range(10))
def test_slow(number):
    time.sleep(1)
"""
CONFIG = {"qualityGate": {"rules": [{"maxFailures": 0, "fastFail": True}]}}
GATES = [*OURS, "gate", "results", "--max-attempts", "3"], [*ALLURE, "run", "--results-dir", "results"]


class Ending:
    def __init__(self, gate, failures):
        with TemporaryDirectory() as name:
            (results := (folder := Path(name)) / "results").mkdir()
            (folder / "allurerc.json").write_text(json.dumps(CONFIG))
            command = [*gate, "--", *suite_command(SUITE.format(failures=failures), folder)]
            began = time.time()
            self.code = subprocess.run(command, cwd=folder, capture_output=True).returncode
            self.at = time.time()
            self.took = self.at - began
            files = {path: json.loads(path.read_bytes()) for path in results.glob("*-result.json")}
            self.tests = len({result["name"] for result in files.values()})
            self.failures = [path.stat().st_mtime for path, result in files.items() if result["status"] == "failed"]

    def __str__(self):
        return f"exit {self.code} after {self.took:.1f} s and {self.tests} of 11 tests"


def rows(data):
    ours, theirs = (Ending(gate, failures=1) for gate in GATES)
    yield Row("The first test fails once, then passes", str(ours), f"`allure run`: {theirs}")
    ours, theirs = (Ending(gate, failures=3) for gate in GATES)
    yield Row("The first test fails all 3 attempts", str(ours), f"`allure run`: {theirs}")
    delay = ours.at - max(ours.failures)
    yield Row("From its last attempt's file to our exit", f"{delay:.2f} s")
