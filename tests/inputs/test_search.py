"""A folder with no results of its own is searched, and judged as an archive of it is."""

import gzip
import shutil
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from allure_tui.formats import archives
from allure_tui.inputs import search
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.verdict.config.setup import Options
from allure_tui.verdict.run import Run
from tests.support.commands import call, counts, refusal
from tests.support.inputs import JUNIT, gate, make, pack
from tests.support.polluted import PYTEST, contents_of
from tests.support.reports import case, report, suite
from tests.support.results import result, write


@pytest.fixture(autouse=True)
def one_shard(own_surroundings):
    report("dl/unit-1/junit.xml", "cart")


def judged():
    """The exit code and each finding's files, which must be the same for the folder and for an archive of it."""
    shutil.make_archive("dl", "tar", "dl")
    outcomes = []
    for name in ("dl", "dl.tar"):
        ended = gate(name)
        files = {
            code: [file.removeprefix(f"{name}/") for file in each["files"]] for code, each in ended.findings.items()
        }
        outcomes.append((ended.code, files))
    assert outcomes[0] == outcomes[1]
    return outcomes[0]


@pytest.mark.parametrize("argument", ["dl", "dl/", "d?", "dl/*", "."])
def test_all_that_lies_below_is_read(argument):
    write(result("pay", "failed"), folder="dl/e2e-1/.out/allure-results")
    write(result("find"), folder="dl/e2e-1/.out/allure-results/more")
    pack("dl/e2e-2.zip", write(result("ship"), folder="e2e"))
    shutil.rmtree("e2e")
    assert counts(argument) == {"passed": 3, "failed": 1}


@pytest.mark.parametrize(
    "folder",
    [
        *("node_modules/lib", "web/node_modules/lib", "lib/python3/site-packages/lib", "env/share", "vendor/lib"),
        *("core/src/test/resources", "core/target/test-classes", "build/resources/test", "tests/fixtures", "testdata"),
    ],
)
def test_dependencies_and_fixtures_are_left_out_unless_they_are_named(folder):
    make("dl/env/pyvenv.cfg")
    make("dl/vendor/autoload.php")
    report(f"dl/{folder}/junit.xml", "!theirs")
    assert judged() == (0, {})
    assert "Not searching dependencies" in gate("dl").err
    assert gate("dl", f"dl/{folder}").code == 1


@pytest.mark.parametrize("folder", ["fixtures", "vendor", "env", "test/resources", "history", "data", ".tox"])
def test_a_shard_may_have_such_a_name(folder):
    report(f"dl/{folder}/junit.xml", "!pay")
    assert judged()[0] == 1


def test_a_project_raises_no_finding():
    report("dl/build/test-results/test/TEST-shop.xml", "pay")
    report("dl/target/surefire-reports/TEST-shop.xml", "ship")
    report("dl/target/surefire-reports/junitreports/TEST-shop.xml", "!ship")
    for file in ("src/test/A.java", "build/classes/java/test/A.class", "build/reports/tests/test/index.html"):
        make(f"dl/{file}")
    for folder in ("build/tmp/test", "build/generated/sources", "logs", ".git/refs/tags"):
        Path("dl", folder).mkdir(parents=True)
    make("dl/pom.xml", "<project/>")
    pack("dl/target/shop.zip", make("notes.txt"))
    assert judged() == (0, {})


@pytest.mark.parametrize(
    ("file", "shard"),
    [("unit-2/crash.log", "unit-2"), ("e2e/", "e2e"), ("e2e/allure-results/", "e2e")],
)
def test_an_empty_shard_beside_a_full_one(file, shard):
    Path("dl", file).mkdir(parents=True) if file.endswith("/") else make(f"dl/{file}")
    assert judged() == (3, {"empty-input": [shard]})


