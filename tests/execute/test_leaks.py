"""What a trial with the real pytest says has leaked."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from allure_tui.execute.leaks import Leak, ask_for_leaks, leaks_in
from allure_tui.execute.pytest_command import prepare_plugin, stand_in_for
from allure_tui.model.text.masking import STARS
from tests.support.inputs import make
from tests.support.results import result, run_of

PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
BOTH = ("test_a.py::test_polluter", "test_a.py::test_victim")
TOKEN = "Zq1" + "w8Xk4Lm2Pv7Rt5Yb"


def prepare(node_ids, modules=()):
    folder = Path("trial").absolute()
    folder.mkdir()
    tests = list(map(stand_in_for, node_ids))
    return folder, tests, os.environ | prepare_plugin(folder, tests, range(len(tests)), modules)


def look(node_ids=BOTH, modules=(), summary="1 failed, 1 passed"):
    folder, tests, variables = prepare(node_ids, modules)
    ask_for_leaks(folder, modules)
    ended = subprocess.run(PYTEST, env=variables, capture_output=True, text=True)
    assert summary in ended.stdout, ended.stdout + ended.stderr
    leaks = leaks_in(folder, tests)
    assert not {"look.json", "leaks.json"} & set(os.listdir(folder))
    return leaks


def write(shop, polluter, victim="assert False", top="import os, sys, shop"):
    make("shop.py", dedent(shop))
    bodies = (indent(dedent(body), "    ") for body in (polluter, victim))
    make("test_a.py", dedent(top) + "\ndef test_polluter():\n{}\ndef test_victim():\n{}\n".format(*bodies))


def test_only_what_differs_is_shown_and_first_what_the_failing_test_reaches():
    shop = """
        CALLS = 0
        SAME = {"a": [1]}
        RATES = {"vat": 20, "tip": 5}
        def total(): return _tax()
        def _tax(): return RATES["vat"]
    """
    write(shop, "shop.CALLS += 1; shop.RATES['vat'] = 7; shop.SAME = {'a': [1]}", "assert shop.total() == 20")
    assert look() == [Leak("shop.RATES['vat']", "20", "7"), Leak("shop.CALLS", "0", "1")]


def test_state_is_followed_into_classes_instances_and_functions():
    shop = """
        import contextvars, functools, threading
        class Cart:
            items = []
        class Till:
            __slots__ = ("open",)
        till = Till()
        local = threading.local()
        user = contextvars.ContextVar("user")
        seen = set()
        def add(item, to=[]): to.append(item)
        @functools.lru_cache
        def rate(): pass
        def _make():
            number = 0
            def step():
                nonlocal number
                number += 1
            return step
        step = _make()
    """
    polluter = """
        Cart.items.append("hat"); shop.till.open = True; shop.local.city = "Oslo"; shop.user.set("zoë")
        shop.seen.add(3); shop.add(1); shop.rate(); shop.step()
    """
    write(shop, polluter, top="import shop\nfrom shop import Cart")
    assert set(look()) == {
        ("shop.Cart.items", "[]", "['hat']"),
        ("shop.till.open", None, "True"),
        ("shop.local.city", None, "'Oslo'"),
        ("shop.user.get()", None, "'zoë'"),
        ("shop.seen", "set()", "{3}"),
        ("shop.add.__defaults__['to']", "[]", "[1]"),
        ("shop.rate.cache_info().currsize", "0", "1"),
        ("shop.step.__closure__['number']", "0", "1"),
    }


def test_the_state_of_the_process():
    polluter = """
        os.environ["MODE"] = "fast"; os.chdir("/"); sys.path.append("plugins"); del sys.modules["shop"]
        logging.getLogger("shop").setLevel(40); logging.getLogger("quiet.one").info("x"); decimal.getcontext().prec = 3
    """
    write("", polluter, top="import decimal, logging, os, sys, shop")
    leaks = {leak.what: leak[1:] for leak in look()}
    assert leaks.pop("os.getcwd()")[1] == "'/'"
    assert leaks.pop("sys.path")[1].startswith("['plugins', and ")
    assert leaks == {
        "os.environ['MODE']": (None, "'fast'"),
        "sys.modules['shop']": ("<module shop>", None),
        "logging.root.manager.loggerDict['shop'].level": ("0", "40"),
        "decimal.getcontext().prec": ("28", "3"),
    }


def test_a_counter_and_the_random_generator_that_the_failing_test_draws_from():
    shop = "import itertools, random\nIDS = itertools.count(1)"
    write(shop, "next(shop.IDS); shop.random.random()", "assert next(shop.IDS) < shop.random.random()")
    leaks = look()
    assert leaks[0] == ("shop.IDS", "count(1)", "count(2)")
    assert [leak.what for leak in leaks[1:]] == ["random.getstate()"]


def test_a_patch_of_a_library_that_was_never_undone():
    polluter = "mock.patch('shutil.which').start(); smtplib.SMTP.quit = lambda self: 0"
    write(
        "", polluter, "assert shutil.which('no such') is None", top="import shutil, smtplib\nfrom unittest import mock"
    )
    assert look() == [
        ("shutil.which", "<function which>", "<MagicMock>"),
        ("smtplib.SMTP.quit", "<function quit>", "<function <lambda>>"),
    ]


def test_a_module_that_the_polluter_imports_first_is_compared_with_its_state_after_the_import():
    write("A = 1\nB = 2", "import shop; shop.B = 3", "import shop; assert shop.B == 2", top="")
    assert look() == [("shop.B", "2", "3"), ("sys.modules['shop']", None, "<module shop>")]


def test_pollution_at_import():
    write("CURRENCY = 'EUR'", "pass", "import shop; assert shop.CURRENCY == 'EUR'", top="")
    make("more/test_b.py", "import shop, warnings\nshop.CURRENCY = 'USD'\nwarnings.simplefilter('ignore')")
    leaks = look(BOTH[1:], ["more/test_b.py"], "1 failed")
    assert leaks == [("shop.CURRENCY", "'EUR'", "'USD'"), ("sys.modules['shop']", None, "<module shop>")]


@pytest.mark.parametrize("folder", ["more", "tests"])
def test_pollution_by_a_conftest_whether_pytest_loads_it_at_the_start_or_later(folder):
    write("CURRENCY = 'EUR'", "pass", "assert shop.CURRENCY == 'EUR'")
    make("conftest.py", "import shop\nROOT = True")
    make(f"{folder}/conftest.py", "import shop\nshop.CURRENCY = 'USD'")
    assert look(BOTH[1:], [f"{folder}/conftest.py"], "1 failed") == [("shop.CURRENCY", "'EUR'", "'USD'")]


def test_what_a_shared_fixture_sets_up_is_no_leak_but_a_change_to_its_value_is():
    source = """
        import os, pytest
        READY = []
        @pytest.fixture(scope="session")
        def stock():
            os.environ["STOCK"] = "on"
            READY.append(1)
            return {"hats": 1}
        def test_polluter(stock, tmp_path, capsys, caplog): stock["hats"] = 0
        def test_victim(stock): assert stock["hats"]
    """
    make("test_a.py", dedent(source))
    assert look() == [("fixture stock['hats']", "1", "0")]


def test_an_installed_copy_of_the_project_is_the_users_own(monkeypatch):
    for folder in ("src", "env/site-packages"):
        make(f"{folder}/till/__init__.py", "_state = {'a': {'b': {'c': 1}}}")
    make("env/site-packages/other.py", "_state = {'a': 1}")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("env/site-packages"))
    write("", "till._state['a']['b']['c'] = other._state['a'] = 2", top="import other, till")
    assert look() == [("till._state['a']['b']['c']", "1", "2")]


def test_looking_runs_none_of_the_users_code_and_keeps_nothing_alive():
    shop = """
        import importlib.util, sys, threading, weakref
        CALLS = []
        def spy(name):
            def method(*arguments):
                CALLS.append(name)
                raise AttributeError(name)
            return method
        HOOKS = "repr str eq hash bool len iter getattr getattribute getitem instancecheck subclasscheck".split()
        def spies(): return {f"__{name}__": spy(name) for name in HOOKS}
        Meta = type("Meta", (type,), spies())
        more = {"items": spy("items"), "__class__": property(spy("class")), "__dict__": property(spy("dict"))}
        BASES = object, dict, list, set, tuple, str, int, bytes, threading.local, type(sys)
        THINGS = [Meta("Odd", (base,), {**spies(), **more}) for base in BASES]
        THINGS += [base.__new__(cls) for base, cls in zip(BASES, THINGS)]
        class Key:
            __repr__ = __eq__ = spy("key")
            __hash__ = object.__hash__
        BY_KEY = {Key(): 1, (Key(), 2): 3}
        numbers = iter([1, 2])
        letters = (letter for letter in "ab")
        spec = importlib.util.find_spec("lazy")
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules["lazy"] = lazy = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(lazy)
        held = Key()
        reference = weakref.ref(held)
    """
    make("lazy.py", "import shop\nshop.CALLS.append('lazy')")
    victim = "assert (shop.CALLS, next(shop.numbers), next(shop.letters)) == ([], 1, 'a')"
    write(shop, "shop.held = None; assert shop.reference() is None", victim)
    assert look(summary="2 passed") == [("shop.held", "<Key>", "None")]


def test_replaced_builtins_do_not_stop_the_answer():
    polluter = "builtins.open = os.path.exists = json.dumps = lambda *_, **__: False"
    write("", polluter, "os._exit(0)", top="import builtins, json, os")
    assert {leak.what for leak in look(summary="")} == {"builtins.open", "posixpath.exists", "json.dumps"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("os.environ['SHOP_TOKEN'] = 'plain'", ("os.environ['SHOP_TOKEN']", None, STARS)),
        ("shop.DATA['password'] = {'of': [1234]}", ("shop.DATA['password']", None, f"{{{STARS}: [{STARS}]}}")),
        ("shop.X = {'api_key': 'plain', 'n': 1}", ("shop.X", None, f"{{'api_key': {STARS}, 'n': 1}}")),
        (f"shop.DATA['{TOKEN}'] = 'redis://bob:pw@db'", (f"shop.DATA[{STARS}]", None, STARS)),
        ("shop.DATA['db', 'secret'] = 'plain'", ("shop.DATA[('db', 'secret')]", None, STARS)),
        ("shop.environ['PLACE'] = '/home/zoe'", ("os.environ['PLACE']", None, STARS)),
        ("shop.X = {'PATH': os.environ['PATH']}", ("shop.X", None, f"{{'PATH': {STARS}}}")),
        ("shop.X = ['KQRaxTUVemBoLi', 'OrderedShopCart']", ("shop.X", None, f"[{STARS}, 'OrderedShopCart']")),
        ("shop.X = [('Cookie', 'plain'), 'a?pwd=b']", ("shop.X", None, f"[('Cookie', {STARS}), {STARS}]")),
    ],
)
def test_secrets_become_stars(change, expected):
    write("from os import environ\nDATA = {}", change)
    assert look() == [expected]


def test_a_word_that_also_names_code_hides_only_the_values_near_it():
    shop = """
    class token:
        test = 'a'
        class Heading:
            level = 1
    class secrets:
        class Heading:
            level = 1
    TOKENS = {'shop': {'test': 'a'}}
    """
    changes = "shop.token.Heading.level = shop.secrets.Heading.level = 2"
    write(shop, f"{changes}; shop.token.test = shop.TOKENS['shop']['test'] = 'b'")
    leaks = look()
    assert len(leaks) == 4
    assert [leak for leak in leaks if leak.after != STARS] == [("shop.token.Heading.level", "1", "2")]


def test_a_path_in_the_project_is_shown_from_the_working_directory():
    write("FOLDER = None", "shop.FOLDER = os.path.abspath('i18n/words')")
    assert look() == [("shop.FOLDER", "None", "'./i18n/words'")]


def test_a_long_list_shows_an_item_that_it_now_has_twice():
    write("NAMES = list('abcde')", "shop.NAMES.insert(0, 'e')")
    assert look() == [("shop.NAMES", "[… 5 in all]", "['e', and 5 more]")]


def test_the_caches_and_the_generators_of_libraries_are_left_out():
    source = """
    import logging, pytest, re, shop, types
    from random import Random
    @pytest.fixture(scope="session", autouse=True)
    def faker():
        return types.SimpleNamespace(generator=Random())
    def test_polluter(faker):
        re.compile("a+b")
        faker.generator.random()
        logging.captureWarnings(True)
    def test_victim():
        assert re and shop._cache
    """
    make("shop.py", "_cache = {}")
    make("test_a.py", dedent(source))
    assert look() == [("logging.captureWarnings()", "False", "True")]


def test_a_masked_parameter_becomes_stars():
    write("USER = 'guest'", "shop.USER = 'zoe'")
    folder, _, variables = prepare(BOTH)
    ask_for_leaks(folder, [])
    subprocess.run(PYTEST, env=variables, capture_output=True)
    run = run_of([result(parameters=[{"name": "user", "value": "'zoe'", "mode": "masked"}])])
    assert leaks_in(folder, run.store.attempts) == [("shop.USER", "'guest'", STARS)]


def test_a_fork_looks_if_it_is_asked_after_collection():
    write("A = 1", "shop.A = 2")
    folder, tests, variables = prepare(BOTH)
    (folder / "serve").touch()
    (folder / "request-1.json").write_text("[0, 1]")
    (folder / "request-2.json").write_text("[]")
    ask = f"open({str(folder / 'look.json')!r}, 'w').write('{{\"modules\": []}}')"
    make("conftest.py", f"def pytest_collection_finish():\n    {ask}")
    subprocess.run(PYTEST, env=variables, capture_output=True, check=True)
    assert leaks_in(folder, tests) == [("shop.A", "1", "2")]


def test_nothing_is_loaded_or_written_unless_it_is_asked_for():
    write("A = 1", "shop.A = 2", "assert 'allure_tui_watch' not in sys.modules")
    folder, tests, variables = prepare(BOTH)
    subprocess.run(PYTEST, env=variables, capture_output=True, check=True)
    assert leaks_in(folder, tests) == []
