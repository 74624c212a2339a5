"""Everything in a result that is read from disk only when somebody looks."""

from collections.abc import Callable, Sequence

from msgspec import Struct, structs

from allure_tui.model.attempt import FAILING, Status
from allure_tui.model.fields import Link, Parameter
from allure_tui.model.secrets import masked, masked_values
from allure_tui.model.text.masking import SECRETS

_TEXTS_OF_A_STEP = ("name", "message", "trace", "expected", "actual")


class Attachment(Struct, frozen=True):
    name: str
    type: str
    source: str
    """The name of its file, in the folder of the result."""
    embedded: Callable[[], bytes] | None = None
    """Reads an attachment that has no file and lies inside the report. Raises Unreadable."""
    size: int = 0
    """The rough size of an embedded attachment."""
    secrets: Sequence[str] = ()
    """The secrets of the attachment's test."""


class Step(Struct, eq=False):
    """A step or a fixture; also the body of a result."""

    name: str
    status: Status
    duration: float | None
    message: str
    trace: str
    expected: str
    actual: str
    parameters: list[Parameter]
    steps: "list[Step]"
    attachments: list[Attachment]

    @property
    def failed_steps(self) -> "list[Step]":
        """The way down to the failure: a step of this one, a step of that, and so on. Empty if none failed.

        Of several, the last is taken, since a test goes on only after a failure that it has caught.
        """
        for step in reversed(self.steps):
            deeper = step.failed_steps
            if step.status in FAILING or (deeper and step.status != "passed"):
                return [step, *deeper]
        return []

    @property
    def error_trace(self) -> str:
        steps = [self, *reversed(self.failed_steps)]
        return next((step.trace for step in steps if step.trace.strip()), "")

    @property
    def all_attachments(self) -> list[Attachment]:
        """The attachments of the steps inside it, in their order, and then its own."""
        return [attachment for step in self.steps for attachment in step.all_attachments] + self.attachments

    @property
    def error_message(self) -> str:
        """Its own message; or else that of the innermost failed step that has one; or else its trace."""
        steps = [self, *reversed(self.failed_steps)]
        texts = [step.message for step in steps] + [step.trace for step in steps]
        return next((text for text in texts if text.strip()), "")

    @property
    def secrets(self) -> list[str]:
        """The masked values of its own parameters, and of those of the steps in it."""
        return masked_values(self.parameters) + [secret for step in self.steps for secret in step.secrets]

    def without(self, secrets: list[str]) -> "Step":
        """Return the step with stars wherever it quotes one of these values, or a secret of the run."""
        if not (secrets or SECRETS):
            return self

        def mask(text: str) -> str:
            return SECRETS(masked(text, secrets))

        return structs.replace(
            self,
            steps=[step.without(secrets) for step in self.steps],
            parameters=[each._replace(value=mask(each.shown), unescaped="") for each in self.parameters],
            attachments=[structs.replace(each, name=mask(each.name), secrets=secrets) for each in self.attachments],
            **{name: mask(getattr(self, name)) for name in _TEXTS_OF_A_STEP},
        )


class Detail(Struct):
    body: Step
    description: str
    links: list[Link]
    title_path: list[str]
    flaky: bool
    written_status: str = ""
    """The status as the file spells it."""
    fixtures: "Fixtures | None" = None
    """The fixtures, for a format that does not keep them in containers."""


class Fixtures(Struct):
    """The set-up and tear-down of a result."""

    befores: list[Step] = []
    afters: list[Step] = []
    unreadable: list[str] = []
    """Containers of the directory that cannot be read, and so may be this result's."""
