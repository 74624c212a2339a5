"""No report is lost."""

import gzip
import json
import shutil
import sys
from pathlib import Path

import pytest

from allure_tui.inputs import unread
from tests.support.commands import call
from tests.support.inputs import JUNIT, gate, make, pack
from tests.support.reports import FAILURE, case, feature, report, scenario, suite
from tests.support.results import result, write

CUCUMBER = json.dumps([feature(scenario(status="failed"))])
FOREIGN = {
    "testng-results.xml": '<testng-results><test-method name="a" status="{}"/></testng-results>|FAIL|PASS',
    "output.xml": '<?xml version="1.0"?>\n<robot generator="Robot 7"><stat pass="1" fail="{}"/></robot>|1|0',
    "mocha.json": '{"stats": {"passes": 1, "failures": {}}}|2|0',
    "run.ndjson": '{"meta":{"protocolVersion":"32"}}\n{"testRunFinished":{"success":{}}}|false|true',
}


@pytest.fixture(autouse=True)
def passing_results(own_surroundings):
    write(result("cart"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((f"{name}.json", CUCUMBER) for name in ("health-check", "docker-container", "api-perf", "performance")),
        *((f"{name}.json", CUCUMBER) for name in ("executor", "js-globals", "cucumber-attachment")),
        *((name, JUNIT) for name in ("upload-attachment.spec.xml", "TEST-add-attachment.xml", "environment.xml")),
        ("REPORT.XML", JUNIT),
    ],
)
def test_content_says_what_a_file_is(name, text):
    make(f"results/{name}", text)
    ended = gate("results")
    assert (ended.code, list(ended.findings)) == (1, ["allure3-loses-result"])
    assert gate(pack("all.zip", "results")).code == 1


@pytest.mark.parametrize("name", ["TEST-a.xml", "cucumber.json", "test-results.json"])
@pytest.mark.parametrize("text", ["", " \n", "\0" * 5000, "> shop@1.0 test\n{}", "[INFO] done\n{}"])
def test_a_damaged_file_that_is_named_like_a_report(name, text):
    make(f"results/{name}", text.format(JUNIT if name.endswith("xml") else CUCUMBER))
    ended = gate("results")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, [f"results/{name}"])


@pytest.mark.parametrize("text", ["", "\0" * 9, "[]", f"yarn run\n{CUCUMBER}"])
@pytest.mark.parametrize("argument", ["e2e/a.json", "e2e/*.json", "e*/a.json"])
def test_a_named_or_matched_file_must_hold_tests(argument, text):
    make("e2e/a.json", text)
    assert gate("results", argument).code == 3


@pytest.mark.parametrize("way", ["s", "s/*.xml", "s.zip"])
def test_a_report_with_no_tests_is_a_lost_shard_unless_it_is_that_of_one_class(way):
    report("s/1.xml", "cart")
    report("s/TEST-shop.xml")
    pack("s.zip", "s")
    assert gate(way).code == 0
    report("s/2.xml")
    pack("s.zip", "s")
    ended = gate(way)
    assert (ended.code, [Path(file).name for file in ended.findings["empty-input"]["files"]]) == (3, ["2.xml"])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (suite(attributes='errors="1"'), 3),
        (f'<testsuites errors="1">{suite(case())}</testsuites>', 3),
        (f'<testsuites failures="1" errors="1">{suite(case(inside=FAILURE))}</testsuites>', 3),
        (suite(case(inside=FAILURE), attributes='failures="1"'), 0),
        (suite(case(inside='<flakyFailure message="a"/>'), attributes='failures="1"'), 0),
    ],
)
def test_a_header_that_counts_failures_which_no_test_shows(text, code):
    make("results/a.xml", text)
    assert call("gate results --max-failures 9").code == code
    assert call("gate results --max-failures 9 --allow failures-in-header").code == 0


@pytest.mark.parametrize("name", FOREIGN)
def test_a_format_that_is_not_read_matters_if_it_is_named_or_fails_alone(name):
    text, failing, passing = FOREIGN[name].split("|")
    file = make(f"results/{name}", text.replace("{}", passing))
    assert (gate("results").code, gate("results").findings) == (0, {})
    assert gate("results", file).code == 3
    make(file, text.replace("{}", failing))
    assert gate("results").findings["unread-format"]["files"] == [file]
    assert "To accept that, pass --allow unread-format." in call("gate results --max-failures 0").out
    assert gate("results").code == gate(pack("all.zip", "results")).code == 3
    write(result("pay", "failed"))
    assert [call(f"gate results --max-failures {limit}").code for limit in (1, 9)] == [3, 0]


