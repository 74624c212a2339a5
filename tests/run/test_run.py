from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.dialects import DIALECTS
from tests.support.results import add, false_red, result, run_of


def names(run):
    return [attempt.name for attempt in run.store.attempts]


def test_a_snapshot_stays_as_it_was():
    run = run_of([result("a", "failed")])
    snapshot = run.snapshot()
    add(run, [result("a", at=1)], directory="later")
    run.add(Chunk(problems=[Problem("unreadable", "cut", "it is empty")], files_read=1))
    assert (snapshot.store.counts()["failed"], len(snapshot.folders)) == (1, 1)
    assert (snapshot.gaps, snapshot.files_read) == ([], 0)
    assert [gap.text for gap in run.gaps] == ["cut could not be read"]


def test_an_arrangement_takes_later_arrivals_at_its_end():
    run = run_of([result("a"), result("b")])
    arranged = run.arranged(reversed(run.store.attempts), run.store.dialect)
    add(run, [result("c")])
    assert names(run.extend(arranged)) == ["b", "a", "c"]
    assert names(run) == ["a", "b", "c"]


def test_a_regrouped_run_keeps_its_rules_and_gaps():
    run = run_of(false_red(), {"maxFailures": 0})
    run.judge_by([])
    run.command_gaps = ["the command exited with 4"]
    regrouped = run.regrouped(DIALECTS["allure2"])
    assert (regrouped.rules, regrouped.gaps, regrouped.folders) == ([], run.gaps, run.folders)
    assert run.gaps[0].text == "the command exited with 4"


def test_a_copy_stands_in_when_its_original_is_removed():
    twice = result("a")
    run = add(run_of([twice]), [twice], directory="backup")
    (original,) = run.store.attempts
    run.add(Chunk(removed={original.file}))
    assert [attempt.folder.shown for attempt in run.store.attempts] == ["backup"]
    assert run.copies.copies == []
