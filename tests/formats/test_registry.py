"""A format that is only registered works everywhere, with any number of attempts in a file."""

import gzip
import os
import tarfile
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from allure_tui.formats import registry
from allure_tui.formats.containers import Containers
from allure_tui.formats.registry import read_detail
from allure_tui.inputs import reader
from allure_tui.model.detail import Fixtures
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.verdict.config.setup import Options
from allure_tui.verdict.run import Run
from tests.formats import tally
from tests.support.commands import call, counts, refusal
from tests.support.inputs import gate, make, pack, use_workers
from tests.support.results import result, write

REGISTRATION = """
from allure_tui.formats import registry
from tests.formats import tally
registry.FORMATS.append(tally.FORMAT)
"""
SHOP = ["cart passed 1 ", "pay failed 2 503", "pay passed 3 ", "search broken 4 no-index"]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "FORMATS", [*registry.FORMATS, tally.FORMAT])


def write_tally(rows, name="results/shop.tally"):
    return make(name, "\n".join([tally.HEADER, *rows]).replace(" ", "\t"))


def read_results():
    with ExitStack() as cleanup:
        return Pipeline(["results"], Options(), cleanup).read()


def test_the_summary_has_every_attempt_of_a_file():
    file = write_tally(SHOP)
    document = call("summary results --json").json
    tests = {test["name"]: (test["status"], test["retries_count"], test["file"]) for test in document["tests"]}
    assert tests == {"cart": ("passed", 0, file), "pay": ("passed", 1, file), "search": ("broken", 0, file)}
    assert document["attempts"] == 4


def test_allure_3_is_not_taken_to_read_it():
    write_tally(["cart passed 1 "])
    assert gate("results").findings == {}
    write_tally(SHOP)
    assert list(gate("results").findings) == ["allure3-loses-result"]
    assert "it does not read reports in this format" in " ".join(call("summary results").out.split())


@pytest.mark.parametrize("way", ["results", "results/shop.tally", "res*/*.tally", "**/results", "a.zip", "b.tar"])
def test_it_is_read_however_it_is_named(way):
    write_tally(SHOP)
    pack("b.tar", pack("a.zip", "results"))
    tests = call("summary --json", way).json["tests"]
    assert {test["name"]: test["status"] for test in tests} == {"cart": "passed", "pay": "passed", "search": "broken"}


def put_below(how):
    if how == "in a nested folder":
        return write_tally(SHOP, "results/a/b/shop.tally")
    if how == "under another name":
        return write_tally(SHOP, "results/shop.txt")
    file = write_tally(SHOP, "elsewhere/shop.tally")
    if how == "in an archive":
        return pack("results/shard.zip", file)
    Path("results/shop.tally.gz").write_bytes(gzip.compress(Path(file).read_bytes()))
    return "results/shop.tally.gz"


@pytest.mark.parametrize("how", ["in a nested folder", "under another name", "in an archive", "compressed"])
def test_its_failures_are_found_where_they_lie_unread(how):
    write(result("login"))
    path = put_below(how)
    ended = gate("results")
    assert (ended.code, ended.findings["unread-results"]["files"]) == (3, [path])


def test_an_archive_of_other_files_with_its_suffix_is_left_alone():
    write(result("login"))
    pack("results/votes.zip", make("votes.tally", "ayes 3"))
    ended = gate("results")
    assert (ended.code, ended.findings) == (0, {})


def test_a_file_that_must_stay_in_its_archive_is_named():
    with tarfile.open("shop.tar", "w") as archive:
        archive.add(write_tally(["cart passed 1 "]))
        archive.add(write_tally(SHOP, "lost.tally"), "../lost.tally")
    ended = gate("shop.tar")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, ["shop.tar/../lost.tally"])


def test_a_file_that_is_refused_is_told_from_one_under_the_wrong_name():
    assert "the wrong suffix" in refusal("summary", write_tally(SHOP, "shop.txt"))
    assert "votes.tally is not a test report" in refusal("summary", make("votes.tally", "ayes 3"))


def test_the_gate_judges_them():
    write_tally(SHOP)
    assert call("gate results --max-failures 1").code == 0
    failed = call("gate results --max-failures 0")
    assert failed.code == 1
    assert "1 × no-index\n    ! s › search" in failed.out


