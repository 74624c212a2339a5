from pathlib import Path

import pytest

from tests.support import peer
from tests.support.commands import call, refusal
from tests.support.past import DAY, attempts, describe_builds, folders, write_history, write_runs
from tests.support.reports import FAILURE, case, suite
from tests.support.results import EPOCH, result, write, write_config

PAST = "--past past/*"


def trends():
    return call(f"trends results {PAST} --json").json


def titles(key):
    return [test["title"] for test in trends()[key]]


def listed(words):
    return {test["name"]: test for test in call(f"summary results --json {words}").json["tests"]}


def test_trends():
    write_runs(new="pppf", old="pfff", flaky="rprp", fixed="pffp", skipped="ppps", gone="ppp-", fine="pppp")
    for day, folder in enumerate(["past/99", "past/98", "past/97", "results"]):
        write(*attempts("slow", "p", day, took=5000 if folder == "results" else 100), folder=folder)
    found = call(f"trends results {PAST} --json").json
    lists = ("newly_failing", "still_failing", "flaky", "fixed", "newly_skipped", "removed", "slower")
    assert [[test["title"] for test in found[key]] for key in lists] == [
        [name] for name in ("new", "old", "flaky", "fixed", "skipped", "gone", "slow")
    ]
    flaky = found["flaky"][0]
    assert (flaky["flaky_runs"], flaky["runs"], flaky["usual_error"], flaky["time_lost"]) == (2, 4, "no stock", 20)
    assert [run["counts"]["failed"] for run in found["runs"]] == [0, 2, 2, 2]
    assert "### Much slower" in call(f"trends results {PAST} --markdown -").out
    assert len(call(f"trends {PAST} --json").json["runs"]) == 3
    assert "no earlier run" in refusal("trends results")


@pytest.mark.parametrize("output", ["", "--markdown -"])
def test_no_mute_rule_is_offered_that_the_config_has(output):
    write_runs(pay="fpfp", cart="fpfp")
    rule = call(f"trends results {PAST} --json").json["flaky"][0]["mute_rule"]
    write_config(resolutions={"rules": [rule]})
    offered = call(f"trends results {PAST} {output}").out.partition("To mute")[2]
    assert ("cart: flaky" in offered, "pay: flaky" in offered) == (False, True)


@pytest.mark.skipif(not peer.INSTALLED, reason="needs the real Allure")
@pytest.mark.parametrize("words", ["results --history history.jsonl", "--history history.jsonl"])
def test_the_real_allure_accepts_a_mute_rule(words):
    write_history(pay="pfpfpf", other="pppppf")
    (flaky,) = call(f"trends {words} --json").json["flaky"]
    write_config({"maxFailures": 0}, resolutions={"rules": [flaky["mute_rule"]]})
    (theirs,) = peer.ask([{"files": list(map(str, Path("results").iterdir())), "config": "allurerc.json"}])
    resolutions = {test["name"]: test["resolution"] for test in theirs["tests"]}
    assert resolutions == {"pay": "muted", "other": None}
    assert {name: test["resolution"] for name, test in listed("").items()} == resolutions


@pytest.mark.parametrize(
    ("letters", "lists"),
    [
        ("fpfppffp", ["flaky"]),
        ("fpfpffffp", ["flaky"]),
        ("ppfffp", ["fixed"]),
        ("ppfffpp", []),
        ("pfpppf", ["newly_failing"]),
        ("pfpfpf", ["flaky", "newly_failing"]),
        ("rpffffp", ["flaky", "fixed"]),
    ],
)
def test_a_test_that_keeps_changing_is_flaky_and_not_fixed(letters, lists):
    write_runs(pay=letters)
    found = trends()
    assert [key for key in ("flaky", "fixed", "newly_failing", "still_failing") if found[key]] == lists


def test_flakes_rank_by_red_builds_and_only_those_are_offered_a_mute():
    write_runs(retried="rrrrrrr", twice="pfpfppp", thrice="fpfpfpp", broken="fpfpfff", once="rpfpppp")
    assert [(test["title"], test["red_builds"]) for test in trends()["flaky"]] == [
        ("thrice", 3),
        ("broken", 2),
        ("twice", 2),
        ("once", 1),
        ("retried", 0),
    ]
    offered = call(f"trends results {PAST}").out.partition("To mute")[2]
    assert [name for name in ("thrice", "broken", "twice", "once", "retried") if f'"{name}:' in offered] == [
        "thrice",
        "twice",
        "once",
    ]


def test_a_flaky_test_that_fails_in_a_new_way_is_offered_no_mute():
    write_runs(pay="fpfp-")
    write(result("pay", "failed", at=4 * DAY, message="the total is wrong"))
    assert "To mute" not in call(f"trends results {PAST}").out


