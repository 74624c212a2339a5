import os
from itertools import permutations
from pathlib import Path

import pytest

from allure_tui.inputs.source import Source
from tests.support.commands import counts, refusal
from tests.support.results import result, write


def matched(pattern):
    return " ".join(folder.shown for folder in Source([pattern]).folders())


@pytest.mark.parametrize(
    ("pattern", "folders"),
    [
        ("s[^1]", "s2 sa"),
        ("s[!1]", "s2 sa"),
        ("s[[:digit:]]", "s1 s2"),
        ("s@(1|a)", "s1 sa"),
        ("s+([0-9])", "s1 s10 s2"),
        ("s1?(0)", "s1 s10"),
        ("!(s*)", ".hidden run[1]"),
        ("s!(1)*", "s2 sa"),
        ("s{2,1}", "s2 s1"),
        ("s{1..2}", "s1 s2"),
        ("S*", ""),
        ("**/out", ".hidden/out run[1]/out s1/a/out"),
        ("*/out", ".hidden/out run[1]/out"),
        ("s1/**", "s1 s1/a s1/a/out"),
        ("s1\\*\\out", "s1/a/out"),
        ("run[1]/*", "run[1]/out"),
        ("run[[]1]", "run[1]"),
        ("s[", ""),
        ("s@(", ""),
    ],
)
def test_what_a_pattern_matches(pattern, folders):
    for name in ("s1/a/out", "s2", "s10", "sa", ".hidden/out", "run[1]/out"):
        write(folder=name)
    assert matched(pattern) == folders


def test_a_double_star_goes_through_links_and_prefers_real_names():
    write(folder="ws/z/out")
    write(folder="elsewhere/out")
    for name, target in {"a": "z", "b": "../elsewhere", "loop": ".", "self": "self", "gone": "nowhere"}.items():
        Path("ws", name).symlink_to(target)
    assert matched("ws/**/out") == "ws/b/out ws/z/out"


@pytest.mark.parametrize("pattern", ["**/out", "**/**/**/out", "*/*/*/*/*/*/*/*/*/*/out", "**"])
def test_folders_that_all_link_to_each_other_are_read_once(pattern):
    for number in range(12):
        write(result(f"t{number}"), folder=f"{number}/out")
    for one, other in permutations(range(12), 2):
        Path(f"{one}/to-{other}").symlink_to(f"../{other}")
    assert counts(pattern) == {"passed": 12}


def test_asking_again_lists_no_folder_that_is_as_it_was(monkeypatch):
    write(result(), folder="a/b/out")
    for folder in (".", "a", "a/b"):
        os.utime(folder, (100, 100))
    source = Source(["**/out"])
    first = source.folders()
    write(result("later"), folder="a/b/out")
    monkeypatch.setattr(os, "scandir", lambda path: pytest.fail(f"{path} was listed again"))
    assert source.folders() == first != []


def test_braces_without_end_are_refused():
    assert "more than 10,000 alternatives" in refusal("summary s{1..99999999}")