def test_a_retry_in_another_format_joins_its_test():
    write_tally(SHOP)
    write(result("search"))
    assert counts() == {"passed": 3}


def test_each_attempt_has_its_own_detail():
    write_tally(SHOP)
    bodies = [read_detail(attempt).body for attempt in read_results().store.attempts]
    assert [(body.name, body.message) for body in bodies] == [
        ("cart", ""),
        ("pay", "503"),
        ("pay", ""),
        ("search", "no-index"),
    ]


def test_the_containers_beside_it_are_not_its_own():
    write_tally(SHOP)
    make("results/cut-container.json", "{")
    assert Containers().fixtures_of(read_results().store.attempts[0]) == Fixtures()


@pytest.mark.parametrize("archive", ["shop.zip", "shop.tar"])
def test_an_archive_gives_its_attempts_and_their_detail(archive):
    long_message = "x" * 5000
    pack(archive, write_tally(["cart passed 1 ", f"pay failed 2 {long_message}", "pay passed 3 "]))
    _, pay = call("summary --json", archive).json["tests"]
    assert pay["file"] == f"{archive}/results/shop.tally"
    assert pay["retries"][0]["message"] == long_message


def test_a_damaged_file_is_named_and_makes_a_pass_incomplete():
    write_tally(["cart passed 1 "])
    damaged = write_tally(["pay passed 1 ", "sear"], "results/cut.tally")
    ended = gate("results")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, [damaged])


def test_a_file_with_no_attempts_is_no_result():
    write_tally(["cart passed 1 "])
    make("results/votes.tally", "ayes 3")
    make("other/votes.tally", "ayes 3")
    assert gate("results").code == 0
    assert gate("results", "other/votes.tally").code == 0
    ended = gate("results", "other")
    assert (ended.code, ended.findings["empty-input"]["files"]) == (3, ["other"])
    assert "no *-result.json and no report" in refusal("summary other")


def test_its_files_are_found_further_down():
    write_tally(SHOP, "build/results/shop.tally")
    assert call("summary --json build").json == call("summary --json build/results").json


def test_workers_read_it_as_we_do(monkeypatch):
    def described(run):
        attempts = run.store.attempts
        return [(each.file, each.place, each.title, each.status) for each in attempts], run.problems

    for number in range(60):
        rows = [f"{letter}{number} passed 1 " for letter in "abcd"[: number % 5]]
        write_tally(rows, f"results/{number:05}.tally")
        write(result(f"t{number}"))
    write_tally(["cut"], "results/00030x.tally")
    alone = described(read_results())
    assert len(alone[0]) == 180

    make("site/sitecustomize.py", REGISTRATION)
    repository = Path(__file__).parents[2]
    monkeypatch.setenv("PYTHONPATH", f"{Path('site').resolve()}:{repository}", prepend=os.pathsep)
    use_workers(monkeypatch)
    monkeypatch.setattr(reader, "read_batch", None)  # so only a worker can read
    monkeypatch.setattr(reader.Pool, "_has_time_to_read", lambda *_: False)
    assert described(read_results()) == alone


@pytest.mark.parametrize("poll", [False, True], ids=["events", "polling"])
def test_a_file_that_is_rewritten_replaces_all_of_its_attempts(poll):
    write(result("other"))
    file = write_tally(SHOP)
    with ExitStack() as cleanup:
        pipeline = Pipeline(["results"], Options(), cleanup)
        run = Run(pipeline.setup)
        out_of_patience = threading.Event()
        timer = threading.Timer(30, out_of_patience.set)
        timer.start()
        cleanup.callback(timer.cancel)
        all_news = pipeline.follow(out_of_patience, None, poll)
        cleanup.callback(all_news.close)

        def follow_until(*names):
            for news in all_news:
                if not isinstance(news, Milestone):
                    run.add(news)
                if tuple(attempt.name for attempt in run.store.attempts) == names:
                    return
            pytest.fail(f"{names} never came")

        follow_until("other", "cart", "pay", "pay", "search")
        write_tally(["search passed 5 ", "login failed 6 denied"])
        follow_until("other", "search", "login")
        assert read_detail(run.store.attempts[-1]).body.message == "denied"
        write_tally([*SHOP, "login passed 7 "])
        follow_until("other", "cart", "pay", "pay", "search", "login")
        os.remove(file)
        follow_until("other")
        assert run.problems == {}
