"""`bisect` beside detect-test-pollution, on a real suite whose imports are slow. It fails when it is run in reverse."""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path

from benchmarks.measure import OURS, Row, seconds

PACKAGE = "impedance==1.7.1"
PEER = "detect-test-pollution==1.2.0"
FILES = ["impedance/tests/test_circuit_elements.py", "impedance/tests/test_preprocessing.py"]
VICTIM = f"{FILES[0]}::test_element_function_names"
POLLUTER = "test_add_element_overwrite_fails"
REVERSES = """
def pytest_collection_modifyitems(items):
    items.reverse()
    with open("order.txt", "w") as file:
        file.writelines(f"{item.nodeid}\\n" for item in items)
"""


def rows(data):
    home = data.made("impedance", _fetch)
    python = home / "venv/bin/python"
    pytest = [python, "-m", "pytest", "-q", *FILES]
    with chdir(next(home.glob("impedance-*/"))):
        for module in set(map(str, Path().glob("impedance/tests/test_*.py"))) - set(FILES):
            os.remove(module)  # they need data that the package is published without
        Path("reverses.py").write_text(REVERSES)
        subprocess.run([*pytest, "-p", "reverses", "--alluredir=results", "--clean-alluredir"], capture_output=True)
        ours = [*OURS, "bisect", "--json", VICTIM, "results", "--", *pytest]
        theirs = [python.with_name("detect-test-pollution"), "--failing-test", VICTIM, "--testids-file", "order.txt"]
        found = json.loads(subprocess.run(ours, capture_output=True, check=True).stdout)
        assert [test["name"] for test in found["polluters"]] == [POLLUTER]
        our_time, their_time, start = seconds(ours, theirs, [*pytest, "--collect-only"], runs=5)
    compared = f"detect-test-pollution {their_time:.1f} s: {our_time / their_time:.2f}× its time"
    yield Row(f"`bisect` in {found['runs']} runs, where collecting takes {start:.1f} s", f"{our_time:.1f} s", compared)


def _fetch(folder):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "-q", "venv", "--relocatable", "--python", sys.executable, folder / "venv"], check=True)
    packages = [PACKAGE, PEER, "pandas", "pytest", "allure-pytest"]
    environment = os.environ | {"VIRTUAL_ENV": str(folder / "venv")}
    subprocess.run([uv, "-q", "pip", "install", "--compile-bytecode", *packages], env=environment, check=True)
    download = ["-q", "download", "--no-deps", "--no-binary", "impedance", "-d", folder, PACKAGE]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
