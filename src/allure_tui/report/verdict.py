"""The verdict in words. Every command and the explorer take it from here."""

from collections.abc import Iterator

from allure_tui.analysis.causes import by_name
from allure_tui.formats.registry import full_message
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.text import Line, brief, plural, some
from allure_tui.report.parts import and_more, attempt_line
from allure_tui.verdict.judge import Verdict

_MOST_HIDDEN = 5


def verdict_line(verdict: Verdict) -> Line:
    """Return the verdict's word, and its reason."""
    if verdict.stopped_by:
        why = f"Stopped early: no further result could undo the breach of {verdict.stopped_by.name}."
        return [("FAILED", "failed"), (f"  {why}", "text")]
    if verdict.breaches:
        names = [judgement.rule.name for judgement in verdict.breaches]
        also = f" Also, {' and '.join(gap.text for gap in verdict.gaps)}." if verdict.gaps else ""
        return [("FAILED", "failed"), (f"  Breached: {some(names, 5)}.{also}", "text")]
    if verdict.word == "incomplete":
        return [("INCOMPLETE", "warning"), (f"  {why_incomplete(verdict.gaps, verdict)}", "text")]
    return [("PASSED", "passed"), ("  Every rule holds on the finished run.", "text")]


def why_incomplete(gaps: list[Gap], verdict: Verdict | None) -> str:
    """Return a sentence, or nothing if there is no reason. The verdict may not be known yet."""
    reasons = [gap.text for gap in gaps]
    if verdict and verdict.at_risk:
        rules = some([rule.name for rule in verdict.at_risk])
        reasons.insert(
            0, f"{plural(sum(fate.count for fate in verdict.hidden), 'failure')} that no rule saw would breach {rules}"
        )
    return f"No rule is breached, but {' and '.join(reasons)}." if reasons else ""


def doubt_lines(verdict: Verdict, most: int = _MOST_HIDDEN) -> Iterator[Line]:
    """Yield what follows an incomplete verdict: each hidden failure with its error and finding, and the way out."""
    if verdict.word != "incomplete":
        return
    for hidden in first_hidden(verdict, most):
        yield attempt_line(hidden.failure)
        if error := error_of(hidden):
            yield [(f"    {error}", "text")]
        yield [(f"    {hidden.code}", "warning"), (f": {hidden.evidence}", "text")]
    yield from and_more(len(verdict.hidden), most)
    if advice := ways_out(verdict):
        yield [(f"  {advice}", "text")]


def first_hidden(verdict: Verdict, most: int) -> list[Fate]:
    return sorted(verdict.hidden, key=lambda hidden: by_name(hidden.failure))[:most]


def error_of(hidden: Fate) -> str:
    return brief(full_message(hidden.failure))


def ways_out(verdict: Verdict) -> str:
    """Return a sentence on how the run could pass, or nothing if no finding is in the way."""
    codes = [hidden.code for hidden in verdict.hidden] + [gap.code for gap in verdict.gaps if gap.code]
    flags = " ".join(f"--allow {code}" for code in sorted(set(codes)))
    if set(codes) == {"several-runs"}:
        return f"If the later run stands, pass {flags}. If they are legs, label each and pass --env-label LABEL."
    if verdict.hidden:
        it = "it" if len(verdict.hidden) == 1 else "them"
        return f"Mend {it}, mute {it} with a resolution, or pass {flags} to accept {it}."
    return f"To accept that, pass {flags}." if flags else ""
