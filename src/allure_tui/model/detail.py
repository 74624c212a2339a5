"""Everything in a result that is read from disk only when somebody looks."""

from msgspec import Struct

from allure_tui.model.attempt import Status
from allure_tui.model.fields import Parameter


class Attachment(Struct, frozen=True):
    name: str
    type: str
    source: str
    """The name of its file, in the folder of the result."""


class Link(Struct, frozen=True):
    name: str
    type: str
    url: str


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


class Detail(Struct):
    body: Step
    description: str
    links: list[Link]
    title_path: list[str]
    flaky: bool


class Fixtures(Struct):
    """The set-up and tear-down of a result."""

    befores: list[Step] = []
    afters: list[Step] = []
    unreadable: list[str] = []
    """Containers of the directory that cannot be read, and so may be this result's."""
