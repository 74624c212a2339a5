"""Reports that the real Allure 3 generates, beside the results that they were made from."""

import json
import random
import subprocess
from functools import partial

from benchmarks.commands import gate
from benchmarks.make_results import make_results
from benchmarks.measure import MIB, OURS, Row, peak_memory, seconds
from tests.support.peer import ALLURE

SCREENSHOT_BYTES = 150_000


def rows(data):
    results = data.made("20000-tests", lambda folder: make_results(folder, 20_000, 1000))
    folder = data.made("20000-report", partial(_generate, results))
    page = data.made("20000-page", partial(_generate, results, "--single-file")) / "index.html"
    for name, command in (("gate", gate), ("summary", lambda path: [*OURS, "summary", path])):
        of_results, *of_reports = seconds(*map(command, (results, folder, page)), runs=7)
        for kind, took in zip(("folder", "single page"), of_reports, strict=True):
            compared = f"{took / of_results:.2f}× the {of_results:.2f} s of its results"
            yield Row(f"`{name}`, a report of 20,000 tests as a {kind}", f"{took:.2f} s", compared)

    with_screenshots = data.made("screenshots", _with_screenshots)
    page = data.made("screenshots-page", partial(_generate, with_screenshots, "--single-file")) / "index.html"
    cost = f"{seconds(gate(page))[0]:.2f} s, {peak_memory(gate(page)) / MIB:.0f} MiB"
    yield Row(f"`gate`, a single page of {page.stat().st_size / 1e6:.0f} MB", cost)


def _generate(results, *words):
    *options, folder = words
    subprocess.run([*ALLURE, "awesome", results, *options, "-o", folder], check=True, capture_output=True)


def _with_screenshots(folder):
    make_results(folder, 1000, 0)
    noise = random.Random(0)
    for file in list(folder.iterdir()):
        screenshot = folder / file.name.replace("result.json", "attachment.png")
        screenshot.write_bytes(noise.randbytes(SCREENSHOT_BYTES))
        attachments = [{"name": "screenshot", "source": screenshot.name, "type": "image/png"}]
        file.write_text(json.dumps(json.loads(file.read_text()) | {"attachments": attachments}))
