import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.analysis.causes import causes_of
from allure_tui.analysis.clusters import with_clusters
from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.schedule import Intervals
from allure_tui.model.text.lines import to_ascii
from allure_tui.report.neighbours import just_before
from tests.support.commands import call
from tests.support.results import EPOCH, result, run_of, write


def lane(thread, *seconds, at=0, host="ci-1"):
    results = []
    for number, took in enumerate(seconds):
        results.append(
            result(f"{host}_{thread}_{number}", at=at, took=took * 1000, labels={"host": host, "thread": thread})
        )
        at += took
    return results


def fixture(name, start, stop, children, uuid="c"):
    before = {"name": name, "status": "passed", "start": EPOCH + start * 1000, "stop": EPOCH + stop * 1000}
    Path(f"results/{uuid}-container.json").write_text(
        json.dumps({"uuid": uuid, "children": children, "befores": [before]})
    )


def test_the_long_pole_the_even_split_and_a_fixture_behind_a_nested_container():
    slow = lane("gw1", 10, 10, 20, at=20)
    write(*lane("gw0", 10, 10), *slow)
    fixture("warehouse", 0, 20, ["inner"])
    fixture("cart", 20, 20, [slow[0]["uuid"]], uuid="inner")
    out = call("workers results").out
    assert "gw1 is the long pole: it ends after 1.0 min. An even split over 2 workers could take 40.0 s" in out
    assert "The slowest test is ci-1_gw1_2, at 20.0 s. The fixture warehouse takes 20.0 s." in out
    assert "\ngw1 ░░░" in out
    assert call("workers results --ascii").out.isascii()


def test_json_has_the_last_to_end_first_and_names_an_archive():
    write(
        *lane("gw0", 2, 3),
        result("ci-1_gw0_0", at=7, took=1000, labels={"host": "ci-1", "thread": "gw0"}),
        folder="a/results",
    )
    write(*lane("gw0", 1, host="ci-2"), folder="b")
    shutil.make_archive("shard-4", "zip", "a")
    first, second = call("workers b shard-4.zip --json").json["lanes"]
    expected = {"input": "shard-4.zip", "host": "ci-1", "thread": "gw0", "inferred": False, "tests": 2, "busy": 6000}
    assert first == expected | {"start": EPOCH, "stop": EPOCH + 8000}
    assert second["input"] == "b"


def test_processes_that_follow_each_other_are_no_more_workers():
    write(*lane("pid-1", 5), *lane("pid-2", 5, at=5), *lane("pid-3", 5, at=10))
    assert "The run took 15.0 s, on one worker at a time." in call("workers results").out


@pytest.mark.parametrize("labels", [{"thread": "main"}, {}])
def test_tests_that_overlap_get_inferred_lanes(labels):
    write(*(result(f"t{number}", took=4000, at=2 * number, labels=labels) for number in range(3)))
    document = call("workers results --json").json
    assert [(each["inferred"], each["tests"]) for each in document["lanes"]] == [(True, 2), (True, 1)]
    assert document["time_spent"] == {"tests": 8000, "between_tests": 0, "fixtures": 0}
    out = call("workers results").out
    assert "The run took 8.0 s, on up to 2 lanes at once." in out
    assert "Lanes with ~ are inferred" in out


@pytest.mark.parametrize(("overlap", "lanes"), [(5, 1), (6, 2)])
def test_rounding_is_no_overlap(overlap, lanes):
    write(*(result(f"t{number}", at=number, took=1000 + overlap, labels={"thread": "main"}) for number in range(2)))
    assert len(call("workers results --json").json["lanes"]) == lanes


def test_no_test_is_said_to_run_just_before_another_on_a_shared_thread():
    results = [
        result(f"t{number}", "failed", took=4000, at=2 * number, labels={"thread": "main"}) for number in range(3)
    ]
    run = run_of(results)
    assert just_before(run.store.attempts[2], Lanes(run), 1) == []
    write(*results)
    assert "where several tests ran at once" in call("show t2 results").out


@pytest.mark.parametrize("thread_of", [lambda number: "main", lambda number: f"pid-{number}"])
def test_time_between_tests_is_told_and_blames_no_test(thread_of):
    write(*(result(f"t{n}", at=n * 0.4, took=12, labels={"thread": thread_of(n)}) for n in range(200)))
    headline = call("workers results").out.splitlines()[1]
    assert headline.startswith("97% of the time lay between tests. Tests took 2.4 s of the run's 1.3 min.")
    assert "slowest" not in headline


@pytest.mark.parametrize(("took", "sign"), [(5, "·"), (50, "━"), (95, "▆")])
def test_gaps_narrower_than_a_cell_are_drawn(took, sign):
    write(*(result(f"t{n}", at=n / 10, took=took, labels={"thread": "main"}) for n in range(400)))
    row = next(line for line in call("workers results").out.splitlines() if line.startswith("main "))
    assert set(row.split()[1]) == {sign}
    assert call("workers results --ascii").out.count(to_ascii(sign)) > 50


