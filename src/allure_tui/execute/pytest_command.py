"""Have pytest run exact tests: through our plugin for a trial, and by node ids for the user."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path

import msgspec
from msgspec import Struct

from allure_tui.execute.pytest_places import Finder, Name
from allure_tui.formats.building import raw_pairs
from allure_tui.formats.files import read_text
from allure_tui.formats.writers import PYTEST
from allure_tui.model.attempt import NO_START, Attempt, Identity, pack_identity
from allure_tui.model.errors import Unreadable

_PLUGIN = "allure_tui_trial"
_NODE_ID = "allure-tui node id"
_OTHER_PLUGINS = ("forks", "writes", "leaks", "watch", "state", "objects", "ranking", "places", "variants")
"""The plugin loads the first three, which do nothing unless a file in the trial's folder asks. The rest help."""
_GUARD = "--allure-tui"
_PROGRAM = re.compile(r"(.*/)?py\.?test(-[\d.]+)?|-mpytest")
_MOST_TESTS = 5000
_MOST_PLACES = 300
"""So many of a run's tests, and of its modules and classes, are enough to tell where its root folder was."""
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
    root: str = "."
    """pytest's root folder, from the working directory."""
    reported: list[tuple[str, str]] = []
    """For each of `node_ids`, its dotted function and its name in a JUnit report."""
    paths: list[str] = []
    """The arguments that told pytest where to collect."""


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


def _recorded_name_of(test: Attempt) -> Name:
    """Split the dotted name before the function, which for a doctest has dots of its own."""
    place, mark, function = test.identity.full_name.partition("[")[0].partition("#")
    if mark:
        return Name(place, function)
    dotted = function_of(test)
    function = name_of(test).partition("[")[0]
    if not dotted.endswith(f".{function}"):
        function = dotted.rpartition(".")[2]
    return Name(dotted.removesuffix(function).removesuffix("."), function)


def _places_among(tests: Iterable[Attempt]) -> list[Name]:
    by_place: dict[str, Name] = {}
    for test in islice(tests, _MOST_TESTS):
        if len(by_place) < _MOST_PLACES and is_of_pytest(test) and not test.label(_NODE_ID):
            name = _recorded_name_of(test)
            by_place.setdefault(name.place, name)
    return list(by_place.values())


def _has_its_id(test: Attempt) -> bool:
    """Tell whether the test still has pytest's own name, and not a title in its place."""
    return name_of(test).partition("[")[0] == _recorded_name_of(test).function


def _shows_its_id(test: Attempt) -> bool:
    return _has_its_id(test) and test.name == test.written_name


def stand_in_for(node_id: str) -> Attempt:
    """Return an attempt that stands for a test which pytest has collected, and the results may lack."""
    path, _, inside = node_id.partition("::")
    names, bracket, variant = inside.partition("[")
    *classes, function = names.split("::")
    module = ".".join([os.path.splitext(path)[0].replace("/", "."), *classes])
    identity = Identity("", function + bracket + variant, f"{module}#{function}", "", "")
    suite = classes[-1] if classes else Path(path).stem
    labels = raw_pairs((("framework", "pytest"), ("suite", suite), (_NODE_ID, node_id)))
    return Attempt("unknown", None, 0, "", "", None, pack_identity(identity), labels, b"", NO_START)


def prepare_plugin(
    folder: Path,
    tests: Sequence[Attempt],
    ranks: Sequence[int],
    imports: Sequence[str] | None = (),
    run: Iterable[Attempt] = (),
) -> dict[str, str]:
    """Write the plugin and its plan, and return the variables that load it. Equal ranks go by pytest's own order.

    The modules in `imports` are imported beside those of the tests. None stands for all. The other tests of the `run`
    show where pytest's root folder was.
    """
    plan = [
        {
            "node_id": test.label(_NODE_ID),
            "path": test.label(_NODE_ID).partition("::")[0],
            "recorded": _recorded_name_of(test),
            "full_name": test.identity.full_name,
            "history_id": test.identity.history_id,
            "name": name_of(test),
            "has_its_id": _has_its_id(test),
            "parameters": {each.name: each.value or "" for each in test.parameters if not each.secret},
            "rank": rank,
        }
        for test, rank in zip(tests, ranks, strict=True)
    ]
    request = {"tests": plan, "imports": imports, "run": _places_among(chain(tests, run))}
    (folder / "plan.json").write_text(json.dumps(request))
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


