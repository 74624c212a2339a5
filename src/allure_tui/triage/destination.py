"""Keep what we write out of the user's results."""

from collections.abc import Iterable
from pathlib import Path

from allure_tui.errors import InputError
from allure_tui.model.attempt import Folder


def refuse_among_results(file: Path, folders: Iterable[Folder], what: str) -> None:
    """Raises InputError if the file would lie in a folder of results. Allure reads none of their subfolders."""
    parent = file.resolve().parent
    for folder in folders:
        if parent == Path(folder.path).resolve() and folder.has_a_part_in(file.name):
            raise InputError(f"{what} is never written among the results. Name a file outside {folder}.")
