"""Each kind of dependence on order, with the real pytest."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import call
from tests.support.inputs import make
from tests.support.polluted import PYTEST
from tests.support.screen import explore
from tests.support.suites import until

SHOP = """
import shop

def test_other(): pass
def test_dollars(): shop.CURRENCY = "USD"
def test_total(): assert shop.CURRENCY == "EUR"
def test_receipt(): assert shop.CURRENCY.startswith("E"), "the receipt is in dollars"
def test_broken(): raise OSError("there is no printer")
"""
COUNTS_ITS_IMPORTS = 'open("imports.lock", "a").write("x")\n'


def run_suite(*arguments, **sources):
    for name, source in sources.items():
        make(f"{name}.py", source)
    subprocess.run([*PYTEST, *arguments, "--alluredir", "results"], capture_output=True)


def bisect(test, *options):
    ended = call("bisect --json", test, "results", "--", *PYTEST, *options)
    assert ended.code == 0, ended.err
    return ended.json


def names(tests):
    return [test["name"] for test in tests]


def reproduces(found):
    return "1 failed" in subprocess.run(found["command"], capture_output=True, text=True).stdout


def test_a_polluter_is_named_with_what_leaked_and_its_other_victims_in_five_starts():
    run_suite(shop='CURRENCY = "EUR"\nRATES = {"vat": 20}', test_shop=COUNTS_ITS_IMPORTS + SHOP)
    Path("imports.lock").unlink()
    found = bisect("test_total", "-p", "xdist.plugin", "-p", "pytest_rerunfailures")
    assert (found["outcome"], names(found["polluters"])) == ("polluted", ["test_dollars"])
    assert found["leaked"] == [{"what": "shop.CURRENCY", "before": "'EUR'", "after": "'USD'"}]
    assert names(found["also_explains"]) == ["test_receipt"]
    assert len(Path("imports.lock").read_text()) == 5
    assert reproduces(found)


def test_a_suite_with_a_thread_is_not_forked_and_gets_the_same_answer():
    thread = "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n"
    run_suite(shop='CURRENCY = "EUR"', test_shop=COUNTS_ITS_IMPORTS + thread + SHOP)
    Path("imports.lock").unlink()
    found = bisect("test_total")
    assert (names(found["polluters"]), names(found["also_explains"])) == (["test_dollars"], ["test_receipt"])
    assert found["leaked"][0]["what"] == "shop.CURRENCY"
    assert len(Path("imports.lock").read_text()) > found["runs"]


def test_what_forks_share_from_their_import_accuses_nobody():
    """Only in the second start of the search does the test depend on another, as a draw on import may have it."""
    source = """
