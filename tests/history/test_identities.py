"""A run is never its own past, and a test is itself in every run."""

import json
import os
import shutil

import pytest

from tests.support.commands import call
from tests.support.inputs import make, pack
from tests.support.reports import FAILURE, case, feature, report, scenario, suite, suites
from tests.support.results import result, write


def new_failures(results="now", past="past/*"):
    ended = call(f"gate {results} --past {past} --max-new-failures 0 --json")
    return ended.json["rules"][0]["actual"], ended.code


@pytest.mark.parametrize("at", [None, 60])
@pytest.mark.parametrize("own", ["copy", "archive", "copy with more"])
def test_a_copy_of_the_run_is_not_its_past(own, at):
    report("past/1/j.xml", "pay", at=at and 0)
    report("now/j.xml", "!pay", at=at)
    if own == "archive":
        pack("past/2.zip", "now")
    else:
        shutil.copytree("now", "past/2")
    if own == "copy with more":
        report("past/2/k.xml", "cart", at=at)
    assert new_failures() == (1, 1)


def test_a_copy_of_results_with_no_starts_is_not_their_past():
    write(result(at=None), folder="past/1")
    shutil.copytree(write(result(status="failed", at=None), folder="now"), "past/2")
    assert new_failures() == (1, 1)


@pytest.mark.parametrize(("results", "past"), [("past/2/j.xml", "past/*"), ("past/2", "past/*/j.xml")])
def test_neither_the_run_s_own_folder_nor_a_later_one_is_its_past(results, past):
    report("past/1/j.xml", "pay")
    report("past/2/j.xml", "!pay")
    report("past/3/j.xml", "!pay", "cart")
    assert new_failures(results, past) == (1, 1)


def test_runs_with_no_timestamps_go_by_their_numbers_and_never_by_file_times():
    os.utime(report("past/10.xml", "pay", "a"), (1, 1))
    report("past/9.xml", "!pay", "b")
    report("now/j.xml", "!pay", "c")
    assert new_failures() == (1, 1)


@pytest.mark.parametrize(("other", "expected"), [("pay", (0, 3)), ("!pay", (0, 0))])
def test_an_unknown_order_matters_only_if_the_runs_disagree(other, expected):
    report("past/f3a1.xml", "!pay", "a")
    report("past/0be7.xml", other, "b")
    report("now/j.xml", "!pay", "c")
    assert new_failures() == expected


def on_hosts(*hosts):
    """A host that starts with ! fails."""
    return suites(
        *(suite(case(inside=FAILURE * (h[0] == "!")), attributes=f'hostname="{h.strip("!")}"') for h in hosts)
    )


def outline(first_line, *values):
    """A row whose value starts with ! fails."""
    rows = []
    for line, value in enumerate(values, first_line):
        rows.append(scenario(status="failed" if value[0] == "!" else "passed", keyword="Scenario Outline", line=line))
        rows[-1]["steps"][0]["name"] = f"I pay {value.strip('!')}"
    return json.dumps([feature(*rows)])


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        (*(suite(f'<testcase name="pay" time="{time}">{FAILURE}</testcase>') for time in (1, 2)), 0),
        (*(suite(case(f"[1] Rule@{address}", FAILURE)) for address in ("1b6d3586", "4554617c")), 0),
        (*(suite(case(f"pay[Card at {address}]", FAILURE)) for address in ("0x7f3a00000010", "0x7f9900000a20")), 0),
        (suite(case("pay[0x01]", FAILURE)), suite(case("pay[0x02]", FAILURE)), 1),
        (on_hosts("!agent-1"), on_hosts("!agent-7"), 0),
        (on_hosts("agent-1", "!agent-2"), on_hosts("agent-7", "!agent-8"), 0),
        (on_hosts("!chromium"), on_hosts("webkit", "!chromium"), 0),
        (on_hosts("!chromium"), on_hosts("!webkit", "!chromium"), 1),
        (on_hosts("webkit", "!chromium"), on_hosts("chromium", "!webkit"), 1),
        (on_hosts("webkit", "!chromium"), on_hosts("!chromium"), 0),
        (outline(5, "1", "!2"), outline(6, "0", "1", "!2"), 0),
        (outline(5, "1", "!2"), outline(6, "!1", "2"), 1),
    ],
)
def test_a_test_keeps_its_identity_and_takes_no_other_s(before, now, new):
    name = "report.json" if now.startswith("[") else "report.xml"
    make(f"past/1/{name}", before)
    make(f"now/{name}", now)
    assert new_failures()[0] == new


def test_an_address_in_a_parameter_is_no_part_of_the_identity():
    write(result(status="failed", parameters={"rule": "calc.Rule@1b6d3586"}), folder="past/1")
    write(result(status="failed", at=9, parameters={"rule": "calc.Rule@4554617c"}), folder="now")
    assert new_failures() == (0, 0)


@pytest.mark.parametrize(("failing", "new"), [("mac", 0), ("linux", 1)])
def test_each_leg_has_its_own_past(failing, new):
    for leg in ("linux", "mac"):
        report(f"old/{leg}/j.xml", "!pay" if leg == "mac" else "pay", "cart", at=0)
        report(f"now/{leg}/j.xml", "!pay" if leg == failing else "pay", "cart", at=60)
    os.mkdir("past")
    pack("past/1.zip", "old/linux", "old/mac")
    assert new_failures("now/*") == (new, new)


def test_a_copy_from_before_the_rerun_is_not_the_past():
    report("past/1.xml", "pay", "search", at=0)
    shutil.copy(report("now/all.xml", "!pay", "search", at=60), "past/2.xml")
    report("now/rerun.xml", "!pay", at=120)
    assert call("gate now --past past/* --max-new-failures 0").code == 1
