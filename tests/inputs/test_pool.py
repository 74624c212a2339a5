import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from allure_tui.inputs.batch import BatchFiles
from allure_tui.inputs.reader import Pool
from allure_tui.model.dialects import ALLURE3
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from tests.support.commands import call
from tests.support.inputs import use_workers
from tests.support.results import result, write


def test_workers_keep_the_order_exact(monkeypatch):
    write(*(result(f"t{number % 40}", ("passed", "failed")[number % 3 == 0]) for number in range(200)))
    Path("results/odd-result.json").write_text("{")
    commands = ("summary results --json", "summary results", "explain results")
    alone = list(map(call, commands))
    use_workers(monkeypatch)
    assert list(map(call, commands)) == alone


def test_workers_give_each_result_its_own_labels(monkeypatch):
    suites = [f"s{number % 11}" for number in range(200)]
    write(*(result(f"t{number}", labels={"suite": suite}) for number, suite in enumerate(suites)))
    Path("results/00050x-result.json").write_text("{")
    use_workers(monkeypatch)
    with ExitStack() as cleanup:
        run = Pipeline(["results"], Options(), cleanup).read()
    assert [attempt.label("suite") for attempt in run.store.attempts] == suites


def test_a_late_retry_joins_an_attempt_that_a_worker_read(monkeypatch):
    write(result("t0", "failed"), *(result(f"t{number}") for number in range(1, 40)))
    use_workers(monkeypatch)
    with ExitStack() as cleanup:
        pipeline = Pipeline(["results"], Options(), cleanup)
        run = pipeline.read()
        write(result("t0", at=1))
        for chunk in pipeline.feed.rescan(run.folders[0]):
            run.add(chunk)
    assert (run.store.counts()["passed"], run.store.counts()["failed"]) == (40, 0)


def jobs_of(folder, size):
    names = sorted(os.listdir(folder))
    return [BatchFiles(folder, names[start : start + size]) for start in range(0, len(names), size)]


def names_in(batches):
    return [attempt.name for batch in batches for attempt in batch.attempts]


@pytest.mark.parametrize("low_priority", [True, False])
def test_a_reading_that_is_given_up_leaves_no_answers_for_the_next(monkeypatch, low_priority):
    write(*(result(f"t{number}") for number in range(100)))
    use_workers(monkeypatch)
    jobs = jobs_of("results", 5)
    with closing(Pool(low_priority)) as pool:
        with closing(pool.read(jobs[::-1], ALLURE3.key)) as given_up:
            next(given_up)
        assert names_in(pool.read(jobs, ALLURE3.key)) == [f"t{number}" for number in range(100)]


def test_requests_and_answers_that_are_larger_than_their_pipes_do_not_block_each_other(monkeypatch):
    write(result("t", labels={"note": "x" * 2000}))
    use_workers(monkeypatch)
    (name,) = os.listdir("results")
    jobs = [BatchFiles("results", [f"{'./' * 100}{name}"] * 1000)] * 12
    with closing(Pool(low_priority=True)) as pool:
        assert names_in(pool.read(jobs, ALLURE3.key)) == ["t"] * 12_000


def test_a_secret_that_a_worker_read_is_masked_in_other_tests(monkeypatch):
    use_workers(monkeypatch)
    token = {"name": "token", "value": "Zq1w8Xk4Lm2Pv7Rt5Yb", "mode": "masked"}
    write(result("test_sign_in", parameters=[token]), *(result(f"test_{number}") for number in range(60)))
    write(result("test_pay", "failed", message="refused Zq1w8Xk4Lm2Pv7Rt5Yb"))
    assert "refused ******" in call("summary results").out
