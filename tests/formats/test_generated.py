"""Reports that Allure generated, as a folder and as a single page."""

import json
import subprocess
from pathlib import Path

import pytest

from allure_tui.formats import generated_files
from tests.support import peer
from tests.support.commands import call, counts, refusal
from tests.support.generated import PASSWORD, as_a_folder, as_a_page, data_of, write_night
from tests.support.inputs import gate, make
from tests.support.polluted import PYTEST
from tests.support.reports import report as write_junit
from tests.support.results import result, write
from tests.support.screen import explore

RED = {"passed": 3, "failed": 1}


@pytest.fixture(params=[2, 3], ids=["allure2", "allure3"])
def version(request):
    return request.param


@pytest.fixture(params=[as_a_folder, as_a_page])
def save(request, version):
    return lambda files=None: request.param(version, files)


def file_of(files, name, status="passed"):
    """The name of the file that holds this attempt."""
    stored = {file: json.loads(text) for file, text in files.items() if file.startswith("data/test-")}
    return next(file for file, test in stored.items() if (test["name"], test["status"]) == (name, status))


def change(files, file, **fields):
    files[file] = json.dumps(json.loads(files[file]) | fields)
    return files


def outline(*inputs):
    summary = call("summary --json", *inputs).json
    facts = ("name", "status", "flaky", "retries_count", "start", "duration")
    return sorted([test[fact] for fact in facts] for test in summary["tests"]), summary["findings"]


@pytest.mark.parametrize("dialect", ["allure3", "allure2", "allure2-legacy"])
def test_a_report_tells_what_its_results_tell_in_every_dialect(save, dialect):
    tests, findings = outline(save(), "--dialect", dialect)
    assert tests == outline(write_night(2))[0]
    assert findings == []


def test_steps_attachments_and_fixtures_are_shown(save):
    report = save()
    shown = call("show test_pay", report).out
    assert "press Pay" in shown
    assert "gateway said 402" in shown
    assert "database" in call("show mug", report).out


def test_its_history_and_categories_come_along(save):
    report = save()
    pay = next(test for test in call("summary --json", report).json["tests"] if test["name"] == "test_pay")
    assert (pay["history"], pay["transition"], pay["category"]) == (["passed"], "regressed", "Payments")
    assert call("gate --max-new-failures 0", report).code == 1
    assert "test_pay" in call("trends", report).out


async def test_the_explorer_shows_its_settings_and_what_it_has_lost(save, version):
    async with explore(save(), size=(140, 40)) as screen:
        assert f"Allure {version} report" in screen.rows[0]
        await screen.choose("environment")
        assert "Browser 121" in screen.row_with("Browser")
        assert "the order of the result files" in screen.text


def test_workers_has_the_fixtures_that_allure2_timed():
    assert "database" in call("workers", as_a_folder(2)).out


def test_the_replay_says_that_the_order_is_lost_and_still_gives_the_odds(save, version):
    report = save(data_of(version, night=1))
    assert "the order in which Allure read them is not known" in " ".join(call("explain", report).out.split())
    of_the_report = call("explain --json", report).json
    assert of_the_report["red_order"] is None
    assert of_the_report["red_probability"] == call("explain --json", write_night(1)).json["red_probability"]


def test_masked_values_that_allure3_leaves_in_its_retries_stay_masked():
    assert PASSWORD in json.dumps(data_of(3))
    report = as_a_folder(3)
    for words in ("summary", "summary --json", "show test_login", "summary --markdown -"):
        out = call(words, report).out
        assert "wrong password" in out
        assert PASSWORD not in out


@pytest.mark.parametrize("quoted_in", ["trace", "name"])
def test_a_dropped_value_is_masked_where_pytest_quotes_it(quoted_in):
    files = data_of(2)
    fields = {
        "parameters": [{"name": "pin", "value": "******"}, {"name": "who", "value": "'ann'"}],
        "labels": [{"name": "framework", "value": "pytest"}],
        "statusMessage": "refused x9-k2Lq",
    }
    trace = {"statusTrace": "who = 'ann', pin = 'x9-k2Lq'\n\n    def test_pay(who, pin):"}
    fields |= trace if quoted_in == "trace" else {"name": "test_pay[ann-x9-k2Lq]"}
    shown = call("show test_pay", as_a_folder(2, change(files, file_of(files, "test_pay", "failed"), **fields))).out
    assert "refused ******" in shown
    assert "ann" in shown
    assert "k2Lq" not in shown


