"""Run one trial again and again, each time with a fault at the next of the steps that change a file.

It is a program, since it forks: `python faults.py FAULT SEED`. It prints a line of JSON for each step.
"""

import errno
import json
import os
import random
import signal
import stat
import sys
import time
from pathlib import Path

from allure_tui.cli import (
    bisect,  # noqa: F401, so that no child has to import them
    gate,  # noqa: F401, so that no child has to import them
)
from allure_tui.cli.main import cli
from allure_tui.inputs.holds import all_holds

CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.symlink", "os.link", "os.chmod", "subprocess.Popen"}
RUNNER = """
rm -rf build; mkdir -p build/results; echo rerun > build/results/shot.png
echo '{"uuid": "new", "name": "pay", "fullName": "pay", "status": "skipped"}' > build/results/new-result.json
"""


def make_results(dice):
    """A private folder behind a link, with a failure and a screenshot."""
    Path("build/41").mkdir(0o700, parents=True)
    Path("build/results").symlink_to("41")
    Path("build/41/shot.png").write_bytes(dice.randbytes(dice.randrange(1, 100_000)))
    failure = {"uuid": "old", "name": "pay", "fullName": "pay", "status": "failed", "start": 1, "stop": 2}
    Path("build/41/old-result.json").write_text(json.dumps(failure))


def state_of(root):
    """Return the mode and the content of all that is there."""
    paths = [root, *root.rglob("*")] if root.exists() else []
    return {path.relative_to(root): (path.lstat().st_mode, _content_of(path)) for path in paths}


def _content_of(path):
    return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()


def command(*words, fault=None, step=0):
    """Run it in a child. Return its exit code, and what it printed."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), Path("log").read_text()
    log = os.open("log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(log, 1)
    os.dup2(log, 2)
    steps = iter(range(1, 10**6))

    def strike(event, arguments):
        is_a_change = event in CHANGES or (event == "open" and arguments[2] & os.O_WRONLY)
        if is_a_change and next(steps) == step:
            os.write(log, b"STRUCK\n")
            if fault == "EIO":
                raise OSError(errno.EIO, "Input/output error")
            signal.raise_signal(signal.Signals[fault])

    sys.addaudithook(strike)
    try:
        cli(list(words))
    except SystemExit as end:
        sys.stdout.flush()
        os._exit(end.code)


def outcome_at(step, fault, dice):
    make_results(dice)
    before = state_of(Path("build"))
    code, said = command("bisect", "pay", "build/results", "--", "sh", "-c", RUNNER, fault=fault, step=step)
    while any(hold.is_live() for hold in all_holds()):  # the runner has outlived us
        time.sleep(0.01)
    verdict, said_next = command("gate", "build/results", "--max-failures=0")
    copies = [hold.originals for hold in all_holds()]
    kept = state_of(Path(f"{copies[0]}{Path.cwd()}/build")) if copies else {}
    files = {path: content for path, (mode, content) in before.items() if stat.S_ISREG(mode)}
    return {
        "struck": "STRUCK" in said,
        "code": code,
        "verdict": verdict,
        "is_as_before": state_of(Path("build")) == before,
        "is_kept_and_told": bool(copies)
        and str(copies[0]) in said_next
        and all(kept[path][1] == content for path, content in files.items()),
        "traceback": "Traceback" in said + said_next,
    }


def main(fault, seed):
    dice = random.Random(seed)
    sys.dont_write_bytecode = True
    root = Path.cwd()
    for step in range(1, 1000):
        (root / str(step)).mkdir()
        os.chdir(root / str(step))
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = str(Path.cwd())
        outcome = outcome_at(step, fault, dice)
        if not outcome["struck"]:
            return
        print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
