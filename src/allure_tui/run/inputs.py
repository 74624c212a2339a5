"""Name the inputs of a run, such as its shards."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from allure_tui.model.attempt import Folder
from allure_tui.text.names import differing_words


def input_names(folders: Sequence[Folder]) -> dict[Folder, str]:
    """Return each folder's path. The only folder of an archive goes by the archive's."""
    archives = {folder: _archive_around(folder) for folder in folders}
    sizes = Counter(archives.values())
    alone = {folder: archive for folder, archive in archives.items() if sizes[archive] == 1}
    return {folder: alone.get(folder) or str(folder) for folder in folders}


def short_input_names(folders: Sequence[Folder]) -> dict[Folder, str]:
    """Leave out the parts that all the paths share, so that `ci/shard-1/results` is `shard-1`."""
    names = input_names(folders)
    short = differing_words([name.split("/") for name in names.values()], "/")
    return dict(zip(names, short, strict=True)) if all(short) else names


def _archive_around(folder: Folder) -> str:
    if not folder.is_unpacked:
        return ""
    path = PurePath(folder.shown)
    return next((str(each) for each in (path, *path.parents) if os.path.isfile(each)), "")
