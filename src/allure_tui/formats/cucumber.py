"""Cucumber JSON: a list of features with their scenarios. Each is as bad as its worst step, hook or background."""

import re
import zlib
from collections.abc import Iterator
from functools import partial
from os.path import basename
from typing import Any, NamedTuple

from msgspec import Raw, Struct

from allure_tui.formats.building import (
    Budget,
    describe_error,
    from_base64,
    raw_pairs,
    set_apart,
    start_of,
    step,
    variants_named,
)
from allure_tui.formats.files import Pieces, head_of, is_whole_json, pieces_at, place_of
from allure_tui.formats.format import (
    Contents,
    Format,
    KeyOf,
    allure3_takes_for_cucumber,
    is_named_like_a_report,
    may_be_a_report,
)
from allure_tui.formats.writers import BEHAVE, UNKNOWN
from allure_tui.model.attempt import (
    BORROWED_MESSAGE,
    FAILING,
    IN_A_REPORT,
    NOT_A_FAILURE,
    Attempt,
    Identity,
    Status,
    pack_identity,
)
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import milliseconds, record, records, text
from allure_tui.model.losses import Loss, misread
from allure_tui.model.telling import message_in

_STATUSES: dict[str, Status] = {
    "failed": "failed",
    "error": "broken",
    "undefined": "broken",
    "ambiguous": "broken",
    "skipped": "skipped",
    "hook_error": "broken",
    "cleanup_error": "broken",
    "pending": "unknown",  # only a strict runner fails on it, and the report does not say which ran
    "pending_warn": "skipped",
    "untested": "skipped",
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
_A_HOOK_FAILED = "A hook failed, and the report keeps no error of it"
_Json = dict[str, Any]
_HOOK_OF_A_FEATURE: _Json = {"name": "(error outside its scenarios)", "status": "hook_error"}


class _Feature(Struct):
    keyword: Any = None
    name: Any = None
    uri: Any = None
    id: Any = None
    tags: Any = None
    status: Any = None
    elements: list[Raw] | None = None


class _Row(NamedTuple):
    """What tells a scenario from others of its name."""

    attempt: Attempt
    line: str
    id: str
    steps: str
    """A checksum of its steps, which hold a row's values and stay the same when it moves to another line."""
    is_of_an_outline: bool


def is_a_report(path: str) -> bool:
    """Whether the file is a Cucumber report, even a damaged one. If the content gives no sign, the name decides."""
    is_named_like_one = is_named_like_a_report(basename(path))
    try:
        head = head_of(path)
    except Unreadable:
        return is_named_like_one
    if head.startswith("{"):
        return False
    if _HOLDS_FEATURES.search(head):
        return any(key in head for key in ('"keyword"', '"steps"', '"before"')) or not head.rstrip().endswith("]")
    return is_named_like_one and not is_whole_json(path)


def read(path: str, key_of: KeyOf) -> Contents | None:
    if not is_a_report(path):
        return None
    pieces = Pieces(path)
    budget = Budget()
    attempts: list[Attempt] = []
    allure_has_its_feature = False
    for feature in pieces.outline(list[_Feature | None]):
        if feature is None:
            continue
        found = _attempts_in(feature, pieces, key_of)
        if _status_named(feature.status) in FAILING and not any(attempt.failing for attempt in found):
            found.append(_attempt_of(_HOOK_OF_A_FEATURE, {}, feature, key_of))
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
    *backgrounds, scenario = map(record, pieces_at(path, place) if place else [_HOOK_OF_A_FEATURE])
    body = _body_of(scenario, backgrounds[0] if backgrounds else {})
    return Detail(body, text(scenario.get("description")).strip(), links=[], title_path=[], flaky=False)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".json"),
    hallmark=rb'"elements"\s*:',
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
    rows_by_key: dict[bytes | None, list[_Row]] = {}
    for scenario, background, place in _scenarios_in(feature, pieces):
        attempt = _attempt_of(scenario, background, feature, key_of)
        attempt.place = place
        attempts.append(attempt)
        rows_by_key.setdefault(attempt.key, []).append(_row_of(attempt, scenario))
    rows_by_key.pop(None, None)
    for rows in rows_by_key.values():
        _set_rows_apart(rows)
    return attempts


def _scenarios_in(feature: _Feature, pieces: Pieces) -> Iterator[tuple[_Json, _Json, int]]:
    """Yield each scenario with the background that stands just before it, and the place of the two in the file."""
    background: _Json = {}
    background_start = 0
    for value, start, end in pieces.values(feature.elements or ()):
        element = record(value)
        if element.get("type") == "background":
            background = element
            background_start = start
        elif element:
            yield element, background, place_of(background_start if background else start, end)
            background = {}


def _row_of(attempt: Attempt, scenario: _Json) -> _Row:
    """behave puts the line into `location`."""
    line = scenario.get("line")
    steps = [(each.get("name"), each.get("arguments")) for each in records(scenario.get("steps"))]
    return _Row(
        attempt,
        line=str(line) if isinstance(line, int) else text(scenario.get("location")).rpartition(":")[2],
        id=text(scenario.get("id")),
        steps=f"{zlib.crc32(ascii(steps).encode()):08x}",
        is_of_an_outline=any(_IS_A_ROW.search(text(scenario.get(key))) for key in ("keyword", "id")),
    )


