"""What holds for every check."""

import inspect
import sys
from collections import Counter

from allure_tui.model.chunk import Chunk
from allure_tui.model.losses import Loss, misread
from allure_tui.model.text import plain
from allure_tui.report.parts import finding_lines
from allure_tui.verdict.findings.checks import CHECKS, find
from allure_tui.verdict.findings.codes import CODES
from tests.support.results import add, empty_run, result, run_of


def in_one_file(attempts, name):
    for attempt in attempts:
        attempt.file_name = name


def finding_of(run, code):
    return next(finding for finding in find(run) if finding.code == code)


def test_every_check_is_registered_once():
    topics = {sys.modules[check.__module__] for check in CHECKS}
    functions = [each for topic in topics for name, each in vars(topic).items() if not name.startswith("_")]
    checks = [each for each in functions if inspect.isfunction(each) and sys.modules[each.__module__] in topics]
    assert Counter(checks) == Counter(CHECKS)
    assert sorted(check.__name__.replace("_", "-") for check in CHECKS) == sorted(CODES)


def test_a_file_that_allure_skips_brings_all_its_attempts():
    run = run_of([result("a", "failed"), result("b"), result("c")])
    in_one_file(run.store.attempts[:2], "both")
    for attempt in run.store.attempts[:2]:
        misread(attempt, None, Loss.LINK)
    run.add(Chunk(has_losses=True))
    finding = finding_of(run, "allure3-skips-file")
    assert [attempt.name for attempt in finding.cases[0].attempts] == ["a", "b"]
    assert finding.hides_failure
    assert "drops 2 results" in finding.happened


def test_a_copied_file_is_one_case_however_many_attempts_it_holds():
    results = [result("a"), result("b", "failed")]
    run = empty_run()
    add(run, results, "first")
    add(run, results, "second")
    for copy_and_original in run.copies.copies:
        in_one_file(copy_and_original, "both")
    finding = finding_of(run, "duplicate-uuid")
    assert [case.text for case in finding.cases] == ["a: second/both is a copy of first/both"]
    assert finding.hides_failure


def test_a_case_names_its_test_and_no_result_s_file():
    run = run_of([result(status="failed"), result(status="skipped", at=1)])
    in_one_file(run.store.attempts, "both")
    finding = finding_of(run, "skip-hides-failure")
    lines = list(finding_lines(finding, most=3))
    assert finding.files == ["results/both"]
    assert plain(lines[-1]).strip() == "- test_a: failed, then skipped"
