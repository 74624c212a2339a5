"""The real program on a real pseudo-terminal."""

import base64
import os
import re
import shutil
import signal
import subprocess
import sys
import termios
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support.results import false_red, result, write, write_config
from tests.support.suites import FLAKY, suite_command
from tests.support.terminal import COMMAND, Terminal

COLOUR = re.compile(rb"\x1b\[(?:[0-9]+;)*(?:[34][0-8]|9[0-7])(?:;[0-9]+)*m")


@pytest.fixture(autouse=True)
def results():
    write_config({"maxFailures": 0, "fastFail": True})
    return write(*false_red())


def opened(*arguments, **settings):
    terminal = Terminal("results", *arguments, **settings)
    terminal.wait_for("FALSE RED RISK")
    return terminal


def assert_restored(terminal):
    for mode in (b"1049", b"1000"):  # the other screen, and the mouse
        assert terminal.written.rfind(b"\x1b[?%sl" % mode) > terminal.written.rfind(b"\x1b[?%sh" % mode) >= 0
    assert not terminal.screen.cursor.hidden
    assert termios.tcgetattr(terminal.child.child_fd)[3] & termios.ICANON


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting(key):
    with opened() as terminal:
        terminal.send(key)
        assert terminal.exit_code() == 0
        assert_restored(terminal)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal(number):
    with opened() as terminal:
        terminal.child.kill(number)
        assert terminal.exit_code() == 128 + number
        assert_restored(terminal)


def test_a_dropped_connection_ends_the_explorer_and_its_command():
    deaf_to_hangups = ["sh", "-c", 'trap "" HUP; "$@"; true', "sh", *COMMAND]
    with Terminal("results", "--", "sleep", "90", command=deaf_to_hangups) as terminal:
        terminal.wait_for("running")
        processes = psutil.Process(terminal.child.pid).children(recursive=True)
        terminal.child.ptyproc.fileobj.close()
        assert len(processes) == 2
        assert psutil.wait_procs(processes, 20)[1] == []


def test_a_crash_restores_the_terminal_and_prints_no_local():
    Path("crash.py").write_text(
        "from allure_tui.ui.base.pane import RowList\n"
        "from allure_tui.__main__ import main\n"
        "RowList.action_move = lambda pane, by, token='s3' + 'cret': 1 / 0\n"
        "main()"
    )
    with opened(command=[sys.executable, "crash.py"]) as terminal:
        terminal.send("j")
        assert terminal.exit_code() == 70
        assert_restored(terminal)
        assert (b"ZeroDivisionError" in terminal.written, b"s3cret" in terminal.written) == (True, False)


def test_quitting_during_an_analysis():
    Path("slow.py").write_text(
        "import pathlib, numpy\n"
        "from allure_tui.model.pacing import checkpoint\n"
        "from allure_tui.explorer import analyses\n"
        "from allure_tui.__main__ import main\n"
        "def find(run, left_out):\n"
        "    pathlib.Path('begun').touch()\n"
        "    try:\n"
        "        while True:\n"
        "            numpy.unique(numpy.arange(200))\n"
        "            checkpoint()\n"
        "    finally:\n"
        "        pathlib.Path('ended').touch()\n"
        "analyses.find = find\n"
        "main()"
    )
    with Terminal("results", command=[sys.executable, "slow.py"]) as terminal:
        terminal.wait_for(lambda text: Path("begun").exists())
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert Path("ended").exists()


def test_line_noise_and_resizing():
    with opened() as terminal:
        terminal.send(b"\xff")
        terminal.resize(140, 40)
        terminal.wait_for("Preview")
        terminal.send("?")
        terminal.wait_for("Help: ")
        terminal.wait_for(lambda text: "q quit" in text.splitlines()[39])


def test_nothing_is_written_while_idle():
    with opened() as terminal:
        terminal.drain(1)
        assert terminal.read(1.5) is None


@pytest.mark.parametrize("arguments", [[], ["summary"], ["gate", "--max-failures=0"]])
@pytest.mark.parametrize("settings", [{}, {"NO_COLOR": "1"}])
def test_no_color(arguments, settings):
    with Terminal(*arguments, "results", env=settings) as terminal:
        terminal.wait_for("days ago")
        terminal.drain(0.5)
        assert bool(COLOUR.search(terminal.written)) != bool(settings)


def test_sixteen_colours():
    with opened(env={"TERM": "xterm", "COLORTERM": ""}) as terminal:
        assert COLOUR.search(terminal.written)
        assert not re.search(rb"[\[;][34]8;[25];", terminal.written)


