"""Two nights of a small suite, and the data of the reports that the real Allure 2 and 3 generated from them.

To record the data again, run `python -m tests.support.generated ALLURE2 ALLURE3` with the two programs.
"""

import base64
import json
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.inputs import make
from tests.support.results import EPOCH, result, write

RECORDED = Path(__file__).with_suffix(".json")
PASSWORD = "Tr0ub4dor-and-3"
_KEPT = re.compile(
    r"data/(test-cases|test-results|attachments|history)/.*"
    r"|widgets/(status-chart|summary|nav|statistic|(allure_)?environments?|executors|globals|history-trend)\.json"
)
_DAY = 86_400
_MARKS = {2: '<span class="spinner__circle"></span><div id="popup"></div>', 3: "window.allureReportOptions = {}"}


def write_night(night, folder="results"):
    """test_login passes on a retry. test_pay passes in the first night, and fails in the second."""

    def attempt(name, status="passed", at=0, **fields):
        ids = {"uuid": f"{name}-{at}-{night}", "testCaseId": f"id of {name}"}
        return result(name, status, night * _DAY + at, labels={"suite": "shop", "thread": "main"}, **ids, **fields)

    def signing_in(request):
        password = {"name": "password", "value": PASSWORD, "mode": "masked"}
        return [password, {"name": "request id", "value": request, "excluded": True}]

    log = {"name": "server log", "type": "text/plain", "source": "0a1-attachment.txt"}
    step = {"name": "press Pay", "status": "failed", "attachments": [log]}
    paying = {"status": "failed", "message": "the card was declined", "steps": [step]} if night == 2 else {}
    write(
        attempt("test_login", "failed", 1, message=f"wrong password {PASSWORD}", parameters=signing_in("a")),
        attempt("test_login", at=2, parameters=signing_in("b")),
        attempt("test_pay", at=3, **paying),
        attempt("test_price", at=4, parameters={"item": "mug"}),
        attempt("test_price", at=5, parameters={"item": "cap"}),
        folder=folder,
    )
    start = EPOCH + (night * _DAY + 4) * 1000
    database = {"name": "database", "status": "passed", "start": start - 700, "stop": start}
    container = {"uuid": f"c{night}", "children": [f"test_price-4-{night}"], "befores": [database]}
    make(f"{folder}/0c1-container.json", json.dumps(container))
    make(f"{folder}/0a1-attachment.txt", "gateway said 402")
    make(f"{folder}/environment.properties", f"Browser={119 + night}")
    make(f"{folder}/executor.json", json.dumps({"buildName": "nightly", "buildOrder": night}))
    make(f"{folder}/categories.json", json.dumps([{"name": "Payments", "messageRegex": ".*card.*"}]))
    return folder


def data_of(version, night=2):
    """The report's files, as text by name."""
    return json.loads(RECORDED.read_text())[f"allure{version}-night{night}"]


def page_of(version, script=""):
    return f'<!DOCTYPE html>\n<html dir="ltr"><title>Allure Report</title>{_MARKS[version]}{script}</html>'


def as_a_folder(version, files=None, name="report"):
    for file, content in (data_of(version) if files is None else files).items():
        make(f"{name}/{file}", content)
    make(f"{name}/index.html", page_of(version))
    return name


def as_a_page(version, files=None, name="report.html"):
    quote = "'" if version == 2 else '"'
    calls = []
    for file, content in (data_of(version) if files is None else files).items():
        calls.append(f"d({quote}{file}{quote},{quote}{base64.b64encode(content.encode()).decode()}{quote})")
    return make(name, page_of(version, f"<script>function d(name, value){{}}; [{','.join(calls)}]</script>"))


def _record(allure2, allure3):
    recorded = {}
    config = {"historyPath": "history.jsonl", "categories": [{"name": "Payments", "messageRegex": "card"}]}
    make("allurerc.json", json.dumps(config))
    for night in (1, 2):
        results = write_night(night, f"night{night}")
        subprocess.run([allure3, "generate", results, "-o", f"allure3-night{night}"], check=True)
        if night == 2:
            shutil.copytree("allure2-night1/history", f"{results}/history")
        subprocess.run([allure2, "generate", results, "-o", f"allure2-night{night}"], check=True)
    for report in sorted(Path().glob("allure?-night?")):
        names = sorted(str(file.relative_to(report)) for file in report.rglob("*.*"))
        recorded[report.name] = {name: (report / name).read_text() for name in filter(_KEPT.fullmatch, names)}
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        _record(*sys.argv[1:])
