"""What a results directory says about the run as a whole."""

import os
import re
from collections.abc import Iterable
from typing import Any, TypeGuard

from msgspec import Struct

from allure_tui.formats.allure_detail import attachments_of
from allure_tui.formats.files import confine, read_json, read_text
from allure_tui.formats.sidecar_files import GLOBALS_SUFFIX
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Build, MetricsFile
from allure_tui.model.detail import Attachment
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import record, records, text
from allure_tui.model.secrets import shown_build_address, shown_build_name, shown_setting
from allure_tui.model.text import first_line
from allure_tui.model.text.masking import STARS

_ENVIRONMENT = "environment.properties"
EXECUTOR = "executor.json"
_OF_SETTINGS = (_ENVIRONMENT, EXECUTOR)
_LONGEST_NAME = 80
_KEY_OF_MANY_LINES = re.compile(r"-----BEGIN [A-Z ]+-----(?:[^-]|-(?!-))*-----END [A-Z ]+-----")
"""Matches a private key as `env` prints it. Each of its lines would otherwise pass for the name of a setting."""


class GlobalError(Struct):
    """An error outside any test, such as a hook that failed before all of them."""

    message: str
    trace: str
    file: str


class RunInfo(Struct):
    tables: dict[str, list[tuple[str, str]]] = {}
    """Names and values, by the file that holds them. Secrets are left out."""
    errors: list[GlobalError] = []
    attachments: list[tuple[Folder, Attachment]] = []
    unreadable: dict[str, str] = {}
    """Why each file could not be read."""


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


def read_build(folders: Iterable[Folder]) -> Build:
    """Read the build's name, address and settings. Where shards differ in a setting, all their values are kept."""
    build = Build()
    found: dict[tuple[str, str], set[str]] = {}
    for folder in folders:
        for file in _files_of_settings(folder):
            try:
                settings = _settings_in(folder, file)
            except Unreadable:
                build.unreadable.append(folder.show(file))
                continue
            for name, value in settings.items():
                found.setdefault((file, name), set()).add(value)
            if file == EXECUTOR and not (build.name or build.url):
                build.name = _name_of_the_build(settings)
                build.url = shown_build_address(settings.get("buildUrl") or settings.get("reportUrl", ""))
    for (file, name), values in found.items():
        build.settings.setdefault(file, {})[name] = ", ".join(sorted(values))
    return build


def _name_of_the_build(executor: dict[str, str]) -> str:
    name = first_line(shown_build_name(executor.get("buildName", "")), _LONGEST_NAME)
    number = first_line(shown_setting("", executor.get("buildOrder", "")), _LONGEST_NAME)
    has_a_number = any(map(str.isdigit, name))
    return f"{name or 'build'} #{number}" if number and not has_a_number else name


def _files_of_settings(folder: Folder) -> list[str]:
    return [] if folder.only else [name for name in _OF_SETTINGS if os.path.lexists(folder.locate(name))]


def _settings_in(folder: Folder, name: str) -> dict[str, str]:
    """Raises Unreadable."""
    path = confine(folder, name)
    if name == _ENVIRONMENT:
        return _properties(read_text(path))
    executor = record(read_json(path))
    return {text(key): text(str(value)) for key, value in executor.items() if value is not None}


def _names(folder: Folder) -> list[str]:
    if folder.only:
        return []
    try:
        with os.scandir(folder.path) as entries:
            return sorted(entry.name for entry in entries if _describes_the_run(entry.name))
    except OSError:
        return []


def _describes_the_run(name: str) -> bool:
    return name.endswith(GLOBALS_SUFFIX) or name in _OF_SETTINGS


def _read(info: RunInfo, folder: Folder, name: str) -> None:
    file = folder.show(name)
    if name in _OF_SETTINGS:
        info.tables[file] = [(key, _shown(name, key, value)) for key, value in _settings_in(folder, name).items()]
        return
    document = record(read_json(confine(folder, name)))
    for error in records(document.get("errors")):
        message = text(error.get("message"))
        trace = text(error.get("trace"))
        info.errors.append(GlobalError(message, trace, file))
    for attachment in attachments_of(document):
        info.attachments.append((folder, attachment))


def _shown(file: str, name: str, value: str) -> str:
    if file == EXECUTOR and name.lower().endswith("url"):
        return shown_build_address(value) or STARS
    return shown_build_name(value) if file == EXECUTOR and name.endswith("Name") else shown_setting(name, value)


def _properties(source: str) -> dict[str, str]:
    from jproperties import Properties, PropertyError

    properties = Properties()
    try:
        properties.load(_KEY_OF_MANY_LINES.sub(_in_one_line, source), encoding=None)
    except (PropertyError, ValueError):
        raise Unreadable("it is not a valid properties file") from None
    return {text(name): text(value).strip() for name, value in properties.properties.items()}


def _in_one_line(match: re.Match[str]) -> str:
    return " ".join(match[0].split())


def is_metrics_file(name: str) -> bool:
    return name.endswith("-perf.json") or name == "performance.json"


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def read_metrics(folder: Folder, name: str) -> MetricsFile:
    """Read the samples that Allure would keep from a file of metrics. Raises Unreadable."""
    document = read_json(folder.locate(name))
    found = MetricsFile(folder, name, values={}, better={})
    for sample in filter(_is_complete, records(document)):
        key = text(sample["key"])
        found.values.setdefault(key, []).append(sample["value"])
        found.better.setdefault(key, text(sample.get("better")))
    return found


def _is_complete(sample: dict[str, Any]) -> bool:
    has_names = all(text(sample.get(field)) for field in ("id", "key"))
    return has_names and all(is_number(sample.get(field)) for field in ("value", "start", "stop"))
