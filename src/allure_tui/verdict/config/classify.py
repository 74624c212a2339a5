"""Give each attempt its environment and its resolution, and note which rules do not see it."""

from itertools import compress
from typing import TYPE_CHECKING, Any

from allure_tui.formats.registry import own_message, read_written_detail
from allure_tui.history.lazy import LazyPast
from allure_tui.history.past import Past
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, FAILING, GENERATED, Attempt, Environment
from allure_tui.model.detail import Step
from allure_tui.model.dialects import ALLURE3, case_hash, hex_md5
from allure_tui.model.errors import InputError, NeedsField, Unreadable
from allure_tui.model.fields import UNKNOWN_VALUE, Labels, Parameter, allure_id, labels_of
from allure_tui.verdict.config.allurerc import Config, Resolution
from allure_tui.verdict.rules import RESOLVED

if TYPE_CHECKING:
    from allure_tui.verdict.config.patterns import Patterns

if TYPE_CHECKING:
    from allure_tui.verdict.config.script import Script

View = dict[str, Any]
FIELDS_ON_DISK = ("description", "links", "steps", "titlePath", "error")
FIELDS_OF_THE_PAST = ("flaky", "transition")


def label_views(labels: Labels) -> list[View]:
    """Return the labels as JavaScript objects."""
    return [_defined({"name": name, "value": value}) for name, value in labels]


def result_view(attempt: Attempt, labels: Labels, brief: bool, past: Past | None) -> View:
    """Return the attempt as a JavaScript object. If `brief`, leave out what would have to be read from disk."""
    identity = attempt.identity
    view = {
        "id": hex_md5(identity.uuid or f"{attempt.file}#{attempt.place}"),
        "name": attempt.written_name,
        "fullName": identity.full_name or None,
        "status": attempt.status,
        "start": None if attempt.shares_its_file else attempt.start,
        "stop": None if attempt.shares_its_file else attempt.stop,
        "duration": attempt.duration,
        "environment": attempt.environment.name,
        "testCase": _test_case_view(attempt),
        "retryHash": ALLURE3.retry_hash(attempt),
        "resolution": attempt.resolution,
        "muted": attempt.flag == "muted",
        "known": attempt.flag == "accepted",
        "isRetry": False,
        "labels": label_views(labels),
        "parameters": [_parameter_view(parameter) for parameter in attempt.parameters],
    }
    if past:
        record = past.record_of(attempt)
        view |= {"flaky": past.is_flaky_in_allure(attempt, record), "transition": past.transition(attempt, record)}
    if not brief:
        view |= _detail_view(attempt)
    return _defined(view)


def _defined(fields: View) -> View:
    """Leave out what is None, so that a script finds it undefined and not null."""
    return {name: value for name, value in fields.items() if value is not None}


def _test_case_view(attempt: Attempt) -> View | None:
    identity = attempt.identity
    _, case = ALLURE3.case(identity, attempt.raw_labels)
    if not case:
        return None
    view = {
        "id": case_hash(case),
        "allureId": allure_id(attempt.raw_labels) or None,
        "externalId": identity.test_case_id or None,
        "name": identity.name,
        "fullName": identity.full_name or None,
    }
    return _defined(view)


def _parameter_view(parameter: Parameter) -> View:
    return {
        "name": parameter.name,
        "value": parameter.value if parameter.is_text else UNKNOWN_VALUE,
        "excluded": parameter.excluded,
        "masked": parameter.mode == "masked",
        "hidden": parameter.mode == "hidden",
    }


def _detail_view(attempt: Attempt) -> View:
    try:
        detail = read_written_detail(attempt)
    except Unreadable:
        return {"error": {"message": attempt.message}, "links": [], "steps": [], "titlePath": []}
    return {
        "description": detail.description or None,
        "links": [{"name": link.name, "type": link.type, "url": link.url} for link in detail.links],
        "titlePath": detail.title_path,
        "error": _error_view(detail.body),
        "steps": [_step_view(step) for step in detail.body.steps],
    }


def _error_view(step: Step) -> View:
    view = {"message": step.message, "trace": step.trace, "expected": step.expected, "actual": step.actual}
    return {name: text for name, text in view.items() if text}


