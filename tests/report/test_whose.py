"""Owners, shards, the filter of `summary`, and `show`."""

import json
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.inputs import make
from tests.support.reports import report
from tests.support.results import result, write


@pytest.fixture
def shards():
    owned = [("pay", "payments"), ("refund", "payments"), ("cart", "@web")]
    write(*(result(name, "failed", message="no stock", labels={"owner": owner}) for name, owner in owned), folder="s-1")
    write(
        result("find", "broken", at=1),
        result("find", at=2, took=1500),
        result("off", "skipped", 3, 0, "later"),
        folder="s-12",
    )
    return "s-1 s-12"


def test_a_cause_names_its_owners(shards):
    assert "owners payments, @web" in call(f"summary {shards}").out
    assert "  - owners `payments`, `@web`" in call(f"gate {shards} --max-failures 0 --markdown -").out
    assert call(f"summary {shards} --json").json["causes"][0]["owners"] == ["payments", "@web"]


def test_a_row_for_each_shard_with_its_own_job_s_link(shards):
    assert "s-12  ✓ 1  ✗ 0  ≈ 1  ○ 1  2.5 s" in call(f"summary {shards}").out
    for shard in shards.split():
        make(f"{shard}/executor.json", json.dumps({"buildUrl": f"https://ci.test/{shard}"}))
    assert (
        "| `s-1` | ✓ 0 | ✗ 3 | ≈ 0 | ○ 0 | 10 ms | <https://ci.test/s-1> |"
        in call(f"summary {shards} --markdown -").out
    )
    assert "Shard" not in call("summary s-1").out


def test_a_test_that_ran_in_two_inputs_counts_in_each():
    write(result("pay", "failed"), result("cart"), folder="first")
    write(result("pay", at=5), folder="rerun")
    rows = call("summary first rerun --json").json["shards"]
    assert [(row["counts"]["passed"], row["counts"]["failed"], row["flaky"]) for row in rows] == [(1, 1, 0), (1, 0, 0)]


def test_a_row_for_each_leg_and_environment():
    Path("legs").mkdir()
    report("legs/linux.xml", "find", attributes='hostname="linux"')
    report("legs/mac.xml", "!find", attributes='hostname="mac"')
    write(*(result(labels={"browser": name}) for name in ("firefox", "chrome")))
    for words, names in (("legs", ["linux.xml", "mac.xml"]), ("results --env-label browser", ["chrome", "firefox"])):
        assert [shard["name"] for shard in call(f"summary --json {words}").json["shards"]] == names


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("is:failing -cart", ["pay", "refund"]),
        ("label:owner=@web", ["cart"]),
        ("is:flaky", ["find"]),
        ("input:s-1", ["cart", "pay", "refund"]),
        ("input:s-12", ["find", "off"]),
        ("nothing", []),
    ],
)
def test_the_filter(shards, terms, names):
    found = call(f"summary {shards} --json --filter", terms).json
    assert sorted(test["name"] for test in found["tests"]) == names
    assert sum(found["counts"].values()) == len(names)


def test_a_filter_lists_any_test_and_never_changes_the_verdict(shards):
    text = call(f"summary {shards} --filter status:skipped --max-failures 0").out
    assert all(words in text for words in ("leaves 1 of 5 tests", "○ off", "later", "FAILED"))
    assert "leaves 1 of 5" in call(f"summary {shards} --filter status:skipped --markdown -").out
    assert "is: takes" in refusal(f"summary {shards} --filter is:red")


def test_show_prints_all_of_every_attempt():
    trace = "\n".join(f'  File "/lib/python3/site-packages/a.py", line {number}, in b' for number in range(100))
    inner = {"name": "press Pay", "status": "failed", "attachments": [{"name": "log", "source": "log.txt"}]}
    parameters = [
        {"name": "pin", "value": "hunter2", "mode": "masked"},
        {"name": "seed", "value": "x", "mode": "hidden"},
    ]
    details = {"message": "declined", "trace": trace}
    steps = [{"name": "check out", "status": "failed", "steps": [inner]}]
    first = result("pay", "failed", 1, parameters=parameters, statusDetails=details, steps=steps)
    write(first, result("pay", at=2, parameters=parameters), result("payroll"))
    make("results/log.txt", "early\n" + "filler\n" * 9000 + "sent hunter2\n::stop-commands::x\x1b]0;a\n")
    make("results/1-container.json", json.dumps({"children": [first["uuid"]], "befores": [{"name": "browser"}]}))
    ended = call("show pay results")
    shown = [
        "Attempt 1 of 2",
        "declined",
        "browser",
        "✗ press Pay",
        "are left out",
        "│ sent ******",
        "line 99",
        "2 of 2",
    ]
    assert sorted(shown, key=ended.out.index) == shown
    assert not any(text in ended.out for text in ("hunter2", "seed", "early", "\x1b", "\n::"))
    assert "matches 2 tests" in refusal("show pa results")
    assert "No test matches" in refusal("show cart results")
