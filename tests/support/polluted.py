"""A suite for the real pytest, in which some tests leave state behind that makes later ones fail."""

import subprocess
import sys
from pathlib import Path

from tests.support.inputs import make

PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "allure_pytest.plugin"]
AS_IN_CI = [
    *[*PYTEST, "-p", "xdist.plugin", "-p", "pytest_rerunfailures", "tests", "-n", "2", "--dist", "loadfile"],
    *["--reruns", "1", "--alluredir", "results", "--clean-alluredir", "--junitxml=junit.xml"],
]

_CONFTEST = """
import pathlib, pytest

@pytest.fixture(autouse=True)
def note_the_test(request):
    with open("ran.lock", "a") as ran:
        print(request.node.name, file=ran)

def pytest_sessionfinish():
    pathlib.Path("results").mkdir(exist_ok=True)
    pathlib.Path("results/environment.properties").write_text(f"lines={pathlib.Path('ran.lock').stat().st_size}")
"""

_CART = """
import allure, pytest

left = set()

class TestCart:
    @pytest.mark.parametrize("item", ["hat", "a::b [x]", "shoe"])
    def test_add(self, item):
        left.add(item)

    class TestGuest:
        @pytest.fixture(autouse=True)
        def mask(self, pin):
            allure.dynamic.parameter("pin", pin, mode=allure.parameter_mode.MASKED)

        @allure.title("Signs in as {who}")
        @pytest.mark.parametrize("who, pin", [("ann", "1234"), ("zoë", "s3cret")])
        def test_sign_in(self, who, pin):
            left.add(who)

    def test_total(self):
        assert "a::b [x]" not in left, "the cart is not empty"

@pytest.mark.parametrize("card", ["visa", "amex"])
def test_pay(card):
    assert card == "visa" or not left >= {"hat", "zoë"}, "the session is stale"
"""

_SHOP = """
import os, pathlib, random

def test_home():
    pass

def test_coupon():
    assert os.path.exists("mended"), "no such coupon"

def test_coin():
    assert random.Random(pathlib.Path("ran.lock").stat().st_size * bool(os.environ.get("TOSS"))).random() < 0.5, "tails"

def test_load(request):
    assert not hasattr(request.config, "workerinput"), "the port is taken"
"""


def write_polluted_suite():
    """Run it in the working directory. It leaves `results` and `junit.xml`."""
    for package in ("tests", "tests/api", "tests/api/v1"):
        make(f"{package}/__init__.py", "")
    make("tests/conftest.py", _CONFTEST)
    make("tests/api/v1/test_cart.py", _CART)
    make("tests/test_shop.py", _SHOP)
    assert subprocess.run(AS_IN_CI, capture_output=True).returncode == 1
    Path("ran.lock").unlink()


def what_ran():
    """The record has the name of a tool's own file, so that a bisect leaves it in place."""
    return Path("ran.lock").read_text().splitlines()


def contents_of(*paths):
    files = [file for path in map(Path, paths) for file in (path, *path.rglob("*")) if file.is_file()]
    return {file: file.read_bytes() for file in files}