def _step_view(step: Step) -> View:
    view = {
        "type": "step",
        "name": step.name,
        "status": step.status,
        "duration": step.duration,
        "steps": [_step_view(inner) for inner in step.steps],
    }
    return _defined(view) | _error_view(step)


class Resolver:
    """Applies a config's resolution rules. `patterns` is needed only if a rule has a messageRegexp."""

    def __init__(self, rules: list[Resolution], patterns: "Patterns | None") -> None:
        self._rules = rules
        self._patterns = patterns
        self._first_case_ids: dict[str, str] = {}
        """The testCaseId of the first result with each Allure id. Allure keeps only that one."""
        for rule in rules:
            self._with_the_message(rule, [], [])  # a bad pattern is refused before any result is read

    def resolve(self, attempts: list[Attempt]) -> None:
        """Give each failure the first resolution that applies, and hide a muted or accepted one from the gate.

        Rules for issues come first, then the result's own flag, then rules that mute, then rules that accept.
        """
        if any(rule.test_case_ids for rule in self._rules):
            self._remember_case_ids(attempts)
        failures = [attempt for attempt in attempts if attempt.status in FAILING]
        messages = list(map(own_message, failures)) if self._patterns else []
        self._apply_rules("issue", failures, messages)
        for attempt in failures:
            if attempt.flag and not attempt.resolution:
                attempt.resolution = attempt.flag
        self._apply_rules("muted", failures, messages)
        self._apply_rules("accepted", failures, messages)
        for attempt in failures:
            if attempt.is_excused:
                attempt.hidden_from |= RESOLVED

    def _remember_case_ids(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            label = allure_id(attempt.raw_labels)
            if label:
                self._first_case_ids.setdefault(label, attempt.identity.test_case_id)

    def _apply_rules(self, kind: str, failures: list[Attempt], messages: list[str]) -> None:
        for rule in self._rules if failures else ():
            if rule.kind != kind:
                continue
            for attempt in self._with_the_message(rule, failures, messages):
                if not attempt.resolution and self._matches_but_for_message(rule, attempt):
                    attempt.resolution = rule.kind

    def _with_the_message(self, rule: Resolution, failures: list[Attempt], messages: list[str]) -> list[Attempt]:
        if not rule.pattern or not self._patterns:
            return failures
        source, flags = rule.pattern
        found = self._patterns.search(source, flags, messages, f"{rule.where}.messageRegexp")
        return [failures[index] for index in found]

    def _matches_but_for_message(self, rule: Resolution, attempt: Attempt) -> bool:
        if rule.environments and attempt.environment.name not in rule.environments:
            return False
        if rule.test_case_ids and self._case_ids(attempt).isdisjoint(rule.test_case_ids):
            return False
        return not rule.retry_hashes or ALLURE3.retry_hash(attempt) in rule.retry_hashes

    def _case_ids(self, attempt: Attempt) -> set[str]:
        """Return every id by which a rule may name the attempt's test case."""
        _, case = ALLURE3.case_of(attempt)
        if not case:
            return set()
        label = allure_id(attempt.raw_labels)
        adapters_id = self._first_case_ids.get(label, attempt.identity.test_case_id)
        return {case_hash(case), label, adapters_id}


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
        """An attempt's environment is `forced` if given, else its `env_label`, else what the config's matchers say."""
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
        """Set each attempt's environment. Many attempts have the same labels, so each set is looked at only once."""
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
            has_none_yet = attempt.marks & GENERATED and attempt.environment is DEFAULT_ENVIRONMENT
            if has_none_yet or not attempt.was_judged_by_allure:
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
        """Return the config's environment with that id or name, or else a new one."""
        for environment in self._config.environments:
            if word in (environment.id, environment.name):
                return environment
        return Environment(word, word)

    def _environments_from_matchers(self, label_sets: list[Labels]) -> list[Environment]:
        """Return, for each set of labels, the first environment whose matcher accepts it."""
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
        """Return every filter's answer for each attempt.

        Files and earlier runs are read only if a filter needs them.
        """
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
