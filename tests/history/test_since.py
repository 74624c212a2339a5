import json
from pathlib import Path

import pytest

from allure_tui.model.secrets import shown_build_address, shown_build_name, shown_setting
from allure_tui.model.text import clock
from tests.support.commands import call
from tests.support.inputs import pack
from tests.support.past import DAY, describe_builds, write_history, write_runs
from tests.support.results import EPOCH, result, write

PAST = "--past past/*"
OUTPUTS = [
    "summary results",
    "summary results --markdown -",
    "gate results --max-failures 0",
    "show pay results",
    "trends results",
    "trends results --markdown -",
]


def since(words=PAST):
    return call(f"summary results --json {words}").json["causes"][0]["since"]


def line(words=PAST):
    return next(row.strip() for row in call(f"summary results {words}").out.splitlines() if "since " in row)


@pytest.mark.parametrize("words", OUTPUTS)
def test_the_first_failing_build_with_its_link_and_what_changed(words):
    write_runs(pay="pppfsf")
    describe_builds(*(f"taxlib={'2.3.1' if day < 3 else '3.0.0'}\nseed={day}\nos=linux" for day in range(6)))
    text = call(f"{words} {PAST}").out
    assert all(part in text for part in ("nightly #414", "https://ci.test/414", "taxlib 2.3.1 → 3.0.0"))
    assert "seed" not in text


def test_a_cause_begins_where_its_own_message_does_and_a_test_where_it_first_failed():
    write_runs(pay="pff-")
    write(result("pay", "failed", at=3 * DAY, message="the total is wrong"))
    describe_builds("a=1", "a=2", "a=2", "a=2\nb=on")
    text = call(f"summary results {PAST}").out
    assert "since this run (nightly #414) · b (not set) → on" in text
    assert "since nightly #412 · a 1 → 2" in text


def test_a_range_of_commits_is_shown_although_it_changes_in_every_run():
    write_runs(pay="pppf")
    describe_builds(*(f"git.commit={digit * 40}\ngit.commit.time={digit}" for digit in "abcd"))
    assert line() == "since this run (nightly #414) · git.commit ccccccc..ddddddd"


def test_one_earlier_run_is_a_comparison_of_two():
    write_runs(pay="pf")
    describe_builds(*(f"BUILD_ID={day}\nstarted=2026-01-0{day} 10:00\nchrome=13{day}" for day in (1, 2)))
    pack("good.zip", "past/99")
    assert line("--past good.zip") == "since this run (nightly #412) · chrome 131 → 132"


def test_it_says_no_more_than_is_known():
    write_runs(pay="fff")
    assert line() == "since past/99, its first known run"
    assert since()["last_good"] is None


def test_a_file_that_one_run_lacks_changes_nothing_and_a_damaged_one_is_named():
    write_runs(pay="pf")
    describe_builds("a=1", "a=2")
    Path("past/99/environment.properties").unlink()
    Path("past/99/executor.json").write_text("{")
    assert line() == "since this run (nightly #412) · past/99/executor.json cannot be read"
    assert call(f"gate results {PAST} --max-new-failures 1").code == 0


def test_later_runs_do_not_make_a_change_look_usual():
    write_runs(pay="pff")
    describe_builds("a=1", "a=2", "a=3")
    assert "a 1 → 2" in call(f"summary past/98 {PAST} --past results").out


def test_a_history_file_names_a_run_by_its_time():
    write_history(pay="pff")
    assert since("--history history.jsonl")["first"]["name"] == "line 2"
    assert line("--history history.jsonl").startswith(f"since {clock(EPOCH + DAY * 1000, seconds=False)}")


@pytest.mark.parametrize("words", [*OUTPUTS, "summary results --json", "trends results --json"])
def test_no_secret_is_printed(words):
    write_runs(pay="pf")
    describe_builds(*(f"API_TOKEN=hunter{day}\ndb=postgres://app:hunter{day}@db/shop" for day in (1, 2)))
    Path("results/executor.json").write_text(json.dumps({"buildUrl": "https://ci.test/2?token=hunter3"}))
    text = call(f"{words} {PAST}").out
    assert ("API_TOKEN" in text, "hunter" in text) == (True, False)


