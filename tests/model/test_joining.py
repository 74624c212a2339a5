"""Which failures are one cause, and what its text says."""

import random
import subprocess

import pytest

from allure_tui.analysis.causes import causes_among
from tests.support.commands import call
from tests.support.inputs import make
from tests.support.polluted import PYTEST
from tests.support.results import result, run_of, write
from tests.support.screen import explore

SHOP = """
def label(count, unit): return f"{count}{unit}"
def total(items): return len(items) + 1
def stock(item): return {"mug": 3}[item]
def ask(answer): raise RuntimeError(answer)
def parse(text): return text.split()
"""
CHECKS = """
def assert_same(actual, expected):
    assert actual == expected
"""
SUITES = {
    "test_labels.py": """
import pytest, shop

@pytest.mark.parametrize("unit", ["kg", "mm", "Hz"])
def test_label(unit):
    assert shop.label(1, unit) == f"1 {unit}"

def test_label_of_none():
    assert "0 kg" == shop.label(
        0, "kg"
    )

@pytest.mark.parametrize("item", ["hat", "shoe"])
def test_stock(item):
    assert shop.stock(item)
""",
    "test_parsing.py": """
import shop

def test_first():
    words = shop.parse("pay by card")
    assert words[0] == "ship"

def test_last():
    words = shop.parse("pay by card")
    last = words[-1]
    assert last == "cash"

def test_count():
    words = shop.parse("pay")
    assert len(words) == 2
""",
    "test_sums.py": """
import shop
from checks import assert_same

def test_total(): assert_same(shop.total([]), 0)
def test_length(): assert_same(len("cart"), 5)
def test_database(): shop.ask("database is down")
def test_gateway(): shop.ask("card refused by bank")
""",
}


@pytest.fixture(scope="module", params=["long", "short", "native"])
def project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, source in {"shop.py": SHOP, "checks.py": CHECKS, **SUITES}.items():
        make(folder / name, source)
    options = [f"--tb={request.param}", "--alluredir=results", "--junitxml=junit.xml"]
    subprocess.run([*PYTEST, *options], cwd=folder, capture_output=True)
    return folder


def names_by_cause(path):
    found = {}
    for test in call("summary --json", path).json["tests"]:
        found.setdefault(test["cause"], set()).add(test["name"])
    return found


@pytest.mark.parametrize("path", ["results", "junit.xml"])
def test_each_bug_of_a_real_run_is_one_cause(project, path):
    found = names_by_cause(project / path)
    assert sorted(map(sorted, found.values())) == [
        ["test_count", "test_first", "test_last"],
        ["test_database"],
        ["test_gateway"],
        ["test_label[Hz]", "test_label[kg]", "test_label[mm]", "test_label_of_none"],
        ["test_length"],
        ["test_stock[hat]", "test_stock[shoe]"],
        ["test_total"],
    ]
    assert "label() returns another value, in 4 tests of test_labels.py" in found
    assert "KeyError: …, at shop.py:4" in found


def failure(name, message, *frames):
    trace = "\n".join([message, *(f"    at {frame}:7" for frame in frames)])
    details = {"message": message, "trace": trace}
    return result(name, "failed", fullName=f"cart.test.js#{name}", statusDetails=details)


def texts_of(*failures):
    return sorted(cause.text for cause in causes_among(run_of(failures).store.survivors()))


def wrong_values(count):
    return [failure(f"t{n}", f"expected 'item{'s' * n}' to be 'mug'", f"cart.test.js:{n + 1}") for n in range(count)]


def test_three_wrong_values_in_a_file_are_one_cause_and_two_are_not():
    assert texts_of(*wrong_values(3)) == ["Different assertions fail, in 3 tests of cart.test.js"]
    assert len(texts_of(*wrong_values(2))) == 2


@pytest.mark.parametrize(("variants", "causes"), [(5, 1), (6, 2)])
def test_many_failures_at_one_line_stay_apart_from_the_leftovers_of_their_file(variants, causes):
    at_one_line = [failure(f"v{n}", "expected true to be false", "cart.test.js:90") for n in range(variants)]
    assert len(texts_of(*at_one_line, *wrong_values(3))) == causes


def test_two_with_the_same_values_are_one_cause():
    assert len(texts_of(*(failure(f"t{n}", "expected 4 to be 3", f"cart.test.js:{n}") for n in (1, 2)))) == 1


def test_messages_that_tell_something_are_never_leftovers():
    messages = ("the name is wrong", "the total is wrong", "no such item")
    assert len(texts_of(*(failure(text, text, f"cart.test.js:{n + 1}") for n, text in enumerate(messages)))) == 3


def test_one_line_is_one_cause_for_each_http_status():
    answers = (401, 401, 503)
    failures = (failure(f"t{n}", f"expected 200, got {code}", "cart.test.js:9") for n, code in enumerate(answers))
    assert len(texts_of(*failures)) == 2


def test_a_library_s_frame_joins_nothing():
    frames = ("node_modules/driver/wait.js:5", "pages/base.js:3")
    failures = [
        failure(name, f"TimeoutError: no element '#{name}'", *frames, f"cart.test.js:{line}")
        for line, name in enumerate(("pay", "ship"), 1)
    ]
    assert len(texts_of(*failures)) == 2


def test_the_order_of_reading_changes_no_cause():
    failures = [*wrong_values(4), *(failure(f"e{n}", f"Error: no '{n}'", "shop.js:2") for n in "abc")]
    shuffled = (random.Random(seed).sample(failures, len(failures)) for seed in range(10))
    assert {tuple(texts_of(*each)) for each in shuffled} == {tuple(texts_of(*failures))}


def test_rust_s_reason_is_the_line_after_the_panic():
    panic = "thread '{}' ({}) panicked at src/lib.rs:3:11:\ndatabase is down\nnote: run with RUST_BACKTRACE=1"
    assert texts_of(*(failure(name, panic.format(name, n)) for n, name in enumerate("ab"))) == ["database is down"]


def many_causes():
    words = ["".join(random.Random(n).choices("bcdfgaeiou", k=9)) for n in range(60)]
    message = "no {} in the index\n- expected\n+ actual\n? here"
    return write(*(result(f"t{n}", "failed", message=message.format(words[n % 60])) for n in range(300)))


def test_a_red_gate_s_log_fits_in_60_lines_and_says_how_to_get_the_rest():
    lines = call("gate --max-failures 0", many_causes()).out.splitlines()
    assert 40 < len(lines) <= 60
    assert sum("--all-failures" in line for line in lines) == 1
    assert lines[-1].startswith("FAILED")
    assert call("gate results --max-failures 0 --all-failures").out.count("-result.json") == 300


async def test_what_m_copies_fits_in_a_chat_message_and_says_how_to_get_the_rest():
    async with explore(many_causes()) as screen:
        await screen.press("M")
        copied = screen.app.clipboard
    assert 1000 < len(copied) <= 2000
    assert "300 failing tests" in copied
    assert "`allure-tui summary results --all-failures`" in copied
