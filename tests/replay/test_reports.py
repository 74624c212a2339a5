"""The replay of reports, against a plain gate that reads whole files."""

import shutil
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.commands import call
from tests.support.reports import FAILURE, case, save, suite

INSIDE = {"passed": "", "failed": FAILURE, "bare": "<failure>wrong</failure>"}
REPORT = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(list(INSIDE))), min_size=1, max_size=3)


def is_red(reports, limit, fast):
    """Allure takes a bare failure for a pass, and the last that it has read of a test for its result."""
    counted = 0
    final = {}
    for report in reports:
        counted += list(dict(report).values()).count("failed")
        final |= dict(report)
    return (counted if fast else list(final.values()).count("failed")) > limit


@settings(max_examples=60)
@given(st.lists(REPORT, min_size=1, max_size=3), st.integers(0, 1), st.booleans())
def test_odds_and_breach_equal_brute_force(reports, limit, fast):
    shutil.rmtree("results", ignore_errors=True)
    for number, report in enumerate(reports):
        save(suite(*(case(name, INSIDE[outcome]) for name, outcome in report)), f"{number}.xml")
    found = call(f"explain results --json --max-failures {limit} {'--fast-fail' * fast}").json
    verdicts = [is_red(order, limit, fast) for order in permutations(reports)]
    assert found["red_probability"]["value"] == pytest.approx(sum(verdicts) / len(verdicts))
    assert bool(found["first_breach"]) == (fast and is_red(reports, limit, fast))
    for key, red in (("red_order", True), ("green_order", False)):
        if found[key]:
            assert is_red([reports[int(file[-5])] for file in found[key]], limit, fast) == red


def test_a_batch_never_ends_inside_a_file():
    save(suite(*(case(f"t{number}") for number in range(50))))
    assert call("explain results --min-tests-count 50 --fast-fail --json").json["outcome"] == "always-green"
    save(suite(case("other")), "a.xml")
    found = call("explain results --min-tests-count 50 --fast-fail --json").json
    assert (found["first_breach"]["arrival"], found["red_probability"]["value"]) == (1, 0.5)


def test_many_reports_are_sampled():
    for number in range(12):
        save(suite(case(f"t{number}"), case("pay", FAILURE * (number == 5))), f"{number:02}.xml")
    found = call("explain results --max-failures 0 --json").json
    assert (found["outcome"], found["red_probability"]["exact"]) == ("order-dependent", False)
    assert found["red_probability"]["value"] == pytest.approx(1 / 12, abs=0.04)