def test_a_fixture_that_takes_most_of_the_time_is_named_and_no_split_is_promised():
    slow = lane("gw1", 1, at=20)
    write(*lane("gw0", 1), *slow)
    fixture("warehouse", 0, 20, [slow[0]["uuid"]])
    out = call("workers results").out
    assert "Fixtures took 20.0 s. The fixture warehouse takes 20.0 s." in out
    assert "even split" not in out


@pytest.mark.parametrize(
    ("again", "folder", "wall_time", "left_out"),
    [
        (lane("gw0", 9, 9, 9, at=40), "job-2", 27_000, 3),
        (lane("gw0", 9, at=40), "job-2", 30_000, 1),
        (lane("gw0", 9, at=3600), "job-1", 30_000, 1),
        (lane("gw0", 9, at=40), "job-1", 49_000, 0),
        (lane("gw1", 9, at=3600), "job-2", 3_609_000, 0),
    ],
    ids=["whole job", "rerun", "late rerun in one folder", "retry", "late shard"],
)
def test_a_job_that_ran_again_is_no_part_of_the_run(again, folder, wall_time, left_out):
    failure, *others = lane("gw0", 10, 10, 10)
    write(failure | {"status": "failed"}, *others, folder="job-1")
    write(*again, folder=folder)
    document = call("workers job-* --json").json
    assert (document["wall_time"], document["left_out"]) == (wall_time, left_out)


def test_a_placeholder_start_is_left_out_and_counted():
    write(*lane("gw0", 1, 1), result("odd", start=0, stop=5, labels={"host": "ci-1", "thread": "gw0"}))
    document = call("workers results --json").json
    assert (document["wall_time"], document["missing"]) == (2000, "Left out, for want of a real start: 1 result.")


def test_no_lane_is_drawn_that_is_not_known(polluted):
    assert call("workers junit.xml --json").json["lanes"] == []
    assert "install allure-pytest and add --alluredir" in call("workers junit.xml").out
    write(result("a"), result("b", at=1), folder="bare")
    assert "The label thread is missing, so there are no lanes" in call("workers bare").out
    assert [each["tests"] for each in call("workers results --json").json["lanes"]] in ([4, 8], [8, 4])


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 9))))
def test_intervals_cover_each_moment_once(pairs):
    moments = {moment for start, length in pairs for moment in range(start, start + length)}
    intervals = Intervals([(start, start + length) for start, length in pairs])
    expected = [len(moments & set(range(edge, edge + 5))) for edge in range(0, 40, 5)]
    assert intervals.covered(np.arange(0, 45, 5)).tolist() == expected
    assert intervals.total == len(moments)


def grid(fails, suite=lambda worker, number: f"suite{number % 10}"):
    """Four workers, each with 50 tests of two seconds."""
    return [
        result(
            f"t{worker}_{number}",
            "failed" if fails(worker, number) else "passed",
            at=2 * number,
            took=2000,
            message="no answer",
            labels={"thread": f"gw{worker}", "suite": suite(worker, number)},
        )
        for worker in range(4)
        for number in range(50)
    ]


def cluster_in(results):
    run = run_of(results)
    return with_clusters(causes_of(run), run)[0].cluster


def test_a_cause_on_one_worker_or_in_one_moment():
    assert cluster_in(grid(lambda worker, number: worker == 2 and number % 7 == 0)) == "all on gw2"
    assert cluster_in(grid(lambda worker, number: 20 <= number <= 23)) == "all within 6 s"


def test_a_few_failures_or_one_suite_prove_nothing():
    assert not cluster_in(grid(lambda worker, number: worker == 2 and number % 20 == 0))
    by_file = grid(lambda worker, number: worker == 2 and number < 5, lambda worker, number: f"{worker}{number // 10}")
    assert not cluster_in(by_file)


def test_failures_at_random_are_seldom_called_a_cluster():
    generator = random.Random(3)
    places = [(worker, number) for worker in range(4) for number in range(50)]
    picks = (generator.sample(places, generator.randint(3, 6)) for _ in range(300))
    assert sum(bool(cluster_in(grid(lambda *place, pick=pick: place in pick))) for pick in picks) <= 4


def test_summary_names_the_shard_and_gate_does_not_look():
    results = grid(lambda worker, number: worker > 1 and number % 7 == 0)
    write(*results[:100], folder="ci/shard-1")
    write(*results[100:], folder="ci/shard-2")
    assert "    all in shard-2\n" in call("summary ci/*").out
    assert "all in" not in call("gate ci/* --max-failures 0").out
