"""A failure shows its line, its difference and the end of its log at once."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.polluted import PYTEST
from tests.support.results import result, write
from tests.support.screen import explore

SIZES = [(80, 24), (140, 40)]
FILLER = "".join(f"    step_{number} = {number}\n" for number in range(40))
SUITE = f"""def total(prices):
    return sum(prices) + 1


def test_total():
    print("opening the till")
    print("the till is shut")
{FILLER}    prices = [1, 2]
    assert {{"total": total(prices)}} == {{"total": 3}}
"""
SCRIPT = "const cart = open();\ncart.add('s3cret-word');\nexpect(cart.size).toBe(2);\ncart.close();\n"
AT_THE_SCRIPT = "Error: wrong size\n    at /ci/shop/tests/cart.test.js:3:19"


def run_pytest(style):
    Path("test_till.py").write_text(SUITE)
    options = [f"--tb={style}", "--junitxml=junit.xml", "-o", "junit_logging=system-out", "-p", "no:cacheprovider"]
    subprocess.run([sys.executable, "-m", "pytest", "test_till.py", *options], capture_output=True, check=False)


def failure(trace, message="wrong size", name="test_a", details=None, **fields):
    return result(name, "failed", statusDetails={"message": message, "trace": trace, **(details or {})}, **fields)


def put(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content)


@pytest.mark.parametrize("style", ["long", "short", "native"])
async def test_pytest_s_failure_shows_its_line_then_its_difference_then_its_log(style):
    run_pytest(style)
    async with explore("junit.xml", size=(140, 40)) as screen:
        parts = ["test_till.py:49", "48  prices = [1, 2]", "> 49  assert {", "{'total': 4} != ", "the till is shut"]
        assert screen.order_of(*parts) == parts
        assert ("as the file is now" in screen.text) == (style != "long")
        await screen.resize(80, 24)
        assert all(text in screen.text for text in ('assert {"total": total(prices)}', "{'total': 4} != "))


async def test_the_whole_difference_that_pytest_writes_in_ci_is_shown(monkeypatch):
    monkeypatch.setenv("CI", "true")
    run_pytest("long")
    async with explore("junit.xml") as screen:
        parts = ['assert {"total": total(prices)}', "-     'total': 3,", "+     'total': 4,", "the till is shut"]
        assert screen.order_of(*parts) == parts


async def test_the_detail_and_the_whole_trace_open_at_the_failing_line():
    run_pytest("long")
    async with explore("junit.xml") as screen:
        await screen.press("enter")
        assert "> 49  assert {" in screen.text
        await screen.press("end")
        while "open the whole trace" not in screen.text:
            await screen.press("pageup")
        await screen.click("open the whole trace")
        await screen.until("Trace ─")
        assert '>       assert {"total"' in screen.text


async def test_a_file_that_has_changed_since_is_not_quoted():
    run_pytest("short")
    Path("test_till.py").write_text("mended = True\n" * 60)
    async with explore("junit.xml", size=(140, 40)) as screen:
        assert "> 49  assert {" in screen.text
        assert "mended" not in screen.text


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    "code",
    [
        "  2 | cart.add();\n> 3 | expect(cart.size).toBe(2);\n    |        ^\n  4 | cart.close();",
        "      2| cart.add();\n      3| expect(cart.size).toBe(2);\n       |        ^\n      4| cart.close();",
    ],
)
async def test_a_code_frame_gives_the_failing_line(code, size):
    write(failure(f"{code}\n\n{AT_THE_SCRIPT}", "wrong size\n\nExpected: 2\nReceived: 1"))
    async with explore(size=size) as screen:
        assert all(text in screen.text for text in ("cart.test.js:3", "> 3  expect(cart.size)", "Received: 1"))
        assert "as the file is now" not in screen.text


async def test_the_user_s_file_is_quoted_with_its_secrets_masked_and_its_controls_spelled_out():
    put("tests/cart.test.js", SCRIPT.replace("close()", "close('\x1b]0;')"))
    write(failure(AT_THE_SCRIPT, parameters=[{"name": "password", "value": "s3cret-word", "mode": "masked"}]))
    async with explore(size=(140, 40)) as screen:
        assert "cart.test.js:3 as the file is now" in screen.text
        assert all(text in screen.text for text in ("> 3  expect(cart.size)", "cart.add('*", r"\x1b]0;"))
        assert "s3cret" not in screen.text


@pytest.mark.parametrize(
    ("path", "in_the_trace", "content"),
    [
        ("tests/cart.test.js", "tests/cart.test.js", SCRIPT + "\0"),
        ("tests/cart.test.js", "tests/cart.test.js", SCRIPT + " " * 2**20),
        ("tests/cart.test.js", "tests/cart.test.js", "const cart = open();\n"),
        ("vitest.config.js", "vitest.config.js", SCRIPT),
        (".env.js", ".env.js", SCRIPT),
        ("users.yaml", "users.yaml", SCRIPT),
        ("index.js", "/ci/another/lib/index.js", SCRIPT),
        ("../outside.js", "../outside.js", SCRIPT),
    ],
    ids=["binary", "huge", "too short", "config", "hidden", "no source", "namesake", "outside"],
)
async def test_some_files_are_never_quoted(path, in_the_trace, content, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    put(path, content)
    write(failure(f"Error: wrong size\n    at {in_the_trace}:3:19"))
    async with explore(size=(140, 40)) as screen:
        assert f"{Path(path).name}:3" in screen.text
        assert "const cart" not in screen.text


async def test_values_beside_the_message_are_shown_as_a_difference():
    write(failure("", details={"expected": "{\n  a: 1,\n  b: 2\n}", "actual": "{\n  a: 1,\n  b: 3\n}"}))
    async with explore(size=(140, 40)) as screen:
        parts = ["- Expected", "+ Actual", "-   b: 2", "+   b: 3"]
        assert screen.order_of(*parts) == parts


async def test_a_long_log_shows_its_end_without_its_secrets():
    attachments = [{"name": "stdout", "type": "text/plain", "source": "out.txt"}]
    secret = [{"name": "password", "value": "s3cret-word", "mode": "masked"}]
    write(failure("", attachments=attachments, parameters=secret))
    put("results/out.txt", "the first line\n" + "waiting\n" * 50_000 + "s3cret-word was refused\n")
    async with explore() as screen:
        assert all(text in screen.text for text in ("stdout  ends with", "was refused"))
        assert not any(text in screen.text for text in ("s3cret", "the first line"))


async def test_a_cause_shows_its_commonest_failure_and_then_its_variants():
    put("tests/cart.test.js", SCRIPT)
    sizes = [7, *[5] * 30, 9, 9]
    write(*(failure(AT_THE_SCRIPT, f"wrong size {size}", f"test_{number:02}") for number, size in enumerate(sizes)))
    write(failure("", "no till", "test_till"))
    async with explore(size=(140, 40)) as screen:
        await screen.until("different messages")
        parts = ["such as test_01", "> 3  expect(cart.size)", "30 × wrong size 5", "2 × wrong size 9"]
        assert screen.order_of(*parts) == parts


async def test_where_rows_are_scarce_the_values_that_differ_come_before_those_that_agree():
    alike = "".join(f'    "key_{number}": 0,\n' for number in range(9))
    diff = f'- Expected  - 1\n+ Received  + 1\n\n  Object {{\n{alike}-   "vat": 19,\n+   "vat": 0,\n  }}'
    write(failure(f"> 3 | expect(bill).toEqual(wanted);\n\n{AT_THE_SCRIPT}", f"not equal\n\n{diff}"))
    async with explore() as screen:
        assert all(text in screen.text for text in ("expect(bill)", '-   "vat": 19', '+   "vat": 0'))


@pytest.mark.parametrize("size", SIZES)
async def test_after_a_rerun_the_preview_shows_the_error_that_the_test_has_now(size):
    run_pytest("long")
    Path("test_till.py").write_text(SUITE.replace("sum(prices) + 1", "sum(prices) / 0"))
    async with explore("junit.xml", size=size) as screen:
        reruns = screen.app.session.reruns
        reruns.words = PYTEST
        reruns.is_command_settled = True
        await screen.press("r")
        await screen.until("The rerun's error")
        assert all(text in screen.text for text in ("return sum(prices) / 0", "ZeroDivisionError"))
        assert "Differing items" not in screen.text


def test_show_quotes_the_user_s_file_where_the_trace_has_no_code():
    put("tests/cart.test.js", SCRIPT)
    write(failure(AT_THE_SCRIPT))
    command = [sys.executable, "-m", "allure_tui", "show", "test_a", "results"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "cart.test.js:3 as the file is now" in shown
    assert "> 3  expect(cart.size).toBe(2);" in shown
