"""How long it takes to group many failures by their causes."""

import json
import time
from contextlib import ExitStack
from statistics import median

from allure_tui.analysis.causes import causes_of
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from benchmarks.commands import gate
from benchmarks.make_results import attempt
from benchmarks.measure import Row, seconds

FAILURES = 10_000
TRACE = """\
    def test_case():
>       assert shop.function_{function}(order) == {value!r}
E       AssertionError: assert 'none' == {value!r}

tests/shop/test_area_{file}.py:{line}: AssertionError"""


def rows(data):
    folder = data.made(f"{FAILURES}-assertions", _failed_assertions)
    with ExitStack() as cleanup:
        run = Pipeline([str(folder)], Options(), cleanup).read()
        took = median(_time_to_group(run) for _ in range(5))
        yield Row(f"Grouping {FAILURES:,} failures", f"{took:.2f} s", f"into {len(causes_of(run)):,} causes")
    (whole,) = seconds(gate(folder, "--max-failures", str(FAILURES)))
    yield Row("`gate` on them, which finds each one's failing line as it reads", f"{whole:.2f} s")


def _time_to_group(run):
    began = time.perf_counter()
    causes_of(run)
    return time.perf_counter() - began


def _failed_assertions(folder):
    """Every failure has a message of its own. Four tests share a line, and a hundred lines a function."""
    folder.mkdir(parents=True)
    for test in range(FAILURES):
        value = "".join(chr(ord("a") + int(digit)) for digit in str(test))
        trace = TRACE.format(function=test // 4 % 25, value=value, file=test // 400, line=test // 4 % 100 + 1)
        details = {"message": f"AssertionError: assert 'none' == {value!r}", "trace": trace}
        result = attempt(test, "failed", 1_760_000_000_000 + test, str(test)) | {"statusDetails": details}
        (folder / f"{test}-result.json").write_text(json.dumps(result))
