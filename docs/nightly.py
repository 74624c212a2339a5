"""Give a red run two nights before it, for a picture: a green one, and one in which a new browser broke it."""

import json
from pathlib import Path

from tests.support.results import write

DAY_MS = 86_400_000


def write_nights(results: Path, past: Path) -> None:
    documents = [json.loads(file.read_text()) for file in results.glob("*-result.json")]
    passes = {each["fullName"]: each | {"status": "passed", "statusDetails": {}} for each in documents}
    _describe(results, 415, "132")
    _describe(write(*_earlier(documents, 1), folder=past / "414"), 414, "132")
    _describe(write(*_earlier(passes.values(), 2), folder=past / "413"), 413, "131")


def _earlier(documents, days):
    shift = days * DAY_MS
    for each in documents:
        yield each | {"uuid": f"{each['uuid']}-{days}", "start": each["start"] - shift, "stop": each["stop"] - shift}


def _describe(folder, number, chrome):
    (folder / "executor.json").write_text(json.dumps({"buildName": f"nightly #{number}"}))
    (folder / "environment.properties").write_text(f"chrome={chrome}\n")
