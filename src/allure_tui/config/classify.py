"""Apply the config to each attempt as it is read: its environment, its resolution, the groups that see it."""

from itertools import compress
from typing import TYPE_CHECKING

from allure_tui.config.allurerc import Config
from allure_tui.config.resolutions import Resolver
from allure_tui.config.script_view import FIELDS_OF_THE_PAST, FIELDS_ON_DISK, label_views, result_view
from allure_tui.errors import InputError, NeedsField
from allure_tui.history.lazy import LazyPast
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, FROM_A_DUMP, Attempt, Environment
from allure_tui.model.fields import Labels, labels_of

if TYPE_CHECKING:
    from allure_tui.config.script import Script


class Classifier:
    """Sets `environment`, `resolution` and `hidden_from` on attempts."""

    def __init__(
        self,
        config: Config,
        resolver: Resolver,
        script: "Script | None",
        forced: Environment | None,
        env_label: str,
        past: LazyPast,
    ) -> None:
        """The environment is the `forced` one, else the value of `env_label`, else up to the config's matchers."""
        self.filters_need_the_past = False
        self._past = past
        self._config = config
        self._resolver = resolver
        self._script = script
        self._forced = forced
        self._env_label = env_label
        self._label_met = False
        self._environment_by_matcher = {
            matcher: environment for environment, matcher in config.environments.items() if matcher is not None
        }
        self._environment_by_labels: dict[bytes, Environment] = {}
        self._filters_need_detail = False
        """Whether a filter has asked for something that is only on disk."""

    def classify(self, attempts: list[Attempt]) -> None:
        """Change the attempts in place. Raises InputError if the config fails on one."""
        self.assign_environments(attempts)
        self._resolver.resolve(attempts)
        if self._config.filters and attempts:
            self._apply_filters(attempts)

    @property
    def misses_the_label(self) -> bool:
        """Whether no result so far has the label that should give its environment."""
        return bool(self._env_label) and not self._label_met

    def labels_with_defaults(self, raw_labels: bytes) -> Labels:
        labels = labels_of(raw_labels)
        present = {name for name, _ in labels}
        for name, values in self._config.default_labels.items():
            if name not in present:
                labels += tuple((name, value) for value in values)
        return labels

    def assign_environments(self, attempts: list[Attempt]) -> None:
        """Many attempts have the same labels, so each set of labels is looked at only once."""
        if not (self._forced or self._env_label or self._environment_by_matcher):
            return
        known = self._environment_by_labels
        unseen = list({attempt.raw_labels for attempt in attempts} - known.keys())
        if unseen:
            for raw_labels, environment in zip(unseen, self._environments_of(unseen), strict=True):
                self._check_allowed(environment)
                # The store knows the default by identity.
                known[raw_labels] = DEFAULT_ENVIRONMENT if environment == DEFAULT_ENVIRONMENT else environment
        for attempt in attempts:
            if not attempt.marks & FROM_A_DUMP:
                attempt.environment = known[attempt.raw_labels]

    def _check_allowed(self, environment: Environment) -> None:
        allowed = self._config.allowed_environments
        if allowed and environment.id not in (*allowed, DEFAULT_ENVIRONMENT.id):
            raise InputError(f"The environment {environment.id} is not among the config's allowedEnvironments.")

    def _environments_of(self, raw_label_sets: list[bytes]) -> list[Environment]:
        if self._forced:
            return [self._forced] * len(raw_label_sets)
        label_sets = [self.labels_with_defaults(raw_labels) for raw_labels in raw_label_sets]
        if self._env_label:
            return [self._environment_from_label(labels) for labels in label_sets]
        return self._environments_from_matchers(label_sets)

    def _environment_from_label(self, labels: Labels) -> Environment:
        for name, value in labels:
            if name == self._env_label and value:
                self._label_met = True
                return self._environment_called(value)
        return DEFAULT_ENVIRONMENT

    def _environment_called(self, word: str) -> Environment:
        """The config's environment with that id or name, or else a new one."""
        for environment in self._config.environments:
            if word in (environment.id, environment.name):
                return environment
        return Environment(word, word)

    def _environments_from_matchers(self, label_sets: list[Labels]) -> list[Environment]:
        """For each set of labels, the first environment whose matcher accepts it."""
        assert self._script
        matchers = list(self._environment_by_matcher)
        candidates = list(self._environment_by_matcher.values())
        arguments = [{"labels": label_views(labels)} for labels in label_sets]
        answers = self._script.call(matchers, arguments, "An environment's matcher")
        return [next(compress(candidates, accepted), DEFAULT_ENVIRONMENT) for accepted in answers]

    def _apply_filters(self, attempts: list[Attempt]) -> None:
        """Hide each attempt from the groups whose filter rejects it."""
        visible = [attempt for attempt in attempts if not attempt.hidden_from]
        group_bits = list(self._config.filters)
        for attempt, answers in zip(visible, self._ask_filters(visible), strict=True):
            for bit, kept in zip(group_bits, answers, strict=True):
                if not kept:
                    attempt.hidden_from |= bit

    def _ask_filters(self, attempts: list[Attempt]) -> list[list[bool]]:
        """Every filter's answer for each attempt. No file and no past is read until a filter turns out to need it."""
        assert self._script
        brief = not self._filters_need_detail
        past = self._past.read() if self.filters_need_the_past else None
        views = [result_view(each, self.labels_with_defaults(each.raw_labels), brief, past) for each in attempts]
        withheld = (FIELDS_ON_DISK if brief else ()) + (() if past else FIELDS_OF_THE_PAST)
        try:
            return self._script.call(list(self._config.filters.values()), views, "A group's filter", withheld)
        except NeedsField as needed:
            self._filters_need_detail |= needed.args[0] in FIELDS_ON_DISK
            self.filters_need_the_past |= needed.args[0] in FIELDS_OF_THE_PAST
            return self._ask_filters(attempts)
