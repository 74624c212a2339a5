import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.analysis.query import Query, complete
from tests.support.results import result, run_of


def test_a_mistyped_term_says_what_it_takes():
    assert "passed, failed" in Query.parse("status:red").mistake
    assert Query.parse("status:").terms == ()


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("PAY", True),
        ('"got 503"', True),
        ("visa", True),
        ("s3cret", False),
        ("status:p,f", True),
        ("status:broken", False),
        ("is:failing", True),
        ("is:muted", False),
        ("env:chr", True),
        ("env:firefox", False),
        ("label:sev", True),
        ("label:severity=crit", True),
        ("label:sev=critical", False),
    ],
)
def test_what_a_term_matches(text, matches):
    labels = {"browser": "Chrome", "severity": "Critical"}
    parameters = [{"name": "card", "value": "visa"}, {"name": "pin", "value": "s3cret", "mode": "masked"}]
    run = run_of([result("test_pay", "failed", message="got 503", labels=labels, parameters=parameters)])
    (term,) = Query.parse(text).terms
    assert term.matches(run.store.attempts[0]) == matches


def test_a_term_is_toggled_and_the_others_stay():
    query = Query.parse('"a b" -c').toggled("is:failing")
    assert query.text == '"a b" -c is:failing'
    assert [term.negated for term in query.terms] == [False, True, False]
    assert query.toggled("is:failing").text == '"a b" -c'


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("st", "status:"),
        ("sta", "status:"),
        ("status", "status:"),
        ("is", "is:"),
        ("env", "env:"),
        ("lab", "label:"),
        ("-lab", "-label:"),
        ("status:f", "status:failed"),
        ("status:failed,b", "status:failed,broken"),
        ("is:fl", "is:flipped"),
        ("is:fla", "is:flagged"),
        ("-is:r", "-is:retried"),
        ("Status:F", "Status:Failed"),
        ('pay  "a b" is:f', 'pay  "a b" is:failing'),
    ],
)
def test_the_last_term_is_completed(typed, completed):
    assert complete(typed) == completed


@pytest.mark.parametrize(
    "typed",
    [
        *["", " ", "-", "s", "-s", "stack", "--sta", "sta ", "sta pay", '"sta', '"a sta'],
        *["status:", "status:failed", "status:failed,", "status:red", "status::f", "sta:f"],
        *["is:failing,r", "env:c", "label:s"],
    ],
)
def test_there_is_nothing_to_add(typed):
    assert complete(typed) is None


@given(st.lists(st.sampled_from(["status:", "is:", "st", "la", "f", "l", "b", ",", "-", " ", '"', "S"]), max_size=5))
def test_a_completion_only_adds_and_is_then_complete(pieces):
    typed = "".join(pieces)
    completed = complete(typed) or typed
    assert completed.startswith(typed)
    assert complete(completed) is None
    assert Query.parse(completed).mistake == Query.parse(typed).mistake