def test_a_report_with_no_tests_and_an_empty_archive_are_lost_shards():
    report("dl/api/junit.xml")
    pack("dl/e2e-1.zip", write(result("pay")))
    pack("dl/e2e-2.zip")
    code, files = judged()
    assert (code, sorted(files["empty-input"])) == (3, ["api/junit.xml", "e2e-2.zip"])


@pytest.mark.parametrize(
    ("name", "data"),
    [("e2e.zip", b"PK"), ("e2e.7z", b""), ("junit.xml", b""), ("junit.xml.gz", gzip.compress(JUNIT.encode(), mtime=0))],
)
def test_what_cannot_be_read_is_named(name, data):
    Path(make(f"dl/more/{name}")).write_bytes(data)
    assert judged() == (3, {"unreadable-file": [f"more/{name}"]})


def test_an_archive_past_a_limit_is_named(monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 1)
    pack("dl/e2e.zip", write(result("a"), result("b")))
    assert gate("dl").findings["unreadable-file"]["files"] == ["dl/e2e.zip"]


def test_links_are_followed_but_never_round_or_up():
    write(result("pay"), folder="elsewhere")
    write(result("other", "failed"), folder="neighbour")
    for name, target in {"e2e": "../elsewhere", "again": "unit-1", "loop": ".", "up": "..", "self": "self"}.items():
        Path("dl", name).symlink_to(target)
    tests = call("summary --json dl").json["tests"]
    assert sorted(Path(test["file"]).parent.name for test in tests) == ["e2e", "unit-1"]


@pytest.mark.parametrize(("limit", "code"), [(3, 0), (2, 3)])
def test_a_search_that_gives_up_says_so(limit, code, monkeypatch):
    monkeypatch.setattr(search, "MAX_FOLDERS", limit)
    report("dl/unit-2/junit.xml", "pay")
    ended = call("gate dl --max-failures 0")
    assert (ended.code, "gave up" in ended.out) == (code, code == 3)


def test_earlier_runs_inside_the_folder_are_no_part_of_this_one():
    report("dl/nightly/1/junit.xml", "!pay")
    pack("dl/nightly/2.zip", report("junit.xml", "!ship"))
    assert counts("dl --past dl/nightly/*") == {"passed": 1}


def test_a_pattern_of_earlier_runs_may_match_a_part_of_this_one():
    report("dl/e2e/junit.xml", "!pay")
    assert counts("dl --past */e2e") == {"passed": 1, "failed": 1}


def test_our_own_report_is_not_written_where_it_would_be_read():
    Path("dl/merged").mkdir()
    assert "would be read as a result" in refusal("summary dl --junit dl/merged/junit.xml")


def test_a_command_may_write_further_down():
    write(result("pay", "failed"), folder="prepared/e2e/allure-results")
    pack("prepared/api.zip", report("junit.xml", "!ship"))
    copy = "import shutil; shutil.copytree('prepared', 'dl/new', copy_function=shutil.copy)"
    ended = call("gate dl --max-failures 1 --", sys.executable, "-c", copy)
    assert (ended.code, "2 tests" in ended.out) == (1, True)
    assert "Leaving out 1 result file" in ended.err


def test_a_shard_that_the_command_leaves_as_it_was_is_empty():
    ended = call("gate dl --max-failures 0 -- cp -r dl/unit-1 dl/unit-2")
    assert (ended.code, "dl/unit-1: it holds no results" in ended.out) == (3, True)


def test_what_arrives_while_watching_is_read_once_it_is_whole():
    with ExitStack() as cleanup:
        pipeline = Pipeline(["dl"], Options(), cleanup)
        run = Run(pipeline.setup)
        out_of_patience = threading.Event()
        timer = threading.Timer(60, out_of_patience.set)
        timer.start()
        cleanup.callback(timer.cancel)
        all_news = pipeline.follow(out_of_patience, None, poll=False)
        cleanup.callback(all_news.close)

        def follow_until(names, unreadable):
            for news in all_news:
                if not isinstance(news, Milestone):
                    run.add(news)
                files = [problem.file for problem in run.problems_of("unreadable")]
                if ([attempt.name for attempt in run.store.attempts], files) == (names, unreadable):
                    return
            pytest.fail(f"{names} never came")

        follow_until(["cart"], [])
        make("dl/e2e.zip", "PK")
        follow_until(["cart"], ["dl/e2e.zip"])
        pack("dl/e2e.zip", write(result("pay")))
        follow_until(["cart", "pay"], [])


