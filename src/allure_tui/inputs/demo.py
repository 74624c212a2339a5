"""A small run whose gate goes red while its report is green. It is written out and read like any other."""

import json
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_CONFIG = {"qualityGate": {"rules": [{"id": "fast", "fastFail": True, "maxFailures": 0}, {"successRate": 0.95}]}}
_FAULTS = {
    "failed": "AssertionError: expected 200, got 503",
    "broken": "TimeoutError: the search index did not answer within 2 s",
}
_WRONG_TAX = "AssertionError: the refund has a tax of 0.00, not 1.90"
_RESULTS = [  # suite, name and status
    ("cart", "test_add_item", "passed"),
    ("account", "test_sign_in", "passed"),
    ("search", "test_by_name", "passed"),
    ("cart", "test_remove_item", "passed"),
    ("checkout", "test_pay[amex]", "passed"),
    ("checkout", "test_pay[visa]", "failed"),
    ("account", "test_sign_out", "passed"),
    ("cart", "test_merge", "passed"),
    ("checkout", "test_gift_card", "skipped"),
    ("search", "test_typo", "broken"),
    ("checkout", "test_address", "passed"),
    ("account", "test_reset_password", "passed"),
    ("search", "test_typo", "passed"),
    ("cart", "test_coupon", "passed"),
    ("search", "test_filters", "passed"),
    ("checkout", "test_receipt", "passed"),
    ("checkout", "test_pay[visa]", "passed"),
    ("account", "test_orders", "passed"),
    ("checkout", "test_refund", "passed"),
    ("search", "test_paging", "passed"),
]
FIRST_FAILURE = 6
STORY = {
    0: "Allure's gate reads the results one by one, as the tests end.",
    FIRST_FAILURE: "test_pay[visa] has failed. Allure's gate counts it, and stops the run.",
    13: "A retry has passed, but the gate has already stopped.",
    len(_RESULTS): "No test fails in the end, yet the gate is red.",
}
"""What the explorer says once so many results have been read."""
_IN_THE_RED_RUN = {  # the attempts of each test that does not simply pass
    "test_pay[amex]": ["failed", "failed"],
    "test_pay[visa]": ["failed", "failed"],
    "test_address": ["failed", "failed"],
    "test_receipt": ["failed", "failed"],
    "test_by_name": ["broken", "broken"],
    "test_paging": ["broken", "broken"],
    "test_refund": ["failed", "failed"],
    "test_typo": ["broken", "passed"],
}
PAST = "demo-past/*"
_NIGHTS = 8
_OFF_NIGHTS = {  # by the number of nights ago: the attempts of a test that did not simply pass
    "test_pay[visa]": {1: ["failed", "passed"], 4: ["failed", "failed", "passed"], 6: ["failed", "passed"]},
    "test_refund": {1: ["failed"], 2: ["failed"], 3: ["failed"]},
    "test_filters": {5: ["broken"]},
}
_TAXLIB = {-1: "3.0.0", 0: "3.0.1", 1: "3.0.0", 2: "3.0.0", 3: "3.0.0"}
"""By the number of nights ago. Its upgrade broke test_refund."""
_LATEST_BUILD = 417
_DAY_MS = 86_400_000
_LOG_FILE = "gateway-attachment.txt"
_LOG = "POST /payments\n< 503 Service Unavailable\n< Retry-After: 1\n"


@contextmanager
def enter_demo() -> Iterator[str]:
    """Work in a temporary folder, so that no config of the user's applies. Yield the results directory."""
    with TemporaryDirectory(prefix="allure-tui-") as folder, chdir(folder):
        Path("allurerc.json").write_text(json.dumps(_CONFIG))
        results = Path("demo-results")
        _write_results(results)
        for nights_ago in range(1, _NIGHTS + 1):
            _write_night(Path(PAST.replace("*", f"night-{_NIGHTS + 1 - nights_ago}")), nights_ago)
        yield results.name


