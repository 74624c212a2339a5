from contextlib import ExitStack
from threading import Event

import pytest

from allure_tui.execute.command import Command
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.verdict.config.setup import Options
from allure_tui.verdict.run import Run
from tests.support.commands import call
from tests.support.inputs import pack
from tests.support.results import false_red, result, write


def test_the_summary_lists_failures_and_retries():
    write(*false_red(), result("test_typo", "broken", message="no index\nmore"))
    code, out, err = call("summary results")
    assert (code, err) == (0, "")
    assert "✓ 3 passed   ✗ 0 failed   ! 1 broken" in out
    assert "1 × no index\n    ! test_typo\n      more" in out
    assert "✗✓ test_pay" in out


def test_the_summary_as_json():
    write(*(results := false_red()))
    document = call("summary results --json").json
    pay = document["tests"][1]
    assert (document["schema"], document["dialect"], document["attempts"], document["findings"]) == (
        1,
        "allure3",
        4,
        [],
    )
    assert len(pay.pop("retry_hash")) == 32
    retry = {key: results[1][key] for key in ("uuid", "status", "start", "stop")}
    assert pay == {
        "name": "test_pay",
        "full_name": "shop#test_pay",
        "status": "passed",
        "file": "results/00004-result.json",
        "environment": "default",
        "resolution": None,
        "message": None,
        "cause": None,
        "start": results[3]["start"],
        "duration": 10,
        "labels": [],
        "links": [],
        "flaky": True,
        "known_flaky": False,
        "history": [],
        "since": None,
        "transition": None,
        "allure_flaky": False,
        "category": None,
        "retries_count": 1,
        "retries_status_change": True,
        "retries": [retry | {"file": "results/00002-result.json", "message": "expected 200, got 503"}],
    }


def test_with_no_terminal_the_explorer_prints_the_summary():
    assert "✗✓ checkout › test_pay[visa]" in call("--demo").out


def test_following_a_command_passes_its_milestones_in_order():
    write(result("a"), folder="prepared")
    with ExitStack() as cleanup:
        pipeline = Pipeline(["results"], Options(), cleanup)
        run = Run(pipeline.setup)
        milestones = []
        for news in pipeline.follow(Event(), Command(["mv", "prepared", "results"]), poll=False):
            if isinstance(news, Milestone):
                milestones.append(news)
            else:
                run.add(news)
            if news is Milestone.COMMAND_ENDED:
                break
    assert milestones == [Milestone.LOADED, Milestone.COMMAND_ENDED]
    assert [attempt.name for attempt in run.store.attempts] == ["a"]


@pytest.mark.parametrize("is_archive", [False, True])
def test_a_folder_that_is_first_met_in_a_rescan_joins_the_run(is_archive):
    write(result("a"), folder="shards/1")
    with ExitStack() as cleanup:
        pipeline = Pipeline(["shards/*"], Options(), cleanup)
        run = pipeline.read()
        if is_archive:
            pack("shards/2.zip", write(result("b")))
        else:
            write(result("b"), folder="shards/2")
        for folder in pipeline.feed.source.folders(afresh=True):
            for chunk in pipeline.feed.rescan(folder):
                run.add(chunk)
    assert len(run.store) == 2
    assert run.folders == [attempt.folder for attempt in run.store.attempts]
