"""A dump from `allure run --dump`, unpacked: results that Allure has already converted, with their environments."""

import json
import os
from functools import lru_cache
from hashlib import md5
from typing import Any

from msgspec import Raw

from allure_tui.formats.allure_detail import is_harmless, status_of
from allure_tui.formats.building import Budget, describe_error, step
from allure_tui.formats.files import MAX_STEP_DEPTH, Pieces, pieces_at, place_of
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.model.attempt import (
    ACCEPTS_ITSELF,
    ALREADY_HASHED,
    BORROWED_MESSAGE,
    FROM_A_DUMP,
    HAS_AN_ISSUE,
    MARKED_FLAKY,
    MUTES_ITSELF,
    NO_START,
    NOT_A_FAILURE,
    Attempt,
    Environment,
    Identity,
    pack_identity,
)
from allure_tui.model.detail import Attachment, Detail, Fixtures, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import UNKNOWN_VALUE, link_of, milliseconds, named_parameters, record, records, text, texts

RESULTS = "test-results.json"
_MARKS = {"flaky": MARKED_FLAKY, "muted": MUTES_ITSELF, "known": ACCEPTS_ITSELF}
_RESOLUTIONS = {"muted": MUTES_ITSELF, "accepted": ACCEPTS_ITSELF, "issue": HAS_AN_ISSUE}
_Json = dict[str, Any]


def is_in_a_dump(path: str) -> bool:
    """Whether the file lies in a dump. Other tools write a test-results.json too, but no test-cases.json beside it."""
    return all(os.path.exists(_beside(path, name)) for name in (RESULTS, "test-cases.json"))


def _beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if not is_in_a_dump(path):
        return None
    environments = _environments(path)
    pieces = Pieces(path)
    budget = Budget()
    attempts = {}
    by_uuid = pieces.outline(dict[str, Raw])
    for uuid, (result, start, end) in zip(by_uuid, pieces.values(by_uuid.values()), strict=True):
        if not isinstance(result, dict):
            raise Unreadable("one of its results is not an object")
        attempts[uuid] = _attempt_of(result, uuid, environments, key_of)
        attempts[uuid].place = place_of(start, end)
        budget.spend(attempts[uuid])
    turn_of = {uuid: turn for turn, uuid in enumerate(texts(_optional(path, "test-result-ingest-order.json")))}
    as_ingested = sorted(attempts, key=lambda uuid: turn_of.get(uuid, len(turn_of)))
    secrets = [secret for attempt in attempts.values() for secret in attempt.secrets]
    return Contents([attempts[uuid] for uuid in as_ingested], secrets=secrets)


def _read_detail(path: str, place: int) -> Detail:
    result = record(pieces_at(path, place)[0])
    fixtures = _fixtures_by_result(path, os.path.getmtime(path)).get(text(result.get("id")), [])
    return Detail(
        body=step_of(result),
        description=text(result.get("description")) or text(result.get("descriptionHtml")),
        links=[link_of(link) for link in records(result.get("links"))],
        title_path=texts(result.get("titlePath")),
        flaky=result.get("flaky") is True,
        written_status=text(result.get("status")),
        fixtures=Fixtures(
            befores=[step_of(each) for each in fixtures if each.get("type") == "before"],
            afters=[step_of(each) for each in fixtures if each.get("type") != "before"],
        ),
    )


FORMAT = Format(
    claims=RESULTS.__eq__,
    hallmark=b"",  # the name is enough
    read=_read,
    read_detail=_read_detail,
    holds_tests=is_in_a_dump,
    allure3_claims=lambda name: True,
)


def _optional(path: str, name: str) -> Any:
    """Read another file of the dump, or return None if an older Allure did not write it. Raises Unreadable."""
    return Pieces(_beside(path, name)).outline(object) if os.path.exists(_beside(path, name)) else None


def fixtures_in(path: str) -> list[_Json]:
    """Return the fixtures of the dump that holds the path, in the order in which they ran. Raises Unreadable."""
    fixtures = records(list(record(_optional(path, "fixtures.json")).values()))
    return sorted(fixtures, key=lambda fixture: milliseconds(fixture.get("start")) or 0)


@lru_cache(1)
def _fixtures_by_result(path: str, modified: float) -> dict[str, list[_Json]]:
    by_result: dict[str, list[_Json]] = {}
    for fixture in fixtures_in(path):
        for uuid in texts(fixture.get("testResultIds")):
            by_result.setdefault(uuid, []).append(fixture)
    return by_result


def _environments(path: str) -> dict[str, Environment]:
    """Return the dump's environments, by their ids and also by their names."""
    entries = records(_optional(path, "environments.json"))
    found = [_environment_of(entry) for entry in entries]
    return {each.id: each for each in found} | {each.name: each for each in found}


