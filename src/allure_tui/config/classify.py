"""Apply the config to each attempt as it is read: its environment, its resolution, the groups that see it."""

from typing import TYPE_CHECKING

from allure_tui.config.allurerc import Config
from allure_tui.config.resolutions import Resolver
from allure_tui.config.script_view import label_views, result_view
from allure_tui.errors import InputError
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Environment
from allure_tui.model.fields import Labels, labels_of

if TYPE_CHECKING:
    from allure_tui.config.script import Script


class Classifier:
    def __init__(
        self, config: Config, resolver: Resolver, script: "Script | None", forced: Environment | None, env_label: str
    ) -> None:
        self._config, self._resolver, self._script = config, resolver, script
        self._forced, self._env_label = forced, env_label
        self._matchers = {number: entry for entry, number in config.environments.items() if number is not None}
        self._environment_of: dict[bytes, Environment] = {}
        self._filters_are_brief, self._label_met = True, False

    def classify(self, attempts: list[Attempt]) -> None:
        if self._forced or self._env_label or self._matchers:
            self._place(attempts)
        self._resolver.resolve(attempts)
        if self._config.filters and attempts:
            self._filter(attempts)

    @property
    def misses_the_label(self) -> bool:
        """Whether no result so far has the label that should give its environment."""
        return bool(self._env_label) and not self._label_met

    def _labels(self, raw_labels: bytes) -> Labels:
        labels = labels_of(raw_labels)
        present = {name for name, _ in labels}
        defaults = self._config.default_labels.items()
        return labels + tuple((name, value) for name, values in defaults if name not in present for value in values)

    def _place(self, attempts: list[Attempt]) -> None:
        if unseen := list({attempt.raw_labels for attempt in attempts} - self._environment_of.keys()):
            for raw_labels, environment in zip(unseen, self._environments(unseen), strict=True):
                allowed = self._config.allowed_environments
                if allowed and environment.id not in (*allowed, DEFAULT_ENVIRONMENT.id):
                    raise InputError(f"The environment {environment.id} is not among the config's allowedEnvironments.")
                # The store knows the default by identity.
                is_default = environment == DEFAULT_ENVIRONMENT
                self._environment_of[raw_labels] = DEFAULT_ENVIRONMENT if is_default else environment
        for attempt in attempts:
            attempt.environment = self._environment_of[attempt.raw_labels]

    def _environments(self, raw_labels: list[bytes]) -> list[Environment]:
        if self._forced:
            return [self._forced] * len(raw_labels)
        label_sets = list(map(self._labels, raw_labels))
        if self._env_label:
            values = [next((v for name, v in labels if name == self._env_label and v), "") for labels in label_sets]
            self._label_met |= any(values)
            return [self._config_environment(value) if value else DEFAULT_ENVIRONMENT for value in values]
        assert self._script
        arguments = [{"labels": label_views(labels)} for labels in label_sets]
        answers = self._script.call(list(self._matchers), arguments, "An environment's matcher") or []
        candidates = list(self._matchers.values())
        return [candidates[row.index(True)] if any(row) else DEFAULT_ENVIRONMENT for row in answers]

    def _config_environment(self, value: str) -> Environment:
        known = (entry for entry in self._config.environments if value in (entry.id, entry.name))
        return next(known, Environment(value, value))

    def _filter(self, attempts: list[Attempt]) -> None:
        assert self._script
        brief, filters = self._filters_are_brief, self._config.filters
        seen = [attempt for attempt in attempts if not attempt.hidden_from]
        views = [result_view(attempt, self._labels(attempt.raw_labels), brief) for attempt in seen]
        answers = self._script.call(list(filters.values()), views, "A group's filter", brief)
        if answers is None:
            self._filters_are_brief = False
            self._filter(attempts)
            return
        for attempt, row in zip(seen, answers, strict=True):
            attempt.hidden_from = sum(bit for bit, kept in zip(filters, row, strict=True) if not kept)