def test_a_rerun_keeps_the_results_below_a_project(polluted):
    shutil.rmtree("dl")
    Path("junit.xml").unlink()
    before = contents_of("results")
    runner = ["sh", "-c", 'rm -rf results; exec "$@"', "sh", *PYTEST]
    assert call("bisect --json test_total . --", *runner).json["outcome"] == "polluted"
    assert contents_of("results") == before


def attaching(path):
    make("job/test-results/pay/server.log", "the card was declined")
    make("home/a.log", "the card was declined")
    Path("job/test-results/link.log").symlink_to("../../home/a.log")
    Path("job/link").symlink_to("../home")
    output = f"<system-out>[[ATTACHMENT|{path}]]</system-out>"
    make("job/report/junit.xml", f'<testsuite><testcase name="pays"><failure/>{output}</testcase></testsuite>')
    shutil.make_archive("job", "tar", "job")


@pytest.mark.parametrize(
    ("arguments", "is_shown"),
    [
        *(("job", True), ("job.tar", True), ("-", True), ("job/*", True)),
        *(("job/report/junit.xml job/test-results", True), ("job/report", False), ("job/report/junit.xml", False)),
    ],
)
def test_an_attachment_may_lie_anywhere_in_what_was_named(arguments, is_shown):
    attaching("../test-results/pay/server.log")
    text = call(f"show pays {arguments}", stdin=Path("job.tar").read_bytes()).out
    assert ("the card was declined" in text, "it lies outside" in text) == (is_shown, not is_shown)


@pytest.mark.parametrize("argument", ["job", "job.tar", "job/*", "job/**"])
@pytest.mark.parametrize("path", ["../../home/a.log", "../test-results/link.log", "../link/a.log", "{}/home/a.log"])
def test_an_attachment_may_lie_nowhere_else(argument, path):
    attaching(path.format(Path.cwd()))
    ended = call("show pays", argument)
    assert ended.code == 0
    assert "the card was declined" not in ended.out


def keep_one_run_twice(*in_the_report, folder="job/junit"):
    write(result("pay[visa]", "failed", fullName="shop.Cart#pay"), folder="job/allure-results")
    write(result("cart", fullName="shop.Cart#cart"), folder="job/allure-results")
    cases = (case(name.lstrip("!"), "<failure message='no'/>" * name.startswith("!")) for name in in_the_report)
    make(f"{folder}/junit.xml", suite(*cases))


def test_a_run_that_a_job_kept_in_two_forms_counts_once():
    keep_one_run_twice("!pay[visa]", "cart")
    assert counts("job") == {"passed": 1, "failed": 1}
    assert "repeated in job/junit/junit.xml" in call("summary job").err
    assert counts("job/allure-results job/junit") == {"passed": 2, "failed": 2}


def test_a_failure_that_only_the_second_form_shows_still_counts():
    keep_one_run_twice("!pay[visa]", "!cart", "!ship")
    assert counts("job") == {"passed": 1, "failed": 3}


def test_a_report_of_mostly_other_tests_is_no_repeat():
    keep_one_run_twice("cart", "ship", "refund")
    assert counts("job") == {"passed": 4, "failed": 1}


@pytest.mark.parametrize(("failure", "code"), [("!pay[visa]", 0), ("!pay[amex]", 3)])
def test_results_below_a_report_matter_only_if_they_show_another_failure(failure, code):
    keep_one_run_twice(failure, "cart", folder="job")
    assert call("gate job --max-failures 1").code == code