def owners_in(folder: Path) -> dict[str, list[int]]:
    """Return for the uuid of each result so far the positions in the plan of the tests that it belongs to."""
    file = folder / "owners.txt"
    whole_lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return {uuid: list(map(int, positions)) for uuid, *positions in map(str.split, whole_lines)}


def guarded(words: Sequence[str]) -> list[str]:
    """Add an option of the plugin's, so that a pytest which our variables do not reach runs nothing."""
    program, arguments = _split(words)
    return [*program, _GUARD, *arguments] if program else list(words)


def _split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the words that start pytest, and its arguments. Both are empty for a script."""
    ends = [end for end, word in enumerate(words, 1) if _PROGRAM.fullmatch(word) and not os.path.isdir(word)]
    ends = [end for end in ends if end == 1 or not words[end - 2].startswith(("--with", "--from", "--alluredir"))]
    return (list(words[: ends[0]]), list(words[ends[0] :])) if ends else ([], [])


def command_for(
    words: Sequence[str], node_ids: Sequence[str], seen: Collection | None = None, imports: Sequence[str] = ()
) -> list[str]:
    """Return the user's command for these tests alone, in this order and in one process.

    It also imports the modules at the paths in `imports`, and runs none of their tests.
    """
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
        # Without its plugin, pytest would refuse the plugin's options among the defaults.
        overrules += ["--randomly-dont-reorganize"] if "--randomly-" in defaults else ["-p", "no:randomly"]

    files = [node_id.partition("::")[0] for node_id in node_ids]
    modules = [module for module in imports if module not in files]
    imported_first = set(takewhile(lambda module: module not in files, seen.modules if seen else imports))
    before = [module for module in modules if module in imported_first]
    after = [module for module in modules if module not in imported_first]
    paths = [f"./{path}" if path.startswith(("-", "@")) else path for path in [*before, *node_ids, *after]]
    deselections = _against_running(modules, seen.root if seen else ".")
    return [*program, *_other_options(arguments, seen), *overrules, *paths, *deselections]


def _against_running(modules: Sequence[str], root: str) -> list[str]:
    """Return options that deselect the modules' tests.

    They take paths from the root folder, which pytest would otherwise work out anew from the other arguments.
    """
    deselections = [f"--deselect={os.path.relpath(module, root)}::" for module in modules]
    is_sure = root == "." and not any(map(os.path.dirname, modules))
    return deselections if is_sure or not modules else [f"--rootdir={root}", *deselections]


def advice_to_pass_variables(words: Sequence[str]) -> str:
    """Return a sentence that says how to make the command pass our variables on to pytest."""
    if not any(os.path.basename(word) == "tox" for word in words):
        return "Give a command that starts pytest itself."
    options = [f"-x {section}.pass_env+=PYTEST_PLUGINS,PYTHONPATH" for section in _sections_of_tox()]
    advice = f"Add this to tox's options: {' '.join(options)}"
    if re.search(r"PYTHONPATH *=(?!.*env:PYTHONPATH)", _text_of_the_configs() + _text_of("tox.toml")):
        return f"Where tox's config sets PYTHONPATH, end the value with {{:}}{{env:PYTHONPATH:}}. {advice}"
    return advice


def _sections_of_tox() -> list[str]:
    """Return the sections that decide what tox passes on, from the first file in tox's own order that configures it."""
    ini = _text_of("tox.ini") or ("[tox:tox]" in _text_of("setup.cfg") and _text_of("setup.cfg"))
    project = _text_of("pyproject.toml")
    if ini or "legacy_tox_ini" in project:
        return ["testenv", *_sections_with_their_own_variables(ini or project, "testenv:")]
    if "[tool.tox" in project:
        return ["tool.tox.env_run_base", *_sections_with_their_own_variables(project, "tool.tox.env.")]
    if toml := _text_of("tox.toml"):
        return ["env_run_base", *_sections_with_their_own_variables(toml, "env.")]
    return ["testenv"]


