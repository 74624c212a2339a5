"""Small suites for the real pytest, with allure-pytest and pytest-rerunfailures."""

import sys
from pathlib import Path

FLAKY = """
import allure, pytest

@pytest.fixture
def basket():
    allure.dynamic.parameter("pin", "s3cret", mode=allure.parameter_mode.MASKED)
    yield

def test_cart():
    pass

@pytest.mark.parametrize("card", ["visa", "amex"])
def test_pay(request, basket, card):
    with allure.step("call the gateway"):
        allure.attach("503 Service Unavailable", name="gateway log")
        assert card == "amex" or request.node.execution_count > 1, "expected 200, got 503"
"""
FAILING_EARLY = """
import time, pytest

def test_always_fails():
    assert False

@pytest.mark.parametrize("number", range(40))
def test_slow(number):
    time.sleep(1)
"""


def suite_command(source, folder=Path()):
    """Each test has three attempts, and the results go to `results`."""
    (folder / "test_shop.py").write_text(source)
    return [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--reruns=2", "--alluredir=results"]
