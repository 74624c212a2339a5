"""A report in Markdown, for a job's summary or a comment."""

from collections.abc import Callable, Iterator, Sequence

from allure_tui.analysis.causes import Cause
from allure_tui.analysis.shards import shards_of
from allure_tui.formats.registry import full_message
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.model.text import GLYPHS, Line, brief, duration, gist, plain, plural, some
from allure_tui.model.text.safety import inert_text
from allure_tui.report.causes import MOST_OWNERS, own_onset, owners_word
from allure_tui.report.gate import rule_row
from allure_tui.report.markup import block, code, prose, table_row
from allure_tui.report.parts import costliest, mark_spans, past_words, runs_strip, scope_line
from allure_tui.report.shards import build_markdown, shards_markdown
from allure_tui.report.since import since_markdown
from allure_tui.report.verdict import error_of, first_hidden, verdict_line, ways_out
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.run import Run

MOST_BYTES = 59_000
"""A comment on GitHub takes 65,536 characters."""
_CAPS = (50, 25, 12, 6, 3, 1)
_MOST_QUOTED = 3
_SIGNS = {"passed": "✅", "failed": "❌", "incomplete": "⚠️"}


def run_markdown(
    run: Run,
    verdict: Verdict | None,
    causes: Sequence[Cause],
    findings: Sequence[Finding],
    story: Sequence[Line] = (),
) -> str:
    """The verdict if there are rules, and the causes, flaky tests and findings. `story` is text to quote above them."""
    flaky = run.flaky_tests()
    shards = shards_of(run)

    def sections(most: int) -> Iterator[list[str]]:
        yield _heading(run, verdict)
        if story:
            yield [*block(map(plain, story[: 2 * most])), *left_out(len(story), 2 * most, "line")]
        if verdict:
            yield _hidden_failures(verdict, most)
            yield _rules(run, verdict, most)
            yield from _other_offenders(verdict, most)
        yield [*shards_markdown(shards, most), *left_out(len(shards), most, "shard")]
        yield _causes(causes, most, run)
        yield _flaky(flaky, most, run.past)
        yield _findings(findings, most)

    return within_the_limit(sections)


def within_the_limit(sections: Callable[[int], Iterator[list[str]]]) -> str:
    """The sections with lists that are as long as fits. They are given the most items that a list may have."""
    for most in _CAPS:
        lines = [line for section in sections(most) if section for line in (*section, "")]
        text = "".join(inert_text(line) + "\n" for line in lines)
        if len(text.encode()) <= MOST_BYTES:
            break
    return text


def left_out(total: int, shown: int, noun: str, indent: str = "") -> list[str]:
    if total <= shown:
        return []
    words = f"*{plural(total - shown, f'more {noun}')} left out.*"
    return [f"{indent}- {words}"] if indent else ["", words]


def _heading(run: Run, verdict: Verdict | None) -> list[str]:
    counts = run.store.counts()
    parts = [f"{GLYPHS[status]} {count:,} {status}" for status, count in counts.items() if count]
    if flaky := run.flaky_count():
        parts.append(f"{flaky:,} flaky")
    facts = [f"**{' · '.join(parts) or 'No tests'}**", "", code(plain(scope_line(run))), *build_markdown(run.build)]
    if verdict:
        (word, _), (reason, _) = verdict_line(verdict)
        return [f"## {_SIGNS[verdict.word]} {word}", "", prose(reason), "", *facts]
    failing = counts["failed"] + counts["broken"]
    title = f"{_SIGNS['failed']} {plural(failing, 'failing test')}" if failing else "No failing test"
    return [f"## {title}", "", *facts]


def _hidden_failures(verdict: Verdict, most: int) -> list[str]:
    if not verdict.hidden:
        return []
    lines = ["### Failures that no rule saw", ""]
    for hidden in first_hidden(verdict, most):
        error = code(error_of(hidden) or "(no message)")
        lines.append(f"- {_test(hidden.failure)}: {error} (**{hidden.code}:** {prose(hidden.evidence)})")
    return [*lines, *left_out(len(verdict.hidden), most, "failure"), "", prose(ways_out(verdict))]


