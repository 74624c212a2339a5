"""What the rest of the program may ask of any rule, and the base classes for ceilings, floors and custom rules."""

import collections
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from msgspec import Struct

from allure_tui.history.past import Past
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.chunk import MetricsFile
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.store import RetryStore, Test
from allure_tui.verdict.rules.limits import Amount, Example, FalseRedCause, LimitKind

Totals = Sequence[Any]
"""What a rule has added up. Each total is a plain number, or an array with one for each of many cases."""
Predicate = Callable[[Attempt], bool]
RESOLVED = 1
"""The bit of `Attempt.hidden_from` that hides a muted or accepted failure from every rule."""


class Counter(NamedTuple):
    """One total: how many attempts are of some kind. Reuse a counter, since its answers are cached by `counts`."""

    counts: Predicate
    harmful: bool
    """Whether a higher count moves the rule towards failing. If not, a higher count helps."""
    by_environment: bool = False
    """Whether the counter looks only at the environment, which is the same for a failure and its retry."""
    of_failures: bool = False
    """Whether it counts only failed and broken attempts."""


class Peak(NamedTuple):
    """The highest value of some measure among the attempts. It is only shown, and the counters decide."""

    of: Callable[[Attempt], float]
    remark: Callable[[Attempt], str]
    """What to say beside an offender."""


class Samples(NamedTuple):
    """Two totals: the sum of one metric's samples, and their number."""

    metric: str

    def totals(self, files: Iterable[MetricsFile]) -> tuple[float, int]:
        values = [value for file in files for value in file.values.get(self.metric, ())]
        return sum(values), len(values)


class Flag(NamedTuple):
    name: str
    metavar: str
    help: str


class Scale(NamedTuple):
    """How a chart shows a rule's `level`."""

    measure: str
    """What the level counts, such as "failures"."""
    lower_is_worse: bool = False
    first_position: int = 0
    """The level means nothing before this many results."""


class Safety(NamedTuple):
    safe: bool
    reason: str


class MetricHistory(Protocol):
    """What a config says of a metric."""

    def previous(self, metric: str) -> float | None:
        """Return the metric's value in the newest earlier run that has one."""

    def better(self, metric: str) -> str:
        """Return which direction of the metric is better: `lower`, `higher`, or "" if the config does not say."""


class JudgedRun(Protocol):
    """What the gate needs to know of a run."""

    store: RetryStore
    rules: list["Rule"]
    metrics: dict[MetricsFile, int]

    @property
    def gaps(self) -> list[Gap]:
        """Everything that could not be judged, except what --allow accepts."""

    @property
    def doubts(self) -> list[Fate]:
        """The failures that no rule sees and nothing forgives, except those that a gap already reports."""

    def flaky_tests(self, position: int = ...) -> list[Test]:
        """Return the tests that passed on a retry."""

    @property
    def past(self) -> Past | None:
        """The earlier runs, if they have been read and there are any."""

    @property
    def max_attempts(self) -> int | None:
        """How often the runner tries a test, if the user has said."""

    @property
    def can_mute(self) -> bool:
        """Whether the config can hide a failure from the rules."""


