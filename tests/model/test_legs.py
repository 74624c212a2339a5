"""Repeats in reports are retries only on evidence."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from allure_tui.model.chunk import Chunk
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from tests.support.commands import call, counts
from tests.support.inputs import gate
from tests.support.reports import attempts_in, report


def system(name):
    return f'<properties><property name="os.name" value="{name}"/></properties>'


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ({"path": "r/a.xml", "attributes": 'time="300"'}, {"path": "r/b.xml"}, "a.xml"),
        ({"path": "r/py311/j.xml"}, {"path": "r/py312/j.xml"}, "py311"),
        ({"path": "r/a.xml", "attributes": 'hostname="x"'}, {"path": "r/b.xml", "attributes": 'hostname="y"'}, "a.xml"),
        ({"path": "r/a.xml", "inside": system("Linux")}, {"path": "r/b.xml", "inside": system("Mac OS X")}, "Linux"),
    ],
)
def test_each_leg_counts_under_its_name(first, second, name):
    report(first.pop("path"), "!pay", "cart", at=0, **first)
    report(second.pop("path"), "pay", "cart", at=60, **second)
    assert counts("r/**") == {"passed": 3, "failed": 1}
    assert f"pay ({name})" in call("gate r/** --max-failures 0").out
    assert "FALSE GREEN" in call("explain r/** --max-failures 0").out


def test_the_replay_takes_legs_for_the_retries_that_allure_does():
    report("a/j.xml", "!pay", "cart", at=0)
    report("b/j.xml", "pay", "cart", at=60)
    assert call("explain a b --max-failures 0 --json").json["outcome"] == "always-green"
    assert call("explain b a --max-failures 0 --json").json["outcome"] == "always-red"
    assert call("explain a b --max-failures 0 --fast-fail --json").json["first_breach"]["arrival"] == 2


@pytest.mark.parametrize("dialect", ["allure3", "allure2"])
@pytest.mark.parametrize("times", [(None, None, None), (0, 0, 0), (0, 60, 120)])
@pytest.mark.parametrize("paths", [("r/c.xml", "r/b.xml", "r/a.xml"), ("r/3/j.xml", "r/2/j.xml", "r/1/j.xml")])
def test_a_report_of_only_another_s_failures_is_its_rerun(paths, times, dialect):
    for path, at, names in zip(paths, times, [("!pay", "!cart", "list"), ("!pay", "cart"), ("pay",)], strict=True):
        report(path, *names, at=at)
    assert counts(f"r/** --dialect {dialect}") == {"passed": 3}
    assert gate("r/**", "--dialect", dialect).code == 0
    assert call("gate r/** --max-flaky 1").code == 1


def test_a_rerun_mends_only_its_own_leg():
    for at, leg in enumerate(("linux", "mac")):
        report(f"r/{leg}/first/j.xml", "!pay", "cart", at=at)
    report("r/mac/again/j.xml", "pay", at=60)
    assert gate("r/**").json["rules"][0]["files"] == ["r/linux/first/j.xml"]


def test_one_rerun_may_hold_the_failures_of_several_shards():
    report("r/1/j.xml", "!pay", "cart", at=0, attributes='hostname="a"')
    report("r/2/j.xml", "!ship", "list", at=0, attributes='hostname="b"')
    report("r/again/j.xml", "pay", "ship", at=60, attributes='hostname="c"')
    assert gate("r/**").code == 0


def test_a_class_of_one_test_in_another_leg_is_no_rerun():
    for leg, name, at in (("a", "!pay", 0), ("b", "pay", 60)):
        report(f"r/{leg}/TEST-pay.xml", name, at=at)
        report(f"r/{leg}/TEST-cart.xml", "cart", at=at)
    assert gate("r/*").code == 1


def test_a_whole_run_in_the_same_folder_leaves_a_doubt():
    report("r/b.xml", "!pay", "cart", "list", at=0, attributes='time="30"')
    report("r/a.xml", "pay", "cart", "ship", at=60)
    assert (gate("r").code, gate("r", "--allow", "several-runs").code) == (3, 0)


@pytest.mark.parametrize(
    ("reports", "code"),
    [
        ([(None, "!pay", "cart"), (None, "pay", "cart")], "tied-start"),
        ([(0, "!pay", "a", "b"), (60, "pay", "c", "d")], "unconfirmed-retry"),
        ([(0, "!pay", "cart", "pay")], "unconfirmed-retry"),
    ],
)
def test_a_repeat_with_no_evidence_may_hide_a_failure(reports, code):
    for number, (at, *names) in enumerate(reports):
        report(f"r/{number}.xml", *names, at=at)
    assert [hidden["finding"] for hidden in gate("r").json["hidden_failures"]] == [code]
    assert gate("r", "--allow", code).code == 0


def test_a_leg_loses_its_name_when_the_other_goes():
    report("a/j.xml", "!pay", "cart")
    report("b/j.xml", "pay", "cart")
    with ExitStack() as cleanup:
        run = Pipeline(["a", "b"], Options(), cleanup).read()
    run.add(Chunk(removed={str(Path("b/j.xml"))}))
    assert [(each.full_title, each.key) for each in run.store.attempts] == [
        (each.full_title, each.key) for each in attempts_in("a")
    ]
