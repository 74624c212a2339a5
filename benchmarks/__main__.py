"""Measure allure-tui beside the real Allure, and print the tables of the manual."""

import compileall
import os
import platform
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

import allure_tui
from benchmarks import causes, commands, explorer, extremes, generated, live, odds, past, pollution
from benchmarks.data import Data
from benchmarks.measure import HEADER
from tests.support import peer

PARTS = {
    "commands": commands.rows,
    "junit": commands.output_rows,
    "containers": commands.container_rows,
    "reports": commands.report_rows,
    "generated": generated.rows,
    "million": commands.million_rows,
    "causes": causes.rows,
    "past": past.rows,
    "extremes": extremes.rows,
    "explorer": explorer.rows,
    "explorer-million": explorer.million_rows,
    "workers": explorer.worker_rows,
    "live": live.rows,
    "bisect": pollution.rows,
    "odds": lambda data: odds.tables(),
    "cold": commands.cold_rows,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--data", type=Path, help="Keep the generated results here for the next run. They take 12 GB.")
def main(parts, data):
    """Run the named PARTS, or all. Needs npm, to install the real Allure."""
    subprocess.run([Path(peer.__file__).with_name("install-allure")], check=True, stdout=subprocess.DEVNULL)
    compileall.compile_dir(Path(allure_tui.__file__).parent, quiet=1)  # as an installed package is
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}")
    with TemporaryDirectory() as scratch:
        results = Data((data or Path(scratch, "data")).resolve())
        os.environ["XDG_CONFIG_HOME"] = scratch
        for part in parts or PARTS:
            print(f"\n## {part.title()}\n")
            if part != "odds":
                print(HEADER)
            with chdir(scratch):
                for row in PARTS[part](results):
                    print(row, flush=True)


main()
