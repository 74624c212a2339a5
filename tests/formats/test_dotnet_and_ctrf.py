"""TRX, NUnit, xUnit.net and CTRF."""

import pytest

from allure_tui.formats.registry import read_detail
from tests.support.commands import call, counts
from tests.support.dotnet import ctrf, nunit, trx, xunit
from tests.support.inputs import gate, make
from tests.support.reports import attempts_in, save
from tests.support.results import result, write

FORMATS = {
    "run.trx": (trx, "Passed"),
    "nunit.xml": (nunit, "Passed"),
    "xunit.xml": (xunit, "Pass"),
    "ctrf.json": (ctrf, "passed"),
}


@pytest.fixture(params=FORMATS)
def name(request):
    return request.param


def failing(name, day=1):
    return FORMATS[name][0](day=day)


def passing(name, day=1):
    write_report, word = FORMATS[name]
    return write_report(word, day)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_failure_has_its_cause_its_time_and_its_output(name, encoding):
    save(failing(name), name, encoding)
    assert counts() == {"passed": 1, "failed": 1}
    pays = attempts_in("results")[0]
    assert (pays.identity.full_name, pays.headline, pays.duration) == ("Shop.Cart.Pays", "card declined", 1500)
    assert pays.label("host") == ("" if name == "ctrf.json" else "agent")
    assert [each.embedded() for each in read_detail(pays).body.attachments] == [b"paying"]


def test_allure_3_would_pass_what_it_does_not_read(name):
    write(result())
    save(failing(name), name)
    assert "FALSE GREEN" in call("explain results --max-failures 0").out


@pytest.mark.parametrize(("before", "code"), [(failing, 0), (passing, 1)])
def test_it_can_be_the_past(name, before, code):
    make(f"past/1/{name}", before(name))
    save(failing(name, day=2), name)
    assert call("gate results --past past/* --max-new-failures 0").code == code


def test_one_that_is_cut_off_is_unreadable(name):
    write(result())
    save(passing(name)[:-30], name)
    assert gate("results").findings["unreadable-file"]["files"] == [f"results/{name}"]


@pytest.mark.parametrize(
    "text",
    [
        trx("Timeout"),
        trx(
            "Passed",
            summary="""<ResultSummary outcome="Failed"><RunInfos><RunInfo outcome="Error">
            <Text>The test host crashed</Text></RunInfo></RunInfos></ResultSummary>""",
        ),
        nunit("Passed", fixture='result="Failed" label="Error" site="TearDown"'),
        xunit("Pass", errors='<error name="Shop.Cart"><failure><message>no disposal</message></failure></error>'),
    ],
)
def test_an_error_beside_the_passes_fails_the_gate(text):
    save(text, "report.xml")
    assert gate("results").code == 1


def test_the_data_rows_of_trx_count_in_place_of_their_parent():
    rows = "".join(f'<UnitTestResult testName="Rounds ({word})" outcome="{word}"/>' for word in ("Passed", "Failed"))
    parent = f'<UnitTestResult testName="Rounds" outcome="Failed"><InnerResults>{rows}</InnerResults></UnitTestResult>'
    save(trx("Passed", result=parent), "run.trx")
    assert counts() == {"passed": 3, "failed": 1}


@pytest.mark.parametrize("retries", [{"retries": 1}, {"retryAttempts": [{"status": "failed", "message": "busy"}]}])
def test_the_retries_of_ctrf_are_attempts(retries):
    save(ctrf("passed", **retries), "ctrf.json")
    assert [test["flaky"] for test in call("summary results --json").json["tests"]] == [True, False]
    assert gate("results").code == 0