def write_outage(night, hit, is_retried, seconds_apart=1):
    for day, folder in enumerate(folders(5)):
        for number in range(60):
            at = day * DAY + number * seconds_apart
            if day == night and number in hit:
                write(result(f"t{number}", "broken", at, message=f"port {8000 + number} is shut"), folder=folder)
            if day != night or number not in hit or is_retried:
                write(result(f"t{number}", at=at + 5000 * (day == night and number in hit)), folder=folder)


@pytest.mark.parametrize(("night", "is_retried"), [(1, True), (4, True), (1, False), (3, False)])
def test_an_incident_is_named_once_and_makes_no_test_flaky_or_fixed(night, is_retried):
    write_outage(night, range(10, 50), is_retried)
    found = trends()
    (incident,) = found["incidents"]
    assert (incident["tests"], incident["cause"]) == (40, "port … is shut")
    assert (incident["start"], incident["stop"]) == (EPOCH + (night * DAY + 10) * 1000, incident["start"] + 39_000)
    assert (found["flaky"], found["fixed"]) == ([], [])
    assert not any(test["known_flaky"] for test in listed(PAST).values())
    for output in ("", "--markdown -"):
        assert call(f"trends results {PAST} {output}").out.count("40 tests failed within 39.0 s") == 1


@pytest.mark.parametrize(
    ("night", "hit", "is_retried", "seconds_apart"),
    [(1, range(10, 14), True, 1), (1, range(0, 60, 2), True, 60), (4, range(10, 50), False, 1)],
    ids=["few tests", "an hour", "it may be a breakage"],
)
def test_what_is_no_incident(night, hit, is_retried, seconds_apart):
    write_outage(night, hit, is_retried, seconds_apart)
    assert trends()["incidents"] == []


def test_a_breakage_of_many_tests_is_no_incident():
    write_runs(**{f"t{number}": "ppffp" for number in range(20)})
    assert (trends()["incidents"], len(titles("fixed"))) == ([], 20)


def test_an_incident_in_reports_has_no_time():
    for day in range(4):
        cases = [case(f"t{number}", FAILURE * (day == 1 and number < 10)) for number in range(30)]
        Path(f"{day}.xml").write_text(suite(*cases, attributes=f'timestamp="2026-01-0{day + 1}T10:00:00"'))
    assert "1.xml  10 tests failed together" in call("trends --past *.xml").out


@pytest.mark.parametrize(
    ("seconds", "first_slow"),
    [
        ([1, 1, 1, 7], 3),
        ([1, 1, 1, 7, 6, 6, 6, 6, 6], 3),
        ([1, 9, 1, 1, 1, 1, 6, 6], 6),
        ([1, 1, 1, 6, 6, 1], None),
        ([1, 6, 1, 6, 1, 1, 6], None),
        ([0.1, 0.1, 0.1, 0.9], None),
        ([1, 1, 7], None),
    ],
)
def test_a_slowdown_stays_listed_while_it_lasts(seconds, first_slow):
    runs = folders(len(seconds))
    for day, (folder, took) in enumerate(zip(runs, seconds, strict=True)):
        write(*attempts("slow", "p", day, took=took * 1000), folder=folder)
    expected = [] if first_slow is None else [(1000, runs[first_slow].replace("results", "this run"))]
    assert [(test["usual_duration"], test["since"]["first"]["name"]) for test in trends()["slower"]] == expected


def test_with_only_a_past_no_stray_run_is_taken_and_the_latest_is_named():
    write_runs(pay="pppp")
    write(result("pay", "failed", at=9 * DAY), folder="old/allure-results")
    found = call(f"trends {PAST} --json").json
    assert (found["latest"]["name"], len(found["runs"]), found["newly_failing"]) == ("past/97", 3, [])
    assert "Latest run: past/97" in call(f"trends {PAST}").out
    assert "Latest run: `results`" in call(f"trends results {PAST} --markdown -").out


@pytest.mark.parametrize("output", ["", "--markdown -"])
def test_causes_runs_added_tests_and_the_reasons_of_skips(output):
    write_runs(pay="pff", cart="ppf", young="--p", off="pss", paused="pps")
    describe_builds("taxlib=1", "taxlib=2", "taxlib=2")
    text = call(f"trends results {PAST} {output}").out.replace("`", "")
    assert all(words in text for words in ("nightly #411", "since nightly #412", "taxlib 1 → 2", "Still skipped"))
    found = trends()
    assert [(cause["cause"], cause["tests"]) for cause in found["causes"]] == [("no stock", ["cart", "pay"])]
    assert (titles("added"), titles("newly_skipped"), titles("still_skipped")) == (["young"], ["paused"], ["off"])
    assert found["still_skipped"][0]["reason"] == "no stock"