@pytest.mark.parametrize(("flags", "settings"), [(["--ascii"], {}), ([], {"LC_ALL": "C"})])
def test_ascii(flags, settings):
    write(result("結果"))
    with opened(*flags, env=settings, size=(140, 40)) as terminal:
        terminal.send("?")
        terminal.wait_for("Help: ")
        assert terminal.written.isascii()


@pytest.mark.parametrize("command", [[], ["summary"], ["gate"], ["explain"], ["summary", "--json"]])
def test_text_from_results_stays_text(command):
    attack = "\x1b]0;owned\x07\x1b[2J\x9b6n"
    write(result(f"test[/][a-1]{attack}", "failed", message=attack)).joinpath(f"{attack}-result.json").touch()
    with Terminal(*command, "results", "--max-failures=0", "--fast-fail", size=(200, 90)) as terminal:
        terminal.wait_for("owned")
        if not command:
            terminal.send("2")
            terminal.wait_for("-result.json")
            terminal.send("q")
        terminal.exit_code()
        assert b"\x1b]0;owned" not in terminal.written
        assert "\x9b".encode() not in terminal.written
        assert command == ["explain"] or b"test[/][a-1]" in terminal.written


def test_copying_uses_osc_52():
    with opened("--no-mouse") as terminal:
        terminal.send("y")
        terminal.wait_for("Copied")
        assert b"\x1b]52;c;" + base64.b64encode(b"test_pay") in terminal.written
        assert b"\x1b[?1000h" not in terminal.written


def test_a_broken_theme_blocks_nothing():
    Path("bad.toml").write_text("[colors]\nfailed = 1")
    with Terminal("results", "--theme=bad.toml") as terminal:
        terminal.wait_for("colors.failed")
        terminal.wait_for("FALSE RED")


@pytest.mark.parametrize(
    "settings", [{"env": {"TERM": "dumb"}}, {"command": ["sh", "-c", '"$@" </dev/null', "sh", *COMMAND]}]
)
def test_without_a_usable_terminal_it_prints_the_summary(settings):
    with Terminal("results", **settings) as terminal:
        assert terminal.exit_code() == 0
        assert "Flaky" in terminal.text


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "gate", "results", "--min-tests-count=9"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_the_demo_goes_red_and_then_flips():
    with Terminal("--demo") as terminal:
        terminal.wait_for("▶ result")
        terminal.send("++")
        terminal.wait_for("✗ 1 failed")
        terminal.wait_for(lambda text: "FALSE RED" in text and "✗ 0 failed" in text)


def test_the_demo_tells_its_story_and_leads_on_to_a_red_run():
    with Terminal("--demo") as terminal:
        terminal.wait_for("demo-results")
        terminal.send("[")
        terminal.wait_for("reads the results one by one")
        terminal.send("b")
        terminal.wait_for(lambda text: "test_pay[visa] has failed" in text and "✗ 1 failed" in text)
        terminal.send("n")
        terminal.wait_for(lambda text: "A retry has passed" in text and "result 13 of" in text)
        terminal.send("o")
        terminal.wait_for(lambda text: "by written" in text and "A retry has passed" not in text)
        terminal.send("O]")
        terminal.wait_for("yet the gate is red. Press d")
        terminal.send("d")
        terminal.wait_for(lambda text: "by cause" in text and "7 tests fail" in text)
        terminal.send("q")
        terminal.wait_for("demo-results")


def test_the_explorer_runs_real_pytest_and_shows_its_output():
    with Terminal("results", "--", *suite_command(FLAKY), size=(140, 40)) as terminal:
        terminal.wait_for("Leaving out 4 result files")
        for text in ("3 passed, 1 rerun", "the command exited with 0", "result 4 of 4", "All tests passed in the end"):
            terminal.wait_for(text)
        terminal.send("q")
        assert terminal.exit_code() == 0


@pytest.mark.parametrize("tests", [30, 6000])
def test_keys_typed_ahead_act_on_the_filtered_list(tests):
    write(*(result(f"x_{number:04}") for number in reversed(range(tests))))
    with Terminal("results") as terminal:
        terminal.wait_for("1:Tests" if tests < 100 else "result 6,004 of")
        terminal.send("/x_\rjjy")
        terminal.wait_for("Copied the name: x_0002")


def test_keys_typed_ahead_reach_the_palette_and_a_page():
    with opened() as terminal:
        terminal.send(":add a\rmin\r9\r1\x1b[B:why\r\x1by")
        terminal.wait_for("Copied the name: test_cart")
        terminal.wait_for("Breached: minTestsCount")


