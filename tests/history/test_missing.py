from pathlib import Path

import pytest

from tests.support.commands import call
from tests.support.inputs import pack
from tests.support.past import DAY, write_history, write_runs
from tests.support.reports import report
from tests.support.results import result, write

PAST = "--past past/*"


def message(words=f"summary results {PAST}"):
    return call(f"{words} --json").findings.get("tests-missing", {}).get("message", "")


def suite_with(lost, letters, kept="ppppp"):
    return {f"t{number}": letters if number < lost else kept for number in range(20)}


@pytest.mark.parametrize("command", ["summary", "trends", "gate --max-failures 0", "gate --max-new-failures 0"])
def test_a_suite_that_crashed_is_named(command):
    write_runs(**suite_with(13, "pppp-"))
    assert "lacks 13 of the 20 usual tests, last seen in past/96 (t0; t1; t2;" in message(f"{command} results {PAST}")


def test_it_is_found_in_a_history_file_and_can_be_allowed():
    write_history(**suite_with(13, "pppp-"))
    assert "lacks 13" in message("summary results --history history.jsonl")
    assert not message("summary results --history history.jsonl --allow tests-missing")


@pytest.mark.parametrize(
    ("lost", "letters", "is_found"),
    [(1, "pppp-", True), (1, "ppp--", False), (13, "ppp--", True), (13, "pp---", False), (13, "---p-", False)],
)
def test_what_is_usual(lost, letters, is_found):
    write_runs(**suite_with(lost, letters))
    assert bool(message()) == is_found


def test_a_test_with_other_parameters_is_not_missing():
    write(result("cart"), result("pay[17]"), folder="past/1")
    write(result("cart", at=DAY), result("pay[42]", at=DAY))
    assert not message()


def test_a_whole_shard_is_named():
    for shard in "123":
        write(*(result(f"t{shard}{number}") for number in range(4)), folder=f"old/shard-{shard}")
    pack("past.zip", *Path("old").iterdir())
    write(*(result(f"t{shard}{number}", at=DAY) for shard in "13" for number in range(4)))
    assert "(all 4 tests of past.zip/old/shard-2)" in message("summary results --past past.zip")


def test_a_shard_in_a_shared_folder_is_known_by_its_host_or_its_report():
    write(*(result(f"t{number}", labels={"host": f"ci-{number % 2}"}) for number in range(6)), folder="past/1")
    write(*(result(f"t{number}", at=DAY) for number in (0, 2, 4)))
    assert "(all 3 tests of ci-1)" in message()
    for folder in ("old", "new"):
        Path(folder).mkdir()
    report("old/api.xml", "a", "b")
    report("old/web.xml", "c", "d")
    report("new/api.xml", "a", "b", attributes='id="2"')
    assert "(all 2 tests of web.xml)" in message("summary new --past old")


def test_renamed_tests_are_named_once():
    renamed = {f"new{number}": "---pp" for number in range(10)}
    write_runs(**suite_with(10, "ppp--"), **renamed)
    assert "Unless they were renamed" in message(f"summary past/96 {PAST}")
    assert not message()


def test_an_earlier_run_may_be_a_folder_of_shards_but_not_of_runs():
    for shard in "123":
        write(*(result(f"t{shard}{number}") for number in range(4)), folder=f"past/1/shard-{shard}/allure-results")
    write(*(result(f"t{shard}{number}", at=DAY) for shard in "13" for number in range(4)))
    assert "(all 4 tests of past/1/shard-2/allure-results)" in message()
    for night in "12":
        write(result("t10", at=int(night)), folder=f"nightly/{night}")
    ended = call("gate results --past nightly --max-new-failures 0")
    assert (ended.code, "write 'nightly/*'" in ended.out) == (3, True)
