"""Write a large, seeded results directory shaped like allure-pytest's, for benchmarks.

The same arguments give the same tests; the seed changes only the random file names, as a new run would.
"""

import hashlib
import json
import random
import uuid
from pathlib import Path

TRACE = "".join(f'  File "tests/shop/client.py", line {n}, in request\n    return send(call)\n' for n in range(18))


def md5(text: str) -> str:
    return hashlib.md5(text.encode()).hexdigest()


def attempt(test: int, status: str, start: int, name: str, workers: int = 8) -> dict:
    module, function, variant = f"test_area_{test // 400}", f"test_case_{test // 4}", test % 4
    full_name = f"tests.shop.{module}#{function}"
    labels = {
        "parentSuite": "tests.shop",
        "suite": module,
        "host": "ci-runner-1",
        "thread": f"{4000 + test % workers}-MainThread",
        "framework": "pytest",
        "language": "cpython3",
        "package": f"tests.shop.{module}",
        "severity": "critical" if test % 10 == 0 else "normal",
    }
    result = {
        "name": f"{function}[variant-{variant}]",
        "status": status,
        "steps": [
            {"name": step, "status": "passed", "start": start + n, "stop": start + n + 1}
            for n, step in enumerate(("open the shop", "fill the cart", "check out", "read the receipt"))
        ],
        "parameters": [{"name": "variant", "value": f"'variant-{variant}'"}],
        "start": start,
        "stop": start + 20 + test % 25,
        "uuid": name,
        "historyId": md5(f"{full_name}{variant}"),
        "testCaseId": md5(full_name),
        "fullName": full_name,
        "labels": [{"name": key, "value": value} for key, value in labels.items()],
        "titlePath": ["tests", "shop", f"{module}.py"],
    }
    if status == "failed":
        result["statusDetails"] = {
            "message": f"AssertionError: {module} got {500 + test % 4} for order {test}",
            "trace": TRACE,
        }
    return result


def surround(folder: Path, result: dict) -> None:
    """Three fixtures, each in a container of its own and with an attachment."""
    for fixture in ("browser", "database", "user"):
        name = f"{md5(result['uuid'] + fixture)}-attachment.txt"
        (folder / name).write_text(f"{fixture} is ready\n")
        attachment = {"name": f"{fixture} log", "source": name, "type": "text/plain"}
        step = {"name": fixture, "status": "passed", "start": result["start"], "stop": result["start"] + 1}
        container = {"uuid": name[:32], "children": [result["uuid"]], "befores": [step | {"attachments": [attachment]}]}
        (folder / f"{name[:32]}-container.json").write_text(json.dumps(container | {"afters": [step]}))


def make_results(
    folder: Path,
    tests: int,
    flaky: int,
    containers: bool = False,
    seed: int = 1,
    failing: bool = False,
    day: int = 0,
    workers: int = 8,
) -> None:
    """A flaky test fails once, then passes. If `failing`, every attempt fails."""
    chosen, names = set(random.Random(0).sample(range(tests), flaky)), random.Random(seed)
    clock = 1_760_000_000_000 + day * 86_400_000
    folder.mkdir(parents=True)
    for test in range(tests):
        for status in ("failed", "passed") if test in chosen else ("passed",):
            clock += 50
            name = str(uuid.UUID(int=names.getrandbits(128), version=4))
            (folder / f"{name}-result.json").write_text(
                json.dumps(result := attempt(test, "failed" if failing else status, clock, name, workers))
            )
            if containers:
                surround(folder, result)
