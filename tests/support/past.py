"""Write earlier runs, from a letter for each: pass, fail, break, skip, pass on a retry, or a dash for absent."""

import json
from hashlib import md5
from pathlib import Path

from tests.support.results import result, write

ATTEMPTS = {"p": ["passed"], "f": ["failed"], "b": ["broken"], "s": ["skipped"], "r": ["failed", "passed"], "-": []}
DAY = 86_400_000


def attempts(name, letter, day, **fields):
    return [
        result(name, status, at=day * DAY + 100 * number, message="no stock" * (status != "passed") or None, **fields)
        for number, status in enumerate(ATTEMPTS[letter])
    ]


def write_runs(**tests):
    """The last letter is the current run's, in `results`. The others go into `past`, with names sorting backwards."""
    for day, folder in enumerate(folders(len(next(iter(tests.values()))))):
        write(*(each for name, letters in tests.items() for each in attempts(name, letters[day], day)), folder=folder)


def folders(days):
    """Those of `write_runs`, oldest first."""
    return [*(f"past/{99 - day}" for day in range(days - 1)), "results"]


def describe_builds(*environments):
    """Give each run of `write_runs` a build, from nightly #411 on, and the text of its `environment.properties`."""
    for number, (folder, environment) in enumerate(zip(folders(len(environments)), environments, strict=True), 411):
        executor = {"buildName": f"nightly #{number}", "buildOrder": number, "buildUrl": f"https://ci.test/{number}"}
        Path(folder, "executor.json").write_text(json.dumps(executor))
        Path(folder, "environment.properties").write_text(environment)


def hashed(text):
    return md5(text.encode()).hexdigest()


def history_line(results, timestamp, environment="default"):
    """As Allure 3 writes it, for results with no parameters. The last of each test survives."""
    entries = {
        f"{hashed(each['fullName'])}.{hashed('')}": {
            "id": hashed(each["uuid"]),
            "name": each["name"],
            "status": each["status"],
            "start": each["start"],
            "environment": environment,
        }
        for each in results
    }
    return json.dumps({"uuid": str(timestamp), "timestamp": timestamp, "testResults": entries}) + "\n"


def write_history(path="history.jsonl", **tests):
    """The same as `write_runs`, with a history file for the past."""
    days = len(next(iter(tests.values())))
    runs = [
        [each for name, letters in tests.items() for each in attempts(name, letters[day], day)] for day in range(days)
    ]
    Path(path).write_text("".join(history_line(run, day + 1) for day, run in enumerate(runs[:-1])))
    write(*runs[-1])
    return runs[-1]
