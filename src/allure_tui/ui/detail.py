"""The page of one attempt."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.reactive import var

from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.playhead import after
from allure_tui.explorer.session import Session
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Fixtures, Step
from allure_tui.model.text import Line
from allure_tui.report.detail import detail_lines
from allure_tui.report.neighbours import neighbour_lines
from allure_tui.report.since import since_section
from allure_tui.ui.base.document import Document
from allure_tui.ui.base.state import Followed, State
from allure_tui.ui.base.workers import in_thread
from allure_tui.ui.messages import Open


@dataclass
class FixturesRead(Message, bubble=False):
    detail: AttemptDetail
    fixtures: Fixtures


class ImagesCounted(Message):
    """The attempt in view has another number of images than the one before it."""


class DetailDocument(Document):
    """Shows an attempt's detail at once, and its fixtures when every container of its folder has been read."""

    images = var(0, init=False)

    def watch_images(self) -> None:
        self.post_message(ImagesCounted())

    @property
    def detail(self) -> AttemptDetail | None:
        raise NotImplementedError

    def show_detail(self) -> None:
        self.images = self.detail.count_images() if self.detail else 0
        self.renew()
        self.redraw()

    @in_thread("fixtures")
    def read_fixtures(self, detail: AttemptDetail, only_if_any: bool = False) -> None:
        fixtures = self.session.containers.fixtures_of(detail.attempt)
        if fixtures != Fixtures() or not only_if_any:
            self.post_message(FixturesRead(detail, fixtures))

    def on_fixtures_read(self, message: FixturesRead) -> None:
        message.detail.add_fixtures(message.fixtures)
        self.show_detail()


class DetailPage(DetailDocument):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "other_attempt(1)", "attempts", key_display="←→", tooltip="Go to another attempt"),
        Binding("left,h", "other_attempt(-1)"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "right", "r", "e", "I", "y", "p", "c", "colon", "escape")
    FOLLOWS: ClassVar[Followed] = (State.lanes, State.history, State.findings)

    def __init__(self, session: Session, detail: AttemptDetail) -> None:
        super().__init__(session)
        self._detail = detail
        arrival = session.arrival_of(detail.attempt)
        self._siblings = [detail.attempt] if arrival is None else session.view.run.store.test(arrival).attempts
        self.renew(at=detail.failed_step)

    @property
    def attempt(self) -> Attempt:
        return self._detail.attempt

    @property
    def detail(self) -> AttemptDetail:
        return self._detail

    @property
    def has_other_attempts(self) -> bool:
        return len(self._siblings) > 1

    def on_mount(self) -> None:
        self.images = self._detail.count_images()
        if self._detail.fixtures is None:
            self.read_fixtures(self._detail)

    def title(self) -> Line:
        number = self._siblings.index(self.attempt) + 1
        return [("Detail", "strong"), (" ─ ", "border"), (f"attempt {number:,} of {len(self._siblings):,}", "dim")]

    def lines(self, width: int) -> Iterable[Line]:
        detail = self._detail
        lanes = self.session.analyses.lanes
        neighbours = neighbour_lines(detail.attempt, lanes) if lanes else ()
        history = self.session.analyses.history
        since = since_section(history.since(self._siblings[-1])) if history else ()
        findings = self.session.analyses.findings
        fate = findings.fates.get((detail.attempt.file, detail.attempt.place)) if findings else None
        excerpts = detail.evidence.excerpts
        return detail_lines(
            detail.attempt, detail.content, detail.fixtures, detail.opened, excerpts, since, neighbours, fate
        )

    def action_open(self) -> None:
        step = self.target
        if isinstance(step, Step):
            self._detail.toggle(step)
            self.renew(at=step)
        else:
            super().action_open()

    def action_other_attempt(self, by: int) -> None:
        if not self.has_other_attempts:
            self.tell("This test has no other attempt.")
        else:
            self.post_message(Open(after(self.attempt, self._siblings, by)))