def test_the_attempt_that_the_report_counts_is_counted_whatever_the_times():
    files = data_of(2)
    change(files, file_of(files, "test_login"), time={})
    assert counts(as_a_folder(2, files), "--dialect", "allure2") == RED


@pytest.mark.parametrize("damage", ["missing", "cut off", "not a test"])
@pytest.mark.parametrize("part", ["a test", "a retry", "the list"])
def test_a_damaged_report_never_passes(save, version, damage, part):
    files = data_of(version, night=1)
    assert gate(save(files)).code == 0
    the_list = "widgets/status-chart.json" if version == 2 else "widgets/nav.json"
    file = {"a test": file_of(files, "test_pay"), "a retry": file_of(files, "test_login", "failed")}.get(part, the_list)
    files[file] = files[file][:-20] if damage == "cut off" else "7"
    if damage == "missing":
        del files[file]
    report = save(files)
    if damage == "missing":
        Path("report", file).unlink(missing_ok=True)
    ended = gate(report)
    assert ended.code == 3
    assert "unreadable-file" in ended.findings


def test_a_page_that_is_cut_off_anywhere_never_passes(version):
    whole = Path(as_a_page(version, data_of(version, night=1))).read_text()
    write(result("test_other"))
    for length in [*range(60, len(whole), 997), len(whole) - 3]:
        assert gate("results", make("report.html", whole[:length])).code == 3, length


def test_a_failure_that_only_the_totals_count_never_passes(save, version):
    files = data_of(version)
    the_list = "widgets/status-chart.json" if version == 2 else "widgets/nav.json"
    failure = Path(file_of(files, "test_pay", "failed")).stem
    files[the_list] = json.dumps([each for each in json.loads(files[the_list]) if failure not in str(each)])
    ended = gate(save(files))
    assert (ended.code, list(ended.findings)) == (3, ["failures-in-header"])


def test_files_left_from_an_earlier_report_are_not_part_of_it(version):
    as_a_folder(version, data_of(version, night=2))
    assert counts(as_a_folder(version, data_of(version, night=1))) == {"passed": 4}


def test_a_report_without_tests_says_so(version):
    assert "no test data" in refusal("summary", as_a_folder(version, {}))
    assert gate(write(result()), "report").code == 3
    empty = as_a_folder(version, {"widgets/status-chart.json" if version == 2 else "widgets/nav.json": "[]"}, "empty")
    assert "no tests in it" in refusal("summary", empty)
    assert gate("results", empty).code == 3


def test_another_page_is_no_report():
    make("results/coverage.html", "<html><title>Coverage</title></html>")
    assert gate(write(result())).code == 0


def test_a_page_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(generated_files, "MAX_PAGE_BYTES", 2**10)
    assert "larger than the limit" in call("gate --max-failures 0", as_a_page(3)).out


def test_an_id_never_leads_out_of_the_report():
    make("secret.json", json.dumps({"name": "outside", "status": "passed"}))
    ended = call("summary", as_a_folder(3, data_of(3) | {"widgets/nav.json": '["../../../secret"]'}))
    assert "no valid id" in ended.out


@pytest.mark.parametrize(
    ("stored", "code"),
    [
        ({"errors": [{"message": "no database"}]}, 3),
        ({"exitCode": {"original": 3}}, 3),
        ({"exitCode": {"original": -1}}, 3),
        ({"exitCode": {}}, 0),
    ],
)
def test_an_error_outside_the_tests_is_no_pass(stored, code):
    assert gate(as_a_folder(3, data_of(3, night=1) | {"widgets/globals.json": json.dumps(stored)})).code == code


def test_a_failed_fixture_is_no_pass_and_counts_once(save, version):
    files = data_of(version, night=1)
    broken = [{"id": "f", "name": "database", "status": "broken"}]
    for name in ("test_pay", "test_login"):
        change(files, file_of(files, name), **{"afterStages" if version == 2 else "teardown": broken})
    report = save(files)
    assert (gate(report).code, call("gate --max-failures 1", report).code) == (3, 0)


