import io
import json
import os
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread

import pytest

from allure_tui.execute.command import Command, Output
from allure_tui.explorer.session import Session
from allure_tui.explorer.view import RunningTests, live_runs
from allure_tui.replay.orders import Order
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from tests.support.inputs import pack
from tests.support.results import false_red, result, write


@pytest.fixture(params=["events", "polling"])
def follow(request):
    with ExitStack() as cleanup:

        def start(*arguments, command=()):
            pipeline = Pipeline(arguments or ["results"], Options(), cleanup)
            running = None
            if command:
                pipeline.feed.leave_out_present()
                running = Command(command)
                cleanup.callback(running.stop)
            output = running and Output(io.BytesIO())
            session = Session(pipeline, Order(), 1, running and (lambda: RunningTests(running, output, 0)))
            reader = Thread(target=read, args=(session, request.param == "polling", stop := Event()))
            reader.start()
            cleanup.callback(reader.join)
            cleanup.callback(stop.set)
            until(session, lambda: not session.view.live.loading)
            return session

        yield start


def read(session, poll, stop):
    for live in live_runs(session.pipeline, session.latest.tests, poll, stop):
        session.latest = live


def until(session, condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
        if session.is_stale:
            session.show(session.view_maker.make(session.latest, session.options))


def until_names(session, *names):
    def shown():
        return sorted(attempt.name for attempt in session.view.run.store.attempts[: session.view.size])

    until(session, lambda: shown() == sorted(names))


def test_no_file_is_lost_while_the_watch_starts(follow):
    write()
    session = follow()
    names = [f"t{number}" for number in range(100)]
    for name in names:
        write(result(name))
    until_names(session, *names)
    assert session.view.run.copies.copies == []


def test_a_half_written_file_is_pending_and_then_counts_once(follow):
    file = write() / "a-result.json"
    text = json.dumps(result("a"))
    session = follow()
    file.write_text(text[:20])
    until(session, lambda: session.view.run.problems_of("pending"))
    with file.open("a") as rest:
        rest.write(text[20:])
    until_names(session, "a")
    assert session.view.run.problems == {}


def test_a_rename_from_tmp_arrives(follow):
    draft = write() / "a-result.json.tmp"
    session = follow()
    draft.write_text(json.dumps(result("a")))
    draft.rename(draft.with_suffix(""))
    until_names(session, "a")
    assert session.view.run.problems == {}


def test_a_directory_that_appears_under_a_pattern(follow):
    session = follow("shards/*/results")
    write(result("a"), folder="shards/1/results")
    until_names(session, "a")
    write(result("b"), folder="shards/2/results")
    until_names(session, "a", "b")
    assert len(session.view.run.folders) == 2


@pytest.mark.parametrize("clean", [shutil.rmtree, lambda path: [file.unlink() for file in Path(path).iterdir()]])
def test_a_directory_that_is_cleaned_or_recreated(follow, clean):
    write(result("old"), result("older"))
    session = follow()
    write(result("watched"))
    until_names(session, "old", "older", "watched")
    clean("results")
    write(result("new"))
    until_names(session, "new")
    write(result("newer"))
    until_names(session, "new", "newer")
    assert session.position == 2


def test_a_user_who_scrubbed_back_stays_there(follow):
    write(*false_red())
    session = follow()
    session.go_to(2)
    write(result("late"))
    until(session, lambda: session.view.size == 5)
    assert session.position == 2


def test_a_late_container_is_found(follow):
    folder = write(result(uuid="u"))
    session = follow()
    attempt = session.view.run.store.attempts[0]
    assert session.containers.fixtures_of(attempt).afters == []
    time.sleep(0.02)  # the directory's own time must move on
    (folder / "a-container.json").write_text(json.dumps({"children": ["u"], "afters": [{"name": "close"}]}))
    assert [step.name for step in session.containers.fixtures_of(attempt).afters] == ["close"]


def test_what_a_quick_command_wrote_before_the_first_read_arrives_as_written():
    folder = write(result("earlier run"))
    with ExitStack() as cleanup:
        feed = Pipeline(["results"], Options(), cleanup).feed
        feed.leave_out_present()
        write(result("second"), result("first"))
        os.utime(folder / "00002-result.json", (200, 200))
        os.utime(folder / "00003-result.json", (100, 100))
        assert [attempt.name for chunk in feed.read(live=True) for attempt in chunk.attempts] == ["first", "second"]


def until_empty(session, *inputs):
    until(session, lambda: [problem.file for problem in session.view.run.problems_of("empty")] == list(inputs))


def test_an_input_is_empty_only_while_it_has_no_results(follow):
    write(result("a"))
    session = follow("results", "shard-*")
    until_empty(session, "shard-*")
    write(folder="shard-1")
    until_empty(session, "shard-1")
    write(result("b"), folder="shard-1")
    until_empty(session)
    Path("shard-1/00001-result.json").unlink()
    until_empty(session, "shard-1")


def test_no_input_is_empty_while_the_command_runs(follow):
    write(folder="idle")
    session = follow("results", "idle", command=["sh", "-c", "until [ -e done ]; do sleep 0.05; done"])
    for names in ("a", "ab"):
        write(result(names[-1]))
        until_names(session, *names)
    assert session.view.run.problems_of("empty") == []
    Path("done").touch()
    until(session, lambda: not session.view.live.running)
    assert [problem.file for problem in session.view.run.problems_of("empty")] == ["idle"]


def test_a_folder_and_an_archive_that_appear_under_a_double_star(follow):
    write(result("a"), folder="shards/1")
    session = follow("shards/**")
    write(result("b"), folder="shards/2")
    until_names(session, "a", "b")
    Path(pack("3.zip", write(result("c")))).rename("shards/3.zip")
    until_names(session, "a", "b", "c")