import os
DRAWS = []
IS_UNLUCKY = os.path.getsize("imports.lock") in (1, 3)
def test_draw(): DRAWS.append(1)
def test_luck(): assert not (DRAWS and IS_UNLUCKY)
"""
    run_suite(test_luck='with open("imports.lock", "a") as file: file.write("x")\n' + source)
    found = bisect("test_luck#test_luck")
    assert (found["outcome"], found["polluters"]) == ("not-reproduced", [])


@pytest.mark.parametrize("in_its_file", [True, False])
def test_a_brittle_test_is_told_which_it_needs_even_if_its_shard_lacks_that(in_its_file):
    register = "import shop\ndef test_register(): shop.USERS.append('ann')\ndef test_other(): pass\n"
    login = "import shop\ndef test_home(): pass\ndef test_login(): assert shop.USERS\n"
    sources = {"test_b": register + login} if in_its_file else {"test_a": register, "test_b": login}
    run_suite("test_b.py::test_login", shop="USERS = []", **sources)
    found = bisect("test_login")
    assert (found["outcome"], names(found["needs"]), found["polluters"]) == ("brittle", ["test_register"], [])
    assert found["leaked"][0]["what"].startswith("shop.USERS")
    assert reproduces(found)


def test_a_message_that_shows_what_ran_before_is_the_same_failure():
    tests = "".join(f"def test_{item}(): SEEN.add('{item}')\n" for item in ("apples", "coupon", "dates"))
    run_suite(test_cart=f"SEEN = set()\n{tests}def test_last(): assert 'coupon' not in SEEN")
    assert names(bisect("test_last")["polluters"]) == ["test_coupon"]


@pytest.mark.parametrize("options", [[], ["--tb=line"], ["--tb=no"]])
def test_a_failure_that_was_recorded_with_no_trace_is_found_again(options):
    tests = "".join(f"def test_{item}(): SEEN.append('{item}')\n" for item in ("apples", "coupon", "dates"))
    run_suite("--tb=line", test_cart=f"SEEN = []\n{tests}def test_last(): assert SEEN.count('coupon') == 0")
    assert names(bisect("test_last", *options)["polluters"]) == ["test_coupon"]


def run_a_suite_that_fails_after(condition):
    steps = "@pytest.mark.parametrize('n', range(60))\ndef test_step(n): SEEN.add(n)\n"
    run_suite(test_steps=f"import pytest\nSEEN = set()\n{steps}def test_last(): assert not ({condition})")


def test_forks_find_three_polluters_in_a_long_lane():
    run_a_suite_that_fails_after("{3, 20, 41} <= SEEN")
    assert names(bisect("test_last")["polluters"]) == ["test_step[3]", "test_step[20]", "test_step[41]"]


def test_too_many_polluters_to_name_are_searched_for_only_once():
    run_a_suite_that_fails_after("len(SEEN) >= 30")
    found = bisect("test_last")
    assert (found["outcome"], found["polluters"]) == ("polluted", [])
    assert found["runs"] < 60
    assert reproduces(found)


def test_a_polluter_whose_module_cannot_be_imported_by_itself_is_found():
    run_suite(
        **{"lib/shop": "CURRENCY = 'EUR'"},
        test_a="import sys\nsys.path.append('lib')",
        test_b="import os, shop\ndef test_set(): os.environ['MODE'] = 'x'",
        test_c="import os\ndef test_unset(): assert 'MODE' not in os.environ",
    )
    found = bisect("test_unset")
    assert names(found["polluters"]) == ["test_a.py", "test_set"]
    assert "did not run" not in str(found["warnings"])


@pytest.mark.parametrize("module", ["test_a", "test_z"])
def test_a_module_that_pollutes_on_import_is_named_and_its_test_is_not(module):
    sources = {module: "import os\nos.environ['MODE'] = 'x'\ndef test_innocent(): pass", "test_b": "def test_b(): pass"}
    run_suite(test_mode="import os\ndef test_unset(): assert 'MODE' not in os.environ", **sources)
    found = bisect("test_unset")
    assert found["polluters"] == [{"name": f"{module}.py", "full_name": module}]
    assert "MODE" in found["leaked"][0]["what"]
    assert reproduces(found)


EXPORT = """
import os
def test_export():
    os.makedirs("out", exist_ok=True)
    open("out/orders.csv", "w").close()