def _set_rows_apart(rows: list[_Row]) -> None:
    """Make separate tests of scenarios that share a name, unless they share their line and their id too.

    The row of an outline is set apart even when it is alone, so that its rerun in another report gets the same key.

    The row of an outline is set apart even when it is alone, so that a report of its rerun supersedes it.
    """
    by_instance: dict[str, list[_Row]] = {}
    for number, row in enumerate(rows, 1):
        by_instance.setdefault(_instance_of(row, number), []).append(row)
    if len(by_instance) == 1 and not rows[0].is_of_an_outline:
        return
    variants = variants_named([repeats[0].steps for repeats in by_instance.values()])
    for (instance, repeats), variant in zip(by_instance.items(), variants, strict=True):
        for row in repeats:
            set_apart(row.attempt, instance, variant)


def _instance_of(row: _Row, number: int) -> str:
    """pytest-bdd gives every row the outline's line, and its values only in the id, as `test_pay[visa]`."""
    if row.id.endswith("]") and "[" in row.id:
        return row.id.partition("[")[2].removesuffix("]")
    return f"line {row.line}" if row.line else f"row {number}"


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
        cause_lines="",
        key=key_of(identity, raw_labels, b""),
        packed_identity=pack_identity(identity),
        raw_labels=raw_labels,
        raw_parameters=b"",
        marks=IN_A_REPORT | BORROWED_MESSAGE,
    )
    if body.status != "passed":
        describe_error(attempt, identity, body.message, body.trace, (each.name for each in body.failed_steps))
    if not steps:
        attempt.marks |= NOT_A_FAILURE
    _note_status_in_allure(attempt, steps)
    return attempt


def _note_status_in_allure(attempt: Attempt, steps: list[_Json]) -> None:
    """Note the status that Allure gives the scenario. Allure goes by the scenario's own steps alone."""
    are_pending = [_written_status(each) == "pending" for each in steps]
    statuses = ["skipped" if pending else _status_of(each) for each, pending in zip(steps, are_pending, strict=True)]
    seen = _worst(statuses)
    is_harmless = attempt.status == "skipped" and seen == "unknown"
    loss = Loss.PENDING if any(are_pending) else Loss.HOOK
    misread(attempt, seen, None if is_harmless else loss)


def _tags(tags: object) -> list[str]:
    return [text(tag.get("name")) for tag in records(tags)]


def _body_of(scenario: _Json, background: _Json) -> Step:
    own = records(scenario.get("steps"))
    ran_before = [entry for entry in records(background.get("steps")) if "result" in entry]  # behave's never do
    steps = _hooks(scenario, "before")
    steps += [each for entry in ran_before + own for each in _steps_of(entry)]
    steps += _hooks(scenario, "after")
    status = _worst([each.status for each in steps] + ([] if own else ["unknown"]))
    stated = _status_named(scenario.get("status"))
    if stated != "unknown" and status not in FAILING:  # behave states it, and only there tells of a hook
        status = stated
    culprit = next((each for each in steps if each.status == status and each.message), None)
    body = step(text(scenario.get("name")), status, sum(each.duration or 0 for each in steps))
    body.steps = steps
    if culprit:
        body.message = culprit.message
        body.trace = culprit.trace
    elif status in FAILING and not any(each.status in FAILING for each in steps):
        body.message = _A_HOOK_FAILED
    return body


def _hooks(owner: _Json, side: str) -> list[Step]:
    """A hook that was skipped says nothing of the scenario."""
    hooks = (_step_of(hook, f"{side.capitalize()} hook") for hook in records(owner.get(side)))
    return [hook for hook in hooks if hook.status not in ("skipped", "unknown")]


def _steps_of(entry: _Json) -> list[Step]:
    """Return the step, between those of its hooks that have something to show."""
    name = f"{text(entry.get('keyword')).strip()} {text(entry.get('name')).strip()}".strip()
    before, after = (
        [each for each in _hooks(entry, side) if each.message or each.attachments] for side in ("before", "after")
    )
    return [*before, _step_of(entry, name), *after]


def _step_of(entry: _Json, name: str) -> Step:
    result = record(entry.get("result"))
    error = result.get("error_message")
    trace = "\n".join(map(text, error)) if isinstance(error, list) else text(error)
    reason = _WITHOUT_AN_ERROR.get(_written_status(entry))
    message = message_in(trace, [], name) or (f"{reason}: {name}" if reason else "")
    found = step(name, _status_of(entry), _duration_of(entry), message, trace)
    found.attachments = list(_attachments_of(entry))
    return found


def _status_of(entry: _Json) -> Status:
    return _status_named(_written_status(entry))


def _written_status(entry: _Json) -> str:
    return text(record(entry.get("result")).get("status")).lower()


def _status_named(word: object) -> Status:
    return _STATUSES.get(text(word).lower(), "unknown")


def _worst(statuses: list[Status]) -> Status:
    return min(statuses, key=_WORST_FIRST.index, default="unknown")


def _duration_of(entry: _Json) -> float:
    writer = BEHAVE if "step_type" in entry else UNKNOWN
    return max(0, milliseconds(record(entry.get("result")).get("duration")) or 0) * writer.step_time_in_ms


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
            text(embedding.get("name")) or "Attachment", kind, "", partial(from_base64, data), len(data) * 3 // 4
        )