def _write_results(folder: Path) -> None:
    folder.mkdir()
    (folder / _LOG_FILE).write_text(_LOG)
    _describe_the_build(folder, nights_ago=0)
    began = int(time.time() - 100) * 1000
    for number, (suite, name, status) in enumerate(_RESULTS, 1):
        result = _result(number, began, suite, name, status)
        (folder / f"{number:02}-result.json").write_text(json.dumps(result))


def write_red_run() -> str:
    """Write the build that follows the demo's, in which tests fail for three causes. Return its directory."""
    folder = Path("demo-red-run")
    folder.mkdir()
    (folder / _LOG_FILE).write_text(_LOG)
    _describe_the_build(folder, nights_ago=-1)
    _write_attempts(folder, _IN_THE_RED_RUN, began=int(time.time() - 90) * 1000)
    return folder.name


def _write_night(folder: Path, nights_ago: int) -> None:
    folder.mkdir(parents=True)
    _describe_the_build(folder, nights_ago)
    statuses = {name: nights[nights_ago] for name, nights in _OFF_NIGHTS.items() if nights_ago in nights}
    _write_attempts(folder, statuses, began=int(time.time()) * 1000 - nights_ago * _DAY_MS)


def _write_attempts(folder: Path, statuses: dict[str, list[str]], began: int) -> None:
    """Write a run of every test. A test that `statuses` does not name passes at once."""
    tests = dict.fromkeys((suite, name) for suite, name, _ in _RESULTS)
    attempts = [(suite, name, status) for suite, name in tests for status in statuses.get(name, ["passed"])]
    for number, (suite, name, status) in enumerate(attempts, 1):
        result = _result(number, began, suite, name, status)
        (folder / f"{number:02}-result.json").write_text(json.dumps(result))


def _describe_the_build(folder: Path, nights_ago: int) -> None:
    number = _LATEST_BUILD - nights_ago
    executor = {"buildName": f"nightly #{number}", "buildUrl": f"https://ci.example.com/nightly/{number}"}
    (folder / "executor.json").write_text(json.dumps(executor))
    (folder / "environment.properties").write_text(f"stage=demo\ntaxlib={_TAXLIB.get(nights_ago, '2.3.1')}\n")


def _result(number: int, began: int, suite: str, name: str, status: str) -> dict[str, Any]:
    """Return the result with this number, in a run that `began` at that time."""
    start = began + 3000 * number
    took = 300 + number * 370 % 1900  # uneven, and the same every time
    stop = start + took
    function, _, card = name.rstrip("]").partition("[")
    details = {"message": "Gift cards are switched off"} if status == "skipped" else {}
    if status in _FAULTS:
        message = _WRONG_TAX if name == "test_refund" else _FAULTS[status]
        trace = f'  File "tests/{suite}.py", line {10 + number}, in {function}\n{message}'
        details = {"message": message, "trace": trace}
    return {
        "uuid": f"demo-{number}",
        "name": name,
        "fullName": f"tests.{suite}#{function}",
        "historyId": f"{suite}.{name}",
        "status": status,
        "statusDetails": details,
        "start": start,
        "stop": stop,
        "labels": [{"name": "suite", "value": suite}, {"name": "host", "value": "ci-1"}],
        "parameters": [{"name": "card", "value": card}] if card else [],
        "steps": _steps(status, details, start, stop),
    }


def _steps(status: str, details: dict[str, str], start: int, stop: int) -> list[dict[str, Any]]:
    """Return a step that passes, and one that ends as the test does."""
    opened_at = start + 200
    opening = {"name": "open the shop", "status": "passed", "start": start, "stop": opened_at}
    check: dict[str, Any] = {"name": "check the answer", "status": status, "start": opened_at, "stop": stop}
    if status in _FAULTS:
        check["statusDetails"] = details
    if details.get("message") == _FAULTS["failed"]:
        check["attachments"] = [{"name": "gateway log", "type": "text/plain", "source": _LOG_FILE}]
    return [opening, check]
