"""Seeded runs of many shapes, as runners schedule them."""

import random
from itertools import groupby
from typing import NamedTuple

from tests.support.results import result

RERUNS = ("none", "at once", "at the end", "by test plan", "by file", "in another job", "by class", "by serial group")


class Test(NamedTuple):
    suite: str
    function: str
    variant: str
    failures: int
    """How often it fails before it passes."""


def suite_of_tests(chance):
    tests = []
    failing = chance.choice([0, 0.05, 0.3, 0.9])
    for suite in range(chance.randint(2, 6)):
        for function in range(chance.randint(2, 6)):
            for variant in chance.choice([[""], [""], ["visa", "amex", "cash"]]):
                failures = chance.choice([1, 2, 9]) if chance.random() < failing else 0
                tests.append(Test(f"suite{suite}", f"test_{suite}_{function}", variant, failures))
    return [*tests, Test("smoke", "test_home", "", 0), Test("smoke", "test_health", "", 0)]


class Schedule:
    """One run of one suite. `results` grows with each call of `run`."""

    def __init__(self, seed, reruns=None):
        self.chance = chance = random.Random(seed)
        self.tests = suite_of_tests(chance)
        self.reruns = reruns or chance.choice(RERUNS)
        self.hosts = chance.choice([1, 1, 3])
        self.workers = chance.choice([1, 2, 4])
        self.shards_take_turns = chance.random() < 0.3
        self.has_thread_labels = chance.random() < 0.8
        self.slow_fixtures = chance.choice([0, 0.1])
        self.results = []
        self.now = 0
        self._pid = 100

    def run(self, host="ci"):
        self._tried = dict.fromkeys(self.tests, 0)
        began = self.now
        ends = []
        for shard in range(self.hosts):
            start = max(ends, default=began) + 20 if self.shards_take_turns else began + self.chance.random()
            ends.append(self._job(self.tests[shard :: self.hosts], f"{host}-{shard}", start))
        self.now = max(ends)
        for _ in range(2):
            again = self._to_rerun()
            if again:
                pause = self.chance.choice([600, 10_000]) if self.reruns == "in another job" else 3
                where = f"{host}-9" if self.reruns == "in another job" else f"{host}-0"
                self.now = self._job(again, where, self.now + pause)
        return self

    def _to_rerun(self):
        failing = [test for test in self.tests if self._tried[test] <= test.failures]
        if self.reruns == "by test plan":
            return [test for test in self.tests if test.function in {each.function for each in failing}]
        if self.reruns == "by file":
            return [test for test in self.tests if test.suite in {each.suite for each in failing}]
        return failing if self.reruns in ("at the end", "in another job") else []

    def _job(self, tests, host, start):
        free_at = {self._pid + worker: start for worker in range(self.workers)}
        self._pid += self.workers
        if self.reruns in ("by class", "by serial group"):
            for _, group in groupby(tests, key=lambda test: test.suite):
                pid = min(free_at, key=free_at.get)
                free_at[pid] = self._group(list(group), host, pid, free_at[pid])
            return max(free_at.values())
        for test in tests:
            pid = min(free_at, key=free_at.get)
            for _ in range(3 if self.reruns == "at once" else 1):
                free_at[pid] = self._attempt(test, host, pid, free_at[pid])
                if self._tried[test] > test.failures:
                    break
        return max(free_at.values())

    def _group(self, tests, host, pid, at):
        """One process repeats them all while any fails. A serial group skips the rest, and numbers its retries."""
        is_serial = self.reruns == "by serial group"
        for retry in range(12):
            has_failed = False
            for test in tests:
                skips = is_serial and has_failed
                at = self._attempt(test, host, pid, at, skips, retry if is_serial else 0)
                has_failed |= self._tried[test] <= test.failures
            if not has_failed:
                break
        return at

    def _attempt(self, test, host, pid, at, skips=False, retry=0):
        self._tried[test] += not skips
        at += self.chance.choice([5, 90, 900]) if self.chance.random() < self.slow_fixtures else 0.003
        took = self.chance.choice([0, 2, 40, 3000])
        labels = {"suite": test.suite, "host": host, "framework": "pytest"}
        if self.has_thread_labels:
            labels["thread"] = f"{pid}-MainThread"
        failed = not skips and self._tried[test] <= test.failures
        document = result(
            f"{test.function}[{test.variant}]" if test.variant else test.function,
            "skipped" if skips else "failed" if failed else "passed",
            at=at,
            took=took,
            message="expected 200, got 503" if failed else None,
            labels=labels,
            parameters={"card": test.variant} if test.variant else None,
            fullName=f"shop.{test.suite}#{test.function}",
        )
        if retry:
            document.setdefault("parameters", []).append({"name": "Retry", "value": str(retry), "excluded": True})
        self.results.append(document)
        return at + took / 1000
