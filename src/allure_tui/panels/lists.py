"""The three tabs: tests, flips and findings."""

from collections.abc import Iterator

from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.model.attempt import Attempt
from allure_tui.panels.page import Page
from allure_tui.panels.panel import ListPanel
from allure_tui.report.parts import MOST_LISTED, finding_lines, title_spans
from allure_tui.report.summary import attempt_strip
from allure_tui.report.wrap import spread, width_of
from allure_tui.retries.store import Flip, Test
from allure_tui.text import GLYPHS, Line, duration, plural

_MOST_CASES = 200


class TestsTab(ListPanel):
    __test__ = False  # for pytest
    hints = "enter /=find t x space right b n e"

    def __init__(self, session: Session) -> None:
        self._session, self._tests = session, session.tests

    def title(self) -> Line:
        return [("1:Tests", "text")]

    def note(self) -> Line:
        tests = self._tests
        settings = [f"/{tests.query.text}" * bool(tests.query.text), f"by {tests.sort}" * (tests.sort != "status")]
        settings.append(f"per {tests.grouping}" * (tests.grouping != "none"))
        count = plural(tests.matching, "test") + " so far…" * tests.busy
        return [*((f"{text} · ", "accent") for text in settings if text), (count, "dim")]

    def count(self) -> int:
        return len(self._tests.rows)

    @property
    def cursor(self) -> int:
        return self._tests.cursor

    def put_cursor(self, index: int) -> None:
        self._tests.move_to(index)

    @property
    def arrival(self) -> int | None:
        return selected.leader if isinstance(selected := self._tests.selected, Test) else None

    @property
    def target(self) -> object:
        return selected.survivor if isinstance(selected := self._tests.selected, Test) else selected

    def row(self, index: int, width: int) -> Line:
        if isinstance(test := self._tests.entry(index), Heading):
            failing = [(f" ✗ {test.failing:,} ·", "failed")] if 0 < test.failing < test.tests else []
            total = (f" {plural(test.tests, 'test')}", "failed" if test.failing == test.tests else "dim")
            return spread([("+ " if test.folded else "− ", "dim"), (test.text, "strong")], [*failing, total], width)
        survivor, findings = test.survivor, self._session.findings.result
        indent = "  " * (self._tests.grouping != "none")
        words = (survivor.resolution, survivor.failing and self._session.settled_word(test))
        marks = [(f" {word}", "dim" if word == "provisional" else "warning") for word in words if word]
        if findings and not findings.flagged.isdisjoint(test.attempts):
            marks.append((" ⚑", "warning"))
        attempts = attempt_strip(test, 6)
        right = [
            *marks,
            (" ", "text"),
            *attempts,
            (f"{' ⇄' * test.flipped:<{max(2, 5 - len(attempts))}}", "flip"),
            (f"{duration(survivor.duration):>8}", "dim"),
        ]
        glyph = (f"{indent}{GLYPHS[survivor.status]} ", survivor.status)
        return spread([glyph, *title_spans(survivor, width - width_of([glyph, *right]))], right, width)

    def when_empty(self) -> list[Line]:
        session, query = self._session, self._tests.query
        if session.view.size and not session.position:
            return [[("Nothing has arrived yet. Press → to step, Space to play, or ] for the end.", "dim")]]
        if session.view.size:
            text = query.mistake or ("Searching…" if self._tests.busy else "No test matches. Esc clears the filter.")
            return [[(text, "warning" if query.mistake else "dim")]]
        if session.loading:
            return [[("Reading…", "dim")]]
        if session.command and not session.running:
            return [[(f"The command wrote no results to {session.pipeline.feed.source}.", "warning")]]
        waiting = f"Watching {session.pipeline.feed.source} for results."
        return [[(text, "text")] for text in (session.pipeline.hint, waiting) if text]


class FlipsTab(ListPanel):
    """Newest first. The cursor stays on its flip, or on the newest if it was there."""

    hints = "enter a n c space right"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._chosen: int | None = None

    def title(self) -> Line:
        return [("2:Flips", "text"), (f" ⇄ {self.count():,}" * bool(self.count()), "flip")]

    def count(self) -> int:
        return self._session.view.run.store.flips_before(self._session.position)

    @property
    def cursor(self) -> int:
        return 0 if self._chosen is None else max(0, self.count() - 1 - self._chosen)

    def put_cursor(self, index: int) -> None:
        self._chosen = self.count() - 1 - index if index else None

    def _flip(self, index: int) -> Flip:
        return self._session.view.run.store.flips[self.count() - 1 - index]

    @property
    def arrival(self) -> int | None:
        return self._flip(self.cursor).arrival if self.count() else None

    @property
    def target(self) -> object:
        return self._session.view.run.store.attempts[self._flip(self.cursor).retracted] if self.count() else None

    def row(self, index: int, width: int) -> Line:
        flip, view = self._flip(index), self._session.view
        left = [
            (f"{flip.arrival + 1:>{len(f'{view.size:,}')},}  ", "dim"),
            (GLYPHS[flip.before], flip.before),
            (" → ", "dim"),
            (f"{GLYPHS[flip.after]} ", flip.after),
            *title_spans(view.run.store.attempts[flip.arrival]),
        ]
        return spread(left, [(f" retracts {flip.retracted + 1:,}", "dim")], width)

    def when_empty(self) -> list[Line]:
        return [[("No arrival has changed a test's status, up to here and in this order. Press o for another.", "dim")]]


class FindingsTab(Page):
    hints = "down enter w c z"

    def __init__(self, session: Session) -> None:
        super().__init__("Findings", self._listed, lambda: session.findings.result)
        self._session = session

    def title(self) -> Line:
        found = self._session.findings.result
        if not found or not found.all:
            return [("3:Findings", "text")]
        return [("3:Findings", "text"), (f" ⚑ {len(found.all)}", "failed" if found.all[0].hides_failure else "warning")]

    @property
    def arrival(self) -> int | None:
        return self._session.arrival_of(self.target) if isinstance(self.target, Attempt) else None

    def _listed(self, width: int) -> Iterator[Line]:
        if not (found := self._session.findings.result):
            yield [("Looking…", "dim")]
            return
        for problem in (pending := self._session.run.problems_of("pending"))[:MOST_LISTED]:
            yield [(f"{problem.file} is pending: {problem.reason}.", "warning")]
        for number, finding in enumerate(found.all):
            yield from [[]] * bool(number or pending)
            yield from finding_lines(finding, _MOST_CASES, indent="")
        if not found.all and not pending:
            yield [("Nothing surprising: every file was read, and every merge looks like a retry.", "dim")]
