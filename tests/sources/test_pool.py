from contextlib import ExitStack
from pathlib import Path

from allure_tui.config.setup import Options
from allure_tui.run.pipeline import Pipeline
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
