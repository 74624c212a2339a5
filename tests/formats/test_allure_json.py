import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import call, counts
from tests.support.results import false_red, result, write, write_config

ODD = Path("results/odd-result.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_windows_spellings_read_as_clean_files(encoding):
    write(*false_red(), result("тест", "failed"))
    write_config({"maxFailures": 1})
    clean = call("gate results --json").json
    for path in (*Path("results").iterdir(), Path("allurerc.json")):
        text = json.dumps(json.loads(path.read_text()), indent=2, ensure_ascii=False)
        path.write_text(text, encoding, newline="\r\n")
    saved = call("gate results --json")
    assert (saved.json["rules"], list(saved.findings)) == (clean["rules"], ["allure3-skips-file"])


def test_odd_fields_are_read_leniently():
    write(
        result("a", "FAILED", start="5", stop="1"),
        result("a", "Passed", start=4, statusDetails=[], description=7),
        result("b", "pending", start=-(10**30), stop=10**400),
        result("c\ud800", None, start=float("nan")),
    )
    assert counts() == {"failed": 1, "unknown": 2}


def nested(depth):
    return b'{"steps":[' * depth + b"{}" + b"]}" * depth


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: ODD.touch(), "it is empty"),
        (lambda: ODD.write_text('{"name": "cut'), "cut off"),
        (lambda: ODD.write_text("[]"), "not an object"),
        (lambda: ODD.write_bytes(b'{"description": "\xff\xfe"}'), "not valid UTF-8"),
        (lambda: ODD.write_bytes(nested(101)), "100 levels"),
        (lambda: ODD.write_bytes(nested(100_000)), "100 levels"),
        (lambda: (ODD.touch(), os.truncate(ODD, 2**32)), "limit of 64 MiB"),
        (lambda: ODD.symlink_to("gone"), "a link to nothing"),
        (lambda: ODD.symlink_to("/dev/zero"), "not a regular file"),
        (lambda: os.mkfifo(ODD), "not a regular file"),
        (lambda: ODD.mkdir(), "is a directory"),
    ],
)
def test_a_damaged_file_is_named_and_the_rest_is_kept(make, reason):
    write(result())
    make()
    for command, code in (("summary", 0), ("explain", 0), ("gate", 3)):
        ended = call(f"{command} results --max-failures 0")
        assert ended.code == code
        assert f"{ODD}: " in ended.out
        assert reason in ended.out
    assert counts() == {"passed": 1}
    assert call("gate results --max-failures 0 --allow-unreadable").code == 0


def test_a_huge_message_is_whole_in_json_and_short_in_text():
    write(result(status="failed", message="x" * 10**7), result(status="failed", at=1, message="y" * 10**7))
    assert len(call("summary results --json").json["tests"][0]["retries"][0]["message"]) == 10**7
    assert len(call("summary results").out) < 1000


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "value", "steps"]), inner),
    max_leaves=4,
)


def places(value):
    """Each holder and key in a JSON value, at any depth."""
    if not isinstance(value, dict | list):
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from places(inner)


@given(st.data())
def test_a_mutated_result_is_counted_or_named(adapter_results, data):
    paths = sorted(adapter_results.glob("*-result.json"), key=lambda path: json.loads(path.read_bytes())["start"])
    original = paths[data.draw(st.integers(0, len(paths) - 1))].read_bytes()
    document = json.loads(original) | {"uuid": "mutated"}
    for _ in range(data.draw(st.integers(1, 3))):
        found = list(places(document))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = data.draw(JUNK)
    content = json.dumps(document).encode()
    if data.draw(st.integers(0, 3)) == 3:
        cut = len(content) * data.draw(st.integers(0, 100)) // 100
        content = content[:cut] + data.draw(st.binary(max_size=3)) + content[cut + data.draw(st.integers(0, 9)) :]
    write().joinpath("whole-result.json").write_bytes(original)
    ODD.write_bytes(content)

    summary = call("summary results --json")
    named = summary.findings.get("unreadable-file", {"files": []})["files"]
    assert (summary.json["attempts"], named) in ((2, []), (1, [str(ODD)]))
    for command in ("summary", "explain", "gate"):
        ended = call(f"{command} results --max-duration 50 --success-rate 1 --fast-fail")
        assert ended.code in (0, 1, 3)
        assert "\x1b" not in ended.out
