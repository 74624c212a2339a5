"""The verdict in words. Every command, the replay and the explorer take its word and its sentence from here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from allure_tui.analysis.causes import by_name
from allure_tui.formats.registry import full_message
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.text import Line, brief, plural, some
from allure_tui.report.parts import attempt_item, quoted_lines
from allure_tui.report.section import Item, Listing, Row, Section, row_lines
from allure_tui.verdict.findings.finding import Case, Finding
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.ledger import CODES_OF_FILES
from allure_tui.verdict.run import Run

_MOST_HIDDEN = 5
_MOST_RULES = 5


class Headline(NamedTuple):
    word: str
    role: str
    sentence: str

    @property
    def line(self) -> Line:
        return [(self.word, self.role), (f"  {self.sentence}", "text")]

    def adding(self, sentence: str) -> "Headline":
        return self._replace(sentence=f"{self.sentence} {sentence}")


PASSED = Headline("PASSED", "passed", "Every rule holds on the finished run.")
STILL_JUDGING = Headline("NO VERDICT YET", "dim", "No rule is broken. Looking for failures that no rule saw…")
NOTHING_READ = Headline("NO VERDICT", "dim", "No result has been read yet.")
NOTHING_READABLE = Headline("INCOMPLETE", "warning", "No result can be read.")
TESTS_STOPPED = Headline("NO VERDICT", "warning", "The tests were stopped before they had finished.")
LEFT_EARLY = Headline("NO VERDICT", "warning", "You left the explorer before it had judged every result.")


def headline_of(verdict: Verdict) -> Headline:
    if verdict.stopped_by:
        why = f"Stopped early: {verdict.stopped_by.name} is broken, and no further result could change that."
        return Headline("FAILED", "failed", why)
    if verdict.breaches:
        found = failed([judgement.rule.name for judgement in verdict.breaches])
        return found.adding(f"Also, {' and '.join(gap.text for gap in verdict.gaps)}.") if verdict.gaps else found
    return incomplete(verdict.gaps, verdict) or PASSED


def verdict_line(verdict: Verdict) -> Line:
    return headline_of(verdict).line


def failed(rules: Sequence[str], tests: str = "") -> Headline:
    """Name the broken rules, after a sentence about the `tests` behind them if one is given."""
    sentences = [tests, f"Breached: {some(rules, _MOST_RULES)}." if rules else ""]
    return Headline("FAILED", "failed", " ".join(filter(None, sentences)))


def incomplete(gaps: Sequence[Gap], verdict: Verdict | None) -> Headline | None:
    """Say why a run that breaks no rule does not pass, or return None. The verdict may not be known yet."""
    reasons = [gap.text for gap in gaps]
    if verdict and verdict.at_risk:
        failures = plural(sum(fate.count for fate in verdict.hidden), "failure")
        rules = some([rule.name for rule in verdict.at_risk])
        reasons.insert(0, f"{failures} that no rule saw would break {rules}")
    return Headline("INCOMPLETE", "warning", f"No rule is broken, but {' and '.join(reasons)}.") if reasons else None


def passed_without_rules(run: Run) -> Headline:
    """Say how the tests did in a run that passes and was given no rules."""
    counts = run.store.counts()
    passed = f"{counts['passed']:,} of {plural(sum(counts.values()), 'test')} passed"
    if excused := counts["failed"] + counts["broken"]:
        return PASSED._replace(sentence=f"{passed}. Muted or accepted: {plural(excused, 'failure')}.")
    return PASSED._replace(sentence=f"{passed}, and none fails.")


def false_red_risk(what_allure_does: str, all_passed: bool) -> Headline:
    """Return the headline of a run that passes, and that Allure's gate is likely to fail."""
    outcome = "All tests passed in the end." if all_passed else "The finished run passes."
    return Headline("FALSE RED RISK", "warning", f"{outcome} {what_allure_does}")


def rules_unknown(sentence: str) -> Headline:
    """Return the headline of a run whose rules are in a config that was not run."""
    return Headline("RULES UNKNOWN", "warning", sentence)


def no_results(outcome: str) -> Headline:
    """Return the headline of a test command that wrote no results. `outcome` is such as "exited with 1"."""
    return Headline("NO VERDICT", "warning", f"The command {outcome}, with no results.")


def doubts_section(verdict: Verdict, most: int = _MOST_HIDDEN) -> Section | None:
    """List the failures that make a verdict incomplete, and say how the run could pass."""
    if verdict.word != "incomplete":
        return None
    items = list(map(_doubt_item, first_hidden(verdict, most)))
    rows: list[Row] = [Listing(items, len(verdict.hidden), "failure")]
    if advice := _ways_out(verdict):
        rows.append([(advice, "text")])
    return Section("Failures that no rule saw" if items else "", rows)


def doubt_lines(verdict: Verdict, most: int = _MOST_HIDDEN) -> Iterator[Line]:
    """Draw the doubts to follow the verdict's line, which serves as their heading."""
    section = doubts_section(verdict, most)
    return row_lines(section.rows if section else [], indent="  ")


def without_the_doubts(findings: Sequence[Finding], verdict: Verdict, most: int = _MOST_HIDDEN) -> list[Finding]:
    """Return the findings without the cases that the verdict's own list of doubts shows."""
    listed = first_hidden(verdict, most)
    kept = []
    for finding in findings:
        cases = [case for case in finding.cases if not any(_tells_of(case, hidden) for hidden in listed)]
        kept.append(structs.replace(finding, cases=cases))
    return kept


def _tells_of(case: Case, hidden: Fate) -> bool:
    """Return whether a case is about a hidden failure. An error outside the tests has only its words to go by."""
    if case.attempts:
        return hidden.failure in case.attempts
    return hidden.failure.headline in case.text and hidden.evidence in case.text


def first_hidden(verdict: Verdict, most: int) -> list[Fate]:
    return sorted(verdict.hidden, key=lambda hidden: by_name(hidden.failure))[:most]


def _doubt_item(hidden: Fate) -> Item:
    error = quoted_lines(brief(full_message(hidden.failure)))
    return attempt_item(hidden.failure, rows=[*error, [(hidden.code, "warning"), (f": {hidden.evidence}", "text")]])


def _ways_out(verdict: Verdict) -> str:
    """Return a sentence on how the run could pass, or nothing if no finding is in the way."""
    codes = [hidden.code for hidden in verdict.hidden] + [gap.code for gap in verdict.gaps if gap.code]
    flags = " ".join(f"--allow {code}" for code in sorted(set(codes)))
    if set(codes) == {"several-runs"}:
        return f"To judge only the later run, pass {flags}. For a matrix, label each leg and pass --env-label LABEL."
    if any(hidden.code not in CODES_OF_FILES for hidden in verdict.hidden):
        it = "it" if len(verdict.hidden) == 1 else "them"
        return f"Fix {it}, mute {it} with a resolution, or pass {flags} to accept {it}."
    return f"To accept that, pass {flags}." if flags else ""