def _rules(run: Run, verdict: Verdict, most: int) -> list[str]:
    judgements = verdict.judgements
    if len(judgements) > most:
        judgements = sorted(judgements, key=lambda judgement: judgement.passed is not False)
    lines = [table_row(["", "Rule", "Limit", "Actual", ""]), table_row(["---"] * 5)]
    for judgement in judgements[:most]:
        mark, name, limit, actual, note = (text for text, _ in rule_row(judgement, verdict, run))
        lines.append(table_row([mark, code(name), prose(limit), prose(actual), prose(note)]))
    return lines + left_out(len(judgements), most, "rule")


def _other_offenders(verdict: Verdict, most: int) -> Iterator[list[str]]:
    """The tests behind a breach that neither the causes nor the flaky tests list."""
    for breach in verdict.breaches[:most]:
        rule = breach.rule
        if breach.offenders and not rule.is_about_failures and not rule.on_flaky_tests:
            shown = breach.offenders[:most]
            items = [f"- {_test(each)} {rule.peak.remark(each) if rule.peak else ''}".rstrip() for each in shown]
            yield [f"### Behind {code(rule.name)}", "", *items, *left_out(len(breach.offenders), most, "test")]


def _test(attempt: Attempt, past: Past | None = None) -> str:
    spans = mark_spans(attempt)
    if past:
        record = past.record_of(attempt)
        spans += past_words(attempt, record)
        spans += [(f"earlier {plain(runs_strip(record))}", "dim")] if record.entries else []
    marks = ", ".join(text.strip() for text, _ in spans)
    return f"{code(attempt.full_title)} ({marks})" if marks else code(attempt.full_title)


def _causes(causes: Sequence[Cause], most: int, run: Run) -> list[str]:
    if not causes:
        return []
    past = run.past
    onsets = run.onsets()
    lines = ["### Causes", ""]
    for cause in causes[:most]:
        failures = cause.first(max(1, most // 5))
        new = f", {len(cause.new):,} new" if cause.new else ""
        lines.append(f"- **{plural(len(cause.failures), 'test')}{new}:** {code(cause.text)}")
        lines += [f"  - {note}" for note in _notes_on(cause)]
        quoted: set[str] = set()
        for failure in failures:
            said = " ".join(gist(full_message(failure)))
            is_news = said not in cause.text and said not in quoted and len(quoted) < _MOST_QUOTED
            quoted.add(said)
            example = f": {code(said)}" if is_news else ""
            lines.append(f"  - {_test(failure, past)}{example}")
            if since := own_onset(failure, cause, onsets):
                lines.append(f"    - {since_markdown(since)}")
        lines += left_out(len(cause.failures), len(failures), "test", indent="  ")
    return lines + left_out(len(causes), most, "cause")


def _notes_on(cause: Cause) -> Iterator[str]:
    if cause.since:
        yield since_markdown(cause.since)
    if cause.cluster:
        yield prose(cause.cluster)
    if cause.owners:
        yield f"{owners_word(cause)} {some(list(map(code, cause.owners)), MOST_OWNERS)}"


def _flaky(tests: Sequence[Test], most: int, past: Past | None) -> list[str]:
    if not tests:
        return []
    lines = ["### Flaky: failed, and then passed", ""]
    for test in costliest(tests, most):
        error = brief(full_message(test.failures[0])) or "(no message)"
        lines.append(f"- {_test(test.survivor, past)}, {duration(test.time_lost)} lost: {code(error)}")
    return lines + left_out(len(tests), most, "flaky test")


def _findings(findings: Sequence[Finding], most: int) -> list[str]:
    if not findings:
        return []
    lines = ["### Findings", ""]
    most_cases = most // 5
    for finding in findings[:most]:
        sentences = " ".join(prose(f"{sentence}.") for sentence in (finding.happened, finding.effect, finding.fix))
        lines.append(f"- **{finding.code}:** {sentences}")
        lines += [f"  - {code(case.text)}" for case in finding.cases[:most_cases]]
        lines += left_out(len(finding.cases), most_cases, "case", indent="  ")
    return lines + left_out(len(findings), most, "finding")