def test_testng_s_own_file_may_tell_of_the_run_s_failure():
    method = '<class name="shop.Cart"><test-method signature="" status="FAIL" name="pay"/></class>'
    make("results/testng-results.xml", f"<testng-results>{method}</testng-results>")
    for name, code in (("!pay", 0), ("!ship", 3)):
        report("results/TEST-shop.xml", name)
        assert call("gate results --max-failures 1").code == code


@pytest.mark.parametrize(("files", "code"), [(9, 0), (10, 3)])
def test_a_search_that_gives_up_says_so(files, code, monkeypatch):
    monkeypatch.setattr(unread, "MAX_ENTRIES", 10)
    write(result())
    for number in range(files):
        make(f"results/logs/{number}.log")
    ended = call("gate results --max-failures 0")
    assert (ended.code, "gave up" in ended.out) == (code, code == 3)


def put_below(what):
    if what == "results":
        return str(write(result("pay", "failed"), folder="results/a/b"))
    if what == "an archive":
        return pack("results/shard.zip", report("elsewhere/a.xml", "!pay"))
    return report("results/junit.txt" if what == "another suffix" else "results/a/b/c/d/e/f/j.xml", "!pay")


@pytest.mark.parametrize("what", ["a report", "another suffix", "results", "an archive"])
def test_failures_that_lie_unread_in_or_below_a_folder(what):
    path = put_below(what)
    ended = gate("results")
    assert (ended.code, ended.findings["unread-results"]["files"]) == (3, [path])
    assert gate("results", "--allow", "unread-results").code == 0
    assert "unread-results" not in gate("results", path).findings
    assert gate("results", "--past", path).code == 0


def test_an_unread_archive_with_a_report_of_no_tests_may_be_a_lost_shard():
    archive = pack("results/shard.zip", report("elsewhere/a.xml"))
    assert gate("results").findings["unread-results"]["files"] == [archive]


def test_what_hides_nothing_below_a_folder_is_left_alone():
    write(result("pay", "failed"), result("pay", at=1), folder="results/flaky")
    report("results/passing/j.xml", "pay")
    report("results/node_modules/tool/j.xml", "!pay")
    pack("results/logs.zip", make("run.log"), make("pom.xml", "<project/>"))
    pack("results/1a-attachment.zip", make("j.xml", JUNIT))
    assert (gate("results").code, gate("results").findings) == (0, {})


def test_a_second_report_of_the_run_s_own_failure_is_left_alone():
    report("results/a.xml", "!pay")
    report("results/junitreports/a.xml", "!pay")
    assert call("gate results --max-failures 1").code == 0


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_empty_shard_in_an_archive(kind):
    write(result("pay"), folder="all/shard-1/allure-results")
    make("all/shard-2/logs/crash.log")
    Path("all/shard-3").mkdir()
    make("all/screenshots/a.png")
    archive = Path(shutil.make_archive("all", kind, "all")).name
    assert gate(archive).findings["empty-input"]["files"] == [f"{archive}/shard-2", f"{archive}/shard-3"]


STEPS = """
import shutil, sys, time
for step in sys.argv[1:]:
    shutil.rmtree("out", ignore_errors=True)
    shutil.copytree(step, "out", copy_function=shutil.copy)
    time.sleep(1.5 * (step != sys.argv[-1]))
"""


@pytest.mark.parametrize(("second", "code"), [(["list"], 3), (["pay", "cart"], 0), (["pay"], 0), (["!pay"], 1)])
def test_a_failure_that_the_command_overwrites_stands_unless_it_is_rerun(second, code):
    report("first/j.xml", "!pay", "cart")
    report("second/j.xml", *second)
    ended = call("gate out --max-failures 0 --", sys.executable, "-c", STEPS, "first", "second")
    assert ended.code == code
    assert ("overwritten-failure" in ended.out) == (code == 3)


@pytest.mark.parametrize("inputs", ["results", "results/good.xml results/other.xml.gz"])
@pytest.mark.parametrize(("text", "code"), [(suite(case(inside=FAILURE)), 3), ("<coverage/>", 0)])
def test_a_compressed_report_is_not_passed_over(inputs, text, code):
    report("results/good.xml", "search")
    Path("results/other.xml.gz").write_bytes(gzip.compress(text.encode()))
    assert call(f"gate {inputs} --max-failures 0").code == code


def test_a_report_that_is_cut_off_further_down_is_not_passed_over():
    report("results/good.xml", "search")
    make("results/shard/junit.xml", suite(case(inside=FAILURE))[:-20])
    assert "results/shard/junit.xml" in call("gate results --max-failures 0").out