def test_other(): pass
def test_clean(): assert not os.path.exists("out/orders.csv")
"""


def test_a_file_that_a_test_leaves_is_set_aside_and_named():
    run_suite(test_files=EXPORT)
    Path("out/orders.csv").unlink()
    ended = call("bisect --json test_clean results --", *PYTEST)
    assert names(ended.json["polluters"]) == ["test_export"]
    assert ended.json["leaked"][0] == {"what": "out/orders.csv", "before": None, "after": "a new file"}
    assert list(Path("out").iterdir()) == []
    assert "out/orders.csv" in ended.err
    assert list(Path(".state").rglob("orders.csv"))


def test_source_code_that_a_test_generates_is_set_aside_and_named_too():
    run_suite(test_files=EXPORT.replace("orders.csv", "orders.py"))
    Path("out/orders.py").unlink()
    found = bisect("test_clean")
    assert (names(found["polluters"]), found["leaked"][0]["what"]) == (["test_export"], "out/orders.py")
    assert not Path("out/orders.py").exists()


def test_a_file_that_was_there_before_stays_and_no_test_is_cleared():
    run_suite(test_files=EXPORT)
    ended = call("bisect test_clean results --", *PYTEST)
    assert "FAILS ALONE" in ended.out
    assert "The tests wrote to out/orders.csv" in ended.out
    assert Path("out/orders.csv").exists()


def test_a_file_that_somebody_else_writes_meanwhile_is_never_moved():
    appends = 'import os\nos.system("echo milk >> notes.txt; wc -l < notes.txt >> lengths.lock")\n'
    run_suite(shop='CURRENCY = "EUR"', test_shop=appends + SHOP)
    for name in ("notes.txt", "lengths.lock"):
        Path(name).unlink()
    ended = call("bisect test_total results --", *PYTEST)
    assert Path("lengths.lock").read_text().split() == ["1", "2", "3", "4", "5"]
    assert "notes.txt" not in ended.out + ended.err


def test_a_file_that_a_child_process_leaves_is_found_by_a_second_search():
    source = "import os\ndef test_export(): os.system('touch out.csv')\n"
    run_suite(test_files=source + "def test_clean(): assert not os.path.exists('out.csv')")
    Path("out.csv").unlink()
    found = bisect("test_clean")
    assert (names(found["polluters"]), found["leaked"][0]["what"]) == (["test_export"], "out.csv")


def test_a_file_that_a_test_overwrites_is_put_back_and_named():
    source = "def test_edit(): open('settings.txt', 'w').write('dirty')\n"
    run_suite(test_files=source + "def test_read(): assert open('settings.txt').read() == 'clean'")
    make("settings.txt", "clean")
    found = bisect("test_read")
    assert (names(found["polluters"]), found["leaked"][0]["what"]) == (["test_edit"], "settings.txt")
    assert Path("settings.txt").read_text() == "clean"


def test_a_conftest_that_pollutes_is_named_and_the_module_beside_it_is_not():
    sources = {"zz/conftest": "import os\nos.environ['MODE'] = 'x'", "zz/test_innocent": "def test_innocent(): pass"}
    run_suite(test_mode="import os\ndef test_unset(): assert 'MODE' not in os.environ", **sources)
    found = bisect("test_unset")
    assert names(found["polluters"]) == ["zz/conftest.py"]
    assert found["leaked"] == [{"what": "os.environ['MODE']", "before": None, "after": "'x'"}]
    assert reproduces(found)


def test_an_interrupt_lets_the_fixtures_of_a_fork_be_torn_down():
    source = """
import os, pytest, time
STATE = []
@pytest.fixture(scope="session")
def server():
    yield
    open("stopped.lock", "w").close()
def test_slow(server):
    STATE.append(1)
    if os.path.exists("hang.lock"):
        open("hanging.lock", "w").close()
        time.sleep(60)
def test_victim(): assert not STATE
"""
    run_suite(test_server=source)
    Path("stopped.lock").rename("hang.lock")
    words = [sys.executable, "-m", "allure_tui", "bisect", "test_victim", "results", "--", *PYTEST]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        until(Path("hanging.lock").exists)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, Path("stopped.lock").exists()) == (130, True)


async def test_the_explorer_makes_one_cause_of_all_the_victims():
    run_suite(shop='CURRENCY = "EUR"', test_shop=SHOP)
    async with explore(size=(140, 40)) as screen:
        screen.app.main.session.reruns.words = PYTEST
        screen.app.main.session.reruns.is_command_settled = True
        await screen.press("slash", *"test_total", "enter")
        await screen.choose("bisect")
        await screen.until("POLLUTED")
        await screen.press("escape", "escape")
        await screen.until("Polluted by test_dollars")
        assert "2 tests" in screen.row_with("Polluted by test_dollars")
