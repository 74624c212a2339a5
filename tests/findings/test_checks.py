"""What holds for every check."""

import importlib
import pkgutil

from allure_tui import findings
from allure_tui.findings.checks import CHECKS, COSTLY, find
from allure_tui.model.chunk import Chunk
from allure_tui.model.losses import Loss, misread
from allure_tui.report.parts import finding_lines
from allure_tui.text import plain
from tests.support.results import add, empty_run, result, run_of


def in_one_file(attempts, name):
    for attempt in attempts:
        attempt.file_name = name


def finding_of(run, code):
    return next(finding for finding in find(run) if finding.code == code)


def test_every_check_is_registered_once():
    names = [module.name for module in pkgutil.iter_modules(findings.__path__)]
    modules = [importlib.import_module(f"allure_tui.findings.{name}") for name in names]
    checks = [module.check for module in modules if hasattr(module, "check")]
    assert checks
    for check in checks:
        assert [*CHECKS, *COSTLY.values()].count(check) == 1, check.__module__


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
    assert [case.text for case in finding.cases] == ["second/both is a copy of first/both"]
    assert finding.hides_failure


def test_a_case_names_the_file_of_its_attempts_once():
    run = run_of([result(status="failed"), result(status="skipped", at=1)])
    in_one_file(run.store.attempts, "both")
    finding = finding_of(run, "skip-hides-failure")
    lines = list(finding_lines(finding, most=3))
    assert finding.files == ["results/both"]
    assert plain(lines[-1]).strip() == "results/both"