def _environment_of(entry: _Json) -> Environment:
    identifier = text(entry.get("id"))
    return Environment(identifier, text(entry.get("name")) or identifier)


def _attempt_of(result: _Json, uuid: str, environments: dict[str, Environment], key_of: KeyOf) -> Attempt:
    case = record(result.get("testCase"))
    case_id = _case_id(case)
    parameters = _raw(_parameters_of(result))
    environment = text(result.get("environment")) or "default"
    identity = Identity(
        uuid=uuid,
        name=text(result.get("name")),
        full_name=text(result.get("fullName")),
        test_case_id=case_id,
        history_id=text(result.get("historyId")),
        raw_links=_raw(records(result.get("links"))),
        environment=environments.get(environment) or Environment(environment, environment),
    )
    labels = _raw(_labels_of(result, has_allure_id=bool(case.get("allureId"))))
    start = milliseconds(result.get("start"))
    body = step_of(result, depth=MAX_STEP_DEPTH if result.get("status") == "passed" else 0)
    attempt = Attempt(
        status=body.status,
        start=start,
        duration=body.duration or 0,
        message="",
        cause_lines="",
        key=key_of(identity, labels, parameters),
        packed_identity=pack_identity(identity),
        raw_labels=labels,
        raw_parameters=parameters,
        marks=FROM_A_DUMP | _marks_of(result) | (NO_START if start is None else 0),
    )
    if body.status != "passed":
        describe_error(
            attempt, identity, body.error_message, body.error_trace, (each.name for each in body.failed_steps)
        )
        attempt.marks |= 0 if body.message else BORROWED_MESSAGE
    if body.status == "unknown" and is_harmless(attempt, text(result.get("status"))):
        attempt.marks |= NOT_A_FAILURE
    return attempt


def _marks_of(result: _Json) -> int:
    marks = sum(mark for name, mark in _MARKS.items() if result.get(name) is True)
    resolved = _RESOLUTIONS.get(text(result.get("resolution")))
    return marks & MARKED_FLAKY | resolved if resolved else marks


def _case_id(case: _Json) -> str:
    """Return the text that the test case's id is a hash of, if the dump has kept it.

    With that text, the result gets the same key as one from outside the dump.
    """
    hashed = text(case.get("id"))
    for source in (f"ALLURE_ID={text(case.get('allureId'))}", text(case.get("externalId")), text(case.get("fullName"))):
        if md5(source.encode(), usedforsecurity=False).hexdigest() == hashed:
            return source
    return hashed and ALREADY_HASHED + hashed


def _labels_of(result: _Json, has_allure_id: bool) -> list[_Json]:
    """Return the result's labels. An id that is not the test case's came from a tag, and must stay out of the key."""
    labels = records(result.get("labels"))
    if has_allure_id:
        return labels
    as_tags = ({"name": "tag", "value": f"allure.id:{text(label.get('value'))}"} for label in labels)
    return [tag if label.get("name") == "ALLURE_ID" else label for label, tag in zip(labels, as_tags, strict=True)]


def _parameters_of(owner: _Json) -> list[_Json]:
    """Return the parameters as an adapter would have written them."""
    entries = []
    for parameter in records(owner.get("parameters")):
        value = parameter.get("value")
        mode = next((mode for mode in ("hidden", "masked") if parameter.get(mode)), None)
        entry = {"name": parameter.get("name"), "value": None if value == UNKNOWN_VALUE else value, "mode": mode}
        entries.append(entry | {"excluded": parameter.get("excluded")})
    return entries


def _raw(entries: list[_Json]) -> bytes:
    return json.dumps(entries).encode() if entries else b""


def step_of(entry: _Json, depth: int = 0) -> Step:
    """Convert a step, a fixture or a result's body. A dump lists attachments as steps, and names their files by id."""
    error = record(entry.get("error")) or entry
    duration = milliseconds(entry.get("duration"))
    found = step(
        name=text(entry.get("name")),
        status=status_of(entry.get("status")),
        duration=None if duration is None else max(0, duration),
        message=text(error.get("message")),
        trace=text(error.get("trace")),
    )
    found.expected = text(error.get("expected"))
    found.actual = text(error.get("actual"))
    found.parameters = named_parameters(_parameters_of(entry))
    for child in records(entry.get("steps")) if depth < MAX_STEP_DEPTH else ():
        if child.get("type") == "attachment":
            link = record(child.get("link"))
            found.attachments.append(
                Attachment(text(link.get("name")), text(link.get("contentType")), text(link.get("id")))
            )
        else:
            found.steps.append(step_of(child, depth + 1))
    return found
