"""Failed fixtures and global errors."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from allure_tui.inputs import reader
from tests.support.commands import call
from tests.support.results import EPOCH, result, write
from tests.support.suites import suite_command
from tests.support.terminal import COMMAND

BROKEN_FIXTURES = """
import pytest

@pytest.fixture
def gateway(request):
    assert request.node.execution_count > 1, "the stub did not start"

@pytest.fixture(scope="module")
def printer():
    yield
    raise OSError("the printer is stuck")

def test_first(printer, gateway):
    pass

def test_last(printer):
    pass
"""


def fixture(status="broken", at=0, name="sign in"):
    details = {"message": "no such account"} if status != "passed" else {}
    return {"name": name, "status": status, "statusDetails": details, "start": EPOCH + at * 1000}


def container(uuid, children, *befores, **fields):
    document = {"uuid": uuid, "children": children, "befores": befores, **fields}
    Path(f"results/file-of-{uuid}-container.json").write_text(json.dumps(document))


def error_message():
    ended = call("gate results --json --max-failures 9 --allow no-test-ran")
    assert ended.code == 0
    return ended.findings.get("error-outside-tests", {}).get("message", "")


@pytest.mark.parametrize("status", ["passed", "skipped"])
def test_a_failed_fixture_behind_a_test_that_does_not_fail(status):
    write(result(status=status, uuid="a"))
    container("box", ["a"], fixture("BROKEN"))
    assert f"sign in failed for test_a ({status}): no such account" in error_message()


def test_one_behind_no_test_and_one_behind_nested_containers():
    write(result(uuid="a"), result("test_b", uuid="b"))
    container("empty", [], fixture(name="open"))
    container("outer", ["inner"], fixture())
    container("inner", ["a", "b", "outer"])
    assert "open failed for no test" in error_message()
    assert "sign in failed for 2 passed tests" in error_message()


def test_one_that_a_failing_test_shows_is_not_repeated():
    write(result(status="broken", message="no such account", uuid="a"), result("test_b", uuid="b"))
    container("box", ["a", "b"], fixture())
    assert error_message() == ""


def test_one_that_passed_on_a_retry_is_history():
    write(result(status="skipped", uuid="a"), result(at=5, uuid="retry"))
    container("first", ["a"], fixture())
    container("shared", ["a", "retry"], fixture(), fixture("passed", at=5))
    container("class", [], fixture(), name="PayTest")
    container("class-again", ["retry"], fixture("passed", at=5), name="PayTest")
    assert error_message() == ""
    container("other-class", [], fixture(), name="CartTest")
    assert "for no test" in error_message()


def test_a_global_error_is_history_only_if_its_test_passed_later():
    write(result(status="broken", message="no browser"), result(at=1))
    errors = [{"message": "beforeEach hook failed: no browser", "timestamp": EPOCH}, {"message": "no database"}]
    Path("results/a-globals.json").write_text(json.dumps({"errors": errors}))
    assert "no database" in error_message()
    assert "no browser" not in error_message()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_container_in_another_encoding(encoding):
    write(result())
    Path("results/a-container.json").write_text(json.dumps({"afters": [fixture()]}), encoding)
    assert "no such account" in error_message()


def test_a_damaged_container_makes_a_pass_incomplete():
    write(result())
    Path("results/a-container.json").write_text('{"befores": [')
    ended = call("gate results --json --max-failures 0")
    assert ended.code == 3
    assert ended.findings["unreadable-fixtures"]["files"] == ["results/a-container.json"]


def test_reading_processes_find_them_too(monkeypatch):
    monkeypatch.setattr(reader, "FILES_PER_CORE", 1)
    write(result(uuid="a"), result("test_b"))
    container("box", ["a"], fixture())
    assert "no such account" in error_message()


def test_those_from_before_the_test_command_are_left_out():
    write(result())
    container("old", [], fixture())
    script = f"open('results/new-result.json', 'w').write({json.dumps(result())!r})"
    gate = [*COMMAND, "gate", "results", "--json", "--max-failures=0", "--", sys.executable, "-c", script]
    assert json.loads(subprocess.check_output(gate))["findings"] == []


def test_real_pytest_shows_its_fixtures_failures_in_its_tests():
    subprocess.run(suite_command(BROKEN_FIXTURES), capture_output=True, check=False)
    assert any('"broken"' in path.read_text() for path in Path("results").glob("*-container.json"))
    assert error_message() == ""


def test_a_hook_that_is_written_twice_is_one_error_and_none_if_a_test_shows_it():
    write(result(uuid="a"), result("test_b", "broken", message="no browser"))
    container("box", ["a"], fixture())
    errors = [{"message": f"hook failed: {text}", "timestamp": EPOCH} for text in ("no such account", "no browser")]
    Path("results/a-globals.json").write_text(json.dumps({"errors": errors}))
    assert error_message().startswith("1 error happened outside the tests (sign in failed")


def test_a_fixture_s_error_that_quotes_a_masked_value():
    parameters = [{"name": "user", "value": "account", "mode": "masked"}]
    write(result(status="broken", message="no such account", parameters=parameters, uuid="a"))
    write(result(at=5, parameters=parameters, uuid="b"))
    container("box", ["a", "b"], fixture())
    assert error_message() == ""
    container("box", ["b"], fixture())
    assert "no such ******" in error_message()
