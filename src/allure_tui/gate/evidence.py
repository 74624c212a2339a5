"""What the gate needs to know of a run."""

from typing import TYPE_CHECKING, Protocol

from allure_tui.gate.doubts import Gap, HiddenFailure
from allure_tui.history.past import Past
from allure_tui.model.metrics import MetricsFile
from allure_tui.retries.store import RetryStore

if TYPE_CHECKING:
    from allure_tui.gate.rules import Rule


class Evidence(Protocol):
    store: RetryStore
    rules: list["Rule"]
    metrics: dict[MetricsFile, int]

    @property
    def gaps(self) -> list[Gap]:
        """What went unjudged, and was not allowed to."""

    @property
    def hidden_failures(self) -> list[HiddenFailure]:
        """Those that are neither muted nor accepted."""

    def allows(self, code: str) -> bool:
        """Whether the user has accepted this finding."""

    @property
    def past(self) -> Past | None:
        """The earlier runs, if they have been read and there are any."""

    @property
    def max_attempts(self) -> int | None:
        """How often the runner tries a test, if the user has said."""

    @property
    def can_mute(self) -> bool:
        """Whether the config can hide a failure from the rules."""
