"""Say who owns a test: those whom its labels name, or else those whom CODEOWNERS names for its file."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from allure_tui.formats.files import read_text
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
"""Where GitHub and GitLab look for the file, in their order."""
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)")
_WORD = re.compile(r"(?:\\.|[^\s\\])+")


class _Rule(NamedTuple):
    matches: Callable[[str], bool]
    owners: list[str]


def owners_of(test: Attempt) -> list[str]:
    labelled = test.label_values("owner") if b"owner" in test.raw_labels else []
    if labelled:
        return labelled
    code_owners = _code_owners_at(os.getcwd())
    return code_owners.of(test) if code_owners else []


def has_code_owners() -> bool:
    return _code_owners_at(os.getcwd()) is not None


@lru_cache(1)
def _code_owners_at(directory: str) -> "_CodeOwners | None":
    """Find the file of the checkout that holds the directory. Outside a checkout, only the directory is looked in."""
    start = Path(directory)
    root = next((each for each in (start, *start.parents) if (each / ".git").exists()), start)
    for place in _PLACES:
        with suppress(Unreadable):
            return _CodeOwners(read_text(str(root / place)), str(root))
    return None


class _CodeOwners:
    def __init__(self, text: str, root: str) -> None:
        from allure_tui.analysis.project_files import ProjectFiles

        self._root = root
        self._sections = _sections_in(text)
        self._files = ProjectFiles()
        self._by_file: dict[str, list[str]] = {"": []}

    def of(self, test: Attempt) -> list[str]:
        file = self._files.file_of(test)
        if file not in self._by_file:
            self._by_file[file] = self._of_path(os.path.relpath(file, self._root))
        return self._by_file[file]

    def _of_path(self, path: str) -> list[str]:
        """Return the owners in the last rule that matches, from each of GitLab's sections."""
        owners = []
        for rules in self._sections:
            owners += next((rule.owners for rule in reversed(rules) if rule.matches(path)), [])
        return sorted(set(owners))


def _sections_in(text: str) -> list[list[_Rule]]:
    sections: list[list[_Rule]] = [[]]
    defaults: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if heading := _SECTION.match(line):
            sections.append([])
            defaults = _owners_in(line[heading.end() :])
        elif (pattern := _WORD.match(line)) and not line.startswith(("#", "!")):
            with suppress(ValueError):  # GitHub skips a line that it cannot read
                sections[-1].append(_Rule(_matcher(pattern[0]), _owners_in(line[pattern.end() :]) or defaults))
    return sections


def _owners_in(text: str) -> list[str]:
    return [word for word in text.partition("#")[0].split() if "@" in word]


def _matcher(pattern: str) -> Callable[[str], bool]:
    """The patterns are those of .gitignore, except that `docs/*` does not reach into subfolders."""
    from pathspec import GitIgnoreSpec

    matches = GitIgnoreSpec.from_lines([pattern]).match_file
    if pattern.endswith("/*"):
        return lambda path: matches(path) and not matches(os.path.dirname(path))
    return matches