@pytest.mark.parametrize(("key", "shown"), [("3", "replaces result 2"), ("b", "result 2 of"), ("/", "status:failed")])
def test_escape_and_the_next_key_both_count(key, shown):
    with opened() as terminal:
        terminal.send("?")
        terminal.wait_for("Help: ")
        terminal.send("\x1b" + key)
        terminal.wait_for(lambda text: shown in text and "Help: " not in text)


@pytest.mark.parametrize("key", ["/", ":"])
def test_nothing_is_written_while_a_prompt_waits(key):
    with opened() as terminal:
        terminal.send(key)
        terminal.drain(1)
        assert terminal.read(1.5) is None


def test_the_counts_and_the_verdict_stay_after_leaving():
    with opened() as terminal:
        terminal.send("[q")
        assert terminal.exit_code() == 0
        afterwards = terminal.written.rpartition(b"\x1b[?1049l")[2].decode()
    assert "3 passed" in afterwards
    assert "FALSE RED RISK" in afterwards


def test_quitting_asks_first_while_the_tests_run():
    with Terminal("results", "--", "sleep", "90") as terminal:
        terminal.wait_for("running")
        terminal.send("q")
        terminal.wait_for("Stop them and quit?")
        terminal.send("n")
        terminal.wait_for(lambda text: "Stop them" not in text)
        (tests,) = psutil.Process(terminal.child.pid).children()
        terminal.send("qy")
        assert terminal.exit_code() == 0
        assert not tests.is_running()


def test_a_key_stops_the_tests_and_keeps_the_explorer():
    write(result(), folder="prepared")
    with Terminal("out", "--", "sh", "-c", "mv prepared out; sleep 90") as terminal:
        terminal.wait_for("1 passed")
        terminal.send("Sy")
        terminal.wait_for("INCOMPLETE  No rule")
        assert psutil.Process(terminal.child.pid).children() == []
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_suspending_restores_the_terminal_and_stops_the_tests():
    with Terminal("results", "--", "sleep", "90") as terminal:
        terminal.wait_for("running")
        explorer = psutil.Process(terminal.child.pid)
        (tests,) = explorer.children()
        terminal.send("\x1a")
        terminal.wait_for(lambda text: explorer.status() == tests.status() == psutil.STATUS_STOPPED)
        terminal.drain()
        assert_restored(terminal)
        terminal.child.kill(signal.SIGCONT)
        terminal.wait_for(lambda text: tests.status() != psutil.STATUS_STOPPED)
        terminal.drain(0.5)
        terminal.send("?")
        terminal.wait_for("Help: ")


def test_a_live_run_promises_nothing_and_can_be_run_again():
    script = "cp results/* out; while [ ! -e stop ]; do sleep 0.05; done; rm stop; echo over"
    Path("out").mkdir()
    with Terminal("out", "--", "sh", "-c", script) as terminal:
        for _ in range(2):
            terminal.wait_for(lambda text: "running for 0:0" in text and "1 changed" in text)
            assert not re.search("passes|%|Timeline", terminal.text)
            Path("stop").touch()
            terminal.wait_for("FALSE RED RISK")
            terminal.send("t:again\r")


def leaves_at_once(terminal):
    """Return whether Ctrl+C ends it while what it waits for, which takes a minute, still runs."""
    terminal.send("\x03")
    code = terminal.exit_code()
    assert_restored(terminal)
    return code == 0 and b"Traceback" not in terminal.written


@pytest.mark.skipif(not shutil.which("node"), reason="JavaScript configs need Node on the PATH")
def test_ctrl_c_does_not_wait_for_a_slow_config():
    Path("allurerc.json").unlink()
    waiting = "fs.writeFileSync('begun', ''); await new Promise(done => setTimeout(done, 60_000));"
    Path("allurerc.mjs").write_text(f"import fs from 'fs'; {waiting} export default {{}};")
    with Terminal("results") as terminal:
        terminal.wait_for("Run it with Node?")
        terminal.send("y")
        terminal.wait_for(lambda text: Path("begun").exists())
        terminal.send("?")
        terminal.wait_for("Help: ")
        assert leaves_at_once(terminal)
        assert b"did not finish" not in terminal.written


def test_quitting_while_an_archive_is_unpacked_leaves_nothing():
    with zipfile.ZipFile("many.zip", "w") as archive:
        for number in range(30_000):
            archive.writestr(f"{number}-result.json", "{}")
    Path("temporary").mkdir()
    with Terminal("many.zip", env={"TMPDIR": str(Path("temporary").absolute())}) as terminal:
        terminal.wait_for(lambda text: "1:Tests" in text and any(Path("temporary").glob("*/*/1*")))
        assert leaves_at_once(terminal)
    assert list(Path("temporary").iterdir()) == []
