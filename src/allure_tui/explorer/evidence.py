"""The attempt that tells most about what is selected."""

from allure_tui.errors import Unreadable
from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Attachment, Fixtures
from allure_tui.retries.store import Test

_MOST_LOOKED_AT = 1000


def telling_attempt(session: Session, subject: object) -> Attempt | None:
    """A test's last failure, or else its survivor. For a cause, its first test."""
    if isinstance(subject, Test):
        failures = subject.failures
        return failures[-1] if failures else subject.survivor
    if isinstance(subject, Heading) and subject.failing and session.tests.grouping == "cause":
        return next(iter(session.tests.members(subject, most=1)), None)
    return None


class Evidence:
    """An attempt with what can be read of it."""

    def __init__(self, session: Session, attempt: Attempt) -> None:
        self.attempt = attempt
        self.detail: AttemptDetail | None
        try:
            self.detail = AttemptDetail(session, attempt)
        except Unreadable:
            self.detail = None

    @property
    def fixtures(self) -> Fixtures | None:
        """None until they are read. Only a failure's are worth reading every container for."""
        return self.detail.fixtures() if self.detail and self.attempt.went_wrong else None

    def attachments(self) -> list[Attachment]:
        """Images first."""
        found = self.detail.attachments(self.fixtures) if self.detail else []
        return sorted(found, key=lambda attachment: not attachment.type.startswith("image/"))

    def close(self) -> None:
        if self.detail:
            self.detail.close()


def images_of(session: Session, attempt: Attempt) -> list[AttachedFile]:
    """All its images, those of its fixtures too. Raises Unreadable."""
    detail = AttemptDetail(session, attempt)
    attachments = detail.attachments(detail.content.fixtures or session.containers.fixtures_of(attempt))
    files = (inspect(attempt.folder, attachment, attempt.file) for attachment in attachments[:_MOST_LOOKED_AT])
    return [file for file in files if file.is_image]
