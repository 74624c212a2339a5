"""The three laws of the ledger, on random jobs that repeat a suite in the ways that CI does."""

import json
import shutil
from contextlib import ExitStack, chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from tests.support.commands import call
from tests.support.effort import rounds
from tests.support.inputs import make, pipe_of
from tests.support.reports import report
from tests.support.results import result, write

SUITE_OF = {"pay": "cart", "ship": "cart", "list": "search", "find": "search", "home": "home"}
JOBS = st.fixed_dictionaries(
    {
        "folder": st.sampled_from(["a", "a", "b", "a-attempt-2"]),
        "host": st.sampled_from(["one", "one", "two"]),
        "runtime": st.sampled_from(["node20"] * 4 + ["node22"]),
        "pause": st.sampled_from([10, 10, 600, 30_000]),
        "has_a_process": st.booleans(),
        "outcomes": st.dictionaries(
            st.sampled_from(list(SUITE_OF)),
            st.sampled_from([["passed"]] * 6 + [["failed"], ["failed", "passed"], ["skipped"], ["error"]]),
            min_size=1,
        ),
    }
)
RUNS = st.fixed_dictionaries(
    {
        "jobs": st.lists(JOBS, min_size=1, max_size=3),
        "as_reports": st.booleans(),
        "beside": st.sampled_from([None] * 4 + ["jest.json", "unit/junit.xml", "1-globals.json"]),
    }
)
BESIDE = {
    "jest.json": '{"numFailedTestSuites": 1, "numFailedTests": 2}',
    "unit/junit.xml": '<testsuite><testcase classname="api" name="extra"><failure/></testcase></testsuite>',
    "1-globals.json": json.dumps({"errors": [{"message": "no database"}]}),
}
EXTRAS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["plain", "muted", "retried"]),
        "job": st.integers(0, 2),
        "at": st.sampled_from([-90_000, 0.5, 3.5, 300, 90_000, 200_000]),
        "runtime": st.sampled_from(["node20", "node18"]),
    }
)
EXAMPLES = settings(max_examples=rounds(200, at_length=5000))


def write_run(run):
    """Return its folders."""
    at = 0
    for number, job in enumerate(run["jobs"]):
        at += job["pause"] // (3 if run["as_reports"] else 1)  # a report's clock ends at midnight
        if run["as_reports"]:
            names = ["!" * (statuses[-1] == "failed") + name for name, statuses in job["outcomes"].items()]
            report(f"{job['folder']}/{number}.xml", *names, at=at, attributes=f'hostname="{job["host"]}"')
            continue
        labels = {"host": job["host"], "runtime": job["runtime"]}
        labels |= {"thread": f"{number}-MainThread"} if job["has_a_process"] else {}
        for name, statuses in job["outcomes"].items():
            for status in statuses:
                at += 1
                write(result(name, status, at, labels=labels | {"suite": SUITE_OF[name]}), folder=job["folder"])
    folders = sorted({job["folder"] for job in run["jobs"]})
    if run["beside"]:
        make(f"{folders[0]}/{run['beside']}", BESIDE[run["beside"]])
    return folders


def verdict(*arguments, limit=0):
    return call(f"gate --max-failures {limit}", *arguments).code


def in_a_new_folder(cleanup):
    cleanup.enter_context(chdir(cleanup.enter_context(TemporaryDirectory(dir="."))))


@EXAMPLES
@given(RUNS)
def test_every_failure_has_exactly_one_fate(run):
    with ExitStack() as cleanup:
        in_a_new_folder(cleanup)
        read = Pipeline(write_run(run), Options(), cleanup).read()
        failures = [(each.file, each.place) for each in read.store.attempts if each.may_have_failed]
        fates = read.ledger.fates
        of_tests = [(fate.failure.file, fate.failure.place) for fate in fates if fate.survivor]
        assert sorted(of_tests) == sorted(failures)
        assert len(fates) - len(of_tests) == bool(run["beside"])
        assert all(fate.evidence for fate in fates)
        assert not {fate.survivor for fate in read.ledger.doubts} & set(read.flaky)


@EXAMPLES
@given(RUNS, EXTRAS, st.integers(0, 1))
def test_an_unrelated_failure_never_turns_a_verdict_into_a_pass(run, extra, limit):
    with ExitStack() as cleanup:
        in_a_new_folder(cleanup)
        folders = write_run(run)
        before = call(f"gate --max-failures {limit} --allow no-test-ran", *folders).code
        job = run["jobs"][extra["job"] % len(run["jobs"])]
        labels = {"suite": "other", "host": job["host"], "runtime": extra["runtime"]}
        details = {"muted": extra["kind"] == "muted"}
        write(result("extra", "failed", extra["at"], labels=labels, statusDetails=details), folder=job["folder"])
        if extra["kind"] == "retried":
            write(result("extra", at=extra["at"] + 0.1, labels=labels), folder=job["folder"])
        assert before == 0 or verdict(*folders, limit=limit) != 0


@settings(max_examples=rounds(80, at_length=2000))
@given(RUNS, st.integers(0, 1))
def test_the_same_files_give_the_same_verdict_however_they_are_named(run, limit):
    with ExitStack() as cleanup:
        in_a_new_folder(cleanup)
        Path("run").mkdir()
        with chdir("run"):
            folders = [f"run/{folder}" for folder in write_run(run | {"beside": None})]
        copy = shutil.copytree(folders[-1], "copy")
        archive = Path(shutil.make_archive("run", "zip", ".", "run")).name
        ways = [folders, folders[::-1], ["run/*"], ["run/**"], [archive], [copy, *folders], [*folders, archive]]
        tar = shutil.make_archive("run", "gztar", ".", "run")
        ways += [["run"], ["."], [cleanup.enter_context(pipe_of(archive))], [cleanup.enter_context(pipe_of(tar))]]
        ways += [["run/*/*.xml"]] if run["as_reports"] else []
        assert len({verdict(*way, limit=limit) for way in ways}) == 1
