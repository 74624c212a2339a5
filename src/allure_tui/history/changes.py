"""What differs between two builds, in their `environment.properties` and `executor.json`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from allure_tui.formats.run_info import EXECUTOR
from allure_tui.model.build import Build
from allure_tui.model.secrets import is_named_like_a_secret, names_a_commit, shown_setting
from allure_tui.text import differing_parts, shorten
from allure_tui.text.masking import STARS

_NEARLY_ALWAYS = 3 / 4
_NAMES_THE_RUN = re.compile(
    r"(?:^|[\W_])(?:build|run|job|pipeline|report)[\W_]?(?:id|no|num|number|name|order|url|tag|attempt)$", re.IGNORECASE
)
_MOMENT_OR_UUID = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d|^1\d{9}(?:\d{3})?$|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_SHORT_HASH = 7
_LONGEST_NAME = 60


class Change(NamedTuple):
    """It holds no secret."""

    name: str
    before: str | None
    after: str | None
    """None where the setting is absent."""

    def __str__(self) -> str:
        name = shorten(self.name, _LONGEST_NAME)
        if STARS in (self.before, self.after):
            return f"{name} changed"
        before, after = ("(not set)" if value is None else value or "(empty)" for value in (self.before, self.after))
        if names_a_commit(name) and _HASH.fullmatch(before) and _HASH.fullmatch(after):
            return f"{name} {_short(before)}..{_short(after)}"
        return f"{name} {' → '.join(differing_parts(before, after))}"


def _short(commit: str) -> str:
    return commit[:_SHORT_HASH] if len(commit) >= 40 else commit


class _Difference(NamedTuple):
    file: str
    name: str
    before: str | None
    after: str | None


class Changes:
    def __init__(self, builds: Sequence[Build]) -> None:
        """The builds are in order. They show what changes in every run."""
        steps = list(pairwise(build for build in builds if build.settings))
        self._steps = len(steps)
        self._times_changed = Counter((each.file, each.name) for step in steps for each in _differences(*step))
        self._known: dict[tuple[Build, Build], list[Change]] = {}

    def between(self, before: Build, after: Build) -> list[Change]:
        """Return the rarest changes first. The commit follows two of them, so that a short list has it."""
        if (before, after) not in self._known:
            telling = filter(self._is_telling, _differences(before, after))
            changes = list(map(_shown, sorted(telling, key=self._rank)))
            commits = [change for change in changes if names_a_commit(change.name)][:1]
            others = [change for change in changes if change not in commits]
            self._known[before, after] = others[:2] + commits + others[2:]
        return self._known[before, after]

    def _rank(self, difference: _Difference) -> tuple[bool, int, str]:
        file, name, _, _ = difference
        return is_named_like_a_secret(name), self._times_changed[file, name], name

    def _is_telling(self, difference: _Difference) -> bool:
        """The commit is new in every run, and still tells where to look."""
        file, name, _, after = difference
        if names_a_commit(name):
            return "previous" not in name.lower()
        if _NAMES_THE_RUN.search(name):
            return False
        other_steps = self._steps - 1
        if other_steps < 1:
            return not _MOMENT_OR_UUID.search(after or "")
        return self._times_changed[file, name] - 1 <= _NEARLY_ALWAYS * other_steps


def _differences(before: Build, after: Build) -> Iterator[_Difference]:
    """A file that one of the builds lacks says nothing."""
    for file in before.settings.keys() & after.settings.keys():
        old = before.settings[file]
        new = after.settings[file]
        for name in old.keys() | new.keys():
            if old.get(name) != new.get(name):
                yield _Difference(file, name, old.get(name), new.get(name))


def _shown(difference: _Difference) -> Change:
    file, name, old, new = difference
    before, after = (None if value is None else shown_setting(name, value) for value in (old, new))
    is_vague = file == EXECUTOR and name in ("name", "type", "url")
    return Change(f"executor {name}" if is_vague else name, before, after)
