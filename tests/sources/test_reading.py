import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.config.setup import Options
from allure_tui.model.collation import sort_names
from allure_tui.run.pipeline import Pipeline
from allure_tui.sources import pool as helpers
from allure_tui.sources import reader
from tests.support.commands import call, counts, refusal
from tests.support.results import false_red, result, write, write_config

ODD = Path("results/odd-result.json")


def test_the_summary_lists_failures_and_retries():
    write(*false_red(), result("test_typo", "broken", message="no index\nmore"))
    code, out, err = call("summary results")
    assert (code, err) == (0, "")
    assert "✓ 3 passed   ✗ 0 failed   ! 1 broken" in out
    assert "! test_typo\n    no index\n    results/00005-result.json" in out
    assert "✗✓  test_pay" in out


def test_the_summary_as_json():
    write(*(results := false_red()))
    document = call("summary results --json").json
    pay = document["tests"][1]
    assert (document["schema"], document["dialect"], document["attempts"], document["findings"]) == (
        1,
        "allure3",
        4,
        [],
    )
    assert len(pay.pop("retry_hash")) == 32
    retry = {key: results[1][key] for key in ("uuid", "status", "start", "stop")}
    assert pay == {
        "name": "test_pay",
        "full_name": "shop#test_pay",
        "status": "passed",
        "file": "results/00004-result.json",
        "environment": "default",
        "resolution": None,
        "retries_count": 1,
        "retries_status_change": True,
        "retries": [retry | {"file": "results/00002-result.json", "message": "expected 200, got 503"}],
    }


def test_with_no_terminal_the_explorer_prints_the_summary():
    assert "✗✓  checkout › test_pay[visa]" in call("--demo").out


@pytest.mark.parametrize("arguments", ["", "a/allure-results b/c/allure-results", "**/allure-*", "{a,b/c}/*"])
def test_attempts_are_grouped_across_directories(arguments):
    write(result(status="failed"), folder="a/allure-results")
    write(result(at=1), result("test_b"), folder="b/c/allure-results")
    assert counts(arguments) == {"passed": 2}


def test_the_config_names_the_default_directory():
    write(result(), folder="out")
    write_config(resultsDir="out")
    assert counts("") == {"passed": 1}


@pytest.mark.parametrize("name", ["with space", "run[1]", "{a,b}", "結果", "*"])
def test_a_path_that_exists_is_never_a_pattern(name):
    write(result(), folder=name)
    write(result("other", "failed"), folder="run1")
    assert counts("", name) == {"passed": 1}


def test_only_finished_files_directly_in_the_directory_count():
    write(result())
    write(result("nested"), folder="results/nested")
    Path("results/x-result.json.tmp").write_text(json.dumps(result("unfinished")))
    assert counts("results results/") == {"passed": 1}


def test_names_sort_as_in_javascript():
    sort_names(names := ["B", "a-1", "a_1", "10", "A", "a", "9"])
    assert names == ["10", "9", "a", "A", "a_1", "a-1", "B"]


def use_helpers(monkeypatch):
    monkeypatch.setattr(reader, "BATCH_FILES", 7)
    for name, value in {"_cores": lambda: 3, "FILES_PER_HELPER": 10, "_JOBS_AHEAD": 4}.items():
        monkeypatch.setattr(helpers, name, value)


def test_helpers_keep_the_order_exact(monkeypatch):
    write(*(result(f"t{number % 40}", ("passed", "failed")[number % 3 == 0]) for number in range(200)))
    ODD.write_text("{")
    commands = ("summary results --json", "summary results", "explain results")
    alone = list(map(call, commands))
    use_helpers(monkeypatch)
    assert list(map(call, commands)) == alone


def test_helpers_give_each_result_its_own_labels(monkeypatch):
    suites = [f"s{number % 11}" for number in range(200)]
    write(*(result(f"t{number}", labels={"suite": suite}) for number, suite in enumerate(suites)))
    Path("results/00050x-result.json").write_text("{")
    use_helpers(monkeypatch)
    with ExitStack() as cleanup:
        run = Pipeline(["results"], Options(), cleanup).read()
    assert [attempt.label("suite") for attempt in run.store.attempts] == suites


def test_a_late_retry_joins_an_attempt_that_a_helper_read(monkeypatch):
    write(result("t0", "failed"), *(result(f"t{number}") for number in range(1, 40)))
    use_helpers(monkeypatch)
    with ExitStack() as cleanup:
        run = (pipeline := Pipeline(["results"], Options(), cleanup)).read()
        write(result("t0", at=1))
        for chunk in pipeline.feed.rescan(run.folders[0]):
            run.add(chunk)
    assert (run.store.counts()["passed"], run.store.counts()["failed"]) == (40, 0)


def test_arguments_that_cannot_give_results_are_explained():
    Path("report/widgets").mkdir(parents=True)
    Path("report/index.html").touch()
    Path("empty").mkdir()
    write(result(), folder="build/results")
    assert "nowhere does not exist" in refusal("nowhere")
    assert "is a generated Allure report" in refusal("report")
    assert "No results in empty" in refusal("gate empty --max-failures 0")
    assert "Did you mean build/results?" in refusal("build")
    assert "is a file" in refusal("report/index.html")
    assert "Did you mean the command summary?" in refusal("sumary")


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
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places(inner)


@given(st.data())
def test_a_mutated_result_is_counted_or_named(adapter_results, data):
    paths = sorted(adapter_results.glob("*-result.json"), key=lambda path: json.loads(path.read_bytes())["start"])
    original = paths[data.draw(st.integers(0, len(paths) - 1))].read_bytes()
    document = json.loads(original) | {"uuid": "mutated"}
    for _ in range(data.draw(st.integers(1, 3))):
        holder, key = (found := list(places(document)))[data.draw(st.integers(0, len(found) - 1))]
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


def test_every_shard_below_a_directory_is_suggested():
    for shard in "ab":
        write(result(), folder=f"shards/{shard}")
    assert "Did you mean shards/a shards/b?" in refusal("summary shards")
