"""Write JUnit XML in the shape of Surefire's, with some captured output in every test case."""

from pathlib import Path

OUTPUT = "INFO  shop.Checkout - the basket was priced &amp; the stock reserved\n" * 3
FLAKY = (
    '<flakyFailure message="no answer in 500 ms" type="java.io.IOException"><stackTrace>{}</stackTrace></flakyFailure>'
)
TRACE = "java.io.IOException: no answer in 500 ms\n" + "\tat shop.Gateway.pay(Gateway.java:41)\n" * 8


def make_reports(folder: Path, cases: int, files: int) -> None:
    """One test in twenty is flaky."""
    folder.mkdir(parents=True)
    for file in range(files):
        numbers = range(file * cases // files, (file + 1) * cases // files)
        suite = f'<testsuite name="shop.Suite{file}" timestamp="2026-01-05T10:00:00">\n'
        (folder / f"TEST-{file}.xml").write_text(suite + "".join(map(_case, numbers)) + "</testsuite>\n")


def _case(number: int) -> str:
    retry = FLAKY.format(TRACE) if number % 20 == 0 else ""
    attributes = f'name="pays{number}" classname="shop.CartTest{number // 100}" time="0.{number % 997:03}"'
    return f"<testcase {attributes}>{retry}<system-out>{OUTPUT}</system-out></testcase>\n"
