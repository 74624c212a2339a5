"""Write small reports: JUnit XML, Allure 1 XML, Cucumber JSON and dumps."""

import json
import zipfile
from contextlib import ExitStack
from hashlib import md5
from pathlib import Path

from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options

FAILURE = '<failure message="total is wrong">at shop.Cart.total(Cart.java:3)</failure>'


def save(text, name="junit.xml", encoding="utf-8"):
    path = Path("results", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def case(name="pay", inside="", time="0.01"):
    return f'<testcase name="{name}" classname="shop.Cart" time="{time}">{inside}</testcase>'


def suite(*inside, attributes='name="shop"'):
    return f"<testsuite {attributes}>{''.join(inside)}</testsuite>"


def suites(*inside):
    return f"<testsuites>{''.join(inside)}</testsuites>"


def report(path, *names, at=None, attributes="", inside=""):
    """Write a JUnit report, `at` seconds after ten o'clock. A test whose name starts with ! fails."""
    if at is not None:
        attributes += f' timestamp="2026-03-01T{10 + at // 3600}:{at // 60 % 60:02}:{at % 60:02}"'
    cases = (case(name.lstrip("!"), FAILURE if name.startswith("!") else "") for name in names)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(suite(inside, *cases, attributes=f'name="shop" {attributes}'))
    return path


def allure1(*tests):
    """Each test is a name, a status and a start."""
    cases = (
        f'<test-case start="{start}" stop="{start + 5}" status="{status}"><name>{name}</name>'
        '<failure><message>no stock</message></failure><steps><step status="passed"><name>open</name></step></steps>'
        "</test-case>"
        for name, status, start in tests
    )
    inside = f"<name>shop</name><test-cases>{''.join(cases)}</test-cases>"
    return f'<ns2:test-suite xmlns:ns2="urn:model.allure.qatools.yandex.ru">{inside}</ns2:test-suite>'


def scenario(name="pay", status="passed", **others):
    step = {"keyword": "When ", "name": "I pay", "result": {"status": status, "duration": 5_000_000}}
    if status == "failed":
        step["result"]["error_message"] = "card declined"
    return {"type": "scenario", "keyword": "Scenario", "name": name, "steps": [step]} | others


def feature(*scenarios, name="cart", keyword="Feature"):
    return {"keyword": keyword, "name": name, "uri": f"{name}.feature", "elements": list(scenarios)}


def dumped(name, status, start, environment="default", **others):
    case_id = md5(name.encode()).hexdigest()
    result = {"id": f"{name}-{start}-{environment}", "name": name, "fullName": name, "status": status, "start": start}
    return result | {"environment": environment, "testCase": {"id": case_id, "fullName": name}} | others


def dump_files(*results):
    return {"test-results.json": json.dumps({each["id"]: each for each in results}), "test-cases.json": "{}"}


def dump(name, *results, **files):
    with zipfile.ZipFile(name, "w") as archive:
        for inside, content in (dump_files(*results) | files).items():
            archive.writestr(inside, content)
    return name


def attempts_in(*paths):
    with ExitStack() as cleanup:
        return Pipeline(list(paths), Options(), cleanup).read().store.attempts
