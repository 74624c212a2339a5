"""An attempt as the reports of Allure 2 and Allure 3 store it, and the result that an adapter would have written.

The two give different names to the same things, and no name has two meanings. So one shape serves both.
"""

import json
import re
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Raw, Struct

from allure_tui.formats.files import MAX_STEP_DEPTH, parse_json
from allure_tui.model.attempt import FAILING
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import UNKNOWN_VALUE, record, records, text

Json = dict[str, Any]
_NO_ENTRIES = Raw(b"[]")
_STAND_INS = ("******", "<masked>")
"""What the reports write in place of a masked value."""
_HAS_A_SECRET = re.compile(rb'"(?:\*{6}|<masked>|(?:masked|hidden)":true)')
_status_of = attrgetter("status")
_A_VALUE = r"""('[^'\n]*'|"[^"\n]*"|[^,\n]+)"""


class _Time(Struct, frozen=True, gc=False):
    start: int | float | None = None
    stop: int | float | None = None


class _Named(Struct, gc=False):
    name: str | None = None


class _Case(Struct, rename="camel", frozen=True, gc=False):
    external_id: str | None = None


class _Status(Struct, gc=False):
    status: str | None = None


class Retry(Struct, gc=False):
    """An entry in a test's list of retries. Allure 3 leaves masked values in the clear here."""

    id: str = ""
    uid: str = ""
    parameters: Raw = _NO_ENTRIES
    steps: Raw = _NO_ENTRIES


class _Extra(Struct, frozen=True, gc=False):
    retries: list[Retry] | None = None
    categories: list[_Named] | None = None


class Stored(Struct, rename="camel", gc=False):
    """What is needed of every attempt. The steps are decoded only for those that need a closer look."""

    name: str | None = None
    full_name: str | None = None
    history_id: str | None = None
    status: str | None = None
    flaky: bool | None = None
    labels: Raw = _NO_ENTRIES
    parameters: Raw = _NO_ENTRIES
    links: Raw = _NO_ENTRIES

    # Allure 2
    time: _Time | None = None
    status_message: str | None = None
    before_stages: list[_Status] | None = None
    after_stages: list[_Status] | None = None
    extra: _Extra = _Extra()

    # Allure 3
    start: int | float | None = None
    stop: int | float | None = None
    muted: bool | None = None
    known: bool | None = None
    resolution: str | None = None
    environment: str | None = None
    retry_hash: str | None = None
    test_case: _Case | None = None
    setup: list[_Status] | None = None
    teardown: list[_Status] | None = None
    retries: list[Retry] | None = None
    categories: list[_Named] | None = None

    @property
    def listed_retries(self) -> list[Retry]:
        """The earlier attempts, newest first."""
        return self.retries or self.extra.retries or []

    @property
    def category(self) -> str:
        categories = self.categories or self.extra.categories
        return categories[0].name or "" if categories else ""

    @property
    def fixtures(self) -> list[_Status]:
        return (self.before_stages or self.setup or []) + (self.after_stages or self.teardown or [])

    @property
    def has_a_failed_fixture(self) -> bool:
        return not FAILING.isdisjoint(map(_status_of, self.fixtures))

    @property
    def is_a_plain_pass(self) -> bool:
        """Whether it passed, and has no masked values and no steps that tell it from a namesake."""
        if self.status != "passed" or self.status_message or bytes(self.labels).find(b"ucumber") >= 0:
            return False
        if self.retries and _HAS_A_SECRET.search(self.retries[0].parameters):
            return False
        return not _HAS_A_SECRET.search(self.parameters)


_decode = msgspec.json.Decoder(Stored).decode


def stored_in(data: bytes) -> Stored:
    """Raises Unreadable."""
    try:
        return _decode(data)
    except (ValueError, RecursionError):  # JavaScript may have cut a message in the middle of a character
        mended = json.dumps(parse_json(data), ensure_ascii=False).encode(errors="replace")
    try:
        return _decode(mended)
    except (ValueError, RecursionError):
        raise Unreadable("it is not a test as Allure stores one") from None


def result_of(stored: Json, unmasked: Retry | None, is_a_retry: bool) -> Json:
    """Return the attempt as an adapter's result.

    `unmasked` is its own entry among the retries or, for a last attempt, that of a retry. It has the values that
    must be masked wherever they are quoted.
    """
    body = record(stored.get("testStage")) | stored
    if unmasked and unmasked.id and is_a_retry:
        body["steps"] = parse_json(bytes(unmasked.steps))
    result = step_of(body)
    for name in ("fullName", "labels", "links", "description", "descriptionHtml", "titlePath"):
        result[name] = stored.get(name)
    result["statusDetails"] |= {name: stored.get(name) for name in ("flaky", "muted", "known")}
    if unmasked and unmasked.id:
        own = [each for each in result["parameters"] if not each["mode"]]
        secret = [each for each in _parameters_of(parse_json(bytes(unmasked.parameters))) if each["mode"]]
        result["parameters"] = own + secret
    _recover_masked_values(result)
    return result


