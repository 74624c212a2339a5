"""A generated report among other inputs: what is read of it, and when."""

import json
import shutil
from pathlib import Path

import pytest

from allure_tui.model.executions import PAUSE_BETWEEN_RUNS
from tests.support.commands import call, counts
from tests.support.inputs import JUNIT, gate, make, pack
from tests.support.results import EPOCH, result, write


def generate(folder, *results):
    """The data of Allure 3's report of these results, with attachments that look like results."""
    make(f"{folder}/index.html", "<html><script>window.allureReportOptions = {}</script></html>")
    make(f"{folder}/widgets/nav.json", json.dumps([f"t{number}" for number in range(len(results))]))
    for number, each in enumerate(results):
        make(f"{folder}/data/test-results/t{number}.json", json.dumps(each | {"id": f"t{number}"}))
    pack(f"{folder}/data/logs.zip", make(f"{folder}/data/attachments/junit.xml", JUNIT))
    return folder


@pytest.mark.parametrize("way", ["job/report", "job", "job/**", "job/**/*", "job/report/*", "job.zip"])
def test_a_report_s_own_subfolders_are_never_searched(way):
    generate("job/report", result("cart"))
    shutil.make_archive("job", "zip", "job")
    ended = gate(way)
    assert (ended.code, ended.findings) == (0, {})


def test_a_report_that_has_lost_its_page_is_unreadable():
    write(result("cart"), folder="job/results")
    Path(generate("job/report", result("pay")), "index.html").unlink()
    ended = gate("job")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, ["job/report"])


@pytest.mark.parametrize("place", ["job/a-report", "job/results/report", "job"])
@pytest.mark.parametrize("way", ["job", "job/**", "job/results", "job.zip", "{} job/results"])
def test_a_report_counts_once_and_its_results_win(place, way):
    results = [result("cart"), result("pay", "failed")]
    write(*results, folder="job/results")
    generate(place, *results)
    shutil.make_archive("job", "zip", "job")
    ended = call(f"summary --json {way.format(place)}")
    assert [test["file"].endswith("-result.json") for test in ended.json["tests"]] == [True, True]
    assert ended.findings == {}


@pytest.mark.parametrize(("pause", "code"), [(PAUSE_BETWEEN_RUNS, 3), (PAUSE_BETWEEN_RUNS + 1, 0)])
def test_other_failures_in_a_report_below_the_results_matter_unless_they_are_old(pause, code):
    write(result("cart") | {"start": EPOCH + pause, "stop": EPOCH + pause})
    generate("results/report", result("pay", "failed") | {"start": EPOCH, "stop": EPOCH})
    ended = gate("results")
    assert (ended.code, "unread-results" in ended.findings) == (code, code == 3)


@pytest.mark.parametrize("sign", ["index.html", "last-history/history.json"])
def test_the_runs_of_a_site_are_not_mixed(sign):
    generate("site/9", result("cart", "failed"), result("pay"))
    generate("site/10", result("cart", at=100))
    make(f"site/{sign}", '<meta http-equiv="refresh" content="0; URL=10/">')
    shutil.make_archive("site", "zip", "site")
    for way in ("site", "site.zip"):
        assert counts(way) == {"passed": 1}
        assert gate(way).code == 3
        assert "only 10 was read" in call("gate --max-failures 0", way).out
    ended = call("summary --json site --past site/*/")
    assert [test["history"] for test in ended.json["tests"]] == [["failed"]]
    assert "unread-results" not in ended.findings


def test_numbered_reports_alone_are_shards():
    generate("shards/1", result("pay", "failed"))
    generate("shards/2", result("cart"))
    assert counts("shards") == {"passed": 1, "failed": 1}
