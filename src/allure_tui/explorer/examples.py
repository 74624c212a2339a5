"""Which failure stands for the selection: the error that a test has now, or one real example of a cause."""

from dataclasses import dataclass

from allure_tui.analysis.causes import Cause
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test


@dataclass
class Choice:
    attempt: Attempt
    """The attempt that can be named at once."""
    cause: Cause | None = None

    def example(self, session: Session) -> Attempt:
        """This goes through all the failures of a cause, which takes too long between two keys."""
        return _failure_now(session, self.cause.example) if self.cause else self.attempt

    def is_like(self, other: "Choice | None") -> bool:
        return other is not None and self.attempt is other.attempt and self.cause is other.cause


def choice_for(session: Session, subject: object) -> Choice | None:
    attempt = session.telling_attempt(subject)
    if attempt is None:
        return None
    if isinstance(subject, Test):
        now = _failure_now(session, subject.survivor)
        return Choice(attempt if now is subject.survivor else now)
    return Choice(_failure_now(session, attempt), _cause_under(session, subject))


def _failure_now(session: Session, test: Attempt) -> Attempt:
    current = session.reruns.current(test)
    return current if current.went_wrong else test


def _cause_under(session: Session, heading: object) -> Cause | None:
    """If a filter hides some of a cause's tests, its example and its counts may be of those."""
    if not isinstance(heading, Heading):
        return None
    cause = session.analyses.causes.get(heading.key)
    return cause if cause and len(cause.failures) == heading.tests else None