@pytest.mark.parametrize(
    "name",
    ["DB_PASSWORD", "db.pass", "dbPwd", "apiKey", "SSHKEY", "aws-secret", "GH_PAT", "sentry.dsn", "Authorization"],
)
def test_names_of_secrets(name):
    assert shown_setting(name, "hunter2") == "******"


@pytest.mark.parametrize(
    "setting",
    [
        *(
            "keycloak.version=26",
            "author=ann",
            "tokenizers=0.20",
            "taxlib=3.0.0rc1",
            "browser=Google Chrome 131.0.6778",
        ),
        *("os=Linux-5.15.0-x86_64-with-glibc2.36", "runtime=node20", "size=1920x1080", "region=eu-west-1", "os=macOS"),
        *("url=https://staging.api.shop.test:8443", "GIT_COMMIT=" + "1f" * 20, "branch=feature/new-cart", "empty="),
    ],
)
def test_a_plainly_harmless_setting_is_shown(setting):
    name, _, value = setting.partition("=")
    assert shown_setting(name, value) == value


@pytest.mark.parametrize(
    "value",
    [
        *("app/pw@db", "scott/tiger", "admin:abc", "hunter2", "Winter2026", "qzxwkvbn", "4111 1111 1111 1111"),
        *("https://ann:p@ss@host/a", "https://hooks.test/abc", "https://a.test?k=v", "https://x7f3k9q2m.relay.test"),
        *("-u bob", "-x --api-key abc", "sk_live_abcdefghij", "1f" * 20, "correct-horse-battery-staple", "token abc"),
    ],
)
def test_any_other_is_not(value):
    assert shown_setting("A", value) == "******"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://github.com/shop/web-shop/actions/runs/12345678901", None),
        ("https://dev.azure.com/shop/WebShop/_build/results?buildId=12", None),
        ("https://ci:hunter2@ci.test/job/7/?token=abc&pin=1234", "https://ci.test/job/7/"),
        ("https://ci.test/share/Zq81kXw0pL", ""),
        ("https://ci:1/2@ci.test/", ""),
    ],
)
def test_a_build_s_address_keeps_no_secret(url, shown):
    assert shown_build_address(url) == (url if shown is None else shown)


def test_nor_does_its_name():
    assert shown_build_name("Shop CI #12 (3fa9c1d) of https://ci:pw@ci.test") == "Shop CI #12 (3fa9c1d) of ******"


def test_only_a_plain_address_becomes_a_link_in_markdown():
    write(result())
    for url, written in (("https://ci.test/a?b=1", " <https://ci.test/a?b=1>"), ("https://a/>[b](c)", "")):
        Path("results/executor.json").write_text(json.dumps({"buildName": "@all", "buildOrder": 7, "buildUrl": url}))
        assert f"Build: `@all #7`{written}\n" in call("summary results --markdown -").out


def test_a_key_of_many_lines_is_one_secret():
    write_runs(pay="pf")
    describe_builds(*(f"DEPLOY=-----BEGIN RSA KEY-----\nhunter{day}\n-----END RSA KEY-----\n" for day in (1, 2)))
    assert line() == "since this run (nightly #412) · DEPLOY changed"


def test_a_short_list_has_the_commit_and_puts_secrets_last():
    write_runs(pay="pf")
    names = ("a_token", "b", "c", "d", "e", "GIT_COMMIT", "GIT_PREVIOUS_COMMIT")
    describe_builds(*("\n".join(f"{name}={day}" for name in names) for day in (1, 2)))
    assert [change["name"] for change in since()["changes"]] == ["b", "c", "GIT_COMMIT", "d", "e", "a_token"]


@pytest.mark.parametrize("root", ["environment", 'qa:environment xmlns:qa="urn:model.commons.qatools.yandex.ru"'])
def test_settings_in_xml_are_compared_with_those_in_properties(root):
    write(result("test_pay", at=1), folder="old")
    write(result("test_pay", "failed", at=90_000), folder="new")
    Path("old/environment.properties").write_text("Browser=120")
    parameter = "<parameter><name>The browser</name><key>Browser</key><value>121</value></parameter>"
    Path("new/environment.xml").write_text(f"<{root}>{parameter}</{root.split()[0]}>")
    assert "Browser 120 → 121" in call("summary new --past old").out