def _recover_masked_values(result: Json) -> None:
    """Find the masked values that pytest has quoted, so that they can be masked there. The report has dropped them.

    pytest lists a test's arguments at the top of a trace, and joins them into the id in its name.
    """
    lost = [each for each in result["parameters"] if each["mode"] and each["value"] is None]
    arguments = text(result["statusDetails"]["trace"]).partition("\n\n")[0]
    for parameter in lost:
        quoted = re.search(rf"(?:^|, ){re.escape(text(parameter['name']))} = {_A_VALUE}", arguments, re.MULTILINE)
        parameter["value"] = quoted[1] if quoted else None
    still_lost = [each for each in lost if each["value"] is None]
    if still_lost and {"name": "framework", "value": "pytest"} in records(result["labels"]):
        still_lost[0]["value"] = _unexplained_part_of_the_id(result)


def _unexplained_part_of_the_id(result: Json) -> str | None:
    """Return what is left of the id in a name such as `test_login[ann-s3cret]` without the other parameters."""
    _, _, variant = text(result["name"]).removesuffix("]").partition("[")
    rest = f"-{variant}-"
    for parameter in result["parameters"]:
        if parameter["value"] is not None:
            value = text(parameter["value"]).strip("'\"")
            rest = rest.replace(f"-{value}-", "-\n-", 1)
    parts = [part.strip("-") for part in rest.split("\n")]
    return max(parts, key=len) or None


def container_of(stored: Json, uuid: str) -> Json:
    """Return the attempt's fixtures as an adapter's container."""
    befores = records(stored.get("beforeStages") or stored.get("setup"))
    afters = records(stored.get("afterStages") or stored.get("teardown"))
    return {"children": [uuid], "befores": list(map(step_of, befores)), "afters": list(map(step_of, afters))}


def step_of(stored: Json, depth: int = 0) -> Json:
    """Return a step, a fixture or the body of an attempt as an adapter writes it."""
    time = record(stored.get("time")) or stored
    error = record(stored.get("error")) or stored
    children = records(stored.get("steps")) if depth < MAX_STEP_DEPTH else []
    links = [record(child.get("link")) for child in children if child.get("type") == "attachment"]
    files = [each for each in records(stored.get("attachments")) if "source" in each]
    return {
        "id": stored.get("id"),
        "name": stored.get("name"),
        "status": stored.get("status"),
        "start": time.get("start"),
        "stop": time.get("stop"),
        "statusDetails": {
            "message": error.get("message") or stored.get("statusMessage"),
            "trace": error.get("trace") or stored.get("statusTrace"),
            "expected": error.get("expected"),
            "actual": error.get("actual"),
        },
        "parameters": _parameters_of(stored.get("parameters")),
        "steps": [step_of(child, depth + 1) for child in children if child.get("type") != "attachment"],
        "attachments": list(map(attachment_of, links + files)),
    }


def attachment_of(stored: Json) -> Json:
    file = text(stored.get("source")) or text(stored.get("id")) + text(stored.get("ext"))
    media_type = stored.get("contentType") or stored.get("type")
    return {"name": stored.get("name"), "type": media_type, "source": f"data/attachments/{file}"}


def _parameters_of(stored: object) -> list[Json]:
    parameters = []
    for each in records(stored):
        value = each.get("value")
        is_masked = each.get("masked") or value in _STAND_INS
        mode = "hidden" if each.get("hidden") else "masked" if is_masked else None
        is_lost = value in _STAND_INS or value == UNKNOWN_VALUE
        entry = {"name": each.get("name"), "value": None if is_lost else value, "mode": mode}
        parameters.append(entry | {"excluded": each.get("excluded")})
    return parameters


def history_of(stored: Json) -> list[Json]:
    """Return the test's results in earlier runs, newest first, as steps. Other environments are left out."""
    of_allure2 = records(record(record(stored.get("extra")).get("history")).get("items"))
    entries = [each | {"message": each.get("statusDetails")} for each in of_allure2]
    environment = stored.get("environment")
    entries += [each for each in records(stored.get("history")) if each.get("environment", environment) == environment]
    return list(map(step_of, entries))
