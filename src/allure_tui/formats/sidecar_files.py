"""Find what went wrong outside tests, in the files beside Allure's results: containers and globals."""

from typing import Any

import msgspec
from msgspec import Struct

from allure_tui.formats import dump
from allure_tui.formats.allure_detail import status_of, step_of
from allure_tui.formats.files import parse_json
from allure_tui.formats.format import METADATA_PREFIX
from allure_tui.model.attempt import FAILING, MESSAGE_KEPT
from allure_tui.model.chunk import OutsideTestError
from allure_tui.model.fields import milliseconds, record, records, text, texts

CONTAINER_SUFFIX = "-container.json"
GLOBALS_SUFFIX = "-globals.json"
_SUFFIXES = (CONTAINER_SUFFIX, GLOBALS_SUFFIX)
_ERRORS_OF_A_DUMP = "global-errors.json"
_HARMLESS = ("passed", "skipped", None)


class _Fixture(Struct, gc=False):
    status: str | None = None


class _Container(Struct, gc=False):
    befores: tuple[_Fixture, ...] = ()
    afters: tuple[_Fixture, ...] = ()


_decode_statuses = msgspec.json.Decoder(_Container).decode


def is_sidecar(name: str) -> bool:
    return (name.endswith(_SUFFIXES) and not name.startswith(METADATA_PREFIX)) or name == _ERRORS_OF_A_DUMP


def outside_errors_in(path: str, data: bytes) -> list[OutsideTestError]:
    """Return the errors in a container or a file of globals. Raises Unreadable."""
    if path.endswith(_ERRORS_OF_A_DUMP):
        return _of_a_dump(path, data) if dump.is_in_a_dump(path) else []
    if path.endswith(GLOBALS_SUFFIX):
        return global_errors(record(parse_json(data)))
    if _is_plainly_harmless(data):
        return []
    return failed_fixtures(record(parse_json(data)))


def _of_a_dump(path: str, errors: bytes) -> list[OutsideTestError]:
    outside_errors = global_errors({"errors": parse_json(errors)})
    for fixture in dump.fixtures_in(path):
        if status_of(fixture.get("status")) in FAILING:
            step = dump.step_of(fixture)
            start = milliseconds(fixture.get("start"))
            children = texts(fixture.get("testResultIds"))
            outside_errors.append(
                OutsideTestError(step.error_message[:MESSAGE_KEPT], start, step.name, children=children)
            )
    return outside_errors


def _is_plainly_harmless(data: bytes) -> bool:
    """Whether a quick look shows that the container has no failure.

    Nearly all have none, and are spared the parsing.
    """
    try:
        container = _decode_statuses(data)
    except (ValueError, RecursionError):
        return False
    return all(fixture.status in _HARMLESS for fixture in container.befores + container.afters)


def global_errors(document: dict[str, Any]) -> list[OutsideTestError]:
    outside_errors = []
    for error in records(document.get("errors")):
        message = text(error.get("message")) or text(error.get("trace"))
        outside_errors.append(OutsideTestError(message[:MESSAGE_KEPT], milliseconds(error.get("timestamp"))))
    return outside_errors


def failed_fixtures(container: dict[str, Any]) -> list[OutsideTestError]:
    """Return the fixtures whose last run in this container failed. pytest adds a retry's fixtures to the same one."""
    outside_errors = []
    for side in ("befores", "afters"):
        in_order = sorted(records(container.get(side)), key=lambda fixture: milliseconds(fixture.get("start")) or 0)
        failed = {}
        for fixture in in_order:
            name = text(fixture.get("name"))
            status = status_of(fixture.get("status"))
            if status in FAILING:
                failed[name] = fixture
            elif status == "passed":
                failed.pop(name, None)
        outside_errors += [_error_of(fixture, container) for fixture in failed.values()]
    return outside_errors


def _error_of(fixture: dict[str, Any], container: dict[str, Any]) -> OutsideTestError:
    step = step_of(fixture)
    return OutsideTestError(
        message=step.error_message[:MESSAGE_KEPT],
        time=milliseconds(fixture.get("start")),
        fixture=step.name,
        scope=text(container.get("name")),
        children=texts(container.get("children")),
        secrets=step.secrets,
    )