@pytest.mark.parametrize("inputs", ["results report", "report results", "."])
def test_results_win_over_the_report_that_was_made_from_them(version, inputs):
    write_night(2)
    as_a_folder(version, data_of(version) | {"widgets/globals.json": '{"errors": [{"message": "also there"}]}'})
    summary = call(f"summary --json {inputs}").json
    assert summary["attempts"] == 5
    assert all(test["file"].endswith("-result.json") for test in summary["tests"])
    assert [each["code"] for each in summary["findings"]] == ["categories-ignored"]


def test_two_reports_of_one_run_count_once():
    assert counts(as_a_folder(2), as_a_page(3)) == RED


def test_a_report_made_from_junit_xml_counts_once():
    write_junit("junit.xml", "test_login", "test_pay", "test_price")
    assert counts("junit.xml", as_a_folder(2, data_of(2, night=1))) == {"passed": 3}
    assert gate("junit.xml", as_a_folder(2)).code == 1


def test_the_ledger_judges_a_report_of_another_run_beside_results(version):
    report = as_a_folder(version)
    tomorrow = 3 * 86_400
    write(result("test_pay", at=tomorrow, testCaseId="id of test_pay"))
    assert counts("results", report) == {"passed": 4}
    assert "several-runs" in call("summary --json results", report).findings


@pytest.mark.parametrize("current", ["results", "gh-pages/2"])
def test_published_reports_are_earlier_runs(version, current):
    write_night(2)
    for night in (1, 2):
        as_a_folder(version, data_of(version, night), f"gh-pages/{night}")
    make("gh-pages/index.html", '<meta http-equiv="refresh" content="0; URL=2/">')
    make("gh-pages/last-history/history-trend.json", "[]")
    summary = call(f"summary --json {current} --past gh-pages/*")
    assert [test["history"] for test in summary.json["tests"]] == [["passed"]] * 4
    assert set(summary.findings) <= {"categories-ignored"}
    assert "120 → 121" in call(f"summary {current} --past gh-pages/*").out
    assert "test_login" in call("trends --past gh-pages/*").out


def test_earlier_runs_may_be_results_and_reports_mixed(version):
    write_night(0, "past/0")
    as_a_folder(version, data_of(version, night=1), "past/1")
    summary = call("summary --json --past past/*", write_night(2)).json
    assert [test["history"] for test in summary["tests"]] == [["passed", "passed"]] * 4


def test_a_label_can_still_give_the_environment():
    tests = call("summary --json --env-label suite", as_a_folder(2)).json["tests"]
    assert {test["environment"] for test in tests} == {"shop"}


def test_a_resolution_finds_its_test_in_allure3_s_report():
    pay = next(test for test in call("summary --json", write_night(2)).json["tests"] if test["status"] == "failed")
    for rule in ({"retryHash": [pay["retry_hash"]]}, {"testCaseId": ["id of test_pay"]}):
        make("allurerc.json", json.dumps({"resolutions": {"rules": [rule | {"resolution": "muted", "comment": "x"}]}}))
        assert gate(as_a_folder(3)).code == 0


@pytest.mark.skipif(not peer.INSTALLED, reason="it needs the real Allure: run tests/support/install-allure first")
def test_bisect_works_from_a_real_single_page(polluted):
    subprocess.run([*peer.ALLURE, "awesome", "results", "--single-file", "-o", "site"], check=True, capture_output=True)
    assert counts("site/index.html") == counts("results")
    found = call("bisect test_total site/index.html --json --", *PYTEST).json
    assert [test["name"] for test in found["polluters"]] == ["test_add[a::b [x]]"]


def test_a_report_that_allure3_wrote_into_an_older_one_replaces_it():
    as_a_folder(3, data_of(3, night=1), "report/awesome")
    assert counts(as_a_folder(3)) == {"passed": 4}


def test_markdown_does_not_call_a_lost_report_free_of_failures():
    page = Path(as_a_page(3))
    page.write_text(page.read_text()[:5000])
    assert "Incomplete" in call("summary --markdown -", page).out.splitlines()[0]
