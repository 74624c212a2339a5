"""What a results directory says about the run as a whole."""

import os
from collections.abc import Iterable

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.allure_detail import attachments_of
from allure_tui.formats.files import confine, read_json, read_text
from allure_tui.formats.sidecar_files import GLOBALS_SUFFIX
from allure_tui.model.attempt import Folder
from allure_tui.model.detail import Attachment
from allure_tui.model.fields import record, records, text

_ENVIRONMENT = "environment.properties"
_EXECUTOR = "executor.json"


class GlobalError(Struct):
    """An error outside any test, such as a hook that failed before all of them."""

    message: str
    trace: str
    file: str


class RunInfo(Struct):
    tables: dict[str, list[tuple[str, str]]] = {}
    """Names and values, by the file that holds them."""
    errors: list[GlobalError] = []
    attachments: list[tuple[Folder, Attachment]] = []
    unreadable: dict[str, str] = {}
    """The reason, by file."""


def read_run_info(folders: Iterable[Folder]) -> RunInfo:
    """Gather the environment, the executor, and the errors and attachments that belong to no test."""
    info = RunInfo()
    for folder in folders:
        for name in _names(folder):
            try:
                _read(info, folder, name)
            except Unreadable as error:
                info.unreadable[folder.show(name)] = str(error)
    return info


def _names(folder: Folder) -> list[str]:
    if folder.only:
        return []
    try:
        with os.scandir(folder.path) as entries:
            return sorted(entry.name for entry in entries if _describes_the_run(entry.name))
    except OSError:
        return []


def _describes_the_run(name: str) -> bool:
    return name.endswith(GLOBALS_SUFFIX) or name in (_ENVIRONMENT, _EXECUTOR)


def _read(info: RunInfo, folder: Folder, name: str) -> None:
    path = confine(folder, name)
    file = folder.show(name)
    if name == _ENVIRONMENT:
        info.tables[file] = _properties(read_text(path))
        return
    document = record(read_json(path))
    if name == _EXECUTOR:
        info.tables[file] = [(text(key), text(str(value))) for key, value in document.items() if value is not None]
        return
    for error in records(document.get("errors")):
        message = text(error.get("message"))
        trace = text(error.get("trace"))
        info.errors.append(GlobalError(message, trace, file))
    for attachment in attachments_of(document):
        info.attachments.append((folder, attachment))


def _properties(source: str) -> list[tuple[str, str]]:
    from jproperties import Properties, PropertyError

    properties = Properties()
    try:
        properties.load(source, encoding=None)
    except (PropertyError, ValueError):
        raise Unreadable("it is not a valid properties file") from None
    return [(text(name), text(value)) for name, value in properties.properties.items()]
