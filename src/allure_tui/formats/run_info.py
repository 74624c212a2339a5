"""What a results directory says about the run as a whole."""

import os
from collections.abc import Iterable

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.details import attachments_of
from allure_tui.formats.files import read_json, read_text
from allure_tui.model.attempt import Folder
from allure_tui.model.detail import Attachment
from allure_tui.model.fields import record, records, text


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


def read_run_info(folders: Iterable[Folder]) -> RunInfo:
    info = RunInfo()
    for folder in folders:
        for name in _names(folder):
            try:
                _read(info, folder, name)
            except Unreadable as error:
                info.unreadable[folder.show(name)] = str(error)
    return info


def _names(folder: Folder) -> list[str]:
    try:
        with os.scandir(folder.path) as entries:
            names = (entry.name for entry in entries)
            return sorted(
                n for n in names if n.endswith("-globals.json") or n in ("environment.properties", "executor.json")
            )
    except OSError:
        return []


def _read(info: RunInfo, folder: Folder, name: str) -> None:
    path, file = folder.confine(name), folder.show(name)
    if name == "environment.properties":
        info.tables[file] = _properties(read_text(path))
    elif name == "executor.json":
        fields = record(read_json(path)).items()
        info.tables[file] = [(text(key), text(str(value))) for key, value in fields if value is not None]
    else:
        document = record(read_json(path))
        errors = records(document.get("errors"))
        info.errors += [GlobalError(text(error.get("message")), text(error.get("trace")), file) for error in errors]
        info.attachments += [(folder, attachment) for attachment in attachments_of(document)]


def _properties(source: str) -> list[tuple[str, str]]:
    from jproperties import Properties, PropertyError

    properties = Properties()
    try:
        properties.load(source, encoding=None)
    except (PropertyError, ValueError):
        raise Unreadable("it is not a valid properties file") from None
    return [(text(name), text(value)) for name, value in properties.properties.items()]
