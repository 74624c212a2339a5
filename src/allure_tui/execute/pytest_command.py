"""Have pytest run exact tests: through our plugin for a trial, and by node ids for the user."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct

from allure_tui.analysis.source_files import source_file
from allure_tui.formats.building import raw_pairs
from allure_tui.formats.files import read_text
from allure_tui.formats.writers import PYTEST
from allure_tui.model.attempt import NO_START, Attempt, Identity, pack_identity
from allure_tui.model.errors import Unreadable

_PLUGIN = "allure_tui_trial"
_NODE_ID = "allure-tui node id"
_OTHER_PLUGINS = ("forks", "leaks")
"""The plugin loads these, and each does nothing unless a file in the trial's folder asks for it."""
_GUARD = "--allure-tui"
_PROGRAM = re.compile(r"(.*/)?py\.?test(-[\d.]+)?|-mpytest")
_MOST_PARTS = 30
_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_PARALLEL = r"-n|--numprocesses|--maxprocesses|--dist|--tx"
_LEFT_OUT_WITH_A_VALUE = (
    rf"{_PARALLEL}|-k|-m|--deselect|--maxfail|--splits|--group|--splitting-algorithm|--shard-id|--num-shards"
    r"|--alluredir|--junit-?xml|--html|--(force-)?reruns(-delay)?|--only-rerun|--randomly-seed|--random-order-\w+"
)
_LEFT_OUT = rf"({_LEFT_OUT_WITH_A_VALUE})=.*|-[nk].+|{_GUARD}|--clean-alluredir|--random-order|--randomly-.*"
_LEFT_OUT += r"|-x|--exitfirst|--lf|--last-failed|--ff|--failed-first|--nf|--new-first|--sw|--stepwise"
"""The options that choose, order, spread or repeat tests, or that write results."""
_TAKES_A_PATH = r"-c|-p|-o|--rootdir|--confcutdir|--cov|--ignore(-glob)?|--basetemp|--.*(dir|path|file|config|root)"


class Collection(Struct):
    """What our pytest plugin reports about the tests that a trial collected."""

    node_ids: list[str]
    """The tests in the order of running, with paths relative to the working directory."""
    suite: list[str]
    """All the tests that were collected, in the suite's own order."""
    modules: list[str]
    """The modules of tests that were imported, in that order."""
    places: list[list[int]]
    """For each planned test, its indexes in `node_ids`."""
    chose_the_same: bool
    """Whether the command would have run just these, in this order, without the plugin."""
    command: list[str]
    defaults: list[str]
    shuffles: bool


def is_of_pytest(test: Attempt) -> bool:
    return test.writer == PYTEST.name or test.label("framework") == "pytest"


def function_of(test: Attempt) -> str:
    """Return the test's dotted name, such as `tests.test_pay.TestCard.test_visa`, from a result or a report."""
    full_name = test.identity.full_name or test.name
    function = full_name.partition("[")[0].replace("#", ".")
    return function.partition("@")[0] if test.shares_its_file else function


def name_of(test: Attempt) -> str:
    """Return pytest's name for the test, without the group that `--dist loadgroup` appends in a report."""
    name = test.written_name
    return re.sub(r"@[^\]]*$", "", name) if test.shares_its_file else name


def _has_its_id(test: Attempt) -> bool:
    """Tell whether the test still has pytest's own name, and not a title in its place."""
    return name_of(test).partition("[")[0] == function_of(test).rpartition(".")[2]


def _shows_its_id(test: Attempt) -> bool:
    return _has_its_id(test) and test.name == test.written_name


def stand_in_for(node_id: str) -> Attempt:
    """Return an attempt that stands for a test which pytest has collected, and the results may lack."""
    path, _, inside = node_id.partition("::")
    names, bracket, variant = inside.partition("[")
    *classes, function = names.split("::")
    module = ".".join([path.removesuffix(".py").replace("/", "."), *classes])
    identity = Identity("", function + bracket + variant, f"{module}#{function}", "", "")
    suite = classes[-1] if classes else Path(path).stem
    labels = raw_pairs((("framework", "pytest"), ("suite", suite), (_NODE_ID, node_id)))
    return Attempt("unknown", None, 0, "", "", None, pack_identity(identity), labels, b"", NO_START)


