"""The real Allure 3, as `install-allure` leaves it."""

import json
import os
import subprocess
from pathlib import Path

HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "allure-tui-dev" / "allure-3.18.0"
INSTALLED = (HOME / ".ready").exists()
NODE = HOME / "node_modules" / ".bin" / "node"
ALLURE = [str(NODE), str(HOME / "node_modules" / "allure" / "cli.js")]


def ask(jobs):
    """One answer for each job, as allure3.mjs describes them."""
    command = [NODE, Path(__file__).with_name("allure3.mjs"), HOME]
    done = subprocess.run(command, input="\n".join(map(json.dumps, jobs)), capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
