"""Cucumber JSON: a list of features with their scenarios. Each is as bad as its worst step, hook or background."""

import base64
import binascii
import re
import zlib
from collections.abc import Iterator
from functools import partial
from os.path import basename
from typing import Any

from msgspec import Raw, Struct

from allure_tui.background import paced
from allure_tui.errors import Unreadable
from allure_tui.formats.building import (
    Budget,
    describe_error,
    hide_all_but_the_last,
    raw_pairs,
    set_apart,
    step,
    variants_named,
)
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.formats.json_pieces import Pieces, head_of, parsed, pieces_at, place_of
from allure_tui.formats.junit_case import start_of
from allure_tui.formats.names import allure3_takes_for_cucumber, is_named_like_a_report, may_be_a_report
from allure_tui.model.attempt import BORROWED_MESSAGE, NOT_A_FAILURE, UNTIMED, Attempt, Identity, Status, pack_identity
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.fields import milliseconds, record, records, text
from allure_tui.model.losses import Loss, misread
from allure_tui.text.messages import message_rows

_STATUSES: dict[str, Status] = {
    "failed": "failed",
    "error": "broken",
    "undefined": "broken",
    "ambiguous": "broken",
    "skipped": "skipped",
    "pending": "skipped",
    "passed": "passed",
}
_WORST_FIRST: tuple[Status, ...] = ("failed", "broken", "unknown", "skipped", "passed")
_WITHOUT_AN_ERROR = {
    "undefined": "No definition matches the step",
    "ambiguous": "Several definitions match the step",
    "pending": "The step is pending",
}
_HOLDS_FEATURES = re.compile(r'"(?:elements"\s*:\s*\[|keyword"\s*:\s*"Feature")')
_IS_A_ROW = re.compile(r"outline|template|;\d+$", re.IGNORECASE)
_NANOSECONDS = 10**6
_Json = dict[str, Any]


class _Feature(Struct):
    keyword: Any = None
    name: Any = None
    uri: Any = None
    id: Any = None
    tags: Any = None
    elements: list[Raw] | None = None


def is_a_report(path: str) -> bool:
    """Also one that is damaged. Of a file with nothing telling in it, only the name can say."""
    is_named_like_one = is_named_like_a_report(basename(path))
    try:
        head = head_of(path)
    except Unreadable:
        return is_named_like_one
    if head.startswith("{"):
        return False
    if _HOLDS_FEATURES.search(head):
        return any(key in head for key in ('"keyword"', '"steps"', '"before"')) or not head.rstrip().endswith("]")
    return is_named_like_one and not _is_whole_json(path)


def _is_whole_json(path: str) -> bool:
    try:
        Pieces(path).outline(Raw)
    except Unreadable:
        return False
    return True


def read(path: str, key_of: KeyOf) -> Contents | None:
    if not is_a_report(path):
        return None
    pieces = Pieces(path)
    budget = Budget()
    attempts: list[Attempt] = []
    allure_has_its_feature = False
    for feature in pieces.outline(list[_Feature | None]):
        if feature is None or feature.elements is None:
            continue
        found = _attempts_in(feature, pieces, key_of)
        for attempt in found:
            budget.spend(attempt)
        attempts += found
        is_english = text(feature.keyword).lower() == "feature"
        if loss := _why_allure_skips(pieces, is_english, allure_has_its_feature):
            for attempt in found:
                misread(attempt, None, loss)
        allure_has_its_feature |= is_english
    return Contents(attempts)


def _read_detail(path: str, place: int) -> Detail:
    *backgrounds, scenario = map(record, pieces_at(path, place))
    body = _body_of(scenario, backgrounds[0] if backgrounds else {})
    return Detail(body, text(scenario.get("description")).strip(), links=[], title_path=[], flaky=False)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".json"),
    read=read,
    read_detail=_read_detail,
    holds_tests=is_a_report,
    allure3_claims=allure3_takes_for_cucumber,
)