def prepare_plugin(
    folder: Path, tests: Sequence[Attempt], ranks: Sequence[int], imports: Sequence[str] | None = ()
) -> dict[str, str]:
    """Write the plugin and its plan, and return the variables that load it. Equal ranks go by pytest's own order.

    The modules in `imports` are imported beside those of the tests. None stands for all.
    """
    plan = [
        {
            "node_id": test.label(_NODE_ID),
            "path": test.label(_NODE_ID).partition("::")[0],
            "function": function_of(test),
            "name": name_of(test),
            "has_its_id": _has_its_id(test),
            "parameters": {each.name: each.value or "" for each in test.parameters if not each.secret},
            "rank": rank,
        }
        for test, rank in zip(tests, ranks, strict=True)
    ]
    (folder / "plan.json").write_text(json.dumps({"tests": plan, "imports": imports}))
    shutil.copyfile(Path(__file__).with_name("pytest_plugin.py"), folder / f"{_PLUGIN}.py")
    for name in _OTHER_PLUGINS:
        shutil.copyfile(Path(__file__).with_name(f"pytest_{name}.py"), folder / f"allure_tui_{name}.py")
    return {
        "PYTEST_PLUGINS": ",".join(filter(None, (os.environ.get("PYTEST_PLUGINS"), _PLUGIN))),
        "PYTHONPATH": os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(folder)))),
    }


def was_loaded(folder: Path) -> bool:
    return (folder / "loaded").exists()


def collection_in(folder: Path) -> Collection | None:
    file = folder / "collection.json"
    return msgspec.json.decode(file.read_bytes(), type=Collection) if file.exists() else None


def guarded(words: Sequence[str]) -> list[str]:
    """Add an option of the plugin's, so that a pytest which our variables do not reach runs nothing."""
    program, arguments = _split(words)
    return [*program, _GUARD, *arguments] if program else list(words)


def _split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the words that start pytest, and its arguments. Both are empty for a script."""
    ends = [end for end, word in enumerate(words, 1) if _PROGRAM.fullmatch(word) and not os.path.isdir(word)]
    ends = [end for end in ends if end == 1 or not words[end - 2].startswith(("--with", "--from", "--alluredir"))]
    return (list(words[: ends[0]]), list(words[ends[0] :])) if ends else ([], [])


def command_for(words: Sequence[str], node_ids: Sequence[str], seen: Collection | None = None) -> list[str]:
    """Return the user's command for these tests alone, in this order and in one process."""
    program, arguments = _split(words)
    if not program:
        program, arguments = _split(seen.command if seen else ["pytest"])
    defaults = " ".join(seen.defaults) if seen else ""
    overrules = _against_writing_results(defaults if seen else _text_of_the_configs())
    if re.search(r"(^| )(-n|--numprocesses)", defaults):
        overrules += ["-n0"]
    if "--reruns" in defaults:
        overrules += ["--reruns=0"]
    if "--random-order" in defaults:
        overrules += ["--random-order-bucket=none"]
    if seen and seen.shuffles:
        overrules += ["-p", "no:randomly"]
    paths = [f"./{node_id}" if node_id.startswith(("-", "@")) else node_id for node_id in node_ids]
    return [*program, *_other_options(arguments), *overrules, *paths]


def _against_writing_results(defaults: str) -> list[str]:
    """Return options that turn off any default output of results, so `--clean-alluredir` cannot empty the user's."""
    return [f"{option}=" for option in ("--alluredir", "--junitxml", "--junit-xml") if option in defaults]


def _text_of_the_configs() -> str:
    """Return all that may hold default options, for when pytest has not been asked."""
    texts = [os.environ.get("PYTEST_ADDOPTS", "")]
    for name in _CONFIGS:
        with suppress(Unreadable):
            texts.append(read_text(name))
    return " ".join(texts)


def _other_options(arguments: list[str]) -> list[str]:
    kept = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_left_out = re.fullmatch(f"{_LEFT_OUT}|{_LEFT_OUT_WITH_A_VALUE}", word)
        is_its_value = re.fullmatch(_LEFT_OUT_WITH_A_VALUE, before)
        selects_tests = _holds_tests(word) and not re.fullmatch(_TAKES_A_PATH, before)
        if not (is_left_out or is_its_value or selects_tests):
            kept.append(word)
    return kept


def _holds_tests(word: str) -> bool:
    path = word.partition("::")[0]
    if os.path.isdir(path):
        return any(next(Path(path).rglob(pattern), None) for pattern in ("test_*.py", "*_test.py", "tests.py"))
    return path.endswith(".py") and not path.startswith("-")


def node_id_of(test: Attempt) -> str | None:
    """Work out the test's node id without running pytest. For a test with a title, the id covers all its variants."""
    parts = function_of(test).split(".")[:_MOST_PARTS]
    for count, path in reversed(list(enumerate(accumulate(parts[:-1], os.path.join), 1))):
        if file := source_file(f"{path}.py"):
            return "::".join([file, *parts[count:-1], name_of(test) if _shows_its_id(test) else parts[-1]])
    return None


def without_secrets(node_id: str, test: Attempt) -> str:
    """Return the node id without its variant if that could show a masked value which the test's name hides."""
    hides_one = any(parameter.secret for parameter in test.parameters) and not _shows_its_id(test)
    file, _, inside = node_id.partition("::")
    return f"{file}::{inside.partition('[')[0]}" if hides_one else node_id
