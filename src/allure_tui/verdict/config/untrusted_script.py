"""Whether a script that was found, and not run, could turn a pass by the rule flags into a failure.

Flags replace its rules, but its other keys would still apply:

- `environments` can split a key by labels, and so bring back an attempt that was superseded.
- `resolutions` can hide a failure from `minTestsCount`, or make an issue of one that the result itself mutes.
- `defaultLabels` can, under --env-label, merge a result that lacks the label with one that has it.
- `resultsDir` can name other folders.

Each rule is judged on the worst that any script could do to these results. The script's text is never read.
"""

from collections.abc import Sequence

from msgspec import Struct

from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt
from allure_tui.model.signs import changes_on_retry
from allure_tui.model.store import RetryStore, Test
from allure_tui.verdict.rules import Predicate, Rule


class Doubt(Struct):
    keys: list[str]
    """The keys of the config that could fail the gate."""
    attempts: list[Attempt] = []
    """The attempts that the script would have to make count, or stop counting, to fail the gate."""


class _Answer(Struct):
    question: object
    doubt: Doubt | None


Changes = dict[Attempt, str]
"""Attempts that the script could make count, or cease to count, each with the key that could do it."""


class UntrustedScript:
    def __init__(self, results_named: bool, env_forced: bool, env_from_label: bool) -> None:
        self._results_named = results_named
        self._env_forced = env_forced
        self._env_from_label = env_from_label
        self._latest = _Answer(question=None, doubt=None)

    def doubt(self, store: RetryStore, rules: Sequence[Rule]) -> Doubt | None:
        """Return how the script could fail the gate, or None if the gate already fails or no script could fail it."""
        question = (store.lineage, len(store), *rules)
        answer = self._latest
        if answer.question != question:  # the explorer asks for every frame
            rules_on_tests = [rule for rule in rules if rule.counters]
            answer = _Answer(question, self._weigh(store, rules_on_tests))
            self._latest = answer
        return answer.doubt

    def _weigh(self, store: RetryStore, rules: list[Rule]) -> Doubt | None:
        survivors = store.survivors()
        gained = self._could_come_to_count(store, survivors)
        lost = self._could_cease_to_count(store, survivors)
        other_folders = not self._results_named
        if not (gained or lost or other_folders):
            return None
        seen = [attempt for attempt in survivors if not attempt.hidden_from]
        causes: Changes = {}
        for rule in rules:
            totals = [sum(map(counter.counts, seen)) for counter in rule.counters]
            if not rule.holds(totals):
                return None
            causes |= _causes_of_a_breach(rule, totals, gained, lost)
        keys = sorted(set(causes.values()))
        if other_folders:
            keys.append("resultsDir")
        return Doubt(keys, list(causes)) if keys else None

    def _could_come_to_count(self, store: RetryStore, survivors: list[Attempt]) -> Changes:
        found = {attempt: "resolutions" for attempt in survivors if attempt.hidden_from}
        matchers_apply = store.dialect.splits_environments and not (self._env_forced or self._env_from_label)
        if matchers_apply:
            for test in store.retried():
                found |= dict.fromkeys(_survivors_if_split(test), "environments")
        return found

    def _could_cease_to_count(self, store: RetryStore, survivors: list[Attempt]) -> Changes:
        found = {attempt: "resolutions" for attempt in survivors if attempt.failing and not attempt.hidden_from}
        if self._env_from_label and store.dialect.splits_environments:
            found |= dict.fromkeys(_superseded_if_labelled(store, survivors), "defaultLabels")
        return found


def _survivors_if_split(test: Test) -> list[Attempt]:
    """Return the retries that would survive if each set of labels were an environment."""
    if all(attempt.raw_labels == test.survivor.raw_labels for attempt in test.retries):
        return []
    newest = {_labels_to_match(attempt): attempt for attempt in test.attempts}
    return [attempt for attempt in newest.values() if attempt is not test.survivor]


def _labels_to_match(attempt: Attempt) -> frozenset[tuple[str, str | None]]:
    """Return the labels that a matcher might go by. It might use the host, but not a thread or a retry's number."""
    return frozenset((name, value) for name, value in attempt.labels if name == "host" or not changes_on_retry(name))


def _causes_of_a_breach(rule: Rule, totals: list[int], gained: Changes, lost: Changes) -> Changes:
    """Return the changes that harm the rule, if together they make it fail. Otherwise return none."""
    causes: Changes = {}
    worst = []
    for counter, total in zip(rule.counters, totals, strict=True):
        if counter.harmful:
            harm = _counted_by(counter.counts, gained)
            worst.append(total + len(harm))
        else:
            harm = _counted_by(counter.counts, lost)
            worst.append(total - len(harm))
        causes |= harm
    return {} if rule.holds(worst) else causes


def _counted_by(counts: Predicate, changes: Changes) -> Changes:
    return {attempt: key for attempt, key in changes.items() if counts(attempt)}


def _superseded_if_labelled(store: RetryStore, survivors: list[Attempt]) -> list[Attempt]:
    """Return the survivors that could become retries if the results with no environment were given one."""
    unlabelled = {each.key: each for each in survivors if each.key and each.environment is DEFAULT_ENVIRONMENT}
    older = []
    for attempt in survivors:
        namesake = unlabelled.get(attempt.key) if attempt.key else None
        if namesake and namesake is not attempt:
            older.append(min(attempt, namesake, key=store.dialect.rank))
    return [attempt for attempt in older if not attempt.hidden_from]