def _sections_with_their_own_variables(config: str, start: str) -> list[str]:
    """An environment's own `pass_env` replaces the common one."""
    sections = re.finditer(rf"^\[({re.escape(start)}[\w-]+)\]((?:\n(?!\[).*)*)", config, re.MULTILINE)
    return [section[1] for section in sections if re.search(r"^pass_?env\b", section[2], re.MULTILINE)]


def _against_writing_results(defaults: str) -> list[str]:
    """Return options that turn off any default output of results, so `--clean-alluredir` cannot empty the user's."""
    return [f"{option}=" for option in ("--alluredir", "--junitxml", "--junit-xml") if option in defaults]


def _text_of_the_configs() -> str:
    """Return all that may hold default options, for when pytest has not been asked."""
    return " ".join([os.environ.get("PYTEST_ADDOPTS", ""), *map(_text_of, _CONFIGS)])


def _text_of(file: str) -> str:
    with suppress(Unreadable):
        return read_text(file)
    return ""


def _other_options(arguments: list[str], seen: Collection | None) -> list[str]:
    has_doctests = "--doctest-" in " ".join([*arguments, _text_of_the_configs()])
    kept = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_left_out = re.fullmatch(f"{_LEFT_OUT}|{_LEFT_OUT_WITH_A_VALUE}", word)
        is_its_value = re.fullmatch(_LEFT_OUT_WITH_A_VALUE, before)
        is_a_path = _holds_tests(word, has_doctests) or (seen and word in seen.paths)
        selects_tests = is_a_path and not re.fullmatch(_TAKES_A_PATH, before)
        if not (is_left_out or is_its_value or selects_tests):
            kept.append(word)
    return kept


def _holds_tests(word: str, has_doctests: bool) -> bool:
    path = word.partition("::")[0]
    if os.path.isdir(path):
        patterns = ("*.py", "*.rst", "*.md", "test*.txt") if has_doctests else ("test_*.py", "*_test.py", "tests.py")
        return any(next(Path(path).rglob(pattern), None) for pattern in patterns)
    is_a_doctest = path.endswith((".txt", ".rst", ".md")) and os.path.isfile(path) and ">>>" in _text_of(path)
    return is_a_doctest or (path.endswith(".py") and not path.startswith("-"))


def node_id_of(test: Attempt) -> str | None:
    """Work out the test's node id without running pytest. For a test with a title, the id covers all its variants."""
    return node_ids_of([test])[test]


def node_ids_of(tests: Sequence[Attempt]) -> dict[Attempt, str | None]:
    """Work out many node ids, with one search of the folders for all."""
    finder = Finder(Path.cwd(), _places_among(tests))
    return {test: _node_id_of(test, finder) for test in tests}


def _node_id_of(test: Attempt, finder: Finder) -> str | None:
    if node_id := test.label(_NODE_ID):
        return node_id
    name = _recorded_name_of(test)
    found = finder.find(name)
    if not found:
        return None
    classes = filter(None, found.inside.removesuffix(name.function).split("."))
    return "::".join([os.path.relpath(found.file), *classes, name_of(test) if _shows_its_id(test) else name.function])


def without_secrets(node_id: str, test: Attempt) -> str:
    """Return the node id without its variant if that could show a masked value which the test's name hides."""
    hides_one = any(parameter.secret for parameter in test.parameters) and not _shows_its_id(test)
    file, _, inside = node_id.partition("::")
    return f"{file}::{inside.partition('[')[0]}" if hides_one else node_id
