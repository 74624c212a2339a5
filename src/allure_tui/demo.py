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
_ARRIVALS = [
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
_LOG = "POST /payments\n< 503 Service Unavailable\n< Retry-After: 1\n"


@contextmanager
def enter_demo() -> Iterator[str]:
    """Work in a temporary folder, so that no config of the user's applies. Gives the results directory."""
    with TemporaryDirectory(prefix="allure-tui-") as folder, chdir(folder):
        Path("allurerc.json").write_text(json.dumps(_CONFIG))
        (results := Path("demo-results")).mkdir()
        (results / "gateway-attachment.txt").write_text(_LOG)
        (results / "environment.properties").write_text("stage=demo\n")
        began = int(time.time() - 100) * 1000
        for number, arrival in enumerate(_ARRIVALS, 1):
            (results / f"{number:02}-result.json").write_text(json.dumps(_result(number, began, *arrival)))
        yield results.name


def _result(number: int, began: int, suite: str, name: str, status: str) -> dict[str, Any]:
    start = began + 3000 * number
    stop = start + 300 + number * 370 % 1900
    function, _, variant = name.rstrip("]").partition("[")
    check: dict[str, Any] = {"name": "check the answer", "status": status, "start": start + 200, "stop": stop}
    details = {}
    if status in _FAULTS:
        trace = f'  File "tests/{suite}.py", line {10 + number}, in {function}\n{_FAULTS[status]}'
        check["statusDetails"] = details = {"message": _FAULTS[status], "trace": trace}
    if status == "failed":
        check["attachments"] = [{"name": "gateway log", "type": "text/plain", "source": "gateway-attachment.txt"}]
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
        "parameters": [{"name": "card", "value": variant}] if variant else [],
        "steps": [{"name": "open the shop", "status": "passed", "start": start, "stop": start + 200}, check],
    }
