import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from allure_tui import __version__
from tests.support.commands import call
from tests.support.terminal import Terminal

ROOT = Path(__file__).parent.parent


def test_version_and_help():
    assert call("--version").out == f"allure-tui {__version__}\n"
    assert [word for word in ("--demo", "--theme", "--order", "explain") if word not in call("--help").out] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("su", "summary"), ("gate --max-fa", "--max-failures"), ("--ord", "--order"), ("--theme li", "light")],
)
def test_shell_completion(monkeypatch, typed, offered):
    monkeypatch.setenv("_ALLURE_TUI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"allure-tui {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert call("").out == f"plain,{offered}\n"


def test_the_wheel_holds_the_themes_and_runs_outside_the_checkout():
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()], cwd=ROOT, check=True)
    shutil.unpack_archive(next(Path().glob("*.whl")), "site", "zip")
    assert Path("site/allure_tui/verdict/config/bridge.mjs").exists()
    Path("site/allure_tui/themes/light.toml").rename("site/allure_tui/themes/shipped.toml")
    with Terminal("--demo", env={"PYTHONPATH": str(Path("site").absolute())}) as terminal:
        terminal.wait_for("demo-results")
        terminal.send(":choose a theme\r")
        terminal.wait_for("shipped")
        terminal.wait_for("high-contrast")
