"""What a results directory says about the run as a whole."""

import os
import re
from collections.abc import Iterable
from typing import Any, TypeGuard

from msgspec import Struct

from allure_tui.formats.allure_detail import attachments_of
from allure_tui.formats.files import confine, read_bytes, read_json, read_text
from allure_tui.formats.generated import Report
from allure_tui.formats.generated_files import may_be_a_page, pages_in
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
_ENVIRONMENT_IN_XML = "environment.xml"
EXECUTOR = "executor.json"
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
        for name in _files_of_globals(folder) + _files_of_settings(folder):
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
                tables = _settings_in(folder, file)
            except Unreadable:
                build.unreadable.append(folder.show(file))
                continue
            for kind, settings in tables.items():
                for name, value in settings.items():
                    found.setdefault((kind, name), set()).add(value)
            if not (build.name or build.url):
                executor = tables.get(EXECUTOR, {})
                build.name = _name_of_the_build(executor)
                build.url = shown_build_address(executor.get("buildUrl") or executor.get("reportUrl", ""))
    for (kind, name), values in found.items():
        build.settings.setdefault(kind, {})[name] = ", ".join(sorted(values))
    return build


def _name_of_the_build(executor: dict[str, str]) -> str:
    name = first_line(shown_build_name(executor.get("buildName", "")), _LONGEST_NAME)
    number = first_line(shown_setting("", executor.get("buildOrder", "")), _LONGEST_NAME)
    has_a_number = any(map(str.isdigit, name))
    return f"{name or 'build'} #{number}" if number and not has_a_number else name


def _files_of_settings(folder: Folder) -> list[str]:
    names = () if folder.only else (_ENVIRONMENT, _ENVIRONMENT_IN_XML, EXECUTOR)
    return [name for name in names if os.path.lexists(folder.locate(name))] + pages_in(folder)


def _settings_in(folder: Folder, name: str) -> dict[str, dict[str, str]]:
    """Return the file's settings by their kind, which is the name of the usual file for them. Raises Unreadable."""
    if may_be_a_page(name):
        report = Report(folder.locate(name))
        return {_ENVIRONMENT: report.settings(), EXECUTOR: _as_text(report.executor())}
    path = confine(folder, name)
    if name == EXECUTOR:
        return {EXECUTOR: _as_text(record(read_json(path)))}
    return {_ENVIRONMENT: _properties(read_text(path)) if name == _ENVIRONMENT else _parameters(read_bytes(path))}


def _as_text(executor: dict[str, Any]) -> dict[str, str]:
    return {text(key): text(str(value)) for key, value in executor.items() if value is not None}


def _files_of_globals(folder: Folder) -> list[str]:
    try:
        return [] if folder.only else sorted(name for name in os.listdir(folder.path) if name.endswith(GLOBALS_SUFFIX))
    except OSError:
        return []


def _read(info: RunInfo, folder: Folder, name: str) -> None:
    file = folder.show(name)
    if name.endswith(GLOBALS_SUFFIX):
        document = record(read_json(confine(folder, name)))
        _add_errors(info, document, file)
        info.attachments += [(folder, attachment) for attachment in attachments_of(document)]
        return
    for kind, settings in _settings_in(folder, name).items():
        title = f"{os.path.splitext(kind)[0].title()} in {file}" if may_be_a_page(name) else file
        if settings:
            info.tables[title] = [(key, _shown(kind, key, value)) for key, value in settings.items()]
    if may_be_a_page(name):
        report = Report(folder.locate(name))
        document = report.globals()
        _add_errors(info, document, file)
        info.attachments += [(folder, report.files.attached(each)) for each in attachments_of(document)]


def _add_errors(info: RunInfo, document: dict[str, Any], file: str) -> None:
    for error in records(document.get("errors")):
        info.errors.append(GlobalError(text(error.get("message")), text(error.get("trace")), file))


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


def _parameters(source: bytes) -> dict[str, str]:
    """Return the settings in an `environment.xml`, in any namespace."""
    from xml.etree import ElementTree

    try:
        parameters = ElementTree.fromstring(source).findall("{*}parameter")
    except (ElementTree.ParseError, LookupError, ValueError):
        raise Unreadable("it is not valid XML") from None
    pairs = ((each.findtext("{*}key", "").strip(), each.findtext("{*}value", "").strip()) for each in parameters)
    return {name: value for name, value in pairs if name}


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
