"""Which attempts add to which totals of a rule, if they are counted."""

from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

import numpy as np

from allure_tui.model.losses import status_in_allure
from allure_tui.replay.columns import Columns, Flags, in_allure, union
from allure_tui.verdict.rules import Predicate, Rule, peers_of
from allure_tui.verdict.run import Run


class GroupShare(NamedTuple):
    """What a group of the config adds to a rule's running totals."""

    late: bool
    """Whether Allure judges this group after the rule's own, so that the rule sees its share a batch later."""
    seen: Flags
    """The attempts that are not hidden from the group."""
    by_counter: list[Flags]
    """For each of the rule's counters, the attempts that add one to it."""
    kind: Hashable
    """A key that is equal for shares with the same flags."""
    groups: int = 1
    """How many groups add exactly this share."""


class Contributions:
    """What each attempt adds to one rule. Groups with the same rule and no id share a total, hence several `shares`."""

    def __init__(self, rule: Rule, run: Run, columns: Columns) -> None:
        alike: dict[Hashable, list[Rule]] = {}
        for peer in peers_of(rule, run.rules):
            alike.setdefault((peer.group > rule.group, peer.mask, rule.counters_fed_by(peer)), []).append(peer)
        self.rule = rule
        self.shares = [
            _share_of(peers[0], rule, run, columns, as_allure_reads=run.may_differ_in_allure)._replace(
                groups=len(peers)
            )
            for peers in alike.values()
        ]
        self.own = _share_of(rule, rule, run, columns, as_allure_reads=run.may_differ_in_allure)
        """The share of the rule's own group, which is all that the final pass judges."""
        if run.copies.copies:
            self.own = _without_copied_results(self.own, run)
        self.recounted = (
            _share_of(rule, rule, run, columns, as_allure_reads=False) if run.may_differ_in_allure else self.own
        )
        """The own group's share for the results as they really are. The other shares hold what Allure makes of them."""
        self.harmful = [counter.harmful for counter in rule.counters]
        """For each counter, whether a higher count moves the rule towards failing."""

    def any(self, harmful: bool) -> Flags:
        """Flag the attempts that add to a harmful running total or, if not `harmful`, to a helpful one."""
        parts = [flags for share in self.shares for flags in self.counters_of(share, harmful)]
        return union(parts, len(self.own.seen))

    def counters_of(self, share: GroupShare, harmful: bool) -> list[Flags]:
        """Return a share's flags for the harmful counters or, if not `harmful`, for the helpful ones."""
        pairs = zip(share.by_counter, self.harmful, strict=True)
        return [flags for flags, is_harmful in pairs if is_harmful == harmful]


def moving_any(rules: list[Contributions], harmful: bool, size: int) -> Flags:
    """Flag the attempts that harm one of the rules or, if not `harmful`, those that help one."""
    return union((each.any(harmful) for each in rules), size)


def _without_copied_results(share: GroupShare, run: Run) -> GroupShare:
    """Take the results that have a copy out of a share, since Allure ends up taking each for a retry of its copy."""
    copied = {original for copy, original in run.copies.copies if status_in_allure(copy)}
    kept = np.array([attempt not in copied for attempt in run.store.attempts], bool)
    return share._replace(seen=share.seen & kept, by_counter=[flags & kept for flags in share.by_counter])


def _share_of(peer: Rule, rule: Rule, run: Run, columns: Columns, as_allure_reads: bool) -> GroupShare:
    def flags(predicate: Predicate) -> Flags:
        return columns.flags(run.store, in_allure(predicate) if as_allure_reads else predicate)

    seen = flags(_visible_through(peer.mask))
    counters = rule.counters_fed_by(peer)
    by_counter = [seen & flags(counter.counts) for counter in counters]
    return GroupShare(late=peer.group > rule.group, seen=seen, by_counter=by_counter, kind=(peer.mask, counters))


@cache
def _visible_through(mask: int) -> Predicate:
    """Return a predicate for the attempts that this mask lets through. It is cached, so that its column is too."""
    return lambda attempt: not attempt.hidden_from & mask
