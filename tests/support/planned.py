"""A runner that follows a test plan as an Allure adapter does, and can write to no other folder."""

import subprocess
import sys

from tests.support.inputs import make

_RUNNER = """
import json, os, pathlib, shutil, sys, time, uuid

plan = os.environ.get("ALLURE_TESTPLAN_PATH")
chosen = plan and "--no-plan" not in sys.argv and [test["selector"] for test in json.load(open(plan))["tests"]]
shutil.rmtree("allure-results", ignore_errors=True)
os.makedirs("allure-results/history")
pathlib.Path("allure-results/environment.properties").write_text(f"began={time.time()}")
if not plan:
    pathlib.Path("allure-results/history/history.json").write_text("{}")
if "--hang" in sys.argv:
    pathlib.Path("pid").write_text(str(os.getpid()))
    time.sleep(90)
ran = []
for number, name in enumerate(["home", "login", "cart", "search", "pay", "refund"]):
    if not chosen or name in chosen:
        fails = (name == "pay" and "login" in ran) or (name == "refund" and not os.path.exists("mended"))
        ran.append(name)
        start = int(time.time() * 1000) + 10 * number
        result = {"uuid": str(uuid.uuid4()), "name": name, "fullName": name, "start": start, "stop": start + 5}
        result["labels"] = [{"name": "thread", "value": "w1"}, {"name": "framework", "value": "mocha"}]
        result["status"] = "failed" if fails else "passed"
        result["statusDetails"] = {"message": f"cannot {name}"} if fails else {}
        pathlib.Path(f"allure-results/{result['uuid']}-result.json").write_text(json.dumps(result))
"""


def planned_runner():
    """Run it once, and return its command. `pay` fails after `login`, and `refund` until there is a file `mended`."""
    command = [sys.executable, "-S", str(make("runner.py", _RUNNER))]
    subprocess.run(command, check=True)
    return command
