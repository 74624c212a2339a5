from pathlib import Path

import pytest

from allure_tui.analysis.source_files import failing_line
from allure_tui.explorer.attempt_detail import editor_command
from allure_tui.formats.registry import read_file
from allure_tui.model.attempt import Folder
from allure_tui.model.errors import InputError
from tests.support.inputs import make
from tests.support.results import result, write


def failure(trace):
    (file,) = write(result(status="failed", statusDetails={"trace": trace})).iterdir()
    _, contents = read_file(str(file), file.name, lambda *names: None)
    (attempt,) = contents.attempts
    attempt.folder = Folder("results", "results")
    attempt.file_name = file.name
    return attempt


@pytest.mark.parametrize(
    ("trace", "file"),
    [
        ("tests/test_a.py:3: in test_a\nshop/pay.py:7: ValueError", "shop/pay.py"),
        ('File "/ci/job/shop/pay.py", line 7, in pay\nFile "/ci/site-packages/x.py", line 1, in f', "shop/pay.py"),
        ("tests/test_a.py:7: in test_a\n/ci/gone.py:3: ValueError", "backend/tests/test_a.py"),
        ("\tat org.junit.Assert.fail(Assert.java:1)\n\tat shop.Pay.go(Pay.java:7)", "api/src/test/java/shop/Pay.java"),
        ("    at pay (file:///ci/my%20app/a.spec.ts:7:11)", "my app/a.spec.ts"),
        ("   at Shop.Pay.Go() in C:\\ci\\Shop\\Pay.cs:line 7", "Shop/Pay.cs"),
    ],
)
def test_the_innermost_frame_that_has_a_file_here(trace, file):
    make(file, "")
    assert failing_line(failure(trace)) == (file, 7)


@pytest.mark.parametrize("path", ["../secret.py", "{outside}/secret.py", "link.py"])
def test_a_file_outside_the_working_directory_is_never_named(path, tmp_path, monkeypatch):
    make("secret.py", "")
    make("project/x", "")
    monkeypatch.chdir("project")
    Path("link.py").symlink_to("../secret.py")
    assert failing_line(failure(f"{path.format(outside=tmp_path)}:7: ValueError")) is None


def test_each_editor_gets_the_line_in_its_own_way(monkeypatch):
    path = str(Path(make("a.py", "")).absolute())
    attempt = failure("a.py:7: ValueError")
    monkeypatch.setenv("VISUAL", "")
    monkeypatch.setenv("EDITOR", "")
    with pytest.raises(InputError, match=r"Set VISUAL or EDITOR .* a\.py:7"):
        editor_command(attempt)
    monkeypatch.setenv("EDITOR", "vim")
    assert editor_command(attempt) == ["vim", "+7", path]
    monkeypatch.setenv("VISUAL", "code --wait")
    assert editor_command(attempt) == ["code", "--wait", "-g", f"{path}:7"]