class Rule(Struct, frozen=True):
    """A rule says what it adds up and which totals pass. It knows nothing of order.

    Its totals come from `counters`, followed by the `peak` if it has one, or from `samples` or the flaky tests.
    `holds` and `level` use only arithmetic and comparisons, so they take plain numbers or whole arrays of them.
    That one definition serves the final verdict, the replay and the odds.

    A new rule on tests extends `Ceiling` or `Floor`, and has to give only a `key`, a `scale`, a `risk` and its
    `counters`; and `in_allure = False`, if Allure lacks it. Everything else has a default.
    """

    key: ClassVar[str]
    scale: ClassVar[Scale]
    risk: ClassVar[str] = ""
    """How a fast-fail on this rule can stop a run that would pass."""
    flag: ClassVar[Flag | None] = None
    limit_kind: ClassVar[LimitKind] = Amount()
    peak: ClassVar[Peak | None] = None
    offence: ClassVar[tuple[str, str]] = ("fails", "fail")
    """The verb for one offending test, and the verb for several."""
    evaluated: ClassVar[bool] = True
    in_allure: ClassVar[bool] = True
    """Whether Allure has this rule. If not, its flag adds to the config's rules, and Allure's replay ignores it."""
    needs_the_past: ClassVar[bool] = False
    on_flaky_tests: ClassVar[bool] = False
    """Whether the rule's only total is the number of flaky tests, which no counter of single attempts can give."""

    limit: Any
    group: int = 0
    group_id: str = ""
    fast: bool = False
    mask: int = RESOLVED
    """The rule does not see an attempt that has any of these bits in `hidden_from`."""

    # What it is called.

    @property
    def name(self) -> str:
        """The rule's name as Allure prints it, with its group's id."""
        return f"{self.group_id}/{self.key}" if self.group_id else self.key

    @property
    def label(self) -> str:
        """The rule's key, followed by the metric's name for a rule on a metric."""
        return f"{self.key} {self.samples.metric}" if self.samples else self.key

    # What it adds up.

    @property
    def filtered(self) -> bool:
        return self.mask != RESOLVED

    @property
    def counters(self) -> tuple[Counter, ...]:
        return ()

    def counters_fed_by(self, peer: "Rule") -> tuple[Counter, ...]:
        """Return the counters by which a rule of the same name adds to this rule's running total."""
        return self.counters

    @property
    def is_about_failures(self) -> bool:
        """Whether the rule counts failing tests, so that its offenders are best listed by cause."""
        return any(counter.harmful and counter.of_failures for counter in self.counters)

    def counts_flaky(self, test: Test) -> bool:
        return False

    @property
    def samples(self) -> Samples | None:
        return None

    def source_files(self, metrics: Iterable[MetricsFile]) -> list[MetricsFile]:
        """Return the metrics files that the rule is judged on. A rule on tests has none."""
        return [file for file in metrics if self.samples and self.samples.metric in file.values]

    def given(self, metrics: Sequence[MetricsFile]) -> Self:
        """Return this rule, completed by what the run's metrics files say."""
        return self

    def with_history(self, history: MetricHistory) -> Self:
        """Return this rule, completed by earlier runs. They are read only if some rule asks."""
        return self

    def with_past(self, is_new_failure: Predicate) -> Self:
        """Return this rule, made able to tell a new failure from an old one."""
        return self

    # What passes.

    def holds(self, totals: Totals) -> Any:
        raise NotImplementedError

    @property
    def tolerance(self) -> float | None:
        """How many bad tests the rule allows, or None if it is no ceiling. Only a ceiling can fail for certain."""
        return None

    @property
    def fewest_results(self) -> int:
        """The fewest results with which the rule can hold, if its counters do not show that one by one."""
        return 0

    def safety(self, run: JudgedRun) -> Safety:
        """Tell whether the rule can fast-fail without ever stopping a run that would pass, and why."""
        return Safety(False, self.risk)

    # How it is shown.

    def level(self, totals: Totals) -> Any:
        """Return the one number that a chart shows for these totals."""
        return totals[0]

    @property
    def limit_level(self) -> float:
        return float(self.limit)

    def show_level(self, level: float) -> str:
        return f"{round(level):,}"

    def actual(self, totals: Totals) -> Any:
        """Return the value that Allure reports for these totals."""
        return self.level(totals)

    def show(self, actual: Any) -> str:
        return f"{actual:,}"

    def expected(self, limit: Any) -> Any:
        """Return what a config would hold for this rule with that limit."""
        return limit

    def show_limit(self) -> str:
        return f"≤ {spell_limit(self.limit, self.show)}"

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        """Say what the actual value is made of, and what it leaves out. `unseen` are the tests hidden from the rule."""
        return ""

    # Why Allure's gate can be falsely red.

    def why_too_early(self, read: str, actual: Any, has_offender: bool) -> str:
        """Say why the rule failed while reading, when no retry is to blame. `read` is a phrase like "3 results"."""
        return ""

    def false_red(self, cause: FalseRedCause) -> Example | None:
        """Return a small run that passes this kind of rule, but that Allure's gate fails for the given cause."""
        return None


def ratio_or_zero(part: Any, count: Any) -> Any:
    """Return `part / count` for numbers or arrays. Where the count is 0, the part must be 0, and so is the result."""
    one_if_zero = count == 0  # an `if` cannot choose within an array
    return part / (count + one_if_zero)


def spell_limit(limit: float, show: Callable[[Any], str]) -> str:
    if math.isinf(limit):
        return "Infinity" if limit > 0 else "-Infinity"
    return show(limit)


def peers_of(rule: Rule, rules: Sequence[Rule]) -> list[Rule]:
    """Return the rules that share this rule's running total, itself included. Allure keeps one total for each name."""
    if not rule.counters:
        return [rule]
    return [peer for peer in rules if peer.name == rule.name]


FAILURES = Counter(lambda attempt: attempt.status in FAILING, harmful=True, of_failures=True)


class Ceiling(Rule, frozen=True):
    """A rule that allows only so many bad tests. Once it fails, no other test can make it hold again."""

    @property
    def tolerance(self) -> float:
        return float(self.limit)

    def holds(self, totals: Totals) -> Any:
        return totals[0] <= self.tolerance

    @property
    def limit_level(self) -> float:
        return float(self.tolerance)


class Floor(Rule, frozen=True):
    """A rule that asks for enough good tests. Later results can always make it hold."""

    def holds(self, totals: Totals) -> Any:
        return self.level(totals) >= self.limit

    def safety(self, run: JudgedRun) -> Safety:
        if not self.limit:
            return Safety(True, "with this limit it can never fail")
        return Safety(False, self.risk)

    def show_limit(self) -> str:
        return f"≥ {spell_limit(self.limit, self.show)}"


def count_by_reason(unseen: Iterable[Attempt]) -> dict[str, int]:
    """Count how many of the attempts that a rule does not see are muted, accepted and filtered out."""
    return collections.Counter(map(_why_unseen, unseen))


def _why_unseen(attempt: Attempt) -> str:
    return str(attempt.resolution) if attempt.hidden_from & RESOLVED else "filtered"


def left_out(counts: Mapping[str, int]) -> str:
    """Return a note such as "left out: 2 muted, 1 skipped", or nothing."""
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return f"left out: {', '.join(parts)}" if parts else ""


class CustomRule(Rule, frozen=True):
    evaluated = False

    custom_key: str = ""

    @property
    def name(self) -> str:
        return f"{self.group_id}/{self.custom_key}" if self.group_id else self.custom_key

    @property
    def label(self) -> str:
        return self.custom_key

    def safety(self, run: JudgedRun) -> Safety:
        return Safety(False, "allure-tui does not run its code, and so cannot tell")

    def show_limit(self) -> str:
        return "custom"