def _why_allure_skips(pieces: Pieces, is_english: bool, has_its_feature: bool) -> Loss | None:
    if not pieces.is_plain:
        return Loss.ENCODING
    if not is_english:
        return Loss.LANGUAGE
    return Loss.LATER_FEATURE if has_its_feature else None


def _attempts_in(feature: _Feature, pieces: Pieces, key_of: KeyOf) -> list[Attempt]:
    attempts = []
    rows_by_key: dict[bytes | None, list[tuple[Attempt, _Json]]] = {}
    for scenario, background, place in _scenarios_in(feature, pieces):
        attempt = _attempt_of(scenario, background, feature, key_of)
        attempt.place = place
        attempts.append(attempt)
        signs = {key: scenario.get(key) for key in ("keyword", "id", "line")}
        signs["steps"] = _digest_of_steps(scenario)
        rows_by_key.setdefault(attempt.key, []).append((attempt, signs))
    rows_by_key.pop(None, None)
    for rows in rows_by_key.values():
        _set_rows_apart(rows, key_of)
    return attempts


def _scenarios_in(feature: _Feature, pieces: Pieces) -> Iterator[tuple[_Json, _Json, int]]:
    """Each with the background that stands just before it, and the place of both."""
    background: _Json = {}
    background_start = 0
    for piece in paced(feature.elements or ()):
        start, end = pieces.span_of(piece)
        element = record(parsed(piece))
        if element.get("type") == "background":
            background = element
            background_start = start
        elif element:
            yield element, background, place_of(background_start if background else start, end)
            background = {}


def _digest_of_steps(scenario: _Json) -> str:
    """The steps hold a row's values, and stay the same when it moves to another line."""
    steps = [(each.get("name"), each.get("arguments")) for each in records(scenario.get("steps"))]
    return f"{zlib.crc32(ascii(steps).encode()):08x}"


def _set_rows_apart(rows: list[tuple[Attempt, _Json]], key_of: KeyOf) -> None:
    """Scenarios of one name are different tests, unless they have one line too.

    The row of an outline is known by its line even when it is alone, so that a report of its rerun supersedes it.
    """
    by_instance: dict[str, list[Attempt]] = {}
    steps_of: dict[Attempt, str] = {attempt: signs["steps"] for attempt, signs in rows}
    for number, (attempt, signs) in enumerate(rows, 1):
        line = signs["line"] if isinstance(signs["line"], int) else None
        by_instance.setdefault(f"line {line}" if line else f"row {number}", []).append(attempt)
    first_signs = rows[0][1]
    is_an_outline = any(_IS_A_ROW.search(text(first_signs[key])) for key in ("keyword", "id"))
    if len(by_instance) > 1 or is_an_outline:
        variants = variants_named([steps_of[attempts[0]] for attempts in by_instance.values()])
        for (instance, attempts), variant in zip(by_instance.items(), variants, strict=True):
            for attempt in attempts:
                set_apart(attempt, instance, variant, key_of)
    hide_all_but_the_last((attempts[-1] for attempts in by_instance.values()), Loss.NAMESAKE)


def _attempt_of(scenario: _Json, background: _Json, feature: _Feature, key_of: KeyOf) -> Attempt:
    name = text(scenario.get("name"))
    own_part = name or text(scenario.get("id"))
    feature_part = text(feature.uri) or text(feature.name) or text(feature.id)
    full_name = f"{feature_part}#{own_part}" if feature_part and own_part else own_part
    identity = Identity("", name, full_name, "", full_name)
    labels = [
        ("feature", text(feature.name)),
        *(("tag", tag) for tag in _tags(feature.tags) + _tags(scenario.get("tags"))),
    ]
    raw_labels = raw_pairs(tuple(label for label in labels if label[1]))

    body = _body_of(scenario, background)
    steps = records(scenario.get("steps"))
    attempt = Attempt(
        status=body.status,
        start=start_of(text(scenario.get("start_timestamp"))),
        duration=round(sum(_duration_of(each) for each in steps)),
        message="",
        cause="",
        key=key_of(identity, raw_labels, b""),
        packed_identity=pack_identity(identity),
        raw_labels=raw_labels,
        raw_parameters=b"",
        marks=UNTIMED | BORROWED_MESSAGE,
    )
    if body.status != "passed":
        describe_error(attempt, identity, body.message, body.trace, (each.name for each in body.failed_steps))
    if not steps:
        attempt.marks |= NOT_A_FAILURE
    misread(attempt, _worst([_status_of(each) for each in steps]), Loss.HOOK)
    return attempt


