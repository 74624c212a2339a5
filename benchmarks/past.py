"""Twenty earlier runs of 20,000 tests, as a history file and as folders."""

import json
from pathlib import Path

from benchmarks.make_results import TRACE, attempt, make_results, md5
from benchmarks.measure import MIB, OURS, Row, peak_memory, seconds
from tests.support.peer import ALLURE

RUNS = 20
TESTS = 20_000


def rows(data):
    root = data.made("past", _make_past)
    current = root / "current"
    history = root / "history.jsonl"
    Path("allurerc.json").write_text(json.dumps({"historyPath": str(history), "appendHistory": False}))
    Path("empty.json").write_text("{}")
    (one,) = seconds([*OURS, "summary", current, "-c", "empty.json"], runs=3)

    sources = {f"a history file of {history.stat().st_size / 1e6:.0f} MB": [], "folders": ["--past", root / "night-*"]}
    for name, source in sources.items():
        command = [*OURS, "summary", current, *source]
        (took,) = seconds(command, runs=3)
        yield Row(f"`summary` with the past in {name}", f"{took:.1f} s", f"{took / one:.0f}× the {one:.2f} s with none")
        yield Row("its memory", f"{peak_memory(command) / MIB:.0f} MiB")

    (took,) = seconds([*OURS, "trends", current, *sources["folders"]], runs=1)
    yield Row("`trends` with the past in folders", f"{took:.1f} s")

    ours = [*OURS, "gate", current, "--max-new-failures", "0"]
    theirs = [*ALLURE, "quality-gate", current, "--max-failures", "0"]
    took, allure_took = seconds(ours, theirs, runs=3)
    yield Row(
        "`gate --max-new-failures`, with that history file", f"{took:.1f} s", f"Allure's gate {allure_took:.1f} s"
    )
    Path("allurerc.json").unlink()


def _make_past(root: Path) -> None:
    make_results(root / "current", TESTS, TESTS // 20, day=RUNS)
    with (root / "history.jsonl").open("w") as history:
        for day in range(RUNS):
            make_results(root / f"night-{day:02}", TESTS, TESTS // 20, seed=day + 2, day=day)
            entries = dict(_entry(test, day) for test in range(TESTS))
            history.write(json.dumps({"uuid": str(day), "timestamp": day, "testResults": entries}) + "\n")


def _entry(test: int, day: int) -> tuple[str, dict]:
    result = attempt(test, "failed" if (test + day) % 10 == 0 else "passed", 1_700_000_000_000 + day, f"{day}-{test}")
    key = f"{md5(result['testCaseId'])}.{md5('variant:' + result['parameters'][0]['value'])}"
    entry = {field: result[field] for field in ("name", "fullName", "status", "start", "stop", "labels")}
    if result["status"] == "failed":
        entry |= {"message": result["statusDetails"]["message"], "trace": TRACE * 2}
    return key, entry | {"id": md5(result["uuid"]), "historyId": key, "environment": "default", "duration": 20}