def _tags(tags: object) -> list[str]:
    return [text(tag.get("name")) for tag in records(tags)]


def _body_of(scenario: _Json, background: _Json) -> Step:
    steps = [
        *_hooks(scenario, "before"),
        *(
            each
            for owner in (background, scenario)
            for entry in records(owner.get("steps"))
            for each in _steps_of(entry)
        ),
        *_hooks(scenario, "after"),
    ]
    has_steps = bool(records(scenario.get("steps")))
    status = _worst([each.status for each in steps] + ([] if has_steps else ["unknown"]))
    culprit = next((each for each in steps if each.status == status and each.message), None)
    body = step(text(scenario.get("name")), status, sum(each.duration or 0 for each in steps))
    body.steps = steps
    if culprit:
        body.message = culprit.message
        body.trace = culprit.trace
    return body


def _hooks(owner: _Json, side: str) -> list[Step]:
    """A hook that was skipped says nothing of the scenario."""
    hooks = (_step_of(hook, f"{side.capitalize()} hook") for hook in records(owner.get(side)))
    return [hook for hook in hooks if hook.status not in ("skipped", "unknown")]


def _steps_of(entry: _Json) -> list[Step]:
    """The step, between those of its own hooks that tell something."""
    name = f"{text(entry.get('keyword')).strip()} {text(entry.get('name')).strip()}".strip()
    before, after = (
        [each for each in _hooks(entry, side) if each.message or each.attachments] for side in ("before", "after")
    )
    return [*before, _step_of(entry, name), *after]


def _step_of(entry: _Json, name: str) -> Step:
    result = record(entry.get("result"))
    error = result.get("error_message")
    trace = "\n".join(map(text, error)) if isinstance(error, list) else text(error)
    reason = _WITHOUT_AN_ERROR.get(text(result.get("status")).lower())
    message = "\n".join(message_rows(trace)) or (f"{reason}: {name}" if reason else "")
    found = step(name, _status_of(entry), _duration_of(entry), message, trace)
    found.attachments = list(_attachments_of(entry))
    return found


def _status_of(entry: _Json) -> Status:
    return _STATUSES.get(text(record(entry.get("result")).get("status")).lower(), "unknown")


def _worst(statuses: list[Status]) -> Status:
    return min(statuses, key=_WORST_FIRST.index, default="unknown")


def _duration_of(entry: _Json) -> float:
    return max(0, milliseconds(record(entry.get("result")).get("duration")) or 0) / _NANOSECONDS


def _attachments_of(entry: _Json) -> Iterator[Attachment]:
    for argument in (record(entry.get("doc_string")), entry, *records(entry.get("arguments"))):
        rows = (
            [text(cell) for cell in row["cells"]]
            for row in records(argument.get("rows"))
            if isinstance(row.get("cells"), list)
        )
        content = text(argument.get("value") or argument.get("content")) or "\n".join(map(" | ".join, rows))
        if content:
            yield Attachment("Argument", "text/plain", "", content.encode, len(content))
    for embedding in records(entry.get("embeddings")):
        data = text(embedding.get("data"))
        kind = text(embedding.get("mime_type")) or text(record(embedding.get("media")).get("type"))
        yield Attachment(
            text(embedding.get("name")) or "Attachment", kind, "", partial(_decoded, data), len(data) * 3 // 4
        )


def _decoded(data: str) -> bytes:
    """Some runners write text as it is."""
    try:
        return base64.b64decode(data.replace("\n", ""), validate=True)
    except (binascii.Error, ValueError):
        return data.encode()
